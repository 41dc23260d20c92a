package feedlist

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// parseURLs reads newsboat's urls file: on each line a URL, and then tags, of
// which "~Title" is the title and "!" hides the feed.
func parseURLs(text string) ([]Feed, error) {
	var feeds []Feed
	number := 0
	for line := range strings.Lines(text) {
		number++
		words, err := splitWords(line)
		if len(words) == 0 {
			continue
		}
		if len(feeds) == maxFeeds {
			return nil, errTooMany
		}
		f := Feed{Line: number, URL: words[0], Err: err}
		switch kind, _, _ := strings.Cut(f.URL, ":"); kind {
		case "query":
			f.Skip = errors.New("a saved search, not a feed; rss search does that")
		case "exec", "filter":
			f.URL = kind + ":…" // a command may hold any secret
			f.Err = errors.New("rssd runs no commands; have the script write a file, and give that to rssd add")
		}
		for _, word := range words[1:] {
			switch {
			case strings.HasPrefix(word, "~"):
				f.Title = word[1:]
			case strings.HasPrefix(word, "!"):
				f.Note = "hidden in newsboat; rssd hides no feeds"
			default:
				f.Tags = append(f.Tags, word)
			}
		}
		feeds = append(feeds, f)
	}
	if len(feeds) > 0 && !slices.ContainsFunc(feeds, func(f Feed) bool { return hasScheme.MatchString(f.URL) }) {
		return nil, errors.New("neither OPML nor a urls file: no line starts with http:// or https://")
	}
	return feeds, nil
}

var (
	hasScheme = regexp.MustCompile(`^(?i:[a-z]+://|feed:|query:|exec:|filter:)`)

	// A word is in quotes, or a comment, or bare. People also type ~"A title".
	word    = regexp.MustCompile(`(~?)"((?:[^"\\]|\\.)*)("?)|(#.*)|[^\s\p{Z}]+`)
	escaped = regexp.MustCompile(`\\(["\\])`)
)

func splitWords(line string) (words []string, err error) {
	const maxWords = 1000
	for _, m := range word.FindAllStringSubmatch(strings.TrimSpace(line), maxWords+1) {
		whole, tilde, quoted, closing, comment := m[0], m[1], m[2], m[3], m[4]
		switch {
		case comment != "":
		case !strings.HasPrefix(whole, tilde+`"`):
			words = append(words, whole)
		case closing == "":
			return append(words, quoted), errors.New("a quote is not closed")
		default:
			words = append(words, tilde+strings.TrimSpace(escaped.ReplaceAllString(quoted, "$1")))
		}
	}
	if len(words) > maxWords {
		return words[:1], errors.New("the line has too many tags")
	}
	return words, nil
}
