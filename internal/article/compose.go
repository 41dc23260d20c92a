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
	return Article{Body: e.Body[min(len(e.Body), len(preface(e))+len(feedPictures(e))):], Headline: e.FullText.Headline}
}

// preface returns the quotation of the feed that e's body starts with, if any.
func preface(e *entry.Entry) entry.Body {
	if e.FullText.FeedWords == entry.WordsAbove && len(e.Body) > 0 {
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
	had, place := before.FullText.Aside, before.FullText.FeedWords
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
		e.Title = titleAfter(e.Title, before.FullText.Headline, a.Headline)
	}
	e.FullText = entry.FullText{}
	noteHeadline(e, cmp.Or(a.Headline, before.FullText.Headline), itemTitle)
	arrange(e, a, words, place)
	if e.Title == before.Title && slices.Equal(e.Authors, before.Authors) && !retraction().MatchString(plain(preface(e))) && onlyReadsFuller(before, a) {
		e.Minor = entry.MinorUpgrade
	}
}

// onlyReadsFuller reports whether a is the article that an earlier version of rssd
// stored, with the boxes that it left out. A notice of correction among them is news.
func onlyReadsFuller(stored *entry.Entry, a Article) bool {
	was := Of(stored).Body
	return stored.FullText.FeedWords == "" && was != nil && a.core != nil && keyOf(plain(was)) == keyOf(plain(a.core)) &&
		len(retraction().FindAllString(plain(a.Body), -1)) == len(retraction().FindAllString(plain(was), -1))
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
	e.Minor = ""
	if !isNewHeadline(seen, a.Headline) && onlyReadsFuller(e, a) {
		e.Minor = entry.MinorUpgrade
	}
	if e.Origin.IsFullText() {
		pictures := picturesBeyond(e.Body[len(preface(e)):len(e.Body)-len(was.Body)], a.Body)
		e.Body, e.Title = slices.Concat(preface(e), pictures, a.Body), titleAfter(e.Title, seen, a.Headline)
		e.FullText.Aside = slices.Concat(withoutPictures(e.FullText.Aside), pictures)
	} else {
		arrange(e, a, beyond(e.Body, a.Body), firstPlace(e))
	}
	noteHeadline(e, cmp.Or(a.Headline, seen), itemTitle)
	return true
}

// arrange replaces the feed's body in e.
func arrange(e *entry.Entry, a Article, words entry.Body, place entry.Placement) {
	e.Origin, e.Degraded = Origin, false
	words = withoutPictures(words)
	if place == entry.WordsAbove && len(words) > 0 {
		pictures := picturesBeyond(e.Body, slices.Concat(words, a.Body))
		e.Body, e.FullText.FeedWords, e.FullText.Aside = slices.Concat(quoted(words), pictures, a.Body), entry.WordsAbove, pictures
	} else {
		pictures := picturesBeyond(e.Body, a.Body)
		e.Body, e.FullText.FeedWords, e.FullText.Aside = slices.Concat(pictures, a.Body), entry.WordsAside, slices.Concat(words, pictures)
	}
}

func noteHeadline(e *entry.Entry, headline, itemTitle string) {
	if headline != "" {
		e.FullText.Headline, e.FullText.ItemTitle = headline, itemTitle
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
	case e.FullText.FeedWords != entry.WordsAbove && e.Revision > stored.Revision, !stored.Origin.IsFullText():
		return stored.Body
	case stored.FullText.FeedWords == "" && !retraction().MatchString(strings.ToLower(preface(e).PlainText())):
		return slices.Concat(preface(e), stored.Body)
	}
	return slices.Concat(quoted(withoutPictures(stored.FullText.Aside)), stored.Body)
}
