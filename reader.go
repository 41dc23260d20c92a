package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/cache"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/storefs"
)

// A Reader answers queries over a tree: a live root, a copy of one, or a zip
// file. It takes no lock, and each call sees the tree as it is then. It uses the
// catalog in var/ for each feed whose folder is as that describes it. It is safe
// for concurrent use.
type Reader struct {
	fsys    fs.FS
	catalog *catalog.Reader
}

// NewReader returns a Reader of the root that fsys holds, such as
// os.DirFS(root) or the faster [storefs.Dir]. It uses fsys from several
// goroutines at once. If that has neither store nor feeds.d, a query over all
// feeds fails with [ErrNoRoot].
func NewReader(fsys fs.FS) *Reader { return &Reader{fsys, catalog.NewReader(fsys)} }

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
	// retired or gone is never due.
	Polled, Due time.Time
}

// Feeds returns every feed that is in the store or subscribed to, sorted by name.
func (r *Reader) Feeds() ([]FeedInfo, error) {
	names, err := r.allFeeds()
	if err != nil {
		return nil, err
	}
	feeds, states := make([]FeedInfo, len(names)), r.states()
	pool.Each(len(names), func(i int) { feeds[i] = r.describe(names[i], states) })
	feeds = append(feeds, r.unpolled(names)...)
	slices.SortFunc(feeds, func(a, b FeedInfo) int { return strings.Compare(a.Name, b.Name) })
	return feeds, nil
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
	return names, err
}

// Feed returns one feed, or [ErrNotFound].
func (r *Reader) Feed(name string) (FeedInfo, error) {
	if unpolled, err := r.findAnyFeed(name); err != nil {
		return FeedInfo{}, err
	} else if unpolled != nil {
		return *unpolled, nil
	}
	return r.describe(name, r.states()), nil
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
	Mtimes              mtimes `json:"tree"`
	Latest, Polled, Due time.Time
}

func (r *Reader) states() cache.Snapshot[feedTimes] { return cache.Read[feedTimes](r.fsys, cacheFile) }

func (r *Reader) describe(name string, states cache.Snapshot[feedTimes]) FeedInfo {
	feed, feedErr := readOptional(r.fsys, storefs.FeedFile(name), entry.ParseFeed)
	status, statusErr := readOptional(r.fsys, storefs.StatusFile(name), entry.ParseStatus)
	feed.Name = name              // the folder's, also if it was renamed by hand
	feed.MaskKeys(status.MovedTo) // 0.2.0 did not
	state, _ := states.Get(name)

	info := FeedInfo{Feed: feed, Status: status, Err: errors.Join(feedErr, statusErr), Latest: state.Latest, Polled: state.Polled}
	if state.Latest.IsZero() || state.Mtimes.Entries != mtimeOf(r.fsys, storefs.EntriesDir(name)) {
		info.Latest = latestOf(r.fsys, name)
	}
	if feed.State != entry.Retired && feed.State != entry.Paused && status.Health != entry.Gone {
		info.Due = state.Due
	}
	return info
}

// latestOf returns the date of a feed's newest entry, from its folder. If that
// cannot be read, the error is left to whoever asks for the entries.
func latestOf(fsys fs.FS, feed string) time.Time {
	names, _ := storefs.Scan(fsys, feed)
	if len(names) == 0 {
		return time.Time{}
	}
	return slices.MaxFunc(names, func(a, b storefs.Name) int { return cmp.Compare(a.Stem, b.Stem) }).Stem.Published()
}

