package rssd

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/stemkey"
	"github.com/rssd-dev/rssd/internal/withdrawal"
	"github.com/rssd-dev/rssd/storefs"
)

// A lastListing is what a feed listed when it was last read. It is kept in var/,
// so that it costs a poll no write of its own. Its loss costs one comparison.
type lastListing struct {
	withdrawal.Listing
	Source uint32    `json:"source"` // a hash of the address that it came from
	Seen   time.Time `json:"seen"`
}

// A turnover is how a feed's listing differs from its last one.
type turnover struct {
	last, this lastListing
	left       []*entry.Entry // no longer listed; only those that are watched
	unlisted   []*entry.Entry // withdrawn
}

func listingKey(id string) uint32 { return stemkey.Prefix(storefs.IDPrefix(id)) }

// compareListings finds what has left the feed. The items are those of the document
// at the address, and must still have their bodies.
func (p *poll) compareListings(stored *archive.Archive, plan *identity.Plan, items []identity.Item, address string) turnover {
	address, _, _ = strings.Cut(address, "?") // a redirect may sign it anew each time
	t := turnover{last: p.update.state.Listing, this: lastListing{Source: stemkey.Hash(address), Seen: wallClock()}}
	if t.last.Source != t.this.Source {
		t.last = lastListing{}
	}
	listing, listed := make([]withdrawal.Item, len(plan.Listed)), make(map[uint32]*entry.Item, len(plan.Listed))
	for i, it := range plan.Listed {
		key := listingKey(it.ID)
		if it.ID == "" {
			key = stemkey.Hash(it.Link + " " + it.Title)
		}
		listing[i], listed[key] = withdrawal.Item{Key: key, Date: it.Published}, it.Item
	}

	entryOf := func(key uint32) *entry.Entry { return stored.ByPrefix(fmt.Sprintf("%08x", key)) }
	words := func(key uint32) (title, body string) {
		if it := listed[key]; it != nil && it.Body != nil {
			return it.Title, it.Body.PlainText()
		}
		var whole entry.Entry
		if head := entryOf(key); head != nil {
			whole, _ = stored.Whole(head, head.Revision)
		}
		return whole.ItemTitle(), whole.Body.PlainText()
	}
	var unlisted []uint32
	t.this.Listing, unlisted = t.last.Next(listing, words)
	for _, key := range unlisted {
		// An item that repeats another is listed, though it is matched to no entry.
		if e := entryOf(key); e != nil && !slices.ContainsFunc(items, func(it identity.Item) bool {
			return it.SourceHash == e.SourceHash || it.Title == e.ItemTitle() && it.Published.Equal(e.Published)
		}) {
			t.unlisted = append(t.unlisted, e)
		}
	}

	if p.sub.Watch == 0 {
		return t
	}
	for key := range t.last.Dates() {
		if listed[key] != nil {
			continue
		}
		if e := entryOf(key); e != nil {
			t.left = append(t.left, e)
		}
	}
	if p.update.state.Last.BodyHash == "" { // var/ cannot vouch for its list of pages
		for _, e := range stored.WrittenSince(p.began.Add(-p.sub.Watch)) {
			imported := e.Backlog && e.FirstSeen.Equal(e.Published)
			if listed[listingKey(e.ID)] == nil && !imported && e.FeedURL == p.update.feed.URL {
				t.left = append(t.left, e)
			}
		}
	}
	return t
}

// noteTurnover stores the withdrawals that a listing begins and ends, once its
// plan is carried out.
func (p *poll) noteTurnover(t turnover, plan *identity.Plan) error {
	u := p.update
	listed := slices.Clone(plan.Known)
	for i := range plan.Writes {
		listed = append(listed, &plan.Writes[i])
	}
	err := u.changeWithdrawals(func(all entry.Withdrawals) (begun []*entry.Entry) {
		if len(all) > 0 {
			before := t.last.Dates()
			for _, e := range listed {
				// The page of a listed item may be gone, but only full text would show it.
				_, stayed := before[listingKey(e.ID)]
				stem := string(archive.StemOf(e))
				if all[stem].Reason != entry.WithdrawnGone || !e.Origin.IsFullText() || !stayed && !t.last.Seen.IsZero() {
					delete(all, stem)
				}
			}
		}
		for _, e := range t.unlisted {
			if withdraw(all, e, entry.WithdrawnUnlisted, t.last.Seen) {
				begun = append(begun, e)
			}
		}
		return begun
	})
	if err != nil {
		return err
	}
	p.pages.noteListing(listed, t)
	u.state.Listing = t.this
	return nil
}

