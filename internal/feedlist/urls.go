package feedlist

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/internal/lazy"
)

// parseURLs reads a list in plain text. Each line is one of newsboat's urls file,
// or a row of a table.
func parseURLs(text string) ([]Feed, error) {
	var feeds []Feed
	table := table{separator: commonSeparator(text)}
	number, started := 0, false
	for line := range strings.Lines(text) {
		number++
		line = straighten(strings.TrimFunc(line, isPadding))
		if strings.Trim(line, separators+` "`) == "" || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		if table.readHeader(line) {
			if !started {
				feeds = nil // what stands above a table is its caption
			}
			continue
		}
		found, isRow := table.readRow(line)
		if !isRow {
			found = readWords(line)
		}
		for _, f := range found {
			f.Line = number
			feeds, started = append(feeds, f), started || hasScheme().MatchString(f.URL)
		}
		if len(feeds) > maxFeeds {
			return nil, errTooMany
		}
	}
	if len(feeds) > 0 && !started {
		return nil, errors.New("neither OPML nor a urls file: no line starts with http:// or https://")
	}
	translateSearches(feeds)
	return feeds, nil
}

// readWords reads a line as newsboat does: a URL, and then tags, of which "~Title"
// is the title and "!" hides the feed. A further address starts another feed.
func readWords(line string) []Feed {
	words, err := splitWords(line)
	if len(words) == 0 {
		return nil
	}
	f := Feed{URL: words[0], Err: err}
	switch kind, _, _ := strings.Cut(f.URL, ":"); {
	case kind == "query":
		f.Skip = errors.New("a saved search, not a feed")
	case kind == "exec", kind == "filter":
		f.URL = kind + ":…" // a command may hold any secret
		f.Err = errors.New("rssd runs no commands; have the script write a file, and give that to rssd add")
	case mayEndInTitle().MatchString(f.URL) && strings.HasPrefix(strings.TrimSpace(line), f.URL):
		f.Err = errors.New("it is unclear whether a title follows the comma or semicolon: put the address in quotes")
	}
	if f.Skip != nil || f.Err != nil || !isAddress().MatchString(f.URL) {
		return []Feed{f}
	}
	var feeds []Feed
	for _, word := range words[1:] {
		switch {
		case isAddress().MatchString(word):
			feeds, f = append(feeds, f), Feed{URL: word}
		case strings.HasPrefix(word, "~"):
			f.Title = word[1:]
		case strings.HasPrefix(word, "!"):
			f.Note = "hidden in newsboat; rssd hides no feeds"
		default:
			f.Tags = append(f.Tags, word)
		}
	}
	return append(feeds, f)
}

var (
	hasScheme = lazy.Regexp(`^(?i:[a-z]+://|feed:|query:|exec:|filter:)`)

	// Without its scheme an address cannot be used, but it is no tag or title.
	isAddress = lazy.Regexp(`^(?i:[a-z]+://|feed:\S|www\.\S+$|[\w.-]+\.[a-z]+/\S*$)`)

	// Words after a comma in the path, or a capitalised one in the query.
	mayEndInTitle = lazy.Regexp(`^\w+://(?:[^?]*[,;]\pL[^/.=?]*|.*[,;]\p{Lu}\p{Ll}[^/=&]*)$`)

	// A word is in quotes, or a comment, or bare. People also type ~"A title".
	word    = lazy.Regexp(`(~?)"((?:[^"\\]|\\.)*)("?)|(#.*)|[^\s\p{Z}]+`)
	escaped = lazy.Regexp(`\\(["\\])`)
)

// splitWords also cuts bare tags at their commas.
func splitWords(line string) (words []string, err error) {
	const maxWords = 1000
	errUnclosed := errors.New("a quote is not closed")
	for _, m := range word().FindAllStringSubmatch(line, maxWords+1) {
		whole, tilde, quoted, closing, comment := m[0], m[1], m[2], m[3], m[4]
		isBare := !strings.HasPrefix(whole, tilde+`"`)
		switch {
		case comment != "":
		case !isBare && closing != "":
			words = append(words, tilde+strings.TrimSpace(escaped().ReplaceAllString(quoted, "$1")))
		case !isBare:
			return append(words, quoted), errUnclosed
		case strings.IndexAny(strings.TrimPrefix(whole, "~"), "“”„«‘") == 0:
			return append(words, whole), errUnclosed
		case len(words) == 0, strings.HasPrefix(whole, "~"), isAddress().MatchString(whole):
			for m := twoAddresses().FindStringSubmatchIndex(whole); m != nil; m = twoAddresses().FindStringSubmatchIndex(whole) {
				words, whole = append(words, whole[:m[2]]), whole[m[3]:]
			}
			words = append(words, strings.TrimRight(whole, separators))
		default:
			words = slices.AppendSeq(words, strings.FieldsFuncSeq(whole, isSeparator))
		}
	}
	if len(words) > maxWords {
		return words[:1], errors.New("the line has too many words")
	}
	return words, nil
}

// A piece is a quotation with what ends it, or a bare word. Straight quotes come
// first, since they may hold the others.
var piece = lazy.Regexp(`"(?:[^"\\]|\\.)*"|(?:[“”„«]([^"“”„«»]+)[”“»"]|[‘']([^"‘]{1,200}?)[’'])([\s\p{Z},;]|$)|[^\s\p{Z},;~]+`)

// straighten puts straight double quotes for those that a word processor has
// curled, and for single ones.
func straighten(line string) string {
	if !strings.ContainsAny(line, "“”„«‘'") {
		return line
	}
	return piece().ReplaceAllStringFunc(line, func(text string) string {
		if m := piece().FindStringSubmatch(text); m[1]+m[2] != "" {
			return `"` + m[1] + m[2] + `"` + m[3]
		}
		return text
	})
}

// isPadding spares tabs, which may stand for empty cells.
func isPadding(r rune) bool { return r != '\t' && unicode.IsSpace(r) }
