package marks

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/storefs"
)

// The file is text. After its header comes a line for each entry that has a
// mark: the marks, the digits of the id, and the stem of its file's name.
//
//	rss marks 1
//	rs 9f2c1a3b… 20260713T000000Z-9f2c1a3b-crates-io-update
const (
	magic   = "rss marks "
	version = "1"
)

var spellings = [...]string{0: "--", Read: "r-", Starred: "-s", Read | Starred: "rs"}

const idLength = 64

func parse(text string) (Set, error) {
	if text == "" {
		return Set{}, nil
	}
	header, body, _ := strings.Cut(strings.TrimPrefix(text, "\uFEFF"), "\n")
	switch found, ok := strings.CutPrefix(strings.TrimSpace(header), magic); {
	case !ok:
		return Set{}, errors.New("it is not a marks file")
	case found != version:
		return Set{}, fmt.Errorf("it has format %s, and this rss knows only %s", found, version)
	}
	records, number := make([]record, 0, strings.Count(body, "\n")), 1
	for line := range strings.Lines(body) {
		number++
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		spelling, rest, _ := strings.Cut(line, " ")
		id, stem, _ := strings.Cut(rest, " ")
		mark := slices.Index(spellings[:], spelling)
		if mark < 0 || len(id) != idLength || stem == "" {
			return Set{}, fmt.Errorf("line %d is damaged", number)
		}
		records = append(records, record{id, storefs.Stem(stem), Mark(mark)})
	}
	return newSet(merged(records)), nil
}

// merged sorts records and unites those of one id, so that the lines of two
// files can simply be put together.
func merged(records []record) []record {
	slices.SortFunc(records, byID)
	united := records[:0]
	for _, r := range records {
		if last := len(united) - 1; last >= 0 && united[last].id == r.id {
			united[last].mark |= r.mark
		} else {
			united = append(united, r)
		}
	}
	return united
}

// check refuses a record that parse would not read back. Ids and file names
// come from a tree, which may be anyone's.
func (r record) check() error {
	if len(r.id) != idLength || strings.Trim(r.id, "0123456789abcdef") != "" ||
		r.stem == "" || strings.Contains(string(r.stem), "\n") {
		return fmt.Errorf("%q cannot be marked: its id or file name is not one that rssd makes", r.stem)
	}
	return nil
}

func (s Set) write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	out.WriteString(magic + version + "\n")
	for _, r := range s.records {
		for _, field := range [...]string{spellings[r.mark], " ", r.id, " ", string(r.stem), "\n"} {
			out.WriteString(field)
		}
	}
	return out.Flush()
}
