package login

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const password = "open & sesame"

// start returns the guard of a process that starts, and its token.
func start(t *testing.T, password string) (*Guard, string) {
	t.Helper()
	secret, err := Secret()
	if err != nil {
		t.Fatal(err)
	}
	g, err := New(password, secret)
	if err != nil {
		t.Fatal(err)
	}
	token, err := g.Login(t.Context(), password)
	if err != nil {
		t.Fatal(err)
	}
	return g, token
}

func TestATokenLastsAsLongAsThePasswordAndTheSecret(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	_, token := start(t, password)
	if g, _ := start(t, password); !g.Admits(token) || g.Admits("") {
		t.Error("after a restart, the token is refused or none is needed")
	}
	if g, _ := start(t, "another"); g.Admits(token) {
		t.Error("it is admitted with another password")
	}
	path := filepath.Join(state, "rss", "login-secret")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the secret's file is %v, %v", info, err)
	}
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	if g, _ := start(t, password); g.Admits(token) {
		t.Error("it follows from the password alone")
	}

	t.Setenv("XDG_STATE_HOME", path)
	if secret, err := Secret(); secret == "" || err == nil {
		t.Errorf("with nowhere to keep it, the secret is %q, %v", secret, err)
	}
}

func TestGuessesAreSlowed(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		g, token := start(t, password)
		takes := func(what string, want time.Duration, wantErr error, try func() error) {
			t.Helper()
			start := time.Now()
			if err := try(); err != wantErr || time.Since(start) != want {
				t.Errorf("%s took %v, and gave %v", what, time.Since(start), err)
			}
		}
		wrong := func() error {
			_, err := g.Login(t.Context(), "wrong")
			return err
		}
		for range freeGuesses {
			takes("a slip", 0, ErrWrong, wrong)
		}
		takes("a further guess", guessPause, ErrWrong, wrong)

		var checked atomic.Int64
		var crowd sync.WaitGroup
		for range 100 {
			crowd.Go(func() {
				if wrong() != ErrBusy {
					checked.Add(1)
				}
			})
		}
		synctest.Wait()
		if began := time.Now(); !g.Admits(token) || time.Since(began) != 0 {
			t.Error("a valid token is held up by the crowd")
		}
		crowd.Wait()
		if n := checked.Load(); n < 10 || n > 11 {
			t.Errorf("%d of 100 guesses at once were checked", n)
		}

		time.Sleep(guessMemory + time.Second)
		takes("a slip much later", 0, ErrWrong, wrong)
		takes("and another", 0, ErrWrong, wrong)
	})
}
