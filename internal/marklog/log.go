package marklog

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/stemkey"
)

// Paths say where the files of a [Log] are.
type Paths struct {
	Folder   string // that is synced
	State    string // a folder that is not
	Released string // the file of version 0.1.0, which need not exist
}

// A Log is the merged changes of a folder. It is safe for concurrent use, and
// look-ups do not wait for a write to reach the disk.
type Log struct {
	own      installation
	released string

	disk        sync.Mutex          // held through each Refresh and Append; guards the next three
	files       map[string]progress // by path; nil until the folder is first read
	carried     bool                // the released file has been seen to
	releasedErr *fs.PathError

	mu       sync.RWMutex
	table    table
	versions Versions

	queries queryTable
}

// Versions grow whenever a change wins in a [Log], or its [Queries] change.
type Versions struct {
	All     uint64
	Foreign uint64 // only with those that it has read, and not appended itself
}

// progress is how far a file has been read.
type progress struct {
	info   fs.FileInfo
	offset int64  // its size then
	before []byte // what stood before offset; if it still does, the file was only added to
}

// witness is how many bytes of a file are kept as what stood before.
const witness = 4 << 10

// New returns a Log that has read nothing yet.
func New(paths Paths) *Log { return &Log{own: installationOf(paths), released: paths.Released} }

// ByID returns the state of the entry whose id has these 64 digits.
func (l *Log) ByID(id string) State {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.table.stateOf(keyOf([]byte(id)))
}

// ByName returns the state of an entry from its name. If that is not enough to be
// sure, ask [Log.ByID].
func (l *Log) ByName(name stemkey.Key) (_ State, sure bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.table.stateByName(name)
}

// ByNames is [Log.ByName] for many. found must not call l.
func (l *Log) ByNames(names []stemkey.Key, found func(i int, _ State, sure bool)) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	l.table.prefetch(len(names), func(i int) uint32 { return names[i].Prefix() })
	for i, name := range names {
		state, sure := l.table.stateByName(name)
		found(i, state, sure)
	}
}

// Refresh takes in what was added to the folder. It passes over the files that it
// cannot read, and returns their errors as faults.
func (l *Log) Refresh() (faults []*fs.PathError, err error) {
	l.disk.Lock()
	defer l.disk.Unlock()
	l.RefreshQueries()
	before := l.files
	faults, err = l.readFolder()
	if err != nil {
		return faults, err
	}
	if before == nil || !maps.EqualFunc(before, l.files, func(was, is progress) bool { return was.info == is.info }) {
		l.recoverLosses()
	}
	l.carry()
	if l.releasedErr != nil {
		faults = append(faults, l.releasedErr)
	}
	return faults, nil
}

// recoverLosses takes in the installation's changes that the folder has lost, and
// puts them back. Where nothing can be written they still count.
func (l *Log) recoverLosses() {
	losses := l.own.losses()
	for _, lost := range losses {
		l.takeIn(appendRecords(nil, lost.lines))
	}
	if len(losses) > 0 {
		l.own.locked(l.own.mend)
	}
}

// Versions tells whether marks have changed, to any number of callers.
func (l *Log) Versions() Versions {
	q := l.Queries().versions
	l.mu.RLock()
	defer l.mu.RUnlock()
	return Versions{l.versions.All + q.All, l.versions.Foreign + q.Foreign}
}

// list returns the paths in a folder that may hold changes: all but the hidden
// ones, which are those of git and the unfinished ones of sync tools.
func list(folder string) (paths []string, _ error) {
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), ".") && (e.Type().IsRegular() || e.Type() == fs.ModeSymlink) {
			paths = append(paths, filepath.Join(folder, e.Name()))
		}
	}
	return paths, err
}

func (l *Log) readFolder() (faults []*fs.PathError, _ error) {
	paths, err := list(l.own.folder)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(paths) == 0 {
		err = l.own.checkFolder()
	}
	if len(paths) > 0 && len(l.files) == 0 {
		l.own.noteFolder()
	}
	files := make(map[string]progress, len(paths))
	for _, path := range paths {
		p, err := l.readFile(path, l.files[path])
		if err == nil {
			files[path] = p
		} else if !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, fault(path, err))
		}
	}
	l.files = files
	return faults, err
}

