package pool

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestWhenJobsStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		begin, started := time.Now(), map[string]time.Duration{}
		p := New(Limits{Heavy: 2, Light: 2, PerHost: 1})
		submit := func(name, host string, urgent bool) {
			p.Submit(host, urgent, func(*Turn) {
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

func TestLightJobsMakeRoom(t *testing.T) {
	for _, c := range []struct {
		name  string
		light func(job int) bool
		want  []int // jobs begun in each second
	}{
		{"none", func(int) bool { return false }, []int{32, 32, 32, 32, 32}},
		{"all", func(int) bool { return true }, []int{32, 128}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			p := New(Limits{Heavy: 32, Light: 128, PerHost: 1})
			for range 2 { // an idle pool starts afresh
				begin, got := time.Now(), []int{}
				for job := range 160 {
					p.Submit(fmt.Sprint(job), false, func(turn *Turn) {
						mu.Lock()
						second := int(time.Since(begin) / time.Second)
						got = append(got, make([]int, second+1-len(got))...)
						got[second]++
						mu.Unlock()
						time.Sleep(time.Second)
						if c.light(job) {
							turn.MarkLight()
						}
					})
				}
				p.Wait()
				if diff := cmp.Diff(c.want, got); diff != "" {
					t.Errorf("with %s light (-want +got):\n%s", c.name, diff)
				}
			}
		})
	}
}

func TestHeavyJobsTakeTheRoomBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(Limits{Heavy: 4, Light: 64, PerHost: 1})
		var running atomic.Int32
		for job := range 1000 {
			p.Submit(fmt.Sprint(job), false, func(turn *Turn) {
				running.Add(1)
				defer running.Add(-1)
				time.Sleep(time.Second)
				if job < 200 {
					turn.MarkLight()
				}
			})
		}
		time.Sleep(20*time.Second + time.Millisecond)
		if got := running.Load(); got != 4 {
			t.Errorf("%d jobs run long after the last light one, want 4", got)
		}
		p.Wait()
	})
}
