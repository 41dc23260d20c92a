package main

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheMemoryLimitFollowsTheHeap(t *testing.T) {
	for _, c := range []struct{ live, rest, want int64 }{{1, 5, 40}, {17, 25, 59}} { // the second has many connections
		if got := roomFor(c.live<<20, c.rest<<20) >> 20; got != c.want {
			t.Errorf("%+v: got %d MiB", c, got)
		}
	}
	limitMemory(struct{}{})
	const size = 256 << 20
	kept := make([]byte, size)
	for debug.SetMemoryLimit(-1) < 2*size { // a limit that stayed would have the collector run without end
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	runtime.KeepAlive(kept)
}
