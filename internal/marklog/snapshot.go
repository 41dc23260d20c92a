package marklog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// A snapshot is the table as it lies in memory, with how far each file had been
// read. It spares a start the parsing of years of changes. It is only a cache: it
// is not synced, and one that does not fit the folder is passed over.
//
// Its file has a line of JSON with the head, then the records, then the slots.
type snapshotHead struct {
	Layout         string
	Files          map[string]readPart // by path
	Records, Slots int
	Sum            uint32 // of the records and the slots
}

// layout must change with [Record], [slot], and how either is hashed.
const layout = "1 " + runtime.GOARCH

// worthASnapshot is how many bytes a start must have parsed to save one.
const worthASnapshot = 1 << 20

// A readPart is the part of a file whose changes are in a snapshot.
type readPart struct {
	Size, Mtime int64
	End         []byte
}

func (l *Log) snapshotFile() string {
	return filepath.Join(l.paths.Cache, fmt.Sprintf("marks-%016x", xxhash.Sum64String(l.paths.Folder)))
}

// readFolderAnew is the first [Log.readFolder], on an empty table.
func (l *Log) readFolderAnew() ([]*fs.PathError, error) {
	var known int64
	if t, files, ok := loadSnapshot(l.snapshotFile()); ok {
		l.mu.Lock()
		l.table, l.files, l.news = t, files, len(t.records) > 0
		l.mu.Unlock()
		known = sizeOf(files)
	}
	faults, err := l.readFiles()
	if len(faults) == 0 && err == nil && sizeOf(l.files)-known >= worthASnapshot {
		saveSnapshot(l.snapshotFile(), &l.table, l.files) // or else the next start tries
	}
	return faults, err
}

func sizeOf(files map[string]progress) (size int64) {
	for _, p := range files {
		size += p.offset
	}
	return size
}

func saveSnapshot(path string, t *table, files map[string]progress) error {
	head := snapshotHead{layout, map[string]readPart{}, len(t.records), len(t.slots), t.checksum()}
	for file, p := range files {
		if p.info != nil {
			head.Files[file] = readPart{p.offset, p.info.ModTime().UnixNano(), p.before}
		}
	}
	line, _ := json.Marshal(head)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Should two programs write it at once, the checksum will tell.
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	for _, part := range [][]byte{append(line, '\n'), bytesOf(t.records), bytesOf(t.slots)} {
		_, writeErr := f.Write(part)
		err = errors.Join(err, writeErr)
	}
	return errors.Join(err, f.Close())
}

func loadSnapshot(path string) (t table, files map[string]progress, ok bool) {
	f, err := os.Open(path)
	if err != nil {
		return table{}, nil, false
	}
	defer f.Close()
	var head snapshotHead
	decoder := json.NewDecoder(f)
	err = decoder.Decode(&head)
	start := decoder.InputOffset() + 1
	size, _ := f.Seek(0, io.SeekEnd)
	if err != nil || head.Layout != layout || !head.accountsFor(size-start) {
		return table{}, nil, false
	}

	files = map[string]progress{}
	for file, part := range head.Files {
		if !part.starts(file) {
			return table{}, nil, false
		}
		files[file] = progress{offset: part.Size, before: part.End}
	}
	t = table{make([]Record, head.Records, 2*head.Slots/3), make([]slot, head.Slots)}
	n, _ := f.ReadAt(bytesOf(t.records), start)
	f.ReadAt(bytesOf(t.slots), start+int64(n))
	return t, files, t.checksum() == head.Sum
}

// accountsFor reports whether the head describes a table of so many bytes.
func (h snapshotHead) accountsFor(size int64) bool {
	return 0 <= h.Records && h.Records <= 2*h.Slots/3 && int64(h.Slots) <= size &&
		size == int64(h.Records)*int64(unsafe.Sizeof(Record{}))+int64(h.Slots)*int64(unsafe.Sizeof(slot{}))
}

// starts reports whether a file is untouched, or has only been added to.
func (p readPart) starts(file string) bool {
	info, err := os.Stat(file)
	if err != nil || p.Size < 0 || !info.Mode().IsRegular() || info.Size() == p.Size && info.ModTime().UnixNano() != p.Mtime {
		return false
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	return bytes.Equal(readBefore(f, p.Size, witness), p.End)
}

func (t *table) checksum() uint32 {
	castagnoli := crc32.MakeTable(crc32.Castagnoli)
	return crc32.Update(crc32.Checksum(bytesOf(t.records), castagnoli), castagnoli, bytesOf(t.slots))
}

// bytesOf returns the memory of values, which hold no pointer.
func bytesOf[T Record | slot](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
