package feed

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// Version 0.1.0 made something else of some items, and trees hold what it made.
// So that those entries do not look edited, this file can read an item in that
// way too: with its Flash player, without the texts that were passed over, with
// a link post's addresses on the other site, and with JSON in the header's charset.

// wasReadOtherwise reports whether the draft has a player, or such a text.
func (d draft) wasReadOtherwise() bool {
	differs := func(t text) bool {
		return t.wasPassedOver && t.src != "" || t.format == escapedFormat && strings.Contains(t.src, "&")
	}
	return slices.ContainsFunc(d.files, file.isFlashPlayer) ||
		slices.ContainsFunc(d.links, differs) || slices.ContainsFunc(d.contents, differs) || slices.ContainsFunc(d.summaries, differs)
}

// former returns a function that gives the item of a draft as it was read.
func (b *builder) former(d draft) func() entry.Item {
	return func() entry.Item {
		d.links = formerTexts(d.links)
		link, base := b.linkOf(d)
		unkept := builder{room: maxMarkup, allowance: b.allowance} // this body is hashed and dropped, so it takes no room from the others
		return unkept.mapper(b.finish(d, link, base), formerTexts(d.contents), formerTexts(d.summaries), base)()
	}
}

func formerTexts(texts []text) (former []text) {
	for _, t := range texts {
		if t.format == escapedFormat {
			t.format = plainFormat
		}
		if !t.wasPassedOver {
			former = append(former, t)
		}
	}
	return former
}

// noteMisreading takes the same JSON in another charset, and gives each item the
// source hash and the reading that it has there.
func (doc *Document) noteMisreading(src, url string) {
	if src == "" {
		return
	}
	misread, err := parseJSON(src, url)
	if err != nil || len(misread.Items) != len(doc.Items) {
		return
	}
	for i, was := range misread.Items {
		it := &doc.Items[i]
		it.SourceHash, it.Former = was.SourceHash, was.Former
		if it.Former == nil {
			it.Former = was.Map
		}
	}
}
