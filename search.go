package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/query"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/internal/when"
	"github.com/rssd-dev/rssd/storefs"
)

// Check returns a [*QueryError] if q cannot be used, such as for a mistake in its
// Text. That is also [ErrNotFound] if a saved search is unknown. It reads no entry.
func (q Query) Check() error {
	_, err := checked(q, q.env())
	return err
}

// CheckQuery is like [Query.Check]. It also returns [ErrNotFound] if the search has a
// feed: or tag: that no feed goes by, which elsewhere just matches nothing.
func (r *Reader) CheckQuery(q Query) error {
	sel, err := checked(q, q.env())
	if err != nil || !sel.expr.Has(query.Feed, query.Tag) {
		return err
	}
	infos, err := r.Feeds()
	feeds := make([]entry.Feed, len(infos))
	for i := range infos {
		feeds[i] = infos[i].Feed
	}
	if kind, name := sel.expr.Unknown(feeds); err == nil && name != "" {
		return fmt.Errorf("%s %q: %w", kind, name, ErrNotFound)
	}
	return err
}

func (q Query) env() query.Env {
	return query.Env{Saved: q.Marks.savedQuery, Time: func(text string) (time.Time, error) { return when.Parse(text, time.Now()) }}
}

// parse returns nil if q has no search.
func (q Query) parse(env query.Env) (all *query.Expr, _ error) {
	texts := append([]string{q.Text}, q.AlsoText...)
	if q.Withdrawn {
		texts = append(texts, string(query.Withdrawn))
	}
	for _, text := range texts {
		expr, err := query.Parse(text, env)
		if err != nil {
			return nil, &QueryError{"Text", err}
		}
		all = query.And(all, expr)
	}
	return all, nil
}

// savedQuery returns the query of a saved search. m may be nil.
func (m *Marks) savedQuery(name string) (string, error) {
	var names []string
	if m != nil {
		if saved, err := m.SavedSearch(name); !errors.Is(err, ErrNotFound) {
			return saved.Query, err
		}
		for _, saved := range m.SavedSearches() {
			names = append(names, "@"+saved.Name)
		}
	}
	known := "there are none"
	if names != nil {
		known = "the choices are " + strings.Join(names, ", ")
	}
	return "", fmt.Errorf("saved search %.80q: %w; %s; to search for the word, put it in quotes", "@"+name, ErrNotFound, known)
}

// muted returns what the mutes match, or nil. One that cannot be read, as when its
// saved search is gone, hides nothing.
func (m *Marks) muted(env query.Env) *query.Expr {
	env.Mute = true
	var mutes []*query.Expr
	for _, mute := range m.Mutes() {
		if expr, err := query.Parse(mute.Query, env); err == nil {
			mutes = append(mutes, expr)
		}
	}
	return query.MutedBy(mutes...)
}

// savedTerms returns the first terms of the saved searches, so that a file which is
// opened for one of them can answer for all. m may be nil.
func (m *Marks) savedTerms(env query.Env) (terms []*search.Term) {
	const most = 100 // well within what the catalog remembers
	if m != nil {
		for _, saved := range m.SavedSearches() {
			expr, _ := query.Parse(saved.Query, env)
			terms = append(terms, expr.Terms()...)
		}
	}
	return terms[:min(len(terms), most)]
}

// A matcher puts the search of a selection to entries. It tells the search more of
// an entry only while the answer is open: first the feed, then the name, facts, marks
// and sketch, then the head, the body, and the earlier revisions.
type matcher struct {
	expr                         *query.Expr // nil matches all
	history                      bool
	order                        order
	marks                        *Marks
	asksFeed, asksDate, asksHead bool
	terms                        []*search.Term
	asksWithdrawn                bool
}

func newMatcher(q Query, expr *query.Expr) matcher {
	return matcher{
		expr: expr, history: q.History, order: orderOf(q), marks: q.Marks,
		asksFeed: expr.Has(query.Feed, query.Tag), asksDate: expr.Has(query.Since, query.Before),
		terms: expr.Terms(), asksHead: expr.Has(query.Head, query.Edited, query.Changed),
		asksWithdrawn: expr.Has(query.Withdrawn),
	}
}

func (m *matcher) match(s *query.Subject) query.Truth { return m.expr.Match(s, m.history) }

