package rssd

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/bookmark"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/storefs"
)

// NewsOptions say what [Reader.FollowNews] tells of, and for how long.
type NewsOptions struct {
	// Query is asked about each revision, as by [Reader.Selects]. Its Limit is ignored.
	// Withdrawn and is:withdrawn hold for the news of a withdrawal alone.
	Query Query

	// StateFile is a file that keeps the place between calls. Without it, or while it
	// does not exist, the news starts from now. One that is damaged is an error.
	// Calls that share it take turns, by a lock on StateFile+".lock", and only one of
	// them is told of each revision.
	StateFile string

	Once bool // return on having caught up

	// OnDamage, if set, is told of each damaged file that is passed over. The next
	// call tries it again, unless a later revision has overtaken it.
	OnDamage func(error)
}

// FollowNews calls handle for each new entry, edit and withdrawal that f selects, in
// the order in which they were stored. The Change has that revision as After, and for an
// edit the one before it. Minor revisions, and the arrival of entries with Backlog set,
// are left out.
//
// It looks at the tree every second, and needs nothing in var/. The place is made durable
// each time that handle returns nil, so a crash can repeat one revision and lose none.
// An error of handle is returned, with the place before that revision. At the end of
// ctx it returns nil.
//
// The place names the entries that were stored or revised in the last week, and goes by
// time for the rest. So it holds while the clock is set back by no more than a week.
func (r *Reader) FollowNews(ctx context.Context, f NewsOptions, handle func(Change) error) error {
	f.Query.Limit = 0
	for _, err := range r.List(Query{Feeds: f.Query.Feeds, Feed: f.Query.Feed, Limit: 1}) {
		if !isNilOrDamage(err) {
			return err
		}
	}
	if _, err := r.newSelection(f.Query); !isNilOrDamage(err) {
		return err
	}
	if f.OnDamage == nil {
		f.OnDamage = func(error) {}
	}
	w := &follower{NewsOptions: f, reader: r, handle: handle}
	var last map[string]uint64
	for {
		versions, err := r.versions() // first, so that what comes during a round brings on the next
		if err == nil && !maps.Equal(versions, last) {
			changed := slices.DeleteFunc(slices.Sorted(maps.Keys(versions)), func(feed string) bool {
				return feed == "" || last[feed] == versions[feed]
			})
			err = w.round(ctx, changed)
			last = versions
		}
		if err != nil && err != ctx.Err() {
			return err
		}
		if f.Once || !sleep(ctx, time.Second) {
			return nil
		}
	}
}

// A follower is one call of [Reader.FollowNews].
type follower struct {
	NewsOptions
	reader *Reader
	handle func(Change) error
	place  *bookmark.Place
}

// An arrival is a revision or a withdrawal that the place has not passed.
type arrival struct {
	Stub
	key    bookmark.Key
	stored int64 // no earlier than the arrivals before it of the same entry
	isNews bool

	withdrawal *entry.Withdrawal
}

// round tells of all that is new in some feeds.
func (w *follower) round(ctx context.Context, feeds []string) (err error) {
	if w.StateFile != "" {
		unlock, err := bookmark.Lock(ctx, w.StateFile)
		if err != nil {
			return err
		}
		defer unlock()
		place, err := bookmark.Read(w.StateFile) // another call may have moved it
		if err != nil {
			return err
		}
		w.place = cmp.Or(place, w.place)
	}
	now, starting := wallClock(), w.place == nil
	if starting {
		w.place = bookmark.New()
	}
	found := w.search(w.reader, feeds, starting, now)
	if starting {
		found = append(found, w.searchTrash(now)...)
	}

	var arrivals []arrival
	for _, in := range found {
		if in.err != nil { // its entries must not fall behind the place
			return in.err
		}
		for _, err := range in.damage {
			w.OnDamage(err)
		}
		arrivals = append(arrivals, in.arrivals...)
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		return cmp.Or(cmp.Compare(a.stored, b.stored), a.Compare(b.Stub), a.Revision-b.Revision)
	})
	unfinished := map[string]bool{}
	for _, a := range arrivals {
		if err := w.pass(ctx, a, unfinished); err != nil {
			return err
		}
	}
	for i, feed := range feeds {
		if len(found[i].damage) == 0 && !unfinished[feed] {
			w.place.Finish(feed, found[i].sum)
		}
	}
	w.place.Forget(now)
	return w.save()
}

// pass moves the place behind an arrival, once it has told of it if it is wanted.
func (w *follower) pass(ctx context.Context, a arrival, unfinished map[string]bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	change := Change{Withdrawal: a.withdrawal}
	wanted := a.isNews
	if wanted {
		var err error
		if change.After, err = w.reader.Load(a.Stub); err != nil {
			w.noteDamage(err)
			unfinished[a.Feed] = true
			return nil
		}
		if wanted, err = w.wants(&change); err != nil {
			return err
		}
	}
	if !wanted {
		w.place.Pass(a.key, a.Revision, a.stored)
		return nil
	}
	if a.Revision > 1 && a.withdrawal == nil {
		var err error
		change.Before, err = w.reader.Load(Stub{a.Feed, a.Stem, a.Revision - 1})
		w.noteDamage(err)
	}
	if err := w.handle(change); err != nil {
		return err
	}
	w.place.Pass(a.key, a.Revision, a.stored)
	return w.save()
}

