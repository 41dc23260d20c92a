package greader

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// A mirror remembers what the [rssd.Reader] has said. A sync is many requests
// over the whole archive, and names entries by id, for which a Reader would list
// every feed each time.
//
// The mirror goes by the mtimes of the feeds' folders, and so needs neither var/
// nor events. This file keeps it true, and lookup.go puts questions to it.
type mirror struct {
	fsys        fs.FS
	reader      *rssd.Reader
	marks       *rssd.Marks
	skipDamaged func(error) error

	mu      sync.Mutex
	feeds   map[string]*feed
	records []*record // oldest first

	unpolled   []*entry.Feed // the subscribed feeds that were not in the store
	subscribed stamp         // of feeds.d, when those were read

	stamps     map[string]stamp // of all that is in the store, feed or not
	looked     time.Time        // when they were taken
	used       micros           // when the last request was answered; 0 before the first
	marksKnown bool             // the marks in the records are current
	horizon    micros           // each record that arrived since then is identified; 0 if none need be
	knowsLast  bool             // so is the last that arrived in each feed
}

// A feed is a feed.xml, with the records of its entries, oldest first.
type feed struct {
	*entry.Feed // is replaced, never changed
	records     []*record
}

// A record is what the mirror knows of an entry.
type record struct {
	rssd.Stub
	feed *feed
	mark rssd.Mark
	gone bool

	// These cost the head of the file, and are 0 until [mirror.identify] has read it.
	id      itemID
	arrived micros
}

// use runs work, alone, on a mirror that is up to date.
func (m *mirror) use(work func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if err := m.refreshTree(now); err != nil {
		return err
	}
	m.used = micros(now.UnixMicro())
	if err := m.refreshMarks(); err != nil {
		return err
	}
	return work()
}

func (m *mirror) refreshMarks() error {
	changed, err := m.marks.Refresh()
	m.marksKnown = m.marksKnown && !changed
	if err := m.skipDamaged(err); err != nil || m.marksKnown {
		return err
	}
	for _, r := range m.records {
		r.mark = m.marks.OfStub(r.Stub)
	}
	m.marksKnown = true
	return nil
}

// A stamp changes whenever a feed does.
type stamp struct {
	about, entries int64 // the mtimes of feed.xml and entries/, or 0

	// recent says that a further change might leave the mtimes as they are, since
	// file systems round them, by up to two seconds.
	recent bool
}

func (m *mirror) stampOf(aboutPath, entriesPath string, now time.Time) (s stamp) {
	mtime := func(path string) int64 {
		info, err := fs.Stat(m.fsys, path)
		if err != nil {
			return 0
		}
		s.recent = s.recent || now.Sub(info.ModTime()).Abs() < 2*time.Second
		return info.ModTime().UnixNano()
	}
	s.about = mtime(aboutPath)
	s.entries = mtime(entriesPath)
	return s
}

// pause is how long one look at a store of so many folders serves: 20 ms for each
// full hundred, and a second at most. The requests of a sync then share it.
func pause(folders int) time.Duration {
	return min(time.Duration(folders/100)*20*time.Millisecond, time.Second)
}

func (m *mirror) refreshTree(now time.Time) error {
	if now.Sub(m.looked) < pause(len(m.stamps)) {
		return nil
	}
	folders, err := fs.ReadDir(m.fsys, storefs.StoreDir)
	if len(folders) == 0 {
		// A root that is away must not pass for an empty one: apps would drop their feeds.
		_, err = m.reader.Feeds()
	}
	if err != nil {
		return err
	}

	stamps, stale := make(map[string]stamp, len(folders)), map[string]bool{}
	for _, folder := range folders {
		name := folder.Name()
		stamps[name] = m.stampOf(storefs.FeedFile(name), storefs.EntriesDir(name), now)
		if old, ok := m.stamps[name]; !ok || old.recent || old != stamps[name] {
			stale[name] = true
		}
	}
	if m.refreshUnpolled(now) || len(stale) > 0 || len(stamps) != len(m.stamps) {
		if err := m.reload(stale, stamps); err != nil {
			return err
		}
	}
	m.stamps, m.looked = stamps, now
	return nil
}

// refreshUnpolled reports whether it had to read them again.
func (m *mirror) refreshUnpolled(now time.Time) bool {
	s := m.stampOf(storefs.SubscriptionsDir, storefs.StoreDir, now)
	if s == m.subscribed && !s.recent {
		return false
	}
	infos, _ := m.reader.Feeds() // reload meets the same error
	m.unpolled, m.subscribed = nil, s
	for _, info := range infos {
		if info.Unpolled {
			m.unpolled = append(m.unpolled, &info.Feed)
		}
	}
	return true
}

