package pool

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestWhenJobsStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		begin, started := time.Now(), map[string]time.Duration{}
		p := New(2, 1)
		submit := func(name, host string, urgent bool) {
			p.Submit(host, urgent, func(func()) {
				mu.Lock()
				started[name] = time.Since(begin) / time.Second
				mu.Unlock()
				time.Sleep(2 * time.Second)
			})
			synctest.Wait()
		}
		submit("first", "a", false)
		submit("same host", "a", false)
		time.Sleep(time.Second)
		submit("other host", "b", false)
		submit("no goroutine left", "c", false)
		submit("urgent", "b", true)
		p.Wait()

		want := map[string]time.Duration{"first": 0, "other host": 1, "urgent": 2, "no goroutine left": 3, "same host": 4}
		if diff := cmp.Diff(want, started); diff != "" {
			t.Errorf("seconds until each start (-want +got):\n%s", diff)
		}
	})
}
