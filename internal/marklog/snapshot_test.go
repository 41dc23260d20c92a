package marklog

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// withSnapshot returns a machine that has read a large file, whose text it also
// returns. That marks the entries from 0 on as read.
func withSnapshot(t *testing.T) (machine, string) {
	m := newMachine(t)
	m.Cache = t.TempDir()
	var text strings.Builder
	for n := 0; text.Len() < worthASnapshot; n++ {
		text.WriteString(line(2020, Read, n))
	}
	m.write("large", text.String())
	m.want("r- r-")
	return m, text.String()
}

func TestASnapshotSparesReadingTheFile(t *testing.T) {
	m, text := withSnapshot(t)
	path := filepath.Join(m.Folder, "large")
	info, err := os.Stat(path)
	m.must(err)
	m.write("large", strings.Replace(text, "read", "star", 1))
	m.must(os.Chtimes(path, time.Time{}, info.ModTime()))
	m.want("r- r-")

	m.must(os.RemoveAll(m.Cache))
	m.want("-s r-")
}

func TestASnapshotHidesNoChange(t *testing.T) {
	spoil := func(m machine, edit func([]byte) []byte) {
		path := New(m.Paths).snapshotFile()
		data, err := os.ReadFile(path)
		m.must(err)
		m.must(os.WriteFile(path, edit(data), 0o600))
	}
	for name, c := range map[string]struct {
		change func(m machine, text string)
		want   string
	}{
		"a mark":         {func(m machine, _ string) { m.mark(Unread, 0) }, "-- r-"},
		"a longer file":  {func(m machine, text string) { m.write("large", text+line(2021, Star, 1)) }, "r- rs"},
		"another file":   {func(m machine, _ string) { m.write("other", line(2021, Unread, 1)) }, "r- --"},
		"a deleted file": {func(m machine, _ string) { os.Remove(filepath.Join(m.Folder, "large")) }, "-- --"},
		"a deleted line": {func(m machine, text string) { m.write("large", text[len(line(2020, Read, 0)):]) }, "-- r-"},
		"a changed word": {func(m machine, text string) {
			m.write("large", strings.Replace(text, "read", "star", 1))
			m.must(os.Chtimes(filepath.Join(m.Folder, "large"), time.Time{}, time.Now().Add(time.Hour)))
		}, "-s r-"},
		"a torn snapshot": {func(m machine, _ string) { spoil(m, func(data []byte) []byte { return data[:len(data)/2] }) }, "r- r-"},
		"a damaged head": {func(m machine, _ string) {
			spoil(m, func(data []byte) []byte { return bytes.Replace(data, []byte(`"Size":1`), []byte(`"Size":-1`), 1) })
		}, "r- r-"},
		"a zeroed snapshot": {func(m machine, _ string) {
			spoil(m, func(data []byte) []byte { return append(data[:len(data)/2], make([]byte, len(data)-len(data)/2)...) })
		}, "r- r-"},
	} {
		t.Run(name, func(t *testing.T) {
			m, text := withSnapshot(t)
			c.change(m, text)
			m.want(c.want)
			m.want(c.want)
		})
	}
}
