package greader

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd"
)

func TestAMuteHidesEntriesUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(200 * 365 * 24 * time.Hour) // past the real time, so that answers are remembered
		w := newWorld(t)
		unread := func(days string, count int) {
			t.Helper()
			w.same("the unread", days, w.days("xt="+state+"read"))
			w.same("their count", count, decode[struct{ Max int }](w, w.call("unread-count", "")).Max)
		}
		unread("5 4 3 2 1", 5)
		w.must(rssd.NewMarks(w.Reader(), "").Mute("feed:news", time.Now().Add(time.Second)))
		unread("5 3 1", 3)
		w.same("the read", "", w.days("s="+state+"read"))
		w.same("a whole list", "5 3 1", decode[page](w, w.call("stream/contents", "")).days())
		w.same("what has arrived since", "5 4 3 2 1", w.days("ot=1"))
		w.mark(rssd.MarkStar, "news:1")
		w.same("the starred", "4", w.days("s="+state+"starred"))
		w.call("mark-all-as-read", "s=reading-list")
		unread("", 0)

		time.Sleep(2 * time.Second)
		unread("4 2", 2)
	})
}

func TestAMuteByAgeMovesWithTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(200 * 365 * 24 * time.Hour)
		w := newWorld(t)
		w.must(rssd.NewMarks(w.Reader(), "").Mute("since:200y", time.Time{}))
		w.same("at first", "", w.days("xt="+state+"read"))
		time.Sleep(40 * 365 * 24 * time.Hour)
		w.same("later", "5 4 3 2 1", w.days("xt="+state+"read"))
	})
}
