package entry

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A change replaces a[Start:End] of one sequence by b[ReplStart:ReplEnd] of
// another.
type change = lcs.Diff

const (
	// Package lcs stays fast by giving up after it has added and removed this
	// many elements. It then calls all that is left in the middle one change.
	lcsReach = 100

	// maxCuts is how often a part of a sequence is cut into smaller ones. It
	// bounds the number of passes over each element.
	maxCuts = 3
)

// changes returns what turns a into b, which are lines or words.
func changes(a, b []string) []change { return align(a, b, maxCuts) }

// align compares two sequences as a whole. If they differ too much for that, it
// cuts them at their anchors and compares the parts.
func align(a, b []string, cuts int) []change {
	whole := lcs.DiffLines(a, b)
	if cuts == 0 || cost(whole) <= lcsReach {
		return whole
	}
	stops := anchors(a, b)
	if len(stops) == 0 {
		return whole
	}
	var parts []change
	var at place
	for _, stop := range append(stops, place{len(a), len(b)}) {
		if x, y := a[at.a:stop.a], b[at.b:stop.b]; !slices.Equal(x, y) {
			for _, c := range align(x, y, cuts-1) {
				parts = append(parts, change{Start: at.a + c.Start, End: at.a + c.End, ReplStart: at.b + c.ReplStart, ReplEnd: at.b + c.ReplEnd})
			}
		}
		at = place{stop.a + 1, stop.b + 1}
	}
	if cost(parts) < cost(whole) {
		return parts
	}
	return whole
}

func extent(changes []change) (added, removed int) {
	for _, c := range changes {
		added += c.ReplEnd - c.ReplStart
		removed += c.End - c.Start
	}
	return added, removed
}

func cost(changes []change) int {
	added, removed := extent(changes)
	return added + removed
}

// A place is an index into each of two sequences.
type place struct{ a, b int }

// anchors returns the places of elements that occur once in each sequence: as
// many of them as are in the same order in both.
func anchors(a, b []string) []place {
	inA, inB := soleIndexes(a), soleIndexes(b)
	var shared []place
	for i, element := range a {
		if j, found := inB[element]; found && j >= 0 && inA[element] == i {
			shared = append(shared, place{i, j})
		}
	}
	return longestRise(shared)
}

// soleIndexes maps each element to its index, or to -1 if it is repeated.
func soleIndexes(elements []string) map[string]int {
	indexes := map[string]int{}
	for i, element := range elements {
		if _, repeated := indexes[element]; repeated {
			i = -1
		}
		indexes[element] = i
	}
	return indexes
}

// longestRise returns the longest selection from places in which b only grows.
func longestRise(places []place) []place {
	var lowest []int                    // at n, the least b that ends a rise of n+1 places
	lengths := make([]int, len(places)) // of the longest rise that ends at each place
	for i, p := range places {
		n := sort.SearchInts(lowest, p.b)
		if n == len(lowest) {
			lowest = append(lowest, 0)
		}
		lowest[n], lengths[i] = p.b, n+1
	}
	rise := make([]place, len(lowest))
	missing := len(rise)
	for i, p := range slices.Backward(places) {
		if lengths[i] == missing {
			missing--
			rise[missing] = p
		}
	}
	return rise
}
