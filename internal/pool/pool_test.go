package pool

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestInOrder(t *testing.T) {
	for _, c := range []struct{ n, stopAfter int }{{0, 0}, {1, 1}, {500, 500}, {500, 3}} {
		squares, seen := make([]int, c.n), 0
		var running atomic.Int64
		for i := range InOrder(c.n, func(i int) {
			running.Add(1)
			defer running.Add(-1)
			runtime.Gosched()
			squares[i] = i * i
		}) {
			if i != seen || squares[i] != i*i {
				t.Fatalf("%+v: after %d numbers came %d, with %d", c, seen, i, squares[i])
			}
			if seen++; seen == c.stopAfter {
				break
			}
		}
		if seen != c.stopAfter || running.Load() != 0 {
			t.Errorf("%+v: %d numbers came, and %d calls still run", c, seen, running.Load())
		}
	}
}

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

func TestAHostThatIsNotInUseGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := make(chan string, 5)
		p := New(Limits{Heavy: 2, Light: 2, PerHost: 2})
		submit := func(name string, takes time.Duration) {
			p.Submit(name[:1], false, func(*Turn) {
				started <- name
				time.Sleep(takes)
			})
			synctest.Wait()
		}
		submit("a1", time.Hour)
		for _, name := range []string{"b1", "a2", "b2", "c1"} {
			submit(name, time.Second)
		}
		p.Wait()

		got := []string{<-started, <-started, <-started, <-started, <-started}
		if diff := cmp.Diff([]string{"a1", "b1", "b2", "c1", "a2"}, got); diff != "" {
			t.Errorf("order (-want +got):\n%s", diff)
		}
	})
}

func TestLightJobsMakeRoom(t *testing.T) {
	for _, c := range []struct {
		name  string
		light bool
		takes time.Duration
		want  []int // jobs begun in each wave
	}{
		{"heavy", false, time.Second, []int{32, 32, 32, 32, 32}},
		{"light", true, time.Second, []int{32, 128}},
		{"light and brief", true, time.Millisecond, []int{32, 32, 32, 32, 32}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			p := New(Limits{Heavy: 32, Light: 128, PerHost: 1})
			for range 2 { // an idle pool starts afresh
				begin, got := time.Now(), []int{}
				for job := range 160 {
					p.Submit(fmt.Sprint(job), false, func(turn *Turn) {
						mu.Lock()
						wave := int(time.Since(begin) / c.takes)
						got = append(got, make([]int, wave+1-len(got))...)
						got[wave]++
						mu.Unlock()
						time.Sleep(c.takes)
						if c.light {
							turn.MarkLight()
						}
					})
				}
				p.Wait()
				if diff := cmp.Diff(c.want, got); diff != "" {
					t.Errorf("%s jobs (-want +got):\n%s", c.name, diff)
				}
			}
		})
	}
}

func TestWorkAfterABriefWaitMakesNoRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(Limits{Heavy: 4, Light: 64, PerHost: 1})
		begin := time.Now()
		for job := range 40 {
			p.Submit(fmt.Sprint(job), false, func(turn *Turn) {
				turn.LeaveHost()
				turn.MarkLight()
				time.Sleep(time.Second)
			})
		}
		p.Wait()
		if got := time.Since(begin); got != 10*time.Second {
			t.Errorf("they took %v, want 10s: four at a time", got)
		}
	})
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
