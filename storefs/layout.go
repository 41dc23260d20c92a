package storefs

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The folders of a root.
const (
	SubscriptionsDir = "feeds.d" // the user's
	StoreDir         = "store"   // the archive
	VarDir           = "var"     // disposable
)

// FeedDir returns the folder that holds all of a feed.
func FeedDir(feed string) string { return StoreDir + "/" + feed }

// FeedFile returns the path of a feed's feed.xml.
func FeedFile(feed string) string { return FeedDir(feed) + "/feed.xml" }

// StatusFile returns the path of a feed's status.xml.
func StatusFile(feed string) string { return FeedDir(feed) + "/status.xml" }

// PrunedFile returns the path of the file by which a feed's deleted entries are
// known. Only a feed that has had some has one.
func PrunedFile(feed string) string { return FeedDir(feed) + "/pruned.xml" }

// WaitingFile returns the path of the file that holds the revisions which a guard
// has held back. It is the writer's alone, and is there only while some wait.
func WaitingFile(feed string) string { return FeedDir(feed) + "/.waiting" }

// EntriesDir returns the folder of a feed's entries.
func EntriesDir(feed string) string { return FeedDir(feed) + "/entries" }

// A Stem is what the file names of one entry have in common:
// "<published>-<8 digits of the id>-<slug>". Stems sort by date.
type Stem string

const (
	stampLayout = "20060102T150405Z"
	prefixStart = len(stampLayout) + 1
	prefixEnd   = prefixStart + 8
)

// NewStem returns the stem for an entry's first revision.
func NewStem(published time.Time, id, title string) Stem {
	return Stem(Stamp(published) + "-" + IDPrefix(id) + "-" + Slug(title))
}

// Stamp returns t as it stands at the start of a stem.
func Stamp(t time.Time) string { return t.UTC().Format(stampLayout) }

// IDPrefix returns the digits of an id that stand in a stem.
func IDPrefix(id string) string {
	id = strings.TrimPrefix(id, "sha256:")
	return id[:min(len(id), prefixEnd-prefixStart)]
}

// Stamp returns the entry's date, as [Stamp] writes it.
func (s Stem) Stamp() string { return string(s[:len(stampLayout)]) }

// Published returns the entry's date, or the zero time if the stamp is none.
func (s Stem) Published() time.Time {
	t, _ := time.Parse(stampLayout, s.Stamp())
	return t
}

// IDPrefix returns the first 8 digits of the entry's id. Two ids may share them.
func (s Stem) IDPrefix() string { return string(s[prefixStart:prefixEnd]) }

// Slug returns the part that was made from the entry's first title.
func (s Stem) Slug() string { return string(s[prefixEnd+1:]) }

// A Name is the name of a file in a feed's entries folder.
type Name struct {
	Stem     Stem
	Revision int // 0 for the symlink to the highest revision
}

// ParseName reads a file name, and reports whether it is that of an entry.
func ParseName(file string) (Name, bool) {
	stem, isXML := strings.CutSuffix(file, ".xml")
	revision := 0
	if dot := strings.LastIndexByte(stem, '.'); dot >= 0 {
		digits, isRevision := strings.CutPrefix(stem[dot:], ".r")
		n, err := strconv.ParseUint(digits, 10, 31)
		if !isRevision || err != nil || digits[0] == '0' {
			return Name{}, false
		}
		stem, revision = stem[:dot], int(n)
	}
	if !isXML || len(stem) <= prefixEnd+1 || stem[0] < '0' || stem[0] > '9' ||
		stem[prefixStart-2:prefixStart] != "Z-" || stem[prefixEnd] != '-' || !mayBeSlug(stem[prefixEnd+1:]) {
		return Name{}, false
	}
	return Name{Stem(stem), revision}, true
}

// mayBeSlug looks for the ASCII that no slug has, and that sync tools and file
// managers add to the name of a copy: spaces, dots, brackets and capitals.
func mayBeSlug(text string) bool {
	for i := range len(text) {
		if !inSlug[text[i]] {
			return false
		}
	}
	return true
}

var inSlug = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' || c > unicode.MaxASCII
	}
	return table
}()

// String returns the file name.
func (n Name) String() string {
	if n.Revision == 0 {
		return string(n.Stem) + ".xml"
	}
	return string(n.Stem) + ".r" + strconv.Itoa(n.Revision) + ".xml"
}

// Link returns the name of the entry's symlink.
func (n Name) Link() Name { return Name{Stem: n.Stem} }

// Path returns the path of the file in the given feed.
func (n Name) Path(feed string) string { return EntriesDir(feed) + "/" + n.String() }

const (
	maxSlug     = 48 // characters: at 4 bytes each, a file name stays under 255 bytes
	maxFeedName = 64
)

// Slug makes text fit for a file name: lower case, without Latin accents, with
// the letters and digits of any script kept and a hyphen for all between them.
// It has 48 characters at most, and is "untitled" if nothing is left.
func Slug(text string) string {
	var kept []rune
	base := '-' // the character that a following mark belongs to
	for _, r := range norm.NFD.String(strings.ToLower(text)) {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			kept, base = append(kept, r), r
		case unicode.IsMark(r):
			// Outside Latin, marks are vowels and voicing: they spell the word.
			if unicode.IsLetter(base) && !unicode.Is(unicode.Latin, base) && !unicode.Is(unicode.Variation_Selector, r) {
				kept = append(kept, r)
			}
		case base != '-':
			kept, base = append(kept, '-'), '-'
		}
	}
	kept = []rune(norm.NFC.String(string(kept)))
	if slug := strings.TrimRight(string(kept[:min(len(kept), maxSlug)]), "-"); slug != "" {
		return slug
	}
	return "untitled"
}

// FeedName returns name itself if it matches [a-z0-9][a-z0-9._-]{0,63}, and
// otherwise its slug. Either is safe as the name of a folder.
func FeedName(name string) string {
	const first, rest = "abcdefghijklmnopqrstuvwxyz0123456789", "._-"
	if name != "" && len(name) <= maxFeedName && strings.Contains(first, name[:1]) && strings.Trim(name, first+rest) == "" {
		return name
	}
	return Slug(name)
}

// WithdrawnFile returns the path of the file that names a feed's withdrawn entries, if it has any.
func WithdrawnFile(feed string) string { return FeedDir(feed) + "/withdrawn.xml" }
