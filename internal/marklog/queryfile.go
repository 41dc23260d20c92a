package marklog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rssd-dev/rssd/internal/transcode"
)

// The subfolders of the marks folder. Each file in them holds a query on one line.
// That of a mute may have a second line, such as "until 2026-07-13T14:05:09Z".
//
// An empty file stands for one that was removed. If it were deleted, a sync tool
// that only copies would bring it back.
const (
	SearchesFolder = "searches"
	MutesFolder    = "mutes"
)

const maxQueryFile = 64 << 10

// The length is no part of the pattern, which would then take milliseconds to compile.
var queryName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_-]*$`)

// IsQueryName leaves out dots, spaces and brackets, by which sync tools name their conflict copies.
func IsQueryName(name string) bool {
	return utf8.RuneCountInString(name) <= 60 && queryName.MatchString(name)
}

// A QueryFile is the file of a saved search or a mute.
type QueryFile struct {
	Path, Name string
	Query      string // "" if it is removed, or cannot be read
	Until      time.Time
	Fault      string // why it cannot be read
}

func (f QueryFile) text() []byte {
	switch {
	case f.Query == "":
		return nil
	case f.Until.IsZero():
		return []byte(f.Query + "\n")
	}
	return fmt.Appendf(nil, "%s\nuntil %s\n", f.Query, f.Until.UTC().Format(time.RFC3339))
}

// readQueryFiles passes over hidden files, and the backups that editors leave.
func readQueryFiles(folder string) (files []QueryFile) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []QueryFile{{Path: folder, Fault: err.Error()}}
	}
	for _, e := range entries {
		if e.IsDir() || strings.HasPrefix(e.Name(), ".") || strings.HasSuffix(e.Name(), "~") {
			continue
		}
		f := QueryFile{Path: filepath.Join(folder, e.Name()), Name: norm.NFC.String(strings.TrimSuffix(e.Name(), ".txt"))}
		if err := f.read(); err != nil {
			f.Query, f.Fault = "", err.Error()
		}
		files = append(files, f)
	}
	return files
}

func (f *QueryFile) read() error {
	info, err := os.Stat(f.Path)
	switch {
	case err != nil || info.Size() == 0:
		return err
	case !IsQueryName(f.Name):
		return errors.New("it is a conflict copy, or its name has more than letters, digits, - and _: rename or empty it")
	case info.Size() > maxQueryFile:
		return errors.New("it is too long for a query")
	}
	file, err := os.ReadFile(f.Path)
	if err != nil {
		return err
	}
	text := transcode.Unrepaired(file, "")
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return errors.New("it is not text in UTF-8")
	}
	isMute := filepath.Base(filepath.Dir(f.Path)) == MutesFolder
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = OneLine(line)
		end, isEnd := strings.CutPrefix(strings.ToUpper(line), "UNTIL")
		switch {
		case line == "":
		case f.Query == "":
			f.Query = line
		case isMute && isEnd && f.Until.IsZero():
			if f.Until, err = parseUntil(strings.TrimLeft(end, ": ")); err != nil {
				return err
			}
		default:
			return fmt.Errorf("the query must be one line, but %q follows it", line)
		}
	}
	return nil
}

func parseUntil(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time: want one like 2026-07-13 or 2026-07-13 14:05", text)
}

// OneLine returns a query as a file holds it.
func OneLine(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\ufeff", "")), " ") // a file may have been given a second byte order mark
}
