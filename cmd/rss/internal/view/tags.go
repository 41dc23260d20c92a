package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// Spellings has tags by their lower case. "Go" and "go" are one tag, which is
// shown as the first feed that has it spells it.
type Spellings map[string]string

// Tags returns those of a feed, each once.
func (s Spellings) Tags(f *entry.Feed) (tags []string) {
	for _, tag := range f.Tags {
		folded := strings.ToLower(tag)
		s[folded] = cmp.Or(s[folded], tag)
		if tag != "" && !slices.Contains(tags, s[folded]) {
			tags = append(tags, s[folded])
		}
	}
	return tags
}

// ByLetter orders tags and titles, whatever their case.
func ByLetter(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }
