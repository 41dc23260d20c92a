package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// hurry sets Go's runtime for a pass over many feeds, unless the environment does.
var hurry = sync.OnceFunc(func() {
	if os.Getenv("GOMAXPROCS") == "" {
		// The runtime is slow to lend the core of a thread that waits for the disk.
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		limitMemory(struct{}{})
	}
})

// limitMemory sets when the next collection starts, and runs again after it.
func limitMemory(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(roomFor(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*byte), limitMemory, struct{}{})
}

// roomFor returns the memory for a heap of which so many bytes are in use. A pass
// keeps so little that with a share alone, the collector would run half of the time.
func roomFor(live int64) int64 {
	const least, runtimesOwn = 40 << 20, 10 << 20 // with the program's code, least stays under 60 MiB
	return max(least, 2*live+runtimesOwn)
}