// Load reads the entry that s stands for. Its Path is the entry's symlink if
// that leads to this revision, and otherwise the revision's own file. Any error
// is a [*FileError].
func (r *Reader) Load(s Stub) (entry.Entry, error) {
	doc, err := fs.ReadFile(r.fsys, s.Path())
	if err != nil {
		return entry.Entry{}, unreadable(s.Path(), err)
	}
	return r.parse(s, doc, entry.Parse)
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

func (r *Reader) parse(s Stub, doc []byte, decode func([]byte) (entry.Entry, error)) (entry.Entry, error) {
	e, err := decode(doc)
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

// An AmbiguousError says that several ids start with a prefix.
type AmbiguousError struct {
	Prefix     string
	Candidates []Stub // newest first
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%d ids start with %q", len(e.Candidates), e.Prefix)
}

// Resolve returns the entry that ref names. It tries these forms in turn:
//
//	store/blog/entries/….xml   a path from the root; to a revision, that revision
//	blog:3                     a feed's third newest entry
//	blog                       its newest
//	9f2c1a3b                   four or more digits of an id, with or without "sha256:"
//
// A feed is named as for [FindFeed]. The error is one of that, [ErrNotFound], an
// [*AmbiguousError] or a [*FileError].
func (r *Reader) Resolve(ref string) (entry.Entry, error) {
	if stub, ok := parseEntryPath(ref); ok && fs.ValidPath(ref) {
		return r.byPath(stub)
	}
	const fewest, listed = 4, 8
	digits := strings.TrimPrefix(strings.ToLower(ref), "sha256:")
	isHex := digits != "" && strings.Trim(digits, "0123456789abcdef") == ""
	if isHex && len(digits) >= listed && r.findFeed(ref) != nil {
		return r.byID(digits) // no title looks so, and reading them all takes time
	}
	switch feed, position, err := r.feedAndPosition(ref); {
	case err == nil:
		return r.byPosition(feed, position)
	case !errors.Is(err, ErrNotFound):
		return entry.Entry{}, err
	case !isHex:
		return entry.Entry{}, fmt.Errorf("feed or entry %q: %w", ref, ErrNotFound)
	}
	e, err := r.byID(digits)
	row, notRow := strconv.Atoi(digits)
	if _, ambiguous := errors.AsType[*AmbiguousError](err); len(digits) >= fewest || ambiguous && notRow != nil {
		return e, err
	}
	// So few digits may be the number of a row, and fit some entry by chance.
	return entry.Entry{}, fmt.Errorf("entry %q: %w: give at least four digits of its id, or its place in its feed as <feed>:%d", ref, ErrNotFound, max(row, 1))
}

// feedAndPosition reads "blog:3" or "blog". A title may have colons of its own.
func (r *Reader) feedAndPosition(ref string) (feed string, position int, err error) {
	if colon := strings.LastIndexByte(ref, ':'); colon >= 0 {
		if position, err = strconv.Atoi(ref[colon+1:]); err == nil {
			if feed, err = r.feedMeant(ref[:colon]); !errors.Is(err, ErrNotFound) {
				return feed, position, err
			}
		}
	}
	feed, err = r.feedMeant(ref)
	return feed, 1, err
}

func (r *Reader) byPath(s Stub) (entry.Entry, error) {
	if s.Revision == 0 { // the symlink, which a copy may have lost
		numbers, err := r.revisionNumbers(s)
		if err != nil {
			return entry.Entry{}, err
		}
		s.Revision = slices.Max(numbers)
		return r.Load(s)
	}
	e, err := r.Load(s)
	if errors.Is(err, fs.ErrNotExist) {
		return e, fmt.Errorf("entry %q: %w", s.Path(), ErrNotFound)
	} else if err == nil {
		e.Path = s.Path()
	}
	return e, err
}

func (r *Reader) byPosition(feed string, position int) (entry.Entry, error) {
	count := 0
	for stub, err := range r.List(Query{Feed: feed}) {
		if err != nil {
			return entry.Entry{}, err
		}
		count++
		if count == position {
			return r.Load(stub)
		}
	}
	if count == 0 {
		return entry.Entry{}, fmt.Errorf("entry of %s: %w: it has none", feed, ErrNotFound)
	}
	return entry.Entry{}, fmt.Errorf("entry %d of %s: %w: they count from 1 to %d", position, feed, ErrNotFound, count)
}

func (r *Reader) byID(digits string) (entry.Entry, error) {
	feeds, index, err := r.feedsAndCatalog(nil)
	if err != nil {
		return entry.Entry{}, err
	}
	inName := storefs.IDPrefix(digits)
	found, faults := make([][]Stub, len(feeds)), make([]error, len(feeds))
	start := catalog.NewIDStart(inName)
	pool.Each(len(feeds), func(i int) {
		if known := index.Feed(feeds[i]); known.MayHave(start) {
			found[i], faults[i] = r.findID(feeds[i], known, inName)
		}
	})

	candidates := slices.Concat(found...)
	slices.SortFunc(candidates, func(a, b Stub) int { return b.Compare(a) })
	if digits != inName { // only the files hold the further digits
		candidates = slices.DeleteFunc(candidates, func(s Stub) bool {
			e, err := r.Load(s)
			faults = append(faults, err)
			return !strings.HasPrefix(e.ID, "sha256:"+digits)
		})
	}
	switch fault := errors.Join(faults...); {
	case len(candidates) == 1:
		return r.Load(candidates[0])
	case len(candidates) > 1:
		return entry.Entry{}, &AmbiguousError{digits, candidates}
	case fault != nil:
		return entry.Entry{}, fault
	}
	return entry.Entry{}, fmt.Errorf("feed or entry %q: %w", digits, ErrNotFound)
}

// findID returns the entries of a feed whose names have an id that starts with digits.
func (r *Reader) findID(feed string, known *catalog.Feed, digits string) (found []Stub, _ error) {
	if entries, ok := known.Entries(nil, false); ok {
		for _, f := range entries {
			if strings.HasPrefix(f.Stem.IDPrefix(), digits) {
				found = append(found, Stub{feed, f.Stem, f.Revision})
			}
		}
		return found, nil
	}
	names, err := storefs.Find(r.fsys, feed, digits)
	if err != nil {
		return nil, unreadable(storefs.EntriesDir(feed), err)
	}
	for _, name := range names {
		found = append(found, Stub{feed, name.Stem, name.Revision})
	}
	return found, nil
}

// readOptional reads a document that may be missing.
func readOptional[T any](fsys fs.FS, path string, parse func([]byte) (T, error)) (v T, err error) {
	buf := docBuffers.Get().(*[]byte)
	defer docBuffers.Put(buf)
	*buf, err = appendFile((*buf)[:0], fsys, path)
	if err == nil {
		v, err = parse(*buf)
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
