package archive

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/storefs"
)

// Pruned reports whether a deleted entry has left this trace.
func (a *Archive) Pruned(trace string) bool { return a.prunedTraces()[trace] }

// prunedTraces takes them from wherever they stand in the file, so that damage
// to one costs no other.
func (a *Archive) prunedTraces() map[string]bool {
	if a.traces == nil {
		doc, err := fs.ReadFile(a.fsys, storefs.PrunedFile(a.feed))
		a.noteError(err)
		a.traces = map[string]bool{}
		for word := range strings.FieldsSeq(string(doc)) {
			if len(word) == 16 && strings.Trim(word, "0123456789abcdef") == "" {
				a.traces[word] = true
			}
		}
	}
	return a.traces
}

// Prune deletes the entries of a feed that have the given stems. Their traces
// are durable before any file goes, and a crash leaves each entry with its
// earliest revisions or with none.
func Prune(fsys storefs.FS, feed string, stems map[storefs.Stem]bool) error {
	files, err := storefs.Scan(fsys, feed)
	files = slices.DeleteFunc(files, func(name storefs.Name) bool { return !stems[name.Stem] })
	if err != nil || len(files) == 0 {
		return err
	}
	traces, err := tracesOf(fsys, feed, files)
	if err != nil {
		return err
	}
	if err := AddTraces(fsys, feed, traces); err != nil {
		return err
	}

	rounds := map[int][]storefs.Name{}
	for _, name := range files {
		rounds[name.Revision] = append(rounds[name.Revision], name)
	}
	for stem := range stems {
		rounds[symlinks] = append(rounds[symlinks], storefs.Name{Stem: stem})
	}
	for _, round := range slices.Backward(slices.Sorted(maps.Keys(rounds))) {
		for _, name := range rounds[round] {
			if err := fsys.RemoveAll(name.Path(feed)); err != nil {
				return err
			}
		}
		if err := fsys.Sync(storefs.EntriesDir(feed)); err != nil {
			return err
		}
	}
	return nil
}

// symlinks is the round of deletion that comes before that of any revision.
const symlinks = math.MaxInt

func tracesOf(fsys fs.FS, feed string, files []storefs.Name) ([]string, error) {
	a := &Archive{fsys: fsys, feed: feed}
	var traces []string
	for _, name := range files {
		if head, ok := a.readHead(name); ok {
			traces = append(traces, identity.Traces(&head)...)
		}
	}
	return traces, a.err
}

// AddTraces keeps out the items that have one of these [identity.Traces], durably.
func AddTraces(fsys storefs.FS, feed string, traces []string) error {
	return changeTraces(fsys, feed, traces, nil)
}

// Unprune takes away the traces of the entries that have come back from a lot of
// the trash. If the lot has traces of its own, from a whole feed, it adds those.
func Unprune(fsys storefs.FS, lot fs.FS, feed string, stems map[storefs.Stem]bool) error {
	files, scanErr := storefs.Scan(lot, feed)
	files = slices.DeleteFunc(files, func(name storefs.Name) bool { return !stems[name.Stem] })
	back, readErr := tracesOf(lot, feed, files)
	old := &Archive{fsys: lot, feed: feed}
	kept := slices.Collect(maps.Keys(old.prunedTraces()))
	if err := cmp.Or(scanErr, readErr, old.err); err != nil {
		return err
	}
	return changeTraces(fsys, feed, kept, back)
}

func changeTraces(fsys storefs.FS, feed string, add, remove []string) error {
	a := &Archive{fsys: fsys, feed: feed}
	all := a.prunedTraces()
	if a.err != nil {
		return a.err
	}
	for _, trace := range add {
		all[trace] = true
	}
	for _, trace := range remove {
		delete(all, trace)
	}
	if len(all) == 0 {
		if err := fsys.RemoveAll(storefs.PrunedFile(feed)); err != nil {
			return err
		}
		return fsys.Sync(storefs.FeedDir(feed))
	}
	lines := strings.Join(slices.Sorted(maps.Keys(all)), "\n")
	batch := storefs.NewBatch(fsys)
	batch.Add(storefs.PrunedFile(feed), fmt.Appendf(nil, "%s<pruned xmlns=%q>\n%s\n</pruned>\n", xml.Header, entry.Namespace, lines))
	return batch.Commit()
}

// Displaces reports whether the feed has an entry in the place of one in a lot of the
// trash: with its id and another name, or with its name and another revision.
func (a *Archive) Displaces(lot fs.FS, pruned storefs.Name) bool {
	old := &Archive{fsys: lot, feed: a.feed}
	defer func() { a.noteError(old.err) }()
	for _, stem := range a.byPrefix[pruned.Stem.IDPrefix()] {
		if stem != pruned.Stem {
			if head, ok := old.readHead(pruned); ok && head.ID == a.Current(stem).ID {
				return true
			}
			continue
		}
		for name := pruned; name.Revision > 0; name.Revision-- {
			ours, ourErr := fs.ReadFile(a.fsys, name.Path(a.feed))
			theirs, theirErr := fs.ReadFile(lot, name.Path(a.feed))
			a.noteError(ourErr)
			a.noteError(theirErr)
			if ourErr == nil && theirErr == nil && !bytes.Equal(ours, theirs) {
				return true
			}
		}
	}
	return false
}
