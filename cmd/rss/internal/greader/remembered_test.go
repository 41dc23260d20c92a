package greader

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd"
)

func TestAnAnswerIsRememberedUntilSomethingChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(200 * 365 * 24 * time.Hour) // past the real time, so that all folders have settled
		w := newWorld(t)
		worked := 0
		ask := func(when string, want int, damage error) {
			got, err := remembered(w.Handler, "key", func(view) (int, error) {
				worked++
				return worked, w.Handler.skipDamaged(damage)
			})
			w.must(err)
			w.same(when, want, got)
		}
		ask("at first", 1, nil)
		ask("again", 1, nil)
		w.Put(w.Post("own", 8, "Notes", "<p>Text</p>"))
		ask("after a new entry", 2, nil)
		w.mark(rssd.MarkRead, w.id("own", 8).digits())
		ask("after a mark", 3, &rssd.FileError{Path: "file", Err: rssd.ErrNotFound})
		ask("after damage", 4, nil)
		ask("at last", 4, nil)
	})
}
