package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/cache"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/storefs"
)

// A Reader answers queries over a tree: a live root, a copy of one, or a zip
// file. It takes no lock, and each call sees the tree as it is then. It remembers
// what is in a feed's folder until that changes, so a program should keep its Reader.
// It uses the catalog in var/ where that is up to date. It is safe for concurrent use.
type Reader struct {
	fsys    fs.FS
	catalog *catalog.Reader

	withdrawn sync.Map // of withdrawnFile, by feed
}

// NewReader returns a Reader of the root that fsys holds, such as
// os.DirFS(root) or the faster [DirFS]. It uses fsys from several
// goroutines at once. If that has neither store nor feeds.d, a query over all
// feeds fails with [ErrNoRoot].
func NewReader(fsys fs.FS) *Reader { return &Reader{fsys: fsys, catalog: catalog.NewReader(fsys)} }

// A FeedInfo is what the tree says of one feed. If its feed.xml or status.xml
// is missing or damaged, that part is zero, but for Name.
type FeedInfo struct {
	entry.Feed
	Status entry.Status
	Err    error // a *FileError, if one of the two is damaged

	// Unpolled says that the feed is subscribed to, and not in the store yet. It
	// has only what its subscription says, and no entries.
	Unpolled bool

	Latest time.Time // the date of its newest entry; zero if it has none

	// Polled is when its last poll ended, well or not, and Due when the next is
	// due. They come from var/, and are zero if unknown. A feed that is paused,
	// retired or gone is never due, and one whose interval has changed is due now.
	Polled, Due time.Time
}

// Feeds returns every feed that is in the store or subscribed to, sorted by name. Its
// title, tags and state follow feeds.d at once, before any poll has stored them. Until
// then, a feed whose file was removed is retired with no RetiredAt.
func (r *Reader) Feeds() ([]FeedInfo, error) { return r.feedsWith(r.subscribed()) }

func (r *Reader) feedsWith(subs subscribed) ([]FeedInfo, error) {
	names, err := r.allFeeds()
	if err != nil {
		return nil, err
	}
	feeds, table, index := make([]FeedInfo, len(names)), r.timetable(), r.catalog.Index()
	pool.Each(len(names), func(i int) { feeds[i] = r.describe(names[i], subs, &table, index) })
	feeds = append(feeds, subs.unpolled(names)...)
	slices.SortFunc(feeds, func(a, b FeedInfo) int { return strings.Compare(a.Name, b.Name) })
	return feeds, nil
}

// versions returns the numbers of [Overview.Refresh].
func (r *Reader) versions() (map[string]uint64, error) {
	names, err := r.allFeeds()
	versions := map[string]uint64{"": catalog.Version(r.fsys, storefs.SubscriptionsDir)}
	each := make([]uint64, len(names))
	pool.Each(len(names), func(i int) {
		name := names[i]
		each[i] = catalog.Version(r.fsys, storefs.EntriesDir(name), storefs.FeedFile(name), storefs.StatusFile(name), storefs.WithdrawnFile(name))
	})
	for i, name := range names {
		versions[name] = each[i]
	}
	return versions, err
}

// allFeeds returns the names in the store. It tells an empty root from a mistyped one.
func (r *Reader) allFeeds() ([]string, error) {
	names, err := storefs.Feeds(r.fsys)
	missing := func(dir string) bool {
		_, err := fs.Stat(r.fsys, dir)
		return errors.Is(err, fs.ErrNotExist)
	}
	if len(names) == 0 && missing(storefs.StoreDir) && missing(storefs.SubscriptionsDir) {
		return nil, ErrNoRoot
	}
	r.catalog.Retain(names)
	return names, err
}

// Feed returns one feed, or [ErrNotFound].
func (r *Reader) Feed(name string) (FeedInfo, error) {
	if unpolled, err := r.findAnyFeed(name); err != nil {
		return FeedInfo{}, err
	} else if unpolled != nil {
		return *unpolled, nil
	}
	return r.describe(name, r.subscribedTo(name, r.subscribed), new(r.timetable()), r.catalog.Index()), nil
}

