package main

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// tagsFlag declares a --tag that may be repeated, and may hold commas.
func tagsFlag(flags *pflag.FlagSet, tags *[]string, usage string) {
	flags.Func("tag", usage, func(text string) error {
		more, err := parseTags(text)
		*tags = append(*tags, more...)
		return err
	})
}

func parseTags(text string) (tags []string, _ error) {
	for tag := range strings.SplitSeq(text, ",") {
		if tag = strings.Join(strings.Fields(tag), " "); tag != "" {
			tags = append(tags, tag)
		}
	}
	if len(tags) == 0 {
		return nil, errors.New("a tag cannot be empty")
	}
	return tags, nil
}

// noHost matches what cannot start with the name of a host.
var noHost = regexp.MustCompile(`^(/[^/]|\.\.?/|[^/:]+\.(?i:xml|opml|rss|atom|json)$)`)

// pathAsURL turns what is plainly a path into a file URL, and leaves the rest as it is.
func pathAsURL(typed string) string {
	path, err := filepath.Abs(typed)
	if err != nil || !isPath(typed) {
		return typed
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// isPath also holds for a file that is there, and for anything in a folder that is
// there, unless that is named like a site.
func isPath(typed string) bool {
	if info, err := os.Stat(typed); noHost.MatchString(typed) || err == nil && !info.IsDir() {
		return true
	}
	first, _, nested := strings.Cut(typed, "/")
	info, err := os.Stat(first)
	return nested && err == nil && info.IsDir() && !strings.ContainsAny(first, ".:")
}

// bracketedWord matches a pattern in which a word stands alone in square brackets.
var bracketedWord = regexp.MustCompile(`(?:^|[ ^|(]|^\(\?\w+\))\[(\pL[\pL ]+)](?:$|[ $|):]|\.[*+])`)

// noteDoubts names what is valid in a file, but seldom what was meant.
func (j job) noteDoubts(file string, sub rssd.Subscription) {
	patterns := slices.Clone(sub.Ignore)
	for _, f := range slices.Concat(sub.Skip, sub.Only) {
		patterns = append(patterns, f.Pattern)
	}
	for _, pattern := range patterns {
		if m := bracketedWord.FindStringSubmatch(pattern.String()); m != nil {
			j.env.Warnf(`%s: note: [%s] matches any one of those letters; for the word in its brackets, write \[%[2]s\]`, cli.SafeLine(file), m[1])
		}
	}
	for _, tag := range sub.Tags {
		if strings.Contains(tag, ",") {
			j.env.Warnf("%s: note: %q is one tag; for several, give each a <tag> of its own", cli.SafeLine(file), tag)
		}
	}
}
