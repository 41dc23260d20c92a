package catalog

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/audit"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// A record is what the catalog keeps of a revision.
type record struct {
	facts  Facts
	sketch search.Sketch
}

// recordOf gives the sketch a quarter of the room that the document takes on
// disk, at most. That keeps the catalog under a third of the store.
func recordOf(name storefs.Name, e *entry.Entry, docSize int) record {
	const block = 4 << 10
	return record{FactsOf(name, e), search.NewSketch(e, max(docSize, block)/4)}
}

// readRecord gives a damaged file no facts and no sketch, so that queries open it.
// They then see a repair at once, which in place would not change the folder.
func readRecord(fsys fs.FS, feed string, name storefs.Name) record {
	doc, readErr := fs.ReadFile(fsys, name.Path(feed))
	e, parseErr := entry.Parse(doc)
	if readErr != nil || parseErr != nil || audit.HasDamagedText(&e) {
		return record{facts: Facts{Name: name}}
	}
	return recordOf(name, &e, len(doc))
}

// A job brings the catalog of one feed up to date.
type job struct {
	feed   string
	before stamp                   // of the folder, when the job began
	stored map[storefs.Name]record // the revisions that were written since
	budget int                     // how many other files it may read
}

// update carries out a job, and reports whether the feed needs another. Only
// revisions that the writer itself has stored are added to what there is. After
// any other change it starts anew, since a file may have been replaced.
func (w *Writer) update(ctx context.Context, j job) (again bool, err error) {
	now := stampOf(w.fsys, storefs.EntriesDir(j.feed))
	if now == (stamp{}) {
		w.index.drop(j.feed)
		return false, nil
	}
	settled, err := w.hasSettled(now) // before the listing, which then has all changes that share the stamp
	if err != nil {
		return false, err
	}
	names, err := storefs.List(w.fsys, j.feed)
	if err != nil {
		return false, err
	}

	l := w.index.get(j.feed)
	var entries []Facts
	if l.folder == j.before {
		entries = w.soundEntries(j.feed, l)
	}
	missing, onlyAdded := missingFrom(entries, names)
	if len(entries) == 0 || !onlyAdded {
		l, entries, missing = line{}, nil, names
		w.removeFiles(j.feed)
	}

	l.folder, l.final = now, settled
	for batch := range slices.Chunk(missing, 1024) {
		records := j.records(ctx, w.fsys, batch)
		for _, r := range records {
			entries = append(entries, r.facts)
		}
		if len(names) > fewEntries {
			if err := w.appendRecords(j.feed, &l, records); err != nil {
				return false, err
			}
		}
		if len(records) < len(batch) {
			l.final = false
			break
		}
	}

	entries = latest(entries)
	l.bounds, l.keys = boundsOf(entries), nil
	for _, f := range entries {
		l.keys = binary.LittleEndian.AppendUint64(l.keys, uint64(f.Key()))
	}
	l.names.seen, l.words.seen = w.fingerprint(namesFile(j.feed)), w.fingerprint(wordsFile(j.feed))
	return !l.final, w.index.put(j.feed, &l)
}

// records returns those of the names, as far as the budget and ctx allow.
func (j *job) records(ctx context.Context, fsys fs.FS, names []storefs.Name) (records []record) {
	for _, name := range names {
		r, isStored := j.stored[name]
		if !isStored {
			if j.budget == 0 || ctx.Err() != nil {
				break
			}
			j.budget--
			r = readRecord(fsys, j.feed, name)
		}
		records = append(records, r)
	}
	return records
}

// missingFrom returns the names that the entries lack, and whether each entry
// is still there, or has a later revision. Both lists are sorted.
func missingFrom(entries []Facts, names []storefs.Name) (missing []storefs.Name, onlyAdded bool) {
	for _, name := range names {
		if len(entries) == 0 || entries[0].Name != name {
			missing = append(missing, name)
		}
		if len(entries) > 0 && entries[0].Stem == name.Stem && entries[0].Revision <= name.Revision {
			entries = entries[1:]
		}
	}
	return missing, len(entries) == 0
}

// hasSettled reports whether a folder can no longer change and keep its stamp.
// File systems take their time from a clock that ticks, so that holds only once
// the tick of the last change is over.
func (w *Writer) hasSettled(folder stamp) (bool, error) {
	for range 2 { // Linux gives a finer time to a file whose time was just asked for
		if err := w.touchClock(); err != nil {
			return false, err
		}
		if isAnotherTick(folder.ctime, stampOf(w.fsys, clockFile).mtime) {
			return true, nil
		}
	}
	return false, nil
}

// touchClock also makes the catalog's folder, but never a root that is away.
func (w *Writer) touchClock() error {
	err := os.WriteFile(w.path(clockFile), nil, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		os.Mkdir(w.path(storefs.VarDir), 0o777)
		os.Mkdir(w.path(folder), 0o777)
		err = os.WriteFile(w.path(clockFile), nil, 0o666)
	}
	return err
}

// isCurrent is cheap, and so takes files for sound that look untouched.
func (w *Writer) isCurrent(feed string, folder stamp) bool {
	l := w.index.get(feed)
	return l.final && l.folder == folder && w.isUntouched(namesFile(feed), l.names) && w.isUntouched(wordsFile(feed), l.words)
}

func (w *Writer) isUntouched(file string, p part) bool {
	wasLost := p.size > 0 && p.seen == 0 // even before its line was written
	return !wasLost && w.fingerprint(file) == p.seen
}

func (w *Writer) fingerprint(file string) int64 {
	s := stampOf(w.fsys, file)
	return s.mtime + s.size
}

// soundEntries returns none unless both files are as the line says.
func (w *Writer) soundEntries(feed string, l line) []Facts {
	f := Feed{fsys: w.fsys, name: feed, line: l}
	revisions, ok := f.readNames()
	if !ok || !f.readWords(func(search.Sketch) {}) {
		return nil
	}
	return latest(revisions)
}

func (w *Writer) appendRecords(feed string, l *line, records []record) error {
	var names, words []byte
	for _, r := range records {
		names = appendFacts(names, r.facts)
		words = append(binary.AppendUvarint(words, uint64(len(r.sketch))), r.sketch...)
	}
	return errors.Join(l.names.extend(w.path(namesFile(feed)), names), l.words.extend(w.path(wordsFile(feed)), words))
}

// extend writes data behind a part, over whatever a crash has left there.
func (p *part) extend(path string, data []byte) error {
	err := writeAt(path, data, p.size)
	p.size, p.sum = p.size+int64(len(data)), int64(checksum(uint32(p.sum), data))
	return err
}

func (w *Writer) removeFiles(feed string) {
	os.Remove(w.path(namesFile(feed)))
	os.Remove(w.path(wordsFile(feed)))
}

// removeOrphans removes the files of the feeds that have no line.
func (w *Writer) removeOrphans() {
	files, _ := os.ReadDir(w.path(folder))
	for _, file := range files {
		ext := filepath.Ext(file.Name())
		if feed := strings.TrimSuffix(file.Name(), ext); ext == namesExt || ext == wordsExt {
			unlock := w.lock(feed) // a job writes its line last
			if !w.index.has(feed) {
				w.removeFiles(feed)
			}
			unlock()
		}
	}
}

func (w *Writer) path(name string) string { return filepath.Join(w.root, name) }
