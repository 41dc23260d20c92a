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
	read := func(metric string) int64 {
		sample := []metrics.Sample{{Name: metric + ":bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	const class = "/memory/classes/"
	rest := read(class+"total") - read(class+"heap/released") - read(class+"heap/free") - read(class+"heap/objects")
	debug.SetMemoryLimit(roomFor(read("/gc/heap/live"), rest))
	runtime.AddCleanup(new(*byte), limitMemory, struct{}{})
}

// roomFor returns the memory for a live heap, and for the rest that the limit counts, such
// as stacks. The heap may double, as Go would let it. But most passes keep so little
// that the collector would then run half of the time.
func roomFor(live, rest int64) int64 {
	const least = 40 << 20 // with the program's code, that stays under 60 MiB
	return max(least, 2*live+rest)
}