// reload reads the stale feeds again, and drops those that are gone. A feed that
// cannot be listed stays as it was, and loses its stamp so as to be tried again.
func (m *mirror) reload(stale map[string]bool, stamps map[string]stamp) error {
	names, err := storefs.Feeds(m.fsys)
	if err != nil {
		return err
	}
	feeds := make(map[string]*feed, len(names))
	for _, about := range m.unpolled {
		feeds[about.Name] = &feed{Feed: about}
	}
	var added []*record
	for _, name := range names {
		f, known := m.feeds[name]
		if !known {
			f = new(feed)
		}
		feeds[name] = f
		if known && !stale[name] {
			continue
		}
		f.Feed = m.readFeed(name)
		stubs, err := m.list(rssd.Query{Feed: name, OldestFirst: true})
		if err != nil {
			m.skipDamaged(err) // any other error means that it was deleted just now
			delete(stamps, name)
			continue
		}
		added = append(added, f.update(stubs)...)
	}
	for name, f := range m.feeds {
		if feeds[name] != f {
			f.update(nil)
		}
	}
	m.feeds = feeds
	m.records = slices.DeleteFunc(m.records, func(r *record) bool { return r.gone })
	m.add(added)
	return nil
}

// add takes in new records.
func (m *mirror) add(records []*record) {
	if len(records) == 0 {
		return
	}
	m.records = append(m.records, records...)
	slices.SortFunc(m.records, func(a, b *record) int { return a.Compare(b.Stub) })
	if m.used == 0 {
		return
	}
	for _, r := range records {
		r.mark = m.marks.OfStub(r.Stub)
		if m.identify(r) {
			r.arrived = arrival(r.arrived, m.used, micros(time.Now().UnixMicro()))
		}
	}
}

// arrival dates an entry that the last request was answered without. One that was
// stored before then has come late, from a slow poll or into a copy of the tree. It
// arrives now, so that an app which has synced in between gets it, and cannot mark it unseen.
func arrival(stored, lastRequest, now micros) micros {
	const rounding = 1e6 // a file has whole seconds
	if stored+rounding <= lastRequest {
		return now
	}
	return max(stored, lastRequest)
}

// readFeed returns just the name of a feed whose feed.xml is missing or damaged.
func (m *mirror) readFeed(name string) *entry.Feed {
	var about entry.Feed
	doc, err := fs.ReadFile(m.fsys, storefs.FeedFile(name))
	if err == nil {
		about, err = entry.ParseFeed(doc)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		m.skipDamaged(&rssd.FileError{Path: storefs.FeedFile(name), Err: err})
	}
	about.Name = name
	about.MaskKeys(m.movedTo(name))
	return &about
}

func (m *mirror) list(q rssd.Query) (stubs []rssd.Stub, _ error) {
	for stub, err := range m.reader.List(q) {
		if err != nil {
			return nil, err
		}
		stubs = append(stubs, stub)
	}
	return stubs, nil
}

// update makes the feed's records those of stubs, and returns the new ones. It
// flags those that are gone.
func (f *feed) update(stubs []rssd.Stub) (added []*record) {
	old := f.records
	for _, r := range old {
		r.gone = true
	}
	f.records = make([]*record, len(stubs))
	for i, stub := range stubs {
		if at, found := search(old, stub); found {
			f.records[i] = old[at]
			old[at].Revision, old[at].gone = stub.Revision, false
		} else {
			f.records[i] = &record{Stub: stub, feed: f}
			added = append(added, f.records[i])
		}
	}
	return added
}

// search returns the place of an entry among records that are in order.
func search(records []*record, s rssd.Stub) (at int, found bool) {
	return slices.BinarySearchFunc(records, s, func(r *record, s rssd.Stub) int { return r.Compare(s) })
}

// identify gives a record its id and time, and reports whether it has them.
func (m *mirror) identify(r *record) bool {
	if r.id != 0 {
		return true
	}
	head, err := m.reader.LoadHead(r.Stub)
	if err != nil {
		m.skipDamaged(err)
		return false
	}
	r.id, r.arrived = itemIDOf(head.ID), max(0, micros(head.FirstSeen.UnixMicro()))
	return r.id != 0
}
