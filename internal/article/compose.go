package article

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

// Of returns the article that a revision holds. It has no Body if there is none.
func Of(e *entry.Entry) Article {
	if !e.Origin.IsFullText() {
		return Article{}
	}
	return Article{Body: e.Body[len(preface(e)):], Headline: e.Page.Headline}
}

// preface returns the quotation of the feed that e's body starts with, if any.
func preface(e *entry.Entry) entry.Body {
	if e.Page.FeedWords == entry.WordsAbove && len(e.Body) > 0 {
		return e.Body[:1]
	}
	return nil
}

func quoted(words entry.Body) entry.Body {
	if len(words) == 0 {
		return nil
	}
	return entry.Body{{Kind: entry.Quote, Children: words}}
}

// Compose puts an article into e, which holds an item as its feed gave it.
// before is the revision that e follows, or the zero Entry.
//
// What the feed says beyond the article is kept aside, unseen, for as long as the
// feed adds nothing to it. From then on it stands above the article.
func Compose(e, before *entry.Entry, a Article) {
	told := slices.Concat(a.Body, Of(before).Body) // a feed may lag behind its page
	words := beyond(e.Body, told)
	had, place := before.Page.Aside, before.Page.FeedWords
	switch {
	case !before.Origin.IsFullText():
		had = before.Body
	case len(preface(before)) > 0:
		had = before.Body[0].Children
	}
	isRewritten := identity.TextHash(before.ItemTitle(), e.Body) != before.TextHash
	gains := len(beyond(words, had)) > 0
	loses := place == entry.WordsAbove && len(beyond(had, slices.Concat(e.Body, told))) > 0
	switch {
	case before.Revision > 0 && isRewritten && (gains || loses):
		place = entry.WordsAbove
	case place == "":
		place = firstPlace(before)
	default:
		words = had
	}

	itemTitle := e.Title
	if before.Revision > 0 && keyOf(itemTitle) == keyOf(before.ItemTitle()) {
		if before.Title != before.ItemTitle() {
			e.Title = before.Title
		}
		e.Title = titleAfter(e.Title, before.Page.Headline, a.Headline)
	}
	e.Page = entry.Page{}
	noteHeadline(e, cmp.Or(a.Headline, before.Page.Headline), itemTitle)
	arrange(e, a, words, place)
}

// firstPlace returns where the feed's words belong when an article joins e. Those
// of an edit were seen while the article was missing, and stay in sight.
func firstPlace(e *entry.Entry) entry.Placement {
	if !e.Origin.IsFullText() && e.LastEdit().Revision > 0 {
		return entry.WordsAbove
	}
	return entry.WordsAside
}

// Revise puts what a page holds today into e, a stored revision, and reports
// whether that changes it. If e records no headline, seen is the last one known.
func Revise(e *entry.Entry, a Article, seen string) (changed bool) {
	was, itemTitle := Of(e), e.ItemTitle()
	seen = cmp.Or(was.Headline, seen)
	if was.Body != nil && !isNewHeadline(seen, a.Headline) && identity.TextHash("", was.Body) == identity.TextHash("", a.Body) {
		return false
	}
	if e.Origin.IsFullText() {
		e.Body, e.Title = slices.Concat(preface(e), a.Body), titleAfter(e.Title, seen, a.Headline)
	} else {
		arrange(e, a, beyond(e.Body, a.Body), firstPlace(e))
	}
	noteHeadline(e, cmp.Or(a.Headline, seen), itemTitle)
	return true
}

func arrange(e *entry.Entry, a Article, words entry.Body, place entry.Placement) {
	e.Origin, e.Degraded = Origin, false
	if place == entry.WordsAbove && len(words) > 0 {
		e.Body, e.Page.FeedWords = slices.Concat(quoted(words), a.Body), entry.WordsAbove
	} else {
		e.Body, e.Page.FeedWords, e.Page.Aside = a.Body, entry.WordsAside, words
	}
}

func noteHeadline(e *entry.Entry, headline, itemTitle string) {
	if headline != "" {
		e.Page.Headline, e.Page.ItemTitle = headline, itemTitle
	}
}

func isNewHeadline(was, is string) bool { return was != "" && is != "" && keyOf(was) != keyOf(is) }

// titleAfter returns an entry's title once its page's headline went from was to is.
func titleAfter(title, was, is string) string {
	if isNewHeadline(was, is) {
		return is
	}
	return title
}

// ShowsOtherWords reports whether e shows other words of the feed than before did.
func ShowsOtherWords(e, before *entry.Entry) bool {
	return preface(e).PlainText() != preface(before).PlainText()
}

// Comparable returns the body of a stored revision as it is to be judged against
// e: with the feed's words in sight, unless e is later and keeps them aside too.
//
// If the revision has no record of them, nothing tells which of e's are new. They
// count as old, unless they speak of a retraction or a correction.
func Comparable(stored, e *entry.Entry) entry.Body {
	switch {
	case e.Page.FeedWords != entry.WordsAbove && e.Revision > stored.Revision, !stored.Origin.IsFullText():
		return stored.Body
	case stored.Page.FeedWords == "" && !retraction.MatchString(strings.ToLower(preface(e).PlainText())):
		return slices.Concat(preface(e), stored.Body)
	}
	return slices.Concat(quoted(stored.Page.Aside), stored.Body)
}
