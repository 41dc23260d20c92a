package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/audit"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/media"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/storefs"
)

// Check reads every file in the store, and returns those that are faulty,
// sorted by path. It verifies that documents are well-formed and keep to the
// vocabulary, that names, ids and hashes fit their content, that no revision is
// missing, that symlinks lead to the highest, that counts are right, that the copies
// of pictures and episodes start as their extensions say, and that no file was changed
// behind the back of the catalog.
//
// A feed that is being written at that moment can show a fault that soon passes.
// A copy that has lost its symlinks is faulty until a writer opens it. What is no
// part of any feed is left to [Reader.Strangers].
func (r *Reader) Check() ([]*FileError, error) {
	feeds, err := r.allFeeds()
	faults, index := make([][]*FileError, len(feeds)), r.catalog.Index()
	pool.Each(len(feeds), func(i int) {
		c := checker{fsys: r.fsys, feed: feeds[i], stems: map[string]storefs.Stem{}, isOutdated: index.Feed(feeds[i]).Verifier()}
		c.checkFeed()
		faults[i] = c.faults
	})
	all := slices.Concat(faults...)
	slices.SortStableFunc(all, func(a, b *FileError) int { return cmp.Compare(a.Path, b.Path) })
	return all, err
}

// A checker checks one feed.
type checker struct {
	fsys   fs.FS
	feed   string
	stems  map[string]storefs.Stem // by id
	faults []*FileError

	isOutdated func(name storefs.Name, e *entry.Entry, docSize int) bool // in the catalog
}

// note records err, if it is one.
func (c *checker) note(path string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it is missing")
	}
	if err != nil {
		c.faults = append(c.faults, unreadable(path, err).(*FileError))
	}
}

func (c *checker) checkFile(path string, check func(doc []byte) error) {
	doc, err := fs.ReadFile(c.fsys, path)
	if err == nil {
		err = check(doc)
	}
	c.note(path, err)
}

func (c *checker) checkFeed() {
	folder := storefs.EntriesDir(c.feed)
	files, err := fs.ReadDir(c.fsys, folder)
	if !errors.Is(err, fs.ErrNotExist) {
		c.note(folder, err)
	}
	revisions := map[storefs.Stem][]int{}
	for _, file := range files {
		if name, ok := storefs.ParseName(file.Name()); ok {
			revisions[name.Stem] = append(revisions[name.Stem], name.Revision)
		} else if feedsd.IsConflictCopy(file.Name()) {
			c.note(folder+"/"+file.Name(), errors.New("it is a sync tool's conflict copy"))
		} else if !strings.HasPrefix(file.Name(), ".") {
			c.note(folder+"/"+file.Name(), errors.New("its name is not that of an entry"))
		}
	}
	entries := 0
	for _, stem := range slices.Sorted(maps.Keys(revisions)) {
		numbers := slices.DeleteFunc(revisions[stem], func(n int) bool { return n == 0 })
		slices.Sort(numbers)
		if len(numbers) == 0 {
			c.note(storefs.Name{Stem: stem}.Path(c.feed), errors.New("the entry has no revision"))
			continue
		}
		entries++
		c.checkRevisions(stem, numbers)
		c.checkLink(storefs.Name{Stem: stem, Revision: numbers[len(numbers)-1]})
	}
	c.checkFile(storefs.FeedFile(c.feed), func(doc []byte) error { return audit.Feed(doc, c.feed) })
	if doc, err := fs.ReadFile(c.fsys, storefs.PrunedFile(c.feed)); !errors.Is(err, fs.ErrNotExist) {
		c.note(storefs.PrunedFile(c.feed), cmp.Or(err, xmltext.Verify(doc)))
	}
	if doc, err := fs.ReadFile(c.fsys, storefs.WithdrawnFile(c.feed)); !errors.Is(err, fs.ErrNotExist) {
		c.note(storefs.WithdrawnFile(c.feed), cmp.Or(err, audit.Withdrawals(doc)))
	}
	c.checkFile(storefs.StatusFile(c.feed), func(doc []byte) error { return audit.Status(doc, c.feed, entries) })
	c.checkCopies()
}

// checkCopies reads the start of each.
func (c *checker) checkCopies() {
	folder := storefs.MediaDir(c.feed)
	files, err := fs.ReadDir(c.fsys, folder)
	if !errors.Is(err, fs.ErrNotExist) {
		c.note(folder, err)
	}
	for _, file := range files {
		if _, ok := storefs.ParseMediaName(file.Name()); ok {
			c.note(folder+"/"+file.Name(), c.checkCopy(folder+"/"+file.Name()))
		}
	}
}

