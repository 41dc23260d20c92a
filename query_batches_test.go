package rssd

import (
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBatchesKeepTheOrderAndReadLittleAhead(t *testing.T) {
	const all = 5*maxBatch + 3
	stubs := func(yield func(Stub, error) bool) {
		for n := 0; n < all && yield(Stub{Revision: n}, nil); n++ {
		}
	}
	for _, ahead := range []bool{false, true} {
		for _, wanted := range []int{1, 3, 2 * maxBatch, 2*maxBatch + 1, 4 * maxBatch, all} {
			var opened atomic.Int64
			read := func(batch []batchFile) {
				opened.Add(int64(len(batch)))
				for i := range batch {
					batch[i].selected = true
				}
			}
			var got []batchFile
			for batch := range readBatches(inBatches(stubs, func() int { return maxBatch }), read, ahead) {
				if got = append(got, batch...); len(got) >= wanted {
					break
				}
			}
			for n := range wanted {
				if diff := cmp.Diff(Stub{Revision: n}, got[n].stub); diff != "" || !got[n].selected {
					t.Fatalf("ahead %t, file %d of %d: read %t\n%s", ahead, n, wanted, got[n].selected, diff)
				}
			}
			if int(opened.Load()) > 2*wanted {
				t.Errorf("ahead %t: read %d files for %d", ahead, opened.Load(), wanted)
			}
		}
	}
}
