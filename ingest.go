package rssd

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/storefs"
)

// A delivery is what has come for a feed, from whichever side.
type delivery struct {
	kind deliveryKind
	sub  *Subscription  // for the kinds that go by one
	doc  *feed.Document // nil if it has no items

	stored *archive.Archive // the feed's entries, if they need no listing

	rewrite func(*entry.Item) (keep bool) // see identity.Matching
	overdue []entry.Entry                 // revisions that were held back, and can wait no longer
	looked  map[string]bool               // the ids of the entries whose pages were asked for

	// amend, if set, may change the plan before it is judged, or give it up.
	amend func(*archive.Archive, *identity.Plan) error
	// staged, if set, is called when no body is needed any more, before the wait for the disk.
	staged func()
}

// A deliveryKind says which filters and guards hold.
type deliveryKind int

const (
	given     deliveryKind = iota // by a program: none
	polled                        // all that the subscription's source lists: all
	revisited                     // revisions from the pages of entries: those of revisions
	copied                        // another reader's copies, which only ever add entries
	paged                         // all that it lists, with its older pages: its filters
	ended                         // nothing, since the feed will list nothing again
)

// ingest is the one path from items to files. It matches the items to the stored
// entries, judges the revisions, and stores those that need not wait. It also
// returns the plan that it has carried out.
func (u *update) ingest(d delivery) (Result, *identity.Plan, error) {
	stored, doc := d.stored, cmp.Or(d.doc, &feed.Document{})
	if stored == nil {
		stored = u.openArchive()
	}
	matching, rules := u.rulesFor(d, stored)
	matching.GUIDBasis = doc.GUIDBasis

	var known map[string]entry.Item
	if !matching.Upgraded {
		known = stored.Items(doc.Unread(), doc.GUIDBasis)
	}
	if err := doc.ReadItems(known); err != nil {
		return Result{}, nil, err
	}
	var candidates identity.Archive = stored
	if d.kind == paged {
		candidates = identity.ForPages(stored, doc.Items)
	}
	plan := identity.Decide(doc.Items, candidates, matching, wallClock())
	err := stored.Err()
	if err == nil && d.amend != nil {
		err = d.amend(stored, &plan)
	}
	doc.Items, plan.Listed = nil, nil // they hold the whole response in memory
	if err != nil || d.kind == copied && len(plan.Writes) == 0 {
		return Result{}, &plan, err
	}

	carryArticles(stored, &plan)
	if plan.Pin { // it must be durable before any entry that relies on it
		u.feed.Identity = entry.BasisContent
		if err := u.writeFeed(); err != nil {
			return Result{}, nil, err
		}
		u.announce(FeedIdentityDowngraded, EventData{})
	}
	if d.kind == polled {
		u.feed.Backfilled = false
		if !matching.Upgraded {
			u.feed.Reading = feed.Reading
		}
	}
	result, err := u.carryOut(stored, &plan, rules, d.staged)
	if err == nil {
		err = u.keepWaiting(d, stored, &plan)
	}
	if err == nil && matching.Upgraded { // only now, or a crash could turn what is left into edits
		u.feed.Reading, u.feed.Reread = feed.Reading, plan.Reread
		err = u.writeFeed()
	}
	return result, &plan, err
}

// rulesFor returns how a delivery's items are matched, and its revisions judged.
func (u *update) rulesFor(d delivery, stored *archive.Archive) (identity.Matching, identity.Rules) {
	matching := identity.Matching{Feed: u.name, From: entry.BasisGUID, Rewrite: d.rewrite}
	rules := identity.Rules{Held: d.overdue}
	if d.kind == polled || d.kind == revisited {
		rules.Ignore, rules.MaxRevisions, rules.PaceMinor = d.sub.Ignore, cmp.Or(d.sub.MaxRevisions, 8), true
	}
	if d.kind == polled || d.kind == paged {
		matching.Page, rules.Page = d.sub.Page == PageList, d.sub.Page == PageList
	}
	switch d.kind {
	case ended:
		rules.Held = stored.Waiting()
	case copied:
		matching.From, matching.Backfill = cmp.Or(d.sub.Identity, entry.BasisGUID), true
	case paged:
		matching.From, matching.Wants, matching.Reread = d.sub.Identity, d.sub.wants, u.feed.Reread
		matching.Pinned = d.sub.Identity == "" && u.feed.Identity == entry.BasisContent
	case polled:
		_, rules.Held = splitWaiting(stored)
		automatic := d.sub.Identity == "" && d.sub.Page == ""
		matching.From, matching.Wants, matching.MaxNew = d.sub.Identity, d.sub.wants, cmp.Or(d.sub.MaxNew, 1000)
		matching.DetectRotation, matching.Suspects = automatic, u.state.Suspects
		matching.Pinned = automatic && u.feed.Identity == entry.BasisContent
		matching.Upgraded, matching.Reread = u.feed.Reading != feed.Reading && stored.Len() > 0, u.feed.Reread
		rules.Upgraded, rules.Backfilled = matching.Upgraded, u.feed.Backfilled
	}
	if d.kind == polled && d.sub.Page == PageWhole { // it is one entry, whatever <identity> says
		matching.From, rules.BriefFlaps = entry.BasisGUID, true
	}
	return matching, rules
}

