package article

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// An article that is kept on request is read once. Its page will not tell of a
// change, so the revision holds all of the feed's words, to compare later ones with.

// Keep puts an article into e, a stored revision that has none.
func Keep(e *entry.Entry, a Article) {
	place := entry.WordsAside
	if len(withoutPictures(beyond(e.Body, a.Body))) > 0 {
		place = firstPlace(e)
	}
	e.Minor = ""
	arrange(e, a, e.Body, place)
	noteHeadline(e, a.Headline, e.Title)
}

// Carry puts the article of before into e, the item that follows it, as its feed gave
// that. Once the feed's words have changed, they stand above the article. e is left
// without it if the feed has blanked the item, or has edited a post that it carries whole.
func Carry(e, before *entry.Entry) {
	had, place := before.FullText.Aside, before.FullText.FeedWords
	if len(preface(before)) > 0 {
		had = before.Body[0].Children
	}
	if e.TextHash != before.TextHash && !slices.Equal(wording(e.Body), wording(had)) {
		story := Of(before).Body
		isWhole := 10*size(beyond(story, had)) <= size(story) && 2*size(e.Body) >= size(story)
		if isWhole || size(e.Body) == 0 {
			return
		}
		place = entry.WordsAbove
	}
	noteHeadline(e, before.FullText.Headline, e.Title)
	if e.Title == before.ItemTitle() {
		e.Title = before.Title
	}
	arrange(e, Of(before), e.Body, place)
}

// Adopt takes another reader's copy for the article of e, the feed's own item, if it has
// twice the words and ten more: that reader will have fetched it from the page.
func Adopt(e, copied *entry.Entry) {
	if size(copied.Body) >= 2*size(e.Body)+10 {
		arrange(e, Article{Body: copied.Body}, e.Body, entry.WordsAside)
		e.Origin = "fulltext:import"
	}
}

func size(body entry.Body) int { return len(wording(body)) }

// wording returns the words of a body, and once more those that are struck out.
func wording(body entry.Body) []string {
	body = withoutPictures(body)
	words := strings.Fields(body.PlainText())
	for n := range body.All() {
		if n.Kind == entry.Strike {
			words = append(words, strings.Fields(entry.Body(n.Children).PlainText())...)
		}
	}
	return words
}