func (r *Reader) findFeed(name string) error {
	if name != "" && name[0] != '.' && !strings.Contains(name, "/") {
		info, err := fs.Stat(r.fsys, storefs.FeedDir(name))
		if err == nil && info.IsDir() && storefs.IsFeed(r.fsys, name) || errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return fmt.Errorf("feed %q: %w", name, ErrNotFound)
}

// feedTimes is the part of a [feedState] that a Reader shows.
type feedTimes struct {
	Polled, Due time.Time
	Interval    *time.Duration // nil if 0.2.0 made the last poll
}

// A timetable tells when feeds were polled, and when they are due.
type timetable struct {
	states   cache.Snapshot[feedTimes]
	defaults Subscription
	fault    error // of defaults.xml, for which no feed is polled
}

func (r *Reader) timetable() (t timetable) {
	t.states = cache.Read[feedTimes](r.fsys, cacheFile)
	if file := r.settingsIn(feedsd.DefaultsFile); file != nil {
		t.defaults, t.fault = decodeDefaults(file)
	}
	return t
}

// times makes a feed due at once if its interval has changed. sub may be nil.
func (t *timetable) times(feed string, sub *Subscription) (polled, due time.Time) {
	state, _ := t.states.Get(feed)
	if sub == nil || t.fault != nil || state.Interval == nil || state.Due.IsZero() || *state.Interval == cmp.Or(sub.Interval, t.defaults.Interval) {
		return state.Polled, state.Due
	}
	return state.Polled, wallClock()
}

func (r *Reader) describe(name string, subs subscribed, table *timetable, index catalog.Index) FeedInfo {
	feed, feedErr := readOptional(r.fsys, storefs.FeedFile(name), entry.ParseFeed)
	status, statusErr := readOptional(r.fsys, storefs.StatusFile(name), entry.ParseStatus)
	if failure := status.LastError; failure != nil { // 0.2.0 kept the keys that a server repeated
		failure.Message = urlkey.Of(feed.URL, status.MovedTo).Mask(failure.Message)
	}
	feed.Name = name              // the folder's, also if it was renamed by hand
	feed.MaskKeys(status.MovedTo) // 0.2.0 did not
	subs.update(&feed)
	polled, due := table.times(name, subs.byName[name])

	info := FeedInfo{Feed: feed, Status: status, Err: errors.Join(feedErr, statusErr), Latest: index.Feed(name).Latest(), Polled: polled}
	if feed.State != entry.Retired && feed.State != entry.Paused && status.Health != entry.Gone {
		info.Due = due
	}
	return info
}

// Load reads the entry that s stands for. Its Path is the entry's symlink if
// that leads to this revision, and otherwise the revision's own file. Any error
// is a [*FileError].
func (r *Reader) Load(s Stub) (entry.Entry, error) { return r.load(s, entry.Parse) }

func (r *Reader) load(s Stub, parse func([]byte) (entry.Entry, error)) (e entry.Entry, _ error) {
	doc, err := fs.ReadFile(r.fsys, s.Path())
	if err == nil {
		e, err = parse(doc)
	}
	if err != nil {
		return e, unreadable(s.Path(), err)
	}
	e.Feed, e.Path = s.Feed, s.Symlink()
	e.MaskKeys() // 0.2.0 did not
	if target, _ := fs.ReadLink(r.fsys, e.Path); target != s.name().String() {
		e.Path = s.Path()
	}
	return e, nil
}

// LoadHead is like [Reader.Load], but leaves out the body, and so takes the same
// short time for any entry. The Path is that of the revision's own file.
func (r *Reader) LoadHead(s Stub) (entry.Entry, error) {
	f, err := r.fsys.Open(s.Path())
	if err != nil {
		return entry.Entry{}, unreadable(s.Path(), err)
	}
	defer f.Close()
	e, err := entry.ParseHead(f)
	if err != nil {
		return e, unreadable(s.Path(), err)
	}
	e.Feed, e.Path = s.Feed, s.Path()
	e.MaskKeys() // 0.2.0 did not
	return e, nil
}

// IDAndArrival returns the id of the entry that s stands for, and when it was first stored.
// It reads the head of the file, and remembers that along with the feed's listing. Any
// error is a [*FileError].
func (r *Reader) IDAndArrival(s Stub) (id string, arrived time.Time, _ error) {
	id, facts, err := r.readHead(s)
	return id, time.Unix(facts.Arrived, 0), err
}

// Revisions returns every revision of an entry that this Reader gave, oldest
// first, each with the Path of its own file. Those that are damaged are left
// out, and the error joins a [*FileError] for each.
func (r *Reader) Revisions(e *entry.Entry) ([]entry.Entry, error) {
	stub, ok := StubOf(e)
	if !ok {
		return nil, fmt.Errorf("entry %q: %w", e.Path, ErrNotFound)
	}
	numbers, err := r.revisionNumbers(stub)
	if err != nil {
		return nil, err
	}
	var revisions []entry.Entry
	var damage []error
	for _, stub.Revision = range numbers {
		if revision, err := r.Load(stub); err != nil {
			damage = append(damage, err)
		} else {
			revision.Path = stub.Path()
			revisions = append(revisions, revision)
		}
	}
	return revisions, errors.Join(damage...)
}

// revisionNumbers returns those that the tree has of s: at least one, rising.
func (r *Reader) revisionNumbers(s Stub) ([]int, error) {
	names, err := storefs.Scan(r.fsys, s.Feed)
	if err != nil {
		return nil, unreadable(storefs.EntriesDir(s.Feed), err)
	}
	var numbers []int
	for _, name := range names {
		if name.Stem == s.Stem {
			numbers = append(numbers, name.Revision)
		}
	}
	if len(numbers) == 0 {
		return nil, fmt.Errorf("entry %q: %w", s.Path(), ErrNotFound)
	}
	slices.Sort(numbers)
	return numbers, nil
}

// readOptional reads a document that may be missing.
func readOptional[T any](fsys fs.FS, path string, parse func([]byte) (T, error)) (v T, err error) {
	doc, err := fs.ReadFile(fsys, path)
	if err == nil {
		v, err = parse(doc)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return v, nil
	}
	return v, unreadable(path, err)
}

// unreadable returns a FileError that names the file only once.
func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &FileError{Path: path, Err: err}
}
