package identity

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/entry"
)

// A web page shows the same post with more or less around it, as its design or the
// post's place changes. So only the link and the title say which post it is.

// pageSteps are the steps of matching for a page's list.
func (d *document) pageSteps() []step {
	moved := d.allMoved()
	isNoRepeat := func(it *item, e *entry.Entry) bool { return it.GUID == "" || !datesClash(it, e) } // a title may be used again
	hasTitle := func(it *item) bool { return it.title != "" }
	return []step{
		{same: sameIDAndText},
		{same: sameID, fits: isNoRepeat},
		{same: samePlainLink, when: d.ownsPlainLink, fits: isNoRepeat},
		{same: sameTitleAndDate, when: func(it *item) bool { return hasTitle(it) && hasDate(it) }},
		{same: sameText, when: func(it *item) bool { return it.GUID != "" }, fits: isNoRepeat},
		{same: func(t traits) traits { return traits{title: t.title} }, when: hasTitle, fits: func(it *item, e *entry.Entry) bool {
			return !datesClash(it, e) && (moved || it.GUID != "" || e.Basis != entry.BasisLink)
		}},
		{
			same: func(t traits) traits { return traits{date: t.date} },
			when: func(it *item) bool { return it.GUID != "" && len(it.Body) > 0 },
			fits: func(it *item, e *entry.Entry) bool {
				return (hasDate(it) || digitsOf(it.Title) == digitsOf(e.ItemTitle())) && hashOf(e.ItemTitle(), it.bodyHash) == e.TextHash
			},
		},
	}
}

// allMoved reports whether the list has known posts, but each at a new address.
func (d *document) allMoved() bool {
	const enough = 3
	stored, listed := map[string]bool{}, map[string]bool{}
	for _, e := range d.candidates {
		stored[e.ItemTitle()] = true
	}
	for _, it := range d.items {
		if stored[it.title] {
			listed[it.title] = true
		}
	}
	return len(listed) >= enough && !slices.ContainsFunc(d.items, d.isKnown)
}

// datesClash allows for a day that is written in another zone, or without its time.
func datesClash(it *item, e *entry.Entry) bool {
	stored := traitsOf(e).date
	return hasDate(it) && !stored.IsZero() && it.date.Sub(stored).Abs() > 2*day
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), " ")
}

// addsNothing reports whether an item differs from its entry only in a summary that
// it lacks, or that the entry's article has no need of.
func (it *item) addsNothing() bool {
	e := it.entry
	return e != nil && e.ContentHash != "" && it.GUID == "" && it.Link == e.Link && it.Title == e.ItemTitle() &&
		(len(it.Body) == 0 || e.Origin.IsFullText())
}

// markRedesign marks the changes that come of a page's design, among so many known items.
func markRedesign(changes []*change, known int) {
	never := func(string) bool { return false }
	titles, bodies, replaced := 0, 0, 0
	for _, c := range changes {
		if c.from.title != c.to.title {
			titles++
		}
		if from, to := c.from.body(), c.to.body(); from != to {
			bodies++
			if !keepsMostWords(from, to) {
				replaced++
			}
		}
	}
	allTitles := titles >= 3 && 2*titles > known
	allBodies := (bodies >= 3 || replaced >= 2) && 2*bodies > known // an author may well correct two
	for _, c := range changes {
		if c.reason != "" || !c.comparable {
			continue
		}
		from, to := c.from.body(), c.to.body()
		isSummary := c.after.Basis == entry.BasisLink && !c.after.Origin.IsFullText()
		title := cutBetween(c.from.title, c.to.title, never)
		keepsBody := from == to || isSummary && (from == "" || to == "" || cutBetween(from, to, never) != noCut)
		if (allTitles || title == equal || title == atEllipsis) && (allBodies || keepsBody) {
			c.reason = entry.MinorSitewide
		}
	}
}

// keepsMostWords reports whether two texts share more than half of the longer one's words.
func keepsMostWords(from, to string) bool {
	before, after := strings.Fields(from), strings.Fields(to)
	left, kept := map[string]int{}, 0
	for _, word := range before {
		left[word]++
	}
	for _, word := range after {
		if left[word]--; left[word] >= 0 {
			kept++
		}
	}
	return 2*kept > max(len(before), len(after))
}
