package identity

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A publisher may issue a post again under a new id and date. A notice that repeats
// its wording looks much the same, so it takes more than a title and text to match.

const (
	longBody  = 250            // bytes of text; a notice is shorter
	shortBody = 60             // bytes of text; "All services are running again." is shorter
	fewHours  = 15 * time.Hour // more than any zone's offset, well short of a daily notice
	fewDays   = 6 * day        // short of a weekly show
)

// reissueStep is [document.titleAndTimeStep] for an item whose time has changed.
// A title that several items or entries have is that of a series.
func (d *document) reissueStep(continues func(*item) bool) step {
	listed := map[string]int{}
	for _, it := range d.items {
		listed[it.title]++
	}
	reach := sync.OnceValue(d.reach)
	stored := sync.OnceValue(func() map[string]int { // once they are gathered
		titles := map[string]int{}
		for _, e := range d.candidates {
			titles[e.ItemTitle()]++
		}
		return titles
	})
	return step{
		same: func(t traits) traits { return traits{title: t.title} },
		when: func(it *item) bool {
			return it.title != "" && listed[it.title] == 1 && !d.trustsGUID(it) && !d.isKnown(it) && !d.rules.Backfill
		},
		gather: func(it *item) {
			d.addCandidates(d.archive.Titled(it.title, time.Time{}, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), 2)...)
		},
		fits: func(it *item, e *entry.Entry) bool {
			if stored()[it.title] > 1 || d.keyUses[traitsOf(e).key] > 0 {
				return false
			}
			return d.isRekeyed(it, e) || hasDate(it) && (d.isSamePost(it, e, reach()) || continues(it) && isSameEpisode(it, e))
		},
	}
}

// A reach has the date of a feed's oldest item, and that of the newest whose id is stored.
type reach struct{ oldest, newestKnown time.Time }

func (d *document) reach() (r reach) {
	for _, it := range d.items {
		if hasDate(it) && (r.oldest.IsZero() || it.date.Before(r.oldest)) {
			r.oldest = it.date
		}
		if d.isKnown(it) && it.date.After(r.newestKnown) {
			r.newestKnown = it.date
		}
	}
	return r
}

// mayHavePushedOut reports whether the item can be news for which the entry had to make room.
func (r reach) mayHavePushedOut(it *item, e *entry.Entry) bool {
	return traitsOf(e).date.Before(r.oldest) && !it.date.Before(r.newestKnown)
}

// isSamePost goes by the link and the words. A feed of one item gives its latest
// state, which may well be the last one again, unless a tag: id names the post.
func (d *document) isSamePost(it *item, e *entry.Entry, r reach) bool {
	if !d.ownsPlainLink(it) || e.Link == "" || len(d.items) == 1 && !strings.HasPrefix(it.GUID, "tag:") {
		return false
	}
	isClose := it.date.Sub(traitsOf(e).date).Abs() < fewHours
	_, path := cutSite(plain(it.link))
	if _, storedPath := cutSite(plain(e.Link)); plain(it.link) != plain(e.Link) {
		changedSite := path != "" && path == storedPath && it.date.Equal(traitsOf(e).date)
		least := shortBody
		if slug(path) == slug(storedPath) {
			least = 1
		} else if r.mayHavePushedOut(it, e) {
			return false // it may be a notice that repeats, which a match would lose
		}
		return changedSite || isClose && !isNextInSeries(it.link, e.Link) && d.saysAgain(it, e, least)
	}
	changedFormat := isClose && it.basis != e.Basis && it.basis != entry.BasisContent && e.Basis != entry.BasisContent
	movedBefore := e.Revision > 1 && it.value == e.Link
	return changedFormat || movedBefore || path != "" && d.saysAgain(it, e, longBody)
}

// saysAgain reports whether the item has the entry's recordings and its words, of
// which there are at least so many bytes.
func (d *document) saysAgain(it *item, e *entry.Entry, least int) bool {
	if len(it.Body.PlainText()) < least || !slices.Equal(recordings(&it.Item), recordings(&e.Item)) {
		return false
	}
	if it.textHash == e.TextHash {
		return true
	}
	stored, _ := d.archive.Whole(e, e.Revision)
	before, after := wordingOf(&stored.Item, nil), wordingOf(&it.Item, nil)
	return sameWords(before.lines, after.lines) && slices.Equal(pictures(stored.Body), pictures(it.Body))
}

// pictures returns the names of a body's pictures, wherever they are kept.
func pictures(body entry.Body) (names []string) {
	for n := range body.All() {
		if n.Kind == entry.Image || n.Kind == entry.Embed {
			url := steadyURL(n)
			names = append(names, url[strings.LastIndex(url, "/")+1:])
		}
	}
	return names
}

// slug returns the last part of a path, without its extension.
func slug(path string) string {
	name, _, _ := strings.Cut(path[strings.LastIndex(path, "/")+1:], ".htm")
	return name
}

var (
	serial = regexp.MustCompile(`[[:alpha:]]*\d[[:alnum:]]*`)
	// A blog numbers the posts whose title it has had before, from the second on.
	repeatNumber = regexp.MustCompile(`[-_]\d{1,3}(\.html?)?$`)
)

// isNextInSeries reports whether two links differ only in numbers, dates or codes.
func isNextInSeries(a, b string) bool {
	pattern := func(link string) string {
		return serial.ReplaceAllString(repeatNumber.ReplaceAllString(plain(link), "$1"), "0")
	}
	return pattern(a) == pattern(b) || serial.ReplaceAllString(plain(a), "0") == serial.ReplaceAllString(plain(b), "0")
}

func isSameEpisode(it *item, e *entry.Entry) bool {
	files := recordings(&it.Item)
	return len(files) > 0 && slices.Equal(files, recordings(&e.Item)) && it.date.Sub(traitsOf(e).date).Abs() < fewDays
}

// recording matches the type and address of one. A thumbnail may have no type either.
var recording = regexp.MustCompile(`(?i)^(audio|video)/|\.(mp[34]|m4[abv]|og[ag]|opus)$`)

// recordings returns an item's audio and video. Their lengths count, since a bulletin
// may be replaced under one address.
func recordings(it *entry.Item) (files []entry.Enclosure) {
	for _, file := range it.Enclosures {
		if recording.MatchString(file.Type + " " + withoutQuery(file.URL)) {
			files = append(files, entry.Enclosure{URL: withoutTokens(file.URL), Length: file.Length})
		}
	}
	return files
}

// isRekeyed reports whether an item that goes by its text differs from the entry only
// in a private feed's key. The archive gives a body with today's key.
func (d *document) isRekeyed(it *item, e *entry.Entry) bool {
	if !e.Rewritten || it.basis != entry.BasisContent || !it.date.Equal(traitsOf(e).date) {
		return false
	}
	stored, _ := d.archive.Whole(e, e.Revision)
	return TextHash(stored.Title, stored.Body) == it.textHash
}
