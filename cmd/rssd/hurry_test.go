package main

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheMemoryLimitFollowsTheHeap(t *testing.T) {
	if got := roomFor(1 << 20); got != 40<<20 {
		t.Errorf("a small heap gets %d bytes", got)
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