func fault(path string, err error) *fs.PathError {
	if known := (*fs.PathError)(nil); errors.As(err, &known) {
		return known
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}

// readFile goes on from where it was, even if a sync tool has put a longer copy in
// the file's place. Reading a line twice does no harm.
func (l *Log) readFile(path string, p progress) (progress, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || isUnchanged(p.info, info) {
		return p, err
	}
	f, err := os.Open(path)
	if err != nil {
		return p, err
	}
	defer f.Close()

	if !bytes.Equal(readBefore(f, p.offset, witness), p.before) || p.offset > info.Size() {
		p.offset = 0
	}
	next := progress{info, info.Size(), readBefore(f, info.Size(), witness)}
	return next, l.merge(f, p.offset, next.offset)
}

func isUnchanged(was, is fs.FileInfo) bool {
	return os.SameFile(was, is) && was.Size() == is.Size() && was.ModTime().Equal(is.ModTime())
}

// readBefore returns up to n bytes that end at offset, or as many as it can.
func readBefore(f *os.File, offset, n int64) []byte {
	text := make([]byte, min(offset, n))
	read, _ := f.ReadAt(text, offset-int64(len(text)))
	return text[:read]
}

// merge adds the changes whose lines end between two offsets. Their order does not
// matter, so it reads blocks on every core.
func (l *Log) merge(r io.ReaderAt, from, to int64) error {
	const blockSize, usualLine, mostAtOnce = 128 << 10, 150, 1 << 21
	l.mu.Lock()
	l.table.reserve(max(0, int(min((to-from)/usualLine, mostAtOnce))-len(l.table.records))) // they may be the same ones
	l.mu.Unlock()

	workers := min(int64(runtime.GOMAXPROCS(0)), 1+(to-from)/blockSize)
	faults := make([]error, workers)
	pool.Each(len(faults), func(worker int) {
		buf := make([]byte, maxLine+min(blockSize, to-from))
		var records []Record
		for next := from + int64(worker)*blockSize; next < to; next += workers * blockSize {
			start, end := max(0, next-maxLine), min(next+blockSize, to)
			n, err := r.ReadAt(buf[:end-start], start)
			if err != nil && err != io.EOF {
				faults[worker] = err
				return
			}
			records = appendRecords(records[:0], wholeLines(buf[:n], start == 0, end == to))
			l.takeIn(records)
		}
	})
	return errors.Join(faults...)
}

func (l *Log) takeIn(records []Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if won := l.table.addAll(records); won {
		l.versions.All++
		l.versions.Foreign++
	}
}

// carry copies the marks of the released file that the folder lacks, once. If that
// file is damaged or nothing can be written, they still count, and the next process
// tries again.
func (l *Log) carry() {
	if l.carried {
		return
	}
	info, err := os.Stat(l.released)
	if err != nil || !info.Mode().IsRegular() || exists(l.own.carriedFile()) {
		l.carried = true
		return
	}
	if _, err := l.readFolder(); err != nil {
		return // it is for Refresh and Append to tell
	}
	l.carried = true

	text, readErr := os.ReadFile(l.released)
	changes, parseErr := parseReleased(string(text), info.ModTime())
	if err := errors.Join(readErr, parseErr); err != nil {
		l.releasedErr = fault(l.released, err)
	}
	missing := linesOf(l.add(changes))
	l.own.locked(func() error {
		if err := l.own.append(missing); err != nil || l.releasedErr != nil {
			return err
		}
		return os.WriteFile(l.own.carriedFile(), nil, 0o600)
	})
}

// add merges changes, and returns those that won, in the same array.
func (l *Log) add(changes []Change) []Change {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		won := l.table.add(c.record())
		return !won
	})
	l.versions.All += uint64(len(changes))
	return changes
}
