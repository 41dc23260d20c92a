package identity

import (
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// JoinPages returns the items of a feed's pages, newest first, as those of one document.
// It leaves out the older copies of a post: the items that have the GUID of one on an
// earlier page or, where GUIDs are missing or are not the basis, its link and date.
// An id that several items of a page share says nothing.
func JoinPages(pages [][]Item, basis entry.Basis) (all []Item) {
	idOf := func(it Item) traits {
		if it.GUID != "" && basis != entry.BasisLink && basis != entry.BasisContent {
			return traits{key: key{value: it.GUID}}
		}
		return traits{link: it.Link, date: it.Published.UTC()}
	}
	earlier := map[traits]bool{}
	for _, page := range pages {
		uses := map[traits]int{}
		for _, it := range page {
			uses[idOf(it)]++
		}
		for _, it := range page {
			id := idOf(it)
			isOwn := uses[id] == 1 && id.value+id.link != ""
			if !isOwn || !earlier[id] {
				all = append(all, it)
			}
			earlier[id] = earlier[id] || isOwn
		}
	}
	return all
}

// ForPages returns the archive to match joined pages against. An entry that they do not
// list may be on a page that was not read, so it is found only by its id or its very date.
func ForPages(archive Archive, items []Item) Archive {
	listed := map[string]bool{}
	for _, it := range items {
		listed[it.SourceHash] = true
	}
	return pagedArchive{archive, listed}
}

type pagedArchive struct {
	Archive
	listed map[string]bool // by source hash
}

func (a pagedArchive) Newest(n int) []*entry.Entry { return a.onlyListed(a.Archive.Newest(n)) }

func (a pagedArchive) Titled(title string, from, to time.Time, n int) []*entry.Entry {
	return a.onlyListed(a.Archive.Titled(title, from, to, n))
}

func (a pagedArchive) onlyListed(entries []*entry.Entry) []*entry.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry.Entry) bool { return !a.listed[e.SourceHash] })
}

// Backdate makes the plan's writes, which must be new entries, count as first seen on
// their dates. Those that have none keep their order, before all the known entries.
func (p *Plan) Backdate() {
	var back time.Duration
	for i := range p.Writes {
		e := &p.Writes[i]
		if i == 0 {
			for _, known := range p.Known {
				back = min(back, known.Published.Sub(e.FirstSeen)-time.Second)
			}
		}
		if e.DateOrigin == entry.DateFirstSeen {
			e.Published = e.Published.Add(back)
		}
		if e.Published.Before(e.FirstSeen) {
			e.FirstSeen = e.Published
		}
	}
}