// learn tells s of the bounds of a feed, or of the facts of one entry given twice.
func (m *matcher) learn(s *query.Subject, lo, hi *catalog.Facts) {
	either := func(least, most bool) query.Truth { return (query.Is(least) + query.Is(most)) / 2 }
	s.Revised = either(lo.Revision > 1, hi.Revision > 1)
	s.Edited = min(s.Revised, query.Maybe)
	if lo.Known {
		s.Edited = either(lo.Edit > 0, hi.Edit > 0)
	}
	if m.asksDate {
		s.Published, s.Date = query.Span{First: lo.Stem.Published(), Last: hi.Stem.Published()}, query.Span{}
		if m.order.by == ByPublication {
			s.Date = s.Published
		} else if lo.Known {
			s.Date = query.Span{First: m.order.date(m.order.place("", *lo)), Last: m.order.date(m.order.place("", *hi))}
		}
	}
}

// subject returns one whose name and marks are those of the entry that stub stands for at the time.
func (m *matcher) subject(source *query.Source, stub *Stub) *query.Subject {
	return &query.Subject{Source: source, Stem: (*string)(&stub.Stem), Mark: func() (read, starred bool) {
		mark := m.marks.OfStub(*stub)
		return mark.Read, mark.Starred
	}}
}

// sift returns the entries of a source that may match, and says which are in doubt.
func (m *matcher) sift(from *source) ([]catalog.Facts, error) {
	if m.expr == nil {
		return from.folder.Entries()
	}
	var stub Stub
	s := m.subject(from.about, &stub)
	return from.folder.Search(m.terms, func(f *catalog.Facts, text search.Text) bool {
		stub, s.Current = Stub{from.feed, f.Stem, f.Revision}, text
		m.learn(s, f, f)
		answer := m.match(s)
		f.InDoubt = answer == query.Maybe
		return answer != query.No
	})
}

// matchEntry answers from e, and from its earlier revisions if it is whole. Only
// damage to one of those leaves the answer for a whole entry open.
func (m *matcher) matchEntry(r *Reader, s *query.Subject, stub Stub, e *entry.Entry, whole bool) (query.Truth, error) {
	facts := catalog.FactsOf(stub.name(), e)
	m.learn(s, &facts, &facts)
	s.Current = search.Text{Entry: e, HasBody: whole}
	answer := m.match(s)
	if answer == query.Maybe && s.Changed == query.Maybe && m.expr.Has(query.Changed) {
		s.Changed = query.Is(m.marks.Changed(stub))
		answer = m.match(s)
	}
	if answer != query.Maybe || !whole {
		return answer, nil
	}
	var damage error
	for stub.Revision--; stub.Revision > 0; stub.Revision-- {
		if earlier, err := r.Load(stub); err == nil {
			s.Earlier = append(s.Earlier, search.Text{Entry: &earlier, HasBody: true})
		} else if !errors.Is(err, fs.ErrNotExist) {
			damage = cmp.Or(damage, err)
		}
	}
	s.AllEarlier = damage == nil
	if answer = m.match(s); answer != query.Maybe {
		return answer, nil
	}
	return answer, damage
}

// Snippet returns a line of about 160 characters from the body of e: around the first
// match of q.Text or, if only the title matches, from the start. For an entry that was
// found by was:, it gives the passage that is gone, behind "was: ".
func (r *Reader) Snippet(q Query, e *entry.Entry) string {
	expr, _ := q.parse(q.env())
	former := expr.Former()
	stub, _ := StubOf(e)
	former = slices.DeleteFunc(former, func(t search.Term) bool {
		found, _ := (&search.Text{Entry: e, HasBody: true}).Has(&t)
		return found
	})
	for stub.Revision--; len(former) > 0 && stub.Revision > 0; stub.Revision-- {
		earlier, _ := r.Load(stub) // a damaged one has no words
		for _, text := range []string{earlier.Body.PlainText(), earlier.Title} {
			if len(former.Spans(text)) > 0 {
				return "was: " + former.Snippet(text)
			}
		}
	}
	return expr.Highlights(search.TitleOrBody).Snippet(e.Body.PlainText())
}

// aboutFeed returns what a search may ask of a feed, or nil if it lacks the tag of sel.
func (r *Reader) aboutFeed(name string, sel *selection) (_ *query.Source, err error) {
	var feed entry.Feed
	if sel.Tag != "" || sel.asksFeed {
		feed, err = readOptional(r.fsys, storefs.FeedFile(name), entry.ParseFeed)
		feed.Name = name
		r.subscribedTo(name, sel.subscribed).update(&feed)
	}
	if sel.Tag != "" && !feed.HasTag(sel.Tag) {
		return nil, err
	}
	feed.Name = name // which is all there is to a feed whose description is damaged
	source := query.NewSource(feed)
	if !sel.asksWithdrawn {
		return source, nil
	}
	source.Withdrawn, err = r.withdrawals(name)
	return source, err
}