// noteListing starts to watch the pages of the items that have left, and stops
// where one is back, unless its article is watched.
func (p *pages) noteListing(listed []*entry.Entry, t turnover) {
	if p.sub.Watch == 0 {
		return
	}
	for _, e := range listed {
		stem := archive.StemOf(e)
		if r := p.ledger[stem]; r.Left {
			r.Left, r.Listed = false, time.Time{}
			p.ledger[stem] = r
			p.noteNeed(e, visit{})
		}
	}
	before := t.last.Dates()
	for _, e := range t.left {
		stem := archive.StemOf(e)
		if r := p.ledger[stem]; !r.Left && e.Link != "" {
			if _, justLeft := before[listingKey(e.ID)]; justLeft {
				r.Listed = t.last.Seen
			}
			r.Left = true
			p.ledger[stem] = r
			p.noteNeed(e, visit{})
		}
	}
}

// storeGone stores the withdrawals that this poll's looks at pages begin and end.
func (p *pages) storeGone() error {
	u := p.update
	if len(p.visits) == 0 {
		return nil
	}
	absent := map[storefs.Stem]bool{} // of each page that was looked at
	for stem, r := range p.ledger {
		if !r.Asked.IsZero() {
			absent[stem] = r.Missed > 0
		}
	}
	var missing int
	var visits []visit
	for _, id := range slices.Sorted(maps.Keys(p.visits)) {
		if v := p.visits[id]; v.of.Path != "" && (v.Absent || v.answered) {
			absent[archive.StemOf(&v.of)], visits = v.Absent, append(visits, v)
		}
	}
	for _, isAbsent := range absent {
		if isAbsent {
			missing++
		}
	}
	telling := p.sub.Watch > 0 && !withdrawal.MostAreMissing(missing, len(absent), u.state.Count)
	return u.changeWithdrawals(func(all entry.Withdrawals) (begun []*entry.Entry) {
		for _, v := range visits {
			stem, lastListed := string(archive.StemOf(&v.of)), v.before.Listed
			if !v.before.Left {
				lastListed = u.state.Listing.Seen
			}
			switch {
			case v.answered && all[stem].Reason == entry.WithdrawnGone:
				delete(all, stem)
			case v.Absent && v.before.Missed > 0 && telling && v.of.FeedURL == u.feed.URL && withdraw(all, &v.of, entry.WithdrawnGone, lastListed):
				begun = append(begun, &v.of)
			}
		}
		return begun
	})
}

// withdraw adds a withdrawal and reports that it has, unless the entry has one.
func withdraw(all entry.Withdrawals, e *entry.Entry, reason entry.WithdrawalReason, lastListed time.Time) bool {
	stem := string(archive.StemOf(e))
	_, has := all[stem]
	if !has {
		all[stem] = entry.Withdrawal{Reason: reason, Since: wallClock(), LastListed: lastListed}
	}
	return !has
}

// changeWithdrawals stores what change makes of withdrawn.xml, and announces the
// entries that it returns. A damaged file cannot be made anew, so it is kept aside.
func (u *update) changeWithdrawals(change func(entry.Withdrawals) (begun []*entry.Entry)) error {
	file := storefs.WithdrawnFile(u.name)
	all, damage := entry.Withdrawals{}, error(nil)
	doc, err := fs.ReadFile(u.store.fsys, file)
	if err == nil {
		var read entry.Withdrawals
		read, damage = entry.ParseWithdrawals(doc)
		maps.Copy(all, read)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	before := all.XML()
	begun := change(all)
	after := all.XML()
	if bytes.Equal(before, after) {
		return nil
	}
	if damage != nil {
		if err := u.store.fsys.Rename(file, file+".damaged"); err != nil {
			return err
		}
	}
	batch := storefs.NewBatch(u.store.fsys)
	batch.Add(file, after)
	if err := batch.Commit(); err != nil {
		return err
	}
	for _, e := range begun {
		data := entryData(e)
		data.Minor, data.Withdrawn = false, all[string(archive.StemOf(e))].Reason
		u.announce(EntryWithdrawn, data)
	}
	return nil
}
