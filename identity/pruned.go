package identity

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// Traces returns short hashes by which the item of a revision can be known once
// its entry has been deleted; see [Archive]. They are part of the format.
func Traces(e *entry.Entry) []string {
	t := traitsOf(e)
	all := traces(e.SourceHash, t)
	if t.value != "" && t.title != "" {
		all = append(all, redatedTrace(t))
	}
	if isBackfilled(e) {
		all = append(all, undatedTrace(t))
	}
	return all
}

func trace(fields ...string) string { return shortened(hashOf(fields...)) }

// shortened returns the first 16 digits of a hash.
func shortened(hash string) string {
	digits := strings.TrimPrefix(hash, "sha256:")
	return digits[:min(len(digits), 16)]
}

// undatedTrace ties another reader's copy, whose id and date may be made up, to
// an item that has no date.
func undatedTrace(t traits) string {
	if t.link == "" && t.title == "" {
		return trace("undated text", t.textHash)
	}
	return trace("undated link and title", t.link, t.title)
}

// redatedTrace knows an item whose date alone has changed, even among others with its text.
func redatedTrace(t traits) string { return trace("id, title and text", t.value, t.title, t.textHash) }

// traces pairs the traits, since an id or a link alone may be used again for news.
func traces(sourceHash string, t traits) []string {
	var all []string
	add := func(fields ...string) {
		if !slices.Contains(fields, "") {
			all = append(all, trace(fields...))
		}
	}
	date := ""
	if !t.date.IsZero() {
		date = strconv.FormatInt(t.date.Unix(), 10)
	}
	add("source", sourceHash)
	add("id and date", t.value, date)
	add("link and date", t.link, date)
	add("text and date "+date, t.textHash)
	return all
}

// wasPruned reports whether the item is that of a deleted entry.
func (d *document) wasPruned(it *item) bool {
	if d.isKnown(it) {
		return false
	}
	t := it.traits
	if d.archive.Pruned(redatedTrace(t)) || !hasDate(it) && d.archive.Pruned(undatedTrace(t)) {
		return true
	}
	if !d.ownsLink(it) {
		t.link = ""
	}
	if !d.isDistinct(it) || d.ownsLink(it) && it.turnsOnQueries() {
		t.textHash = ""
	}
	return slices.ContainsFunc(traces(it.sourceHash, t), d.archive.Pruned)
}
