package feedlist

import (
	"cmp"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/internal/lazy"
)

// separators are what stands between the cells of a row.
const separators = "\t,;"

func isSeparator(r rune) bool { return strings.ContainsRune(separators, r) }

// A table is what is known of a list's rows. The zero one knows nothing.
type table struct {
	separator string   // of every row
	header    []string // in lower case
}

// twoAddresses captures what stands between them. One that names others does not match.
var twoAddresses = lazy.Regexp(`^\w+://[^\s:]*(?::\d[^\s:]*)?([,;])https?://`)

// rowSigns match a line that is plainly a row, and capture its separator. One
// after an address is not enough: an address may hold a comma or semicolon, and
// newsboat's tags may follow a tab.
var rowSigns = lazy.Regexp(strings.Join([]string{
	`^(?:(?:[^:]|: )*?([,;]) *|(?:[^:\t]|: )+(\t)(?:[^:]*\t)?)"?https?://`, // a cell before the address
	`^"\w+://[^"]*" *([,;])`, // an address in quotes
	`^\w+://[^\s?,;]*(?i:\.(?:xml|rss|json|php)|feeds?|rss|atom|/)([,;])[^=/]*$`, // one that has come to its end
	`^\w+://\S*?(?: +([,;])|([,;])(?:[\s\p{Z}"]|$))`,                             // no address has that
	twoAddresses().String(),
	`^\w+://\S+(\t)\p{Lu}[^\t"~]* [^"~]*$`, // words that read as a title
}, "|"))

// separatorOf returns "" unless a line is plainly a row.
func separatorOf(line string) string {
	if !strings.ContainsAny(line, separators) {
		return ""
	}
	if m := rowSigns().FindStringSubmatch(line); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}

// commonSeparator returns that of the first row, if each line with an address has it.
func commonSeparator(text string) (separator string) {
	common := strings.Split(separators, "")
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "://") || strings.HasPrefix(line, "#") {
			continue
		}
		common = slices.DeleteFunc(common, func(s string) bool { return !strings.Contains(line, s) })
		if separator == "" && len(common) > 0 {
			separator = separatorOf(straighten(strings.TrimFunc(line, isPadding)))
		}
	}
	if !slices.Contains(common, separator) {
		return ""
	}
	return separator
}

func splitCells(line, separator string) []string {
	r := csv.NewReader(strings.NewReader(line))
	r.Comma, r.LazyQuotes, r.TrimLeadingSpace = rune(separator[0]), true, separator != "\t"
	cells, _ := r.Read() // with lazy quotes, any line will do
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// The names of columns. A site's address may stand beside that of its feed.
var (
	feedColumn    = lazy.Regexp(`^(rss|atom|xml|feed)[ _-]?(feed)?[ _-]?(url|address|link)$`)
	addressColumn = lazy.Regexp(`^(url|address|link)s?$`)
	looseColumn   = lazy.Regexp(`^(rss|atom|feed|rss feed)s?$`)
	titleColumn   = lazy.Regexp(`^((feed|site|blog)[ _-]?)?(title|name)$`)
	tagColumn     = lazy.Regexp(`^(tag|folder|group|label)s?$|^categor(y|ies)$`)
)

// readHeader reports whether a line names the columns, and takes note of them.
func (t *table) readHeader(line string) bool {
	if strings.Contains(line, "://") {
		return false
	}
	for _, separator := range strings.Split(separators, "") {
		names := splitCells(strings.ToLower(line), separator)
		if slices.ContainsFunc(names, namesAddress) {
			if len(names) > 1 {
				t.separator, t.header = separator, names
			}
			return true
		}
	}
	return false
}

func namesAddress(name string) bool {
	return feedColumn().MatchString(name) || addressColumn().MatchString(name) || looseColumn().MatchString(name)
}

// readRow returns the feeds of a line, if that is a row.
func (t *table) readRow(line string) (feeds []Feed, isRow bool) {
	separator := cmp.Or(t.separator, separatorOf(line))
	switch {
	case separator == "":
		return nil, false
	case t.header != nil:
		return []Feed{t.readNamedCells(splitCells(line, separator))}, true
	}
	return readCells(splitCells(line, separator)), true
}

func (t *table) readNamedCells(cells []string) (f Feed) {
	var loose, plain string
	for i, cell := range cells {
		if i >= len(t.header) {
			if cell != "" {
				f.Err = errors.New("the row has more cells than the header: put a cell that holds a separator in quotes")
			}
			continue
		}
		switch name := t.header[i]; {
		case feedColumn().MatchString(name):
			f.URL = cell
		case looseColumn().MatchString(name) && isAddress().MatchString(cell):
			loose = cell
		case addressColumn().MatchString(name):
			plain = cell
		case titleColumn().MatchString(name), looseColumn().MatchString(name):
			f.Title = cmp.Or(f.Title, cell)
		case tagColumn().MatchString(name):
			for tag := range strings.FieldsFuncSeq(cell, isSeparator) {
				f.Tags = append(f.Tags, strings.TrimSpace(tag))
			}
		}
	}
	if f.URL = cmp.Or(f.URL, loose, plain); f.URL == "" {
		f.Err = errors.New("the row has no address")
	}
	return f
}

// readCells reads a row under no header: addresses alone, or one with its title.
func readCells(cells []string) (feeds []Feed) {
	var texts []string
	for _, cell := range cells {
		if isAddress().MatchString(cell) && !strings.Contains(cell, " ") {
			feeds = append(feeds, Feed{URL: cell})
		} else if isAddress().MatchString(cell) {
			feeds = append(feeds, readWords(cell)...)
		} else if strings.ContainsFunc(cell, unicode.IsLetter) { // not the number of the row
			texts = append(texts, cell)
		}
	}
	const advice = "name the columns in a first row, such as url,title,tags"
	switch {
	case len(texts) == 0:
	case len(feeds) == 0:
		return readWords(strings.Join(texts, " "))
	case len(feeds) > 1:
		return []Feed{{URL: feeds[0].URL, Err: errors.New("the row has several addresses: " + advice)}}
	case len(texts) > 1:
		feeds[0].Note = "the cells after its title are left out: " + advice
		fallthrough
	default:
		feeds[0].Title = strings.TrimPrefix(texts[0], "~")
	}
	return feeds
}
