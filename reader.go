package rssd

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// A Reader answers queries over a tree: a live root, a copy of one, or a zip
// file. It takes no lock and remembers nothing, so each call sees the tree as
// it is then. It is safe for concurrent use.
type Reader struct {
	fsys fs.FS
}

// NewReader returns a Reader of the root that fsys holds, such as
// os.DirFS(root) or the faster [storefs.Dir]. It uses fsys from several
// goroutines at once. If that has neither store nor feeds.d, a query over all
// feeds fails with [ErrNoRoot].
func NewReader(fsys fs.FS) *Reader { return &Reader{fsys: fsys} }

// A FeedInfo is what the tree says of one feed. If its feed.xml or status.xml
// is missing or damaged, that part is zero, but for Name.
type FeedInfo struct {
	entry.Feed
	Status entry.Status
	Err    error // a *FileError, if one of the two is damaged
}

// Feeds returns every feed in the store, sorted by name.
func (r *Reader) Feeds() ([]FeedInfo, error) {
	names, err := r.allFeeds()
	if err != nil {
		return nil, err
	}
	feeds := make([]FeedInfo, len(names))
	inParallel(len(names), func(i int) { feeds[i] = r.describe(names[i]) })
	return feeds, nil
}

// allFeeds returns their names. It tells an empty root from a mistyped one.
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
	if err := r.findFeed(name); err != nil {
		return FeedInfo{}, err
	}
	return r.describe(name), nil
}

func (r *Reader) findFeed(name string) error {
	if name != "" && name[0] != '.' && !strings.Contains(name, "/") {
		info, err := fs.Stat(r.fsys, storefs.FeedDir(name))
		if err == nil && info.IsDir() || errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return fmt.Errorf("feed %q: %w", name, ErrNotFound)
}

func (r *Reader) describe(name string) FeedInfo {
	feed, feedErr := readOptional(r.fsys, storefs.FeedFile(name), entry.ParseFeed)
	status, statusErr := readOptional(r.fsys, storefs.StatusFile(name), entry.ParseStatus)
	feed.Name = name // the folder's, also if it was renamed by hand
	return FeedInfo{feed, status, errors.Join(feedErr, statusErr)}
}

// A Stub is what the name of its file tells of an entry: the feed, the date,
// the first digits of the id, and the highest revision. Stubs come from
// listings of folders, so they cost far less than entries.
type Stub struct {
	Feed     string
	Stem     storefs.Stem
	Revision int
}

// Path returns the file of the stub's revision, from the root.
func (s Stub) Path() string { return s.name().Path(s.Feed) }

// Symlink returns the path of the entry's symlink, from the root, as its events
// have it. No edit changes it, so it can serve as the entry's key.
func (s Stub) Symlink() string { return s.name().Link().Path(s.Feed) }

// Compare orders stubs by date, oldest first. It returns 0 for any two
// revisions of one entry, and for nothing else.
func (s Stub) Compare(other Stub) int {
	if order := strings.Compare(string(s.Stem), string(other.Stem)); order != 0 {
		return order
	}
	return strings.Compare(s.Feed, other.Feed)
}

func (s Stub) name() storefs.Name { return storefs.Name{Stem: s.Stem, Revision: s.Revision} }

// StubOf returns the stub of an entry that a [Reader] gave, or false if the
// entry's Path is not that of an entry's file.
func StubOf(e *entry.Entry) (Stub, bool) {
	stub, ok := parseEntryPath(e.Path)
	stub.Revision = e.Revision
	return stub, ok
}

// parseEntryPath reads a path from the root. A symlink's has revision 0.
func parseEntryPath(path string) (Stub, bool) {
	parts := strings.Split(path, "/")
	if len(parts) != 4 {
		return Stub{}, false
	}
	name, ok := storefs.ParseName(parts[3])
	return Stub{parts[1], name.Stem, name.Revision}, ok && name.Path(parts[1]) == path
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
	return e, nil
}

func (r *Reader) parse(s Stub, doc []byte, decode func([]byte) (entry.Entry, error)) (entry.Entry, error) {
	e, err := decode(doc)
	if err != nil {
		return e, unreadable(s.Path(), err)
	}
	e.Feed, e.Path = s.Feed, s.Symlink()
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
