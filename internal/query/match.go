package query

import (
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/search"
)

// A Truth is an answer that may be open. "And" is the least of some, and "or" the greatest.
type Truth int8

// The answers.
const (
	No Truth = iota - 1
	Maybe
	Yes
)

// Is returns Yes or No.
func Is(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}

// A Subject is what is known of an entry, or of all entries of a feed. What is zero
// is not known, but for the Source. A caller learns more for as long as the answer is
// Maybe, cheapest first; no further knowledge overturns a Yes or a No.
type Subject struct {
	Source          *Source
	Stem            *string // the name that the entry's files share
	Date, Published Span
	Mark            func() (read, starred bool)

	Revised, Edited, Changed Truth // Revised: it has earlier revisions

	Current    search.Text
	Earlier    []search.Text // whole revisions, newest first
	AllEarlier bool          // none that the tree has is missing
}

// A Span holds the first and the last time that a date can be.
type Span struct{ First, Last time.Time }

func (s Span) since(t time.Time) Truth {
	if s.Last.IsZero() || s.First.Before(t) != s.Last.Before(t) {
		return Maybe
	}
	return Is(!s.First.Before(t))
}

// A Source is a feed, ready for matching.
type Source struct {
	Withdrawn entry.Withdrawals

	feed  entry.Feed
	title string // as typed
}

// NewSource needs the name, title and tags of a feed.
func NewSource(feed entry.Feed) *Source {
	return &Source{feed: feed, title: search.AsTyped(feed.Title)}
}

func (e *Expr) fits(s *Source) bool {
	if e.kind == Tag {
		return s.feed.HasTag(e.value)
	}
	return s.feed.Name == e.value || e.title != "" && (s.title == e.title || s.feed.Name == strings.ReplaceAll(e.title, " ", "-"))
}

// Match answers for the current revision or, with history, for any one revision.
func (e *Expr) Match(s *Subject, history bool) Truth {
	if e == nil {
		return Yes
	}
	answer := e.MatchRevision(s, &s.Current)
	if !history || s.Revised == No {
		return answer
	}
	for i := 0; i < len(s.Earlier) && answer != Yes; i++ {
		answer = max(answer, e.MatchRevision(s, &s.Earlier[i]))
	}
	if !s.AllEarlier {
		answer = max(answer, min(Maybe, e.MatchRevision(s, &search.Text{})))
	}
	return answer
}

// MatchRevision looks for words in one revision of s. All else is about the entry as it is.
func (e *Expr) MatchRevision(s *Subject, text *search.Text) Truth {
	if e == nil {
		return Yes
	}
	switch e.kind {
	case and:
		answer := Yes
		for i := 0; i < len(e.args) && answer != No; i++ {
			answer = min(answer, e.args[i].MatchRevision(s, text))
		}
		return answer
	case or:
		answer := No
		for i := 0; i < len(e.args) && answer != Yes; i++ {
			answer = max(answer, e.args[i].MatchRevision(s, text))
		}
		return answer
	case not:
		return -e.args[0].MatchRevision(s, text)
	case Words, Head:
		return e.in(text)
	case Feed, Tag:
		return Is(e.fits(s.Source))
	case Since:
		return e.date(s).since(e.time)
	case Before:
		return -e.date(s).since(e.time)
	case Edited:
		return s.Edited
	case Withdrawn:
		if s.Stem == nil {
			return min(Maybe, Is(len(s.Source.Withdrawn) > 0))
		}
		_, withdrawn := s.Source.Withdrawn[*s.Stem]
		return Is(withdrawn)
	case Muted:
		if e.args == nil {
			return No
		}
		return e.args[0].MatchRevision(s, &s.Current)
	case was:
		if s.Revised == No {
			return No
		}
		return min(-e.in(&s.Current), s.anyEarlier(func(before, _ *search.Text) bool { return e.in(before) == Yes }))
	case editedTitle, editedBody:
		return min(s.Edited, s.anyEarlier(e.isEdit))
	}
	if s.Mark == nil {
		return Maybe
	}
	switch read, starred := s.Mark(); e.kind {
	case Starred:
		return Is(starred)
	case Changed:
		return min(Is(read), s.Edited, s.Changed)
	default:
		return Is(read == (e.kind == Read))
	}
}

func (e *Expr) in(text *search.Text) Truth {
	if found, sure := text.Has(&e.term); sure {
		return Is(found)
	}
	return Maybe
}

func (e *Expr) date(s *Subject) Span {
	if e.published {
		return s.Published
	}
	return s.Date
}

// anyEarlier asks about each earlier revision, and the next that is known.
func (s *Subject) anyEarlier(holds func(before, after *search.Text) bool) Truth {
	after := &s.Current
	for i := range s.Earlier {
		if holds(&s.Earlier[i], after) {
			return Yes
		}
		after = &s.Earlier[i]
	}
	if s.AllEarlier {
		return No
	}
	return Maybe
}

func (e *Expr) isEdit(before, after *search.Text) bool {
	a, b := before.Entry, after.Entry
	if b.LastEdit().Revision <= a.Revision {
		return false
	} else if e.kind == editedTitle {
		return !slices.Equal(strings.Fields(a.Title), strings.Fields(b.Title))
	}
	return (&entry.Item{Body: a.Body}).DiffText() != (&entry.Item{Body: b.Body}).DiffText()
}
