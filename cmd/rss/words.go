package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// queryOf joins the words of a query that was typed without quotes. One with a space
// may have been a phrase before the shell took its quotes.
func queryOf(words []string) (string, error) {
	for _, word := range words {
		if len(words) > 1 && len(strings.Fields(word)) > 1 {
			return "", cli.Usagef(`is %q a phrase? Put the whole query in single quotes, as in '"brown fox" OR wolf'`, word)
		}
	}
	return strings.Join(words, " "), nil
}

// hasField finds a term such as is:unread, and no address.
var hasField = regexp.MustCompile(`^[a-z]+:[^/\s]`)

// searchArgs parts the arguments of search. The second of two is the feed, unless it
// has a field and names none. More are the words of one query.
func (s *session) searchArgs(args []string) (query string, feed []string, _ error) {
	last := len(args) - 1
	if last > 0 && !slices.Contains([]string{"OR", "AND", "NOT"}, args[last-1]) {
		name, notFeed := s.feedArg(args[last:])
		switch {
		case last == 1 && (notFeed == nil || !hasField.MatchString(args[last])):
			return args[0], args[1:], nil
		case notFeed == nil && !strings.HasPrefix(name, "@"):
			return "", nil, cli.Usagef("%q may be a word or the feed %s; put the query in quotes, and any feed behind it", args[last], name)
		}
	}
	query, err := queryOf(args)
	return query, nil, err
}
