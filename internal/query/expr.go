package query

import (
	"iter"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/search"
)

// An Expr is a query, or a part of one. The nil Expr matches all. None is changed
// once it is made, so any number of goroutines may share one.
type Expr struct {
	kind Kind
	args []*Expr // of and, or and not; of Muted, the mutes

	term      search.Term // of Words, Head and was
	value     string      // of Feed and Tag
	title     string      // of Feed, as typed, unless value is the name of one
	time      time.Time   // of Since and Before
	published bool        // they go by the date of publication, in any order
}

// A Kind says what an [Expr] asks.
type Kind string

// The kinds.
const (
	Words     Kind = "words" // in the title or the body
	Head      Kind = "head"  // words in a field, or what an entry has
	Feed      Kind = "feed"
	Tag       Kind = "tag"
	Since     Kind = "since"
	Before    Kind = "before"
	Unread    Kind = "is:unread"
	Read      Kind = "is:read"
	Starred   Kind = "is:starred"
	Edited    Kind = "is:edited"
	Changed   Kind = "is:changed"
	Muted     Kind = "is:muted"
	Withdrawn Kind = "is:withdrawn"

	was          Kind = "was"
	editedTitle  Kind = "edited:title"
	editedBody   Kind = "edited:body"
	and, or, not Kind = "and", "or", "not"
)

// And matches what all of its arguments do.
func And(all ...*Expr) *Expr { return join(and, all) }

// Not matches what e does not. It returns nil for nil.
func Not(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	return &Expr{kind: not, args: []*Expr{e}}
}

// MutedBy matches what any of the mutes does, by its current revision. It returns nil for none.
func MutedBy(mutes ...*Expr) *Expr {
	if e := join(or, mutes); e != nil {
		return &Expr{kind: Muted, args: []*Expr{e}}
	}
	return nil
}

func join(kind Kind, args []*Expr) *Expr {
	switch args = slices.DeleteFunc(slices.Clone(args), func(e *Expr) bool { return e == nil }); len(args) {
	case 0:
		return nil
	case 1:
		return args[0]
	}
	return &Expr{kind: kind, args: args}
}

// WithMutes gives is:muted the meaning that [MutedBy] returned. Unless e
// [Expr.Wants] what is muted, is:unread leaves that out.
func (e *Expr) WithMutes(muted *Expr) *Expr {
	if e == nil || muted == nil {
		return e
	}
	hides := !e.Wants(Muted)
	var rewrite func(e *Expr, wanted bool) *Expr
	rewrite = func(e *Expr, wanted bool) *Expr {
		switch {
		case e.kind == Muted:
			return muted
		case e.kind == Unread && wanted && hides:
			return And(e, Not(muted))
		case e.args == nil:
			return e
		}
		group := &Expr{kind: e.kind}
		for _, arg := range e.args {
			group.args = append(group.args, rewrite(arg, wanted != (e.kind == not)))
		}
		return group
	}
	return rewrite(e, true)
}

// all yields e and its parts, and whether each is wanted rather than negated.
func (e *Expr) all() iter.Seq2[*Expr, bool] {
	return func(yield func(*Expr, bool) bool) { e.walk(true, yield) }
}

func (e *Expr) walk(wanted bool, yield func(*Expr, bool) bool) bool {
	return e == nil || yield(e, wanted) &&
		!slices.ContainsFunc(e.args, func(arg *Expr) bool { return !arg.walk(wanted != (e.kind == not), yield) })
}

// Has reports whether some part of e is of one of the kinds.
func (e *Expr) Has(kinds ...Kind) bool {
	return !e.walk(true, func(part *Expr, _ bool) bool { return !slices.Contains(kinds, part.kind) })
}

// Wants is like [Expr.Has], for the parts that are not negated.
func (e *Expr) Wants(kind Kind) bool {
	return !e.walk(true, func(part *Expr, wanted bool) bool { return !wanted || part.kind != kind })
}

// Terms returns what e looks for in a revision, wanted or not.
func (e *Expr) Terms() (terms []*search.Term) {
	for part := range e.all() {
		if part.kind == Words || part.kind == Head {
			terms = append(terms, &part.term)
		}
	}
	return terms
}

// Former returns the words and phrases that an earlier revision is to have.
func (e *Expr) Former() (terms search.Terms) {
	for part, wanted := range e.all() {
		if wanted && part.kind == was {
			terms = append(terms, part.term)
		}
	}
	return terms
}

// Highlights returns the wanted words and phrases that go by one of the fields.
func (e *Expr) Highlights(fields ...search.Field) (terms search.Terms) {
	for part, wanted := range e.all() {
		if wanted && (part.kind == Words || part.kind == Head) && slices.Contains(fields, part.term.Field) {
			terms = append(terms, part.term)
		}
	}
	return terms
}

// Unknown returns the first feed or tag in e that none of the feeds goes by, or "".
func (e *Expr) Unknown(feeds []entry.Feed) (_ Kind, name string) {
	for part := range e.all() {
		if (part.kind == Feed || part.kind == Tag) && !slices.ContainsFunc(feeds, func(f entry.Feed) bool { return part.fits(NewSource(f)) }) {
			return part.kind, part.value
		}
	}
	return "", ""
}
