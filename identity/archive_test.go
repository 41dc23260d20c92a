package identity_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

// An archive holds entries in memory, and counts what it is asked.
type archive struct {
	entries []*entry.Entry // in the order of their arrival
	byDate  []*entry.Entry // oldest first
	byID    map[string]*entry.Entry
	stored  map[string][]time.Time // when each revision was

	work int // questions, and the entries in the answers
}

func newArchive() *archive {
	return &archive{byID: map[string]*entry.Entry{}, stored: map[string][]time.Time{}}
}

func (a *archive) Len() int { return len(a.entries) }

func (a *archive) Find(basis entry.Basis, value string) *entry.Entry {
	a.work++
	return a.byID[identity.ID("blog", basis, value)]
}

func (a *archive) Dated(t time.Time, _ string, n int) (twins []*entry.Entry) {
	i, _ := slices.BinarySearchFunc(a.byDate, t, func(e *entry.Entry, t time.Time) int { return e.Published.Compare(t) })
	for ; i < len(a.byDate) && len(twins) < n && a.byDate[i].Published.Equal(t); i++ {
		twins = append(twins, a.byDate[i])
	}
	a.work += 1 + len(twins)
	return twins
}

func (a *archive) Newest(n int) []*entry.Entry {
	newest := slices.Clone(a.byDate[max(len(a.byDate)-n, 0):])
	slices.Reverse(newest)
	a.work += 1 + len(newest)
	return newest
}

func (a *archive) StoredAt(e *entry.Entry, revision int) time.Time {
	a.work++
	return a.stored[e.ID][revision-1]
}

// carryOut stores a plan's revisions, without their bodies.
func (a *archive) carryOut(plan identity.Plan) {
	for _, e := range plan.Writes {
		if e.Revision != len(a.stored[e.ID])+1 {
			panic(fmt.Sprintf("revision %d of %q follows revision %d", e.Revision, e.GUID, len(a.stored[e.ID])))
		}
		if e.Body = nil; e.Revision == 1 {
			a.byID[e.ID] = &e
			a.entries, a.byDate = append(a.entries, &e), append(a.byDate, &e)
		}
		*a.byID[e.ID] = e
		a.stored[e.ID] = append(a.stored[e.ID], e.Stored())
	}
	slices.SortStableFunc(a.byDate, func(x, y *entry.Entry) int { return x.Published.Compare(y.Published) })
}

// A feed carries from one poll to the next what a poller would.
type feed struct {
	*archive
	rules  identity.Rules
	now    time.Time
	mapped int
}

var start = time.Date(2026, 7, 13, 12, 0, 0, 0, time.UTC)

func newFeed() *feed {
	return &feed{archive: newArchive(), now: start, rules: identity.Rules{Feed: "blog", DetectRotation: true}}
}

// poll stores a document, whose items are divided by "|". An hour passes.
func (f *feed) poll(document string) identity.Plan {
	var items []entry.Item
	for spec := range strings.SplitSeq(document, "|") {
		items = append(items, item(spec))
	}
	return f.pollItems(items...)
}

func (f *feed) pollItems(items ...entry.Item) identity.Plan {
	document := make([]identity.Item, len(items))
	for i, whole := range items {
		head := whole
		head.Body = nil
		document[i] = identity.Item{
			Item:       head,
			SourceHash: fmt.Sprintf("%x", sha256.Sum256((&entry.Entry{Item: whole}).XML())),
			Map:        func() entry.Item { f.mapped++; return whole },
		}
	}
	plan := identity.Decide(document, f.archive, f.rules, f.now)
	f.carryOut(plan)
	f.rules.Suspects, f.rules.Pinned = plan.Suspects, f.rules.Pinned || plan.Pin
	f.now = f.now.Add(time.Hour)
	return plan
}

// item reads "guid link title body date", where "-" is none and the date is a
// day of January 2026. An enclosure and a category may follow.
func item(spec string) entry.Item {
	field := make([]string, 7)
	for i, word := range strings.Fields(spec) {
		field[i] = strings.TrimPrefix(word, "-")
	}
	it := entry.Item{GUID: field[0], Link: field[1], Title: field[2], Categories: strings.Fields(field[6])}
	if field[3] != "" {
		it.Body = paragraph(text(field[3]))
	}
	var day int
	if _, err := fmt.Sscan(field[4], &day); err == nil {
		it.Published = january(day)
	}
	if field[5] != "" {
		it.Enclosures = []entry.Enclosure{{URL: field[5]}}
	}
	return it
}

func january(day int) time.Time { return time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC) }

func text(s string) entry.Node { return entry.Node{Kind: entry.Text, Text: s} }

func paragraph(inline ...entry.Node) entry.Body {
	return entry.Body{{Kind: entry.Paragraph, Children: inline}}
}

// describe gives a plan as "+guid:a ~link:/b": a new entry, and an edit.
func describe(plan identity.Plan) string {
	var words []string
	name := func(e entry.Entry) string {
		if e.Basis == entry.BasisContent {
			return "content:" + e.Title
		}
		return string(e.Basis) + ":" + e.GUID
	}
	for _, e := range plan.Writes {
		if e.Revision == 1 {
			words = append(words, "+"+name(e))
		} else {
			words = append(words, "~"+name(e))
		}
	}
	for _, e := range plan.Suppressed {
		words = append(words, "suppressed "+name(e))
	}
	if plan.Deferred > 0 {
		words = append(words, fmt.Sprint("deferred ", plan.Deferred))
	}
	if plan.Doubted > 0 {
		words = append(words, fmt.Sprint("doubted ", plan.Doubted))
	}
	if plan.Suspects != nil {
		words = append(words, "suspect")
	}
	if plan.Pin {
		words = append(words, "pin")
	}
	return strings.Join(words, " ")
}