func (w *follower) wants(change *Change) (bool, error) {
	sel, err := w.reader.newSelection(w.Query)
	if sel == nil {
		return false, err
	}
	sel.asksWithdrawn = sel.asksWithdrawn && change.Withdrawal != nil
	return w.reader.selects(sel, &change.After)
}

// noteDamage keeps quiet about a file that was pruned since it was listed.
func (w *follower) noteDamage(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.OnDamage(err)
	}
}

func (w *follower) save() error {
	if w.StateFile == "" {
		return nil
	}
	return w.place.Save(w.StateFile)
}

// feedNews is what one feed has beyond a place.
type feedNews struct {
	arrivals []arrival
	sum      bookmark.Key // of its listing
	damage   []error
	err      error // it could not be listed
}

// search looks through feeds. When starting, nothing is news.
func (w *follower) search(r *Reader, feeds []string, starting bool, now time.Time) []feedNews {
	found, index := make([]feedNews, len(feeds)), r.catalog.Index()
	pool.Each(len(feeds), func(i int) {
		in, feed := &found[i], feeds[i]
		entries, err := index.Feed(feed).Entries()
		if errors.Is(err, fs.ErrPermission) { // another user's private feed
			in.damage = []error{unreadable(storefs.EntriesDir(feed), err)}
			return
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			in.err = unreadable(storefs.EntriesDir(feed), err)
			return
		}
		for _, f := range entries {
			in.sum += bookmark.KeyOf(string(f.Stem), int64(f.Revision))
		}
		withdrawn, err := r.withdrawals(feed)
		if err != nil {
			in.damage = append(in.damage, err)
		}
		for stem, one := range withdrawn {
			in.sum += withdrawalKey(stem, one)
		}
		if w.place.IsFinished(feed, in.sum) {
			return
		}
		for _, f := range entries {
			arrivals, err := w.arrivalsOf(r, feed, f, starting, now)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				in.damage = append(in.damage, err)
			}
			in.arrivals = append(in.arrivals, arrivals...)
		}
		in.arrivals = append(in.arrivals, w.withdrawalsOf(listing{feed, entries}, withdrawn, starting)...)
	})
	return found
}

// withdrawalKey tells a second withdrawal of an entry from the first.
func withdrawalKey(stem string, w entry.Withdrawal) bookmark.Key {
	return bookmark.KeyOf("withdrawn "+stem, w.Since.Unix())
}

// withdrawalsOf returns those that the place has not passed. One of a pruned entry is no news.
func (w *follower) withdrawalsOf(l listing, all entry.Withdrawals, starting bool) (arrivals []arrival) {
	for stem, one := range all {
		a := arrival{Stub: Stub{l.feed, storefs.Stem(stem), 1}, key: withdrawalKey(stem, one), stored: one.Since.Unix(), withdrawal: &one}
		if w.place.HasPassed(a.key, 1, a.stored) {
			continue
		}
		if i, found := slices.BinarySearchFunc(l.entries, a.Stem, func(f catalog.Facts, s storefs.Stem) int { return cmp.Compare(f.Stem, s) }); found {
			a.Stub, a.isNews = l.stub(i), !starting
		}
		arrivals = append(arrivals, a)
	}
	return arrivals
}

// searchTrash finds what was pruned before the start, which is no news if it comes back.
func (w *follower) searchTrash(now time.Time) (found []feedNews) {
	lots, _ := fs.Glob(w.reader.fsys, storefs.TrashDir+"/*")
	for _, lot := range lots {
		if tree, err := fs.Sub(w.reader.fsys, lot); err == nil {
			feeds, _ := fs.ReadDir(tree, storefs.StoreDir)
			for _, feed := range feeds {
				in := w.search(NewReader(tree), []string{feed.Name()}, true, now)
				found = append(found, feedNews{arrivals: in[0].arrivals})
			}
		}
	}
	return found
}

// arrivalsOf returns those of one entry, oldest first. It may have some beside an error.
func (w *follower) arrivalsOf(r *Reader, feed string, f catalog.Facts, starting bool, now time.Time) (arrivals []arrival, err error) {
	stub := Stub{feed, f.Stem, f.Revision}
	if !f.Known {
		if f, err = r.readFacts(stub); err != nil {
			return nil, err
		}
	}
	// A feed that is pruned whole and subscribed to again has the same names.
	key, latest := bookmark.KeyOf(string(stub.Stem), f.Arrived), max(f.Arrived, f.Revised, f.Edited)
	if w.place.HasPassed(key, stub.Revision, latest) {
		return nil, nil
	}
	if starting && (stub.Revision > 1 || !bookmark.IsRecent(latest, now)) {
		return []arrival{{Stub: stub, key: key, stored: latest}}, nil
	}
	for ; stub.Revision > 0; stub.Revision-- {
		head, damage := r.LoadHead(stub)
		if damage != nil {
			err = cmp.Or(err, damage)
			continue
		}
		stored := head.Stored().Unix()
		if head.Backlog || w.place.HasPassed(key, stub.Revision, stored) { // a backlog would only swell the place
			break
		}
		arrivals = append(arrivals, arrival{Stub: stub, key: key, stored: stored, isNews: !starting && head.Minor == ""})
	}
	slices.Reverse(arrivals)
	for i := 1; i < len(arrivals); i++ {
		arrivals[i].stored = max(arrivals[i].stored, arrivals[i-1].stored)
	}
	return arrivals, err
}
