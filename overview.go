package rssd

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/storefs"
)

// An Overview keeps the feeds of a tree and counts of their entries, for a program
// that shows them again and again. After a poll, or a change made through its [Marks],
// it reads and counts only the feeds concerned. It is safe for concurrent use.
type Overview struct {
	marks *Marks

	mu        sync.Mutex
	feeds     []FeedInfo
	described map[string]uint64 // the versions that feeds has
	versions  map[string]uint64 // at the last refresh
	basis     basis
	counted   map[string]counted      // by search
	newest    map[string]newestUnread // by feed
}

// A basis is what all counts depend on.
type basis struct {
	subscriptions, foreignMarks uint64
	saved                       string    // the searches and mutes
	period                      time.Time // since those may go by the age of an entry
}

// A counted holds counts, and the state that each feed had then.
type counted struct {
	counts tally
	states map[string]countedState
}

type countedState struct{ version, marked uint64 }

type newestUnread struct {
	Stub
	state countedState
}

// manyFeeds cost less all at once than one by one.
const manyFeeds = 100

// Overview returns the Overview that all users of m share. It has no feeds until it is refreshed.
func (m *Marks) Overview() *Overview { return &m.overview }

// Refresh takes in the changes of the tree. It opens no feed's files, so it can be called often.
//
// It returns a number for each feed in the store, which differs from the last if its
// entries, their withdrawals or its description may have changed since. Under "" is one
// for the files that feeds.d lists.
func (o *Overview) Refresh() (versions map[string]uint64, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if versions, err = o.marks.reader.versions(); err == nil {
		o.versions = maps.Clone(versions)
	}
	return versions, err
}

// Invalidate marks some feeds as changed. It is for a program that learns of changes from
// events, and so calls [Overview.Refresh] only once. The name "" stands for all that the
// last refresh found. Unlike a refresh, it also takes in a file that was repaired in place.
func (o *Overview) Invalidate(feeds ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	versions := map[string]uint64{}
	maps.Copy(versions, o.versions) // which described may share
	for _, feed := range feeds {
		versions[feed] = rand.Uint64()
	}
	o.versions = versions
}

// Feeds is like [Reader.Feeds] as of the last refresh, but Polled and Due may be
// behind. The list is shared, and must not be changed.
func (o *Overview) Feeds() ([]FeedInfo, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !maps.Equal(o.versions, o.described) {
		feeds, err := o.describe(o.versions)
		if err != nil {
			return nil, err
		}
		o.feeds, o.described = feeds, o.versions
	}
	return o.feeds, nil
}

func (o *Overview) describe(versions map[string]uint64) ([]FeedInfo, error) {
	r, changed := o.marks.reader, differing(versions, o.described)
	if len(versions) != len(o.described) || len(changed) > manyFeeds || slices.Contains(changed, "") {
		return r.Feeds()
	}
	feeds := slices.Clone(o.feeds)
	for _, name := range changed {
		i := slices.IndexFunc(feeds, func(f FeedInfo) bool { return f.Name == name })
		info, err := r.Feed(name)
		if _, known := o.described[name]; !known || i < 0 || err != nil { // one has come, or gone
			return r.Feeds()
		}
		feeds[i] = info
	}
	return feeds, nil
}

// differing returns the keys of is for which was has another value, or none.
func differing[V comparable](is, was map[string]V) (keys []string) {
	for key, value := range is {
		if old, ok := was[key]; !ok || old != value {
			keys = append(keys, key)
		}
	}
	return keys
}

// Count is like [Reader.Count] for a search, or for all entries if that is empty.
// It goes by the last refresh of o and of its marks. The counts are shared, and must
// not be changed. It keeps them for each search, so it is not for what a user types.
func (o *Overview) Count(search string) (map[string]Count, error) {
	o.mu.Lock()
	is := counted{tally{"": {}}, o.states()}
	kept := o.counted // of this basis, whatever comes meanwhile
	was := kept[search]
	o.mu.Unlock() // so that a slow search holds up no other

	stale := differing(is.states, was.states)
	if was.counts != nil && stale == nil && len(is.states) == len(was.states) {
		return was.counts, nil
	} else if was.counts == nil || len(stale) > manyFeeds || len(is.states) < len(was.states) {
		stale, was = nil, counted{}
	}
	fresh, err := o.marks.reader.Count(Query{Text: search, Marks: o.marks, Feeds: stale})
	if errors.Is(err, ErrNotFound) && stale != nil { // deleted since the refresh
		was = counted{}
		fresh, err = o.marks.reader.Count(Query{Text: search, Marks: o.marks})
	}
	if fresh == nil {
		return nil, err
	}
	for feed, state := range is.states {
		if old, ok := was.states[feed]; ok && old == state {
			is.counts.add(feed, was.counts[feed])
		} else {
			is.counts.add(feed, fresh[feed])
		}
	}
	if err == nil || search != "" { // a repair in place changes no version, but a search is slow to repeat
		o.mu.Lock()
		defer o.mu.Unlock()
		kept[search] = is
	}
	return is.counts, err
}

// NewestUnread returns the newest unread entry of each feed that has one, newest first.
// The first n entries of a [Query.Unread] are thus in the first n of these feeds.
// It goes by the last refresh, like [Overview.Count], which tells of any damage.
func (o *Overview) NewestUnread() (stubs []Stub) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for feed, state := range o.states() {
		newest, ok := o.newest[feed]
		if !ok || newest.state != state {
			newest = newestUnread{state: state}
			for stub, err := range o.marks.reader.List(Query{Feed: feed, Unread: true, Marks: o.marks, Limit: 1}) {
				if err == nil {
					newest.Stub = Stub{feed, storefs.Stem(strings.Clone(string(stub.Stem))), stub.Revision} // lets the listing go
				}
			}
			o.newest[feed] = newest
		}
		if newest.Feed != "" {
			stubs = append(stubs, newest.Stub)
		}
	}
	slices.SortFunc(stubs, func(a, b Stub) int { return b.Compare(a) })
	return stubs
}

// states returns that of each feed, and forgets all that had another basis.
func (o *Overview) states() map[string]countedState {
	if now := o.currentBasis(); now != o.basis {
		o.basis, o.counted, o.newest = now, map[string]counted{}, map[string]newestUnread{}
	}
	states := make(map[string]countedState, len(o.versions))
	for feed, version := range o.versions {
		if feed != "" {
			states[feed] = countedState{version, o.marks.changesIn(feed)}
		}
	}
	return states
}

func (o *Overview) currentBasis() basis {
	o.marks.load()
	mutes, period := o.marks.Mutes(), time.Hour
	if len(mutes) > 0 {
		period = time.Minute
	}
	saved := fmt.Sprint(mutes, o.marks.SavedSearches())
	return basis{o.versions[""], o.marks.log.Versions().Foreign, saved, time.Now().Truncate(period)}
}
