package greader

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/entry"
)

// A place is where an entry stands in every stream.
type place struct {
	rssd.Stub
	arrived micros
}

// compare orders by arrival and then by publication, oldest first.
func (p place) compare(other place) int {
	if p.arrived != other.arrived {
		return cmp.Compare(p.arrived, other.arrived)
	}
	return p.Stub.Compare(other.Stub)
}

// continuation needs no escaping in an address, which apps do not do.
func (p place) continuation() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d,%s", p.arrived, p.Symlink()))
}

func parseContinuation(c string) (place, error) {
	text, _ := base64.RawURLEncoding.DecodeString(c)
	number, path, _ := strings.Cut(string(text), ",")
	arrived, err := strconv.ParseInt(number, 10, 64)
	stub, ok := rssd.StubOf(&entry.Entry{Path: path})
	if err != nil || !ok {
		return place{}, fault.Refusef(http.StatusBadRequest, "c is not a continuation that this server gave.")
	}
	return place{stub, micros(arrived)}, nil
}

// lastArrival returns 0 for a feed with no entries.
func (f *feed) lastArrival() micros {
	if len(f.entries) == 0 {
		return 0
	}
	return f.entries[len(f.entries)-1].arrived
}

// A file is an entry that is still to be dated, with the times of [rssd.Reader.FileTimes].
type file struct {
	rssd.Stub
	written, placed micros
}

const (
	second   micros = 1e6
	tick            = second / 50 // how far a file's time may lag the clock
	batchGap        = second / 10 // the longest pause between the files of one arrival
	copyGap         = second      // and between those of a copy
)

// relist brings the entries that f has up to date, and returns the others, as they were placed.
func (h *Handler) relist(f *feed) (files []file, _ error) {
	known := make(map[string]micros, len(f.entries))
	for _, p := range f.entries {
		known[string(p.Stem)] = p.arrived
	}
	entries := make([]place, 0, len(f.entries))
	for stub, err := range h.reader.List(rssd.Query{Feed: f.Name, OldestFirst: true}) {
		if err != nil {
			return nil, err
		} else if arrived, ok := known[string(stub.Stem)]; ok {
			entries = append(entries, place{stub, arrived})
		} else if written, placed, ok := h.reader.FileTimes(stub); ok {
			files = append(files, file{stub, microsOf(written), microsOf(placed)})
		} else if _, stored, err := h.reader.IDAndArrival(stub); h.skipDamaged(err) == nil {
			entries = append(entries, place{stub, microsOf(stored)})
		}
	}
	f.entries = entries
	slices.SortFunc(files, byPlacing)
	return files, nil
}

// date adds files to their feeds. An entry arrives when its file is placed in this tree,
// since no app can have had it before. What came with the tree, when that was copied or
// restored, keeps the time at which it was first stored.
func (h *Handler) date(found map[*feed][]file) {
	if h.used == 0 {
		h.dateCopied(found)
	}
	now := microsOf(time.Now())
	for f, files := range found {
		for len(files) > 0 {
			n := batch(files)
			arrived := arrival(files[n-1].placed, h.used, now)
			for _, file := range files[:n] {
				f.entries = append(f.entries, place{file.Stub, arrived})
			}
			files = files[n:]
		}
		slices.SortFunc(f.entries, place.compare)
	}
}

// dateCopied takes from found, and adds to their feeds, the files that were first in their
// folder and are older than the tree. Their mtime shows that. If the copy did not keep it,
// they must have come with no pause since the tree began, as what is imported later has not.
func (h *Handler) dateCopied(found map[*feed][]file) {
	var firsts []file
	for _, files := range found {
		firsts = append(firsts, files[:run(files)]...)
	}
	if len(firsts) == 0 {
		return
	}
	slices.SortFunc(firsts, byPlacing)
	begun, paused := firsts[0].placed, firsts[run(firsts)-1].placed
	for f, files := range found {
		if len(files) == 0 {
			continue
		}
		last := files[run(files)-1].placed
		found[f] = slices.DeleteFunc(files, func(file file) bool {
			if file.placed > last || file.written > begun && file.placed > paused {
				return false
			}
			_, t, err := h.reader.IDAndArrival(file.Stub)
			copied := err == nil && min(file.written, microsOf(t)+second) <= begun
			if copied {
				f.entries = append(f.entries, place{file.Stub, microsOf(t)})
			}
			return copied
		})
	}
}

func byPlacing(a, b file) int { return cmp.Compare(a.placed, b.placed) }

// run counts the files up to the first pause that is too long for a copy.
func run(files []file) (n int) {
	for n < len(files) && (n == 0 || files[n].placed-files[n-1].placed <= copyGap) {
		n++
	}
	return n
}

// batch counts the files of the first arrival. A poll writes all of its files before it places any.
func batch(files []file) int {
	n := 1
	for n < len(files) && files[n].written <= files[0].placed && files[n].placed-files[n-1].placed <= batchGap {
		n++
	}
	return n
}

// arrival dates an entry that the last request was answered without. If it was placed
// well before then, its whole folder was moved in, and it arrives now.
func arrival(placed, lastRequest, now micros) micros {
	if placed+tick <= lastRequest {
		return now
	}
	return max(placed, lastRequest+1)
}
