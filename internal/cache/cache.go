// Package cache keeps small JSON values in one file that may be lost, damaged
// or deleted at any time.
//
// The file is a journal with a line for each change, so saving a value is one
// append. It is never synced, and a failure to write it is no error: whoever
// relies on a value must check it against the truth.
package cache

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/wholefile"
)

// A Snapshot is a cache as any process can read it. It holds the text of each
// value, and decodes only those that are asked for.
type Snapshot[V any] map[string][]byte

// Read returns the cache at path. One that cannot be read is empty.
func Read[V any](fsys fs.FS, path string) Snapshot[V] {
	journal, _ := fs.ReadFile(fsys, path)
	return replay[V](journal)
}

func replay[V any](journal []byte) Snapshot[V] {
	latest := Snapshot[V]{}
	for line := range bytes.Lines(journal) {
		key, text, _ := bytes.Cut(line, []byte("\t"))
		latest[string(key)] = text
	}
	return latest
}

// Get returns the value of key, or false if it is missing, deleted or damaged.
func (s Snapshot[V]) Get(key string) (V, bool) {
	var value, zero V
	if json.Unmarshal(s[key], &value) != nil {
		return zero, false
	}
	return value, true
}

// A Cache maps keys, which have no tab or line end, to values of type V. It is
// safe for concurrent use.
type Cache[V any] struct {
	path string

	mu     sync.Mutex
	values map[string]V
	lines  int         // in the file
	file   *os.File    // nil if the file must be written anew
	info   os.FileInfo // of file
}

// Open reads the cache at path, less any line that is damaged.
func Open[V any](path string) *Cache[V] {
	c := &Cache[V]{path: path, values: map[string]V{}}
	journal, _ := os.ReadFile(path)
	c.lines = bytes.Count(journal, []byte("\n"))
	snapshot := replay[V](journal)
	keys := slices.Collect(maps.Keys(snapshot))
	pool.Each(len(keys), func(i int) {
		if value, ok := snapshot.Get(keys[i]); ok {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.values[keys[i]] = value
		}
	})
	if bytes.HasSuffix(journal, []byte("\n")) {
		c.openFile()
	}
	return c
}

// Get returns the value of key, or the zero value.
func (c *Cache[V]) Get(key string) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.values[key]
}

// Keys returns the keys that have a value, in no order.
func (c *Cache[V]) Keys() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.values))
}

// Put sets the value of key.
func (c *Cache[V]) Put(key string, value V) {
	line := appendLine(nil, key, value)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values[key] = value
	c.record(line)
}

// Update changes the value of key, if it has one, with no other change in between.
func (c *Cache[V]) Update(key string, change func(*V)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.values[key]
	if !ok {
		return
	}
	change(&value)
	c.values[key] = value
	c.record(appendLine(nil, key, value))
}

// Delete removes the value of key.
func (c *Cache[V]) Delete(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.values, key)
	c.record([]byte(key + "\t\n"))
}

// Close closes the file.
func (c *Cache[V]) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeFile()
}

// record appends a change, or writes the whole cache if the file is gone or is
// mostly outdated lines.
func (c *Cache[V]) record(line []byte) {
	info, err := os.Stat(c.path)
	c.lines++
	if c.file == nil || err != nil || !os.SameFile(info, c.info) || c.lines > mostLines(len(c.values)) {
		c.rewrite()
	} else if _, err := c.file.Write(line); err != nil {
		c.closeFile()
	}
}

// mostLines lets some hundreds of values change several times over between two
// rewrites, each of which stops all writers, and yet keeps the file quick to read.
func mostLines(values int) int { return min(7*values+64, 2*values+4096) }

func (c *Cache[V]) rewrite() {
	c.closeFile()
	os.Mkdir(filepath.Dir(c.path), 0o777)
	var journal []byte
	for key, value := range c.values {
		journal = appendLine(journal, key, value)
	}
	if wholefile.Replace(c.path, journal) == nil {
		c.lines = len(c.values)
		c.openFile()
	}
}

func (c *Cache[V]) openFile() {
	file, err := os.OpenFile(c.path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		c.file = file
		c.info, _ = file.Stat()
	}
}

func (c *Cache[V]) closeFile() {
	if c.file != nil {
		c.file.Close()
		c.file = nil
	}
}

// appendLine writes a value that cannot be encoded as a deletion.
func appendLine(journal []byte, key string, value any) []byte {
	text, _ := json.Marshal(value)
	return append(append(append(journal, key+"\t"...), text...), '\n')
}