func (c *checker) checkCopy(file string) error {
	format, err := media.SniffFile(c.fsys, file, media.HeadSize)
	if err == nil && format != media.FormatOf(file) {
		return fmt.Errorf("by its bytes, its name should end in .%s", format.Extension)
	}
	return err
}

func (c *checker) checkRevisions(stem storefs.Stem, numbers []int) {
	var earlier *entry.Entry
	next := 1
	for _, number := range numbers {
		if number != next {
			c.note(storefs.Name{Stem: stem, Revision: next}.Path(c.feed), fs.ErrNotExist)
		}
		next = number + 1
		name := storefs.Name{Stem: stem, Revision: number}
		c.checkFile(name.Path(c.feed), func(doc []byte) error {
			e, err := audit.Revision(doc, c.feed, name)
			if err == nil && c.isOutdated(name, &e, len(doc)) {
				c.note(name.Path(c.feed), errors.New("it was changed in place, which searches miss until you touch its folder"))
			}
			switch other := c.stems[e.ID]; {
			case err != nil:
				return err
			case earlier != nil:
				return audit.Succession(earlier, &e)
			case other != "":
				return fmt.Errorf("%s has the same id", other)
			}
			earlier, c.stems[e.ID] = &e, stem
			return nil
		})
	}
}

func (c *checker) checkLink(highest storefs.Name) {
	link := highest.Link().Path(c.feed)
	target, err := fs.ReadLink(c.fsys, link)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.note(link, errors.New("the symlink is missing"))
	case err != nil:
		c.note(link, errors.New("it is not a symlink"))
	case target != highest.String():
		c.note(link, fmt.Errorf("the symlink does not lead to revision %d", highest.Revision))
	}
}

// Strangers returns what others have put in the tree and rssd leaves alone,
// sorted by path: whatever in feeds.d is no subscription file, and whatever in store
// or in a feed's folder is no part of a feed. Hidden files are left out, and so is
// entries/, where [Reader.Check] counts a stranger as a fault.
//
// If a folder cannot be read, it returns the error and all that it found elsewhere.
func (r *Reader) Strangers() ([]*FileError, error) {
	strangers, feedsErr := r.strangersInFeedsD()
	folders, err := storefs.Survey(r.fsys)
	for _, folder := range folders {
		if folder.Stranger != nil {
			strangers = append(strangers, &FileError{Path: storefs.FeedDir(folder.Name), Err: folder.Stranger})
		} else {
			strangers = append(strangers, r.strangersIn(folder.Name)...)
		}
	}
	return strangers, cmp.Or(err, feedsErr)
}

func (r *Reader) strangersIn(feed string) (strangers []*FileError) {
	own := []string{storefs.FeedFile(feed), storefs.StatusFile(feed), storefs.PrunedFile(feed), storefs.WithdrawnFile(feed), storefs.EntriesDir(feed), storefs.MediaDir(feed)}
	files, _ := fs.ReadDir(r.fsys, storefs.FeedDir(feed)) // Check reports the error
	for _, file := range files {
		name := path.Join(storefs.FeedDir(feed), file.Name())
		if !strings.HasPrefix(file.Name(), ".") && !slices.Contains(own, name) {
			strangers = append(strangers, &FileError{Path: name, Err: errors.New("it is no part of the feed")})
		}
	}
	files, _ = fs.ReadDir(r.fsys, storefs.MediaDir(feed))
	for _, file := range files {
		if _, ok := storefs.ParseMediaName(file.Name()); !ok && !strings.HasPrefix(file.Name(), ".") {
			strangers = append(strangers, &FileError{Path: path.Join(storefs.MediaDir(feed), file.Name()), Err: errors.New("its name is not that of a copy")})
		}
	}
	slices.SortFunc(strangers, func(a, b *FileError) int { return cmp.Compare(a.Path, b.Path) })
	return strangers
}

func (r *Reader) strangersInFeedsD() (strangers []*FileError, err error) {
	files, err := fs.ReadDir(r.fsys, storefs.SubscriptionsDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		name := file.Name()
		switch _, isSubscription := feedsd.FeedName(name); {
		case strings.HasPrefix(name, "."):
		case file.IsDir():
			strangers = append(strangers, invalidSubscription(name, errors.New("it is a folder")))
		case feedsd.IsConflictCopy(name):
			strangers = append(strangers, invalidSubscription(name, errors.New("it is a sync tool's conflict copy")))
		case !isSubscription:
			strangers = append(strangers, invalidSubscription(name, errors.New("its name does not end in .xml")))
		}
	}
	return strangers, err
}
