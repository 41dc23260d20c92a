package greader

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// pause lets the clock of the file system move on, which no test can set.
func pause(gap micros) { time.Sleep(time.Duration(gap+2*tick) * time.Microsecond) }

func TestARestartForgetsNoArrival(t *testing.T) {
	w := newWorld(t)
	pause(copyGap)
	w.days("")
	synced := time.Now().UnixMicro()
	pause(0)
	w.Put(w.Post("blog", 2, "Stored long ago, elsewhere", ""))
	w.Put(w.Post("imported", 1, "Old too", ""))
	pause(0)
	next := time.Now().UnixMicro()
	for range 2 {
		w.same("in the same feed", "2", w.days(fmt.Sprint("s=feed/blog&ot=", synced)))
		w.same("in a new feed", "1", w.days(fmt.Sprint("s=feed/imported&ot=", synced)))
		w.same("at the sync after", "", w.days(fmt.Sprint("ot=", next)))
		w.call("mark-all-as-read", fmt.Sprint("s=feed/blog&ts=", synced))
		w.same("unread", "2", w.days("s=feed/blog&xt="+state+"read"))
		w.start()
	}
}

func TestMarkAllAsReadSparesTheSameSecond(t *testing.T) {
	for _, restart := range []bool{false, true} {
		w := newWorld(t)
		pause(0)
		w.days("")
		synced := time.Now()
		pause(0)
		e := w.Post("news", 6, "Just after", "")
		e.FirstSeen = synced.Truncate(time.Second)
		w.Put(e)
		if restart {
			w.start()
		}
		w.call("mark-all-as-read", fmt.Sprint("s=reading-list&ts=", synced.Unix()))
		w.call("mark-all-as-read", fmt.Sprint("s=reading-list&ts=", synced.UnixMicro()))
		w.same("unread", "6", w.days("xt="+state+"read"))
	}
}

func TestBatch(t *testing.T) {
	for name, c := range map[string]struct {
		times [][2]micros // written and placed
		want  int
	}{
		"one poll":        {[][2]micros{{1, 5}, {5, 5}, {3, 9}}, 3},
		"two quick polls": {[][2]micros{{1, 5}, {2, 6}, {7, 9}}, 2},
		"two copies":      {[][2]micros{{1, 5}, {2, second}}, 1},
	} {
		var files []file
		for _, times := range c.times {
			files = append(files, file{written: times[0], placed: times[1]})
		}
		if got := batch(files); got != c.want {
			t.Errorf("%s: the first arrival has %d files, want %d", name, got, c.want)
		}
	}
}

func TestACopyOfTheTreeGivesTheSameItems(t *testing.T) {
	w := newWorld(t)
	before := decode[page](w, w.call("stream/contents", "")).Items
	copied := filepath.Join(t.TempDir(), "copy")
	w.must(os.CopyFS(copied, os.DirFS(w.Root)))
	w.Root = copied
	w.start()
	w.same("the items", before, decode[page](w, w.call("stream/contents", "")).Items)
}

func TestPagesOfAnySizeMakeUpTheStream(t *testing.T) {
	w := newWorld(t)
	for n := 6; n < 30; n++ {
		name := fmt.Sprint("feed", n%4)
		w.Feed(entry.Feed{Name: name}, 2, nil)
		w.Put(w.Post(name, n, "Post", ""))
	}
	w.start()
	for _, order := range []string{"r=n", "r=o"} {
		whole := w.refs(order + "&n=100")
		w.same("the length", 29, len(whole))
		for _, n := range []int{1, 2, 7, 29} {
			w.same(order, whole, w.refs(fmt.Sprint(order, "&n=", n)))
		}
	}
}
