package greader

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestATokenLastsAsLongAsThePassword(t *testing.T) {
	token, err := newGuard(password).login(t.Context(), password)
	if err != nil {
		t.Fatal(err)
	}
	if err := newGuard(password).admit(t.Context(), token); err != nil {
		t.Errorf("after a restart: %v", err)
	}
	if err := newGuard("another").admit(t.Context(), token); err != errWrong {
		t.Errorf("with another password: %v", err)
	}
}

func TestGuessesAreSlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuard(password)
		g.accepted.Store(digest("known"), true)
		takes := func(what string, want time.Duration, wantErr error, try func() error) {
			t.Helper()
			start := time.Now()
			if err := try(); err != wantErr || time.Since(start) != want {
				t.Errorf("%s took %v, and gave %v", what, time.Since(start), err)
			}
		}
		wrong := func() error {
			_, err := g.login(t.Context(), "wrong")
			return err
		}
		for range freeGuesses {
			takes("a slip", 0, errWrong, wrong)
		}
		takes("a further guess", guessPause, errWrong, wrong)
		takes("a guess by token", guessPause, errWrong, func() error { return g.admit(t.Context(), "salt/00") })
		takes("an app that is logged in", 0, nil, func() error { return g.admit(t.Context(), "known") })

		var checked atomic.Int64
		var crowd sync.WaitGroup
		for range 100 {
			crowd.Go(func() {
				if wrong() != errBusy {
					checked.Add(1)
				}
			})
		}
		crowd.Wait()
		if n := checked.Load(); n < 10 || n > 11 {
			t.Errorf("%d of 100 guesses at once were checked", n)
		}

		time.Sleep(guessMemory + time.Second)
		takes("a slip much later", 0, errWrong, wrong)
		takes("and another", 0, errWrong, wrong)
	})
}
