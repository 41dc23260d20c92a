package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/rssd-dev/rssd/internal/wholefile"
)

// An indexWriter keeps the index, and a copy of its lines.
type indexWriter struct {
	fsys fs.FS
	path string

	mu     sync.Mutex
	stamp  stamp // of the file that has the lines
	lines  map[string][]byte
	live   int  // their bytes
	untidy bool // the file lacks a line, has that of a feed that is gone, or ends in part of one
}

// others returns the feeds that have a line, and are not among the sorted ones.
func (x *indexWriter) others(feeds []string) (others []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.load()
	for feed := range x.lines {
		if _, listed := slices.BinarySearch(feeds, feed); !listed {
			others = append(others, feed)
		}
	}
	return others
}

// get returns what the index said of a feed when it was last loaded or written.
func (x *indexWriter) get(feed string) line {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.lines == nil {
		x.load()
	}
	return decodeLine(x.lines[feed])
}

// load reads the index, unless it is as it was left.
func (x *indexWriter) load() {
	now := stampOf(x.fsys, indexFile)
	if now == x.stamp && x.lines != nil {
		return
	}
	data, _ := fs.ReadFile(x.fsys, indexFile)
	lines, whole := splitLines(data)
	x.stamp, x.lines, x.untidy, x.live = now, lines, !whole, 0
	for _, l := range lines {
		x.live += len(l)
	}
}

// put appends a line, or writes the index anew if a third of it would be outdated.
func (x *indexWriter) put(feed string, l *line) error {
	const block = 4 << 10
	data := l.encode(feed)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.load()
	x.live += len(data) - len(x.lines[feed])
	x.lines[feed] = data
	if x.untidy || int(x.stamp.size)+len(data) > max(x.live*3/2, block) {
		return x.rewrite()
	}
	err := writeAt(x.path, data, x.stamp.size)
	x.stamp, x.untidy = stampOf(x.fsys, indexFile), err != nil
	return err
}

func (x *indexWriter) has(feed string) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.lines[feed] != nil
}

func (x *indexWriter) drop(feed string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if data := x.lines[feed]; data != nil {
		delete(x.lines, feed)
		x.live, x.untidy = x.live-len(data), true
	}
}

// tidy writes the index anew if it is untidy.
func (x *indexWriter) tidy() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.untidy {
		x.rewrite()
	}
}

func (x *indexWriter) rewrite() error {
	if err := wholefile.Replace(x.path, slices.Concat(slices.Collect(maps.Values(x.lines))...)); err != nil {
		x.untidy = true
		return err
	}
	x.stamp, x.untidy = stampOf(x.fsys, indexFile), false
	return nil
}

// writeAt makes a file only for its start, so that a deleted one does not come back with a hole.
func writeAt(path string, data []byte, offset int64) error {
	flags := os.O_WRONLY
	if offset == 0 {
		flags |= os.O_CREATE
	}
	f, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(data, offset)
	return errors.Join(err, f.Close())
}