// openArchive lists the feed's entries.
func (u *update) openArchive() *archive.Archive {
	stored := archive.Open(u.store.fsys, u.name, wallClock())
	stored.Adapt = u.unmask
	return stored
}

// carryOut judges a plan, stores it as [update.write] does, and returns its result.
func (u *update) carryOut(stored *archive.Archive, plan *identity.Plan, rules identity.Rules, staged func()) (Result, error) {
	identity.Judge(plan, comparableHistory{rekeyed{stored, u.keys}}, rules, wallClock())
	if err := stored.Err(); err != nil {
		return Result{}, err
	}
	if err := u.write(stored, plan.Writes, staged); err != nil {
		return Result{}, err
	}
	result := Result{Feed: u.name, Outcome: Succeeded, Deferred: plan.Deferred, Suppressed: len(plan.Suppressed), Filtered: plan.Unwanted}
	for i := range plan.Writes {
		if plan.Writes[i].Revision == 1 {
			result.New++
		} else {
			result.Revised++
		}
		if plan.Writes[i].Minor != "" {
			result.Minor++
		}
	}
	u.state.Count = stored.Len() + result.New
	for i := range plan.Suppressed {
		u.announce(EntryRevisionSuppressed, entryData(&plan.Suppressed[i]))
	}
	if plan.Deferred > 0 {
		u.announce(FeedAnomaly, EventData{Deferred: plan.Deferred})
	}
	return result, nil
}

// keepWaiting keeps the revisions that a guard holds back, each of which may be the
// last that its feed or page ever sends. They wait in the feed's folder, where the loss of
// var/ cannot take them, until a later one takes their place or their source is gone.
// An entry has one at most, and its item's goes before its page's.
func (u *update) keepWaiting(d delivery, stored *archive.Archive, plan *identity.Plan) error {
	ofPages, ofItems := splitWaiting(stored)
	if d.kind == polled {
		ofItems = nil // the plan has those that still wait
	}
	ofPages = slices.DeleteFunc(ofPages, func(e entry.Entry) bool { return d.looked[e.ID] })
	settled := map[string]bool{}
	for i := range plan.Writes {
		settled[plan.Writes[i].ID] = true
	}
	waiting := slices.DeleteFunc(slices.Concat(ofItems, plan.Suppressed, plan.Paced, ofPages), func(e entry.Entry) bool {
		was := settled[e.ID]
		settled[e.ID] = true
		return was
	})
	for i := range waiting {
		u.mask(&waiting[i])
	}
	err := stored.Err() // what could not be read must not be replaced
	if err == nil {
		err = stored.KeepWaiting(u.store.fsys, waiting)
	}
	if err != nil {
		u.state.forgetResponse()
	}
	return err
}

// splitWaiting returns the revisions that wait, by where they came from. One from a
// page has the hash of the revision before it, since its item has not changed.
func splitWaiting(stored *archive.Archive) (ofPages, ofItems []entry.Entry) {
	for _, e := range stored.Waiting() {
		if head := stored.Current(archive.StemOf(&e)); head != nil && e.Origin.IsFullText() && head.ContentHash == e.ContentHash {
			ofPages = append(ofPages, e)
		} else {
			ofItems = append(ofItems, e)
		}
	}
	return ofPages, ofItems
}

// storeWaiting stores all that waits, for a feed that will list nothing again.
func (u *update) storeWaiting() (Result, error) {
	if !mayExist(u.store.fsys, storefs.WaitingFile(u.name)) {
		return Result{}, nil
	}
	if err := u.loadFeed(); err != nil || u.feed.State == "" {
		return Result{}, err
	}
	result, _, err := u.ingest(delivery{kind: ended})
	return result, err
}

// mayExist leaves a failure of the disk to be reported by whoever reads the file.
func mayExist(fsys fs.FS, path string) bool {
	_, err := fs.Stat(fsys, path)
	return !errors.Is(err, fs.ErrNotExist)
}
