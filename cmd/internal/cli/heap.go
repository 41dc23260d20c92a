package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// LetHeapGrow sets by what percentage the heap grows between two collections,
// unless $GOGC does. Go's 100 would, for heaps as small as ours, be all the time.
func LetHeapGrow(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// UseHugePages asks Linux for large pages for the next 24 MiB of the heap. A command
// that fills those and exits would else spend a tenth of its time on page faults.
func UseHugePages() {
	const hugePages = 14 // unix.MADV_HUGEPAGE, which other systems lack
	if runtime.GOOS == "linux" {
		defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or the slice would start a second collection
		unix.Madvise(make([]byte, 24<<20), hugePages)
		runtime.GC() // the heap gets the range back, and the advice stays with it
	}
}
