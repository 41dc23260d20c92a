package storefs

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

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
