package rssd

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/media"
	"github.com/rssd-dev/rssd/internal/trash"
	"github.com/rssd-dev/rssd/storefs"
)

// divideCopies returns the paths of the copies that leave the store with what is
// pruned of a feed. The shared ones stay, and the trash gets them too, so that an
// entry comes back whole even if a later prune has taken them.
func divideCopies(root fs.FS, of PrunedFeed) (leaving, shared []string, _ error) {
	feed := of.Feed.Name
	copies, err := storefs.MediaFiles(root, feed)
	going := stemsByFeed(slices.Concat(of.Entries, of.Episodes))[feed]
	if err != nil || len(copies) == 0 || len(going) == 0 && !of.Whole {
		return nil, nil, err
	}
	var taken, needed shown
	if !of.Whole {
		var takenErr, neededErr error
		taken, takenErr = shownBy(root, feed, func(stem storefs.Stem) bool { return going[stem] })
		needed, neededErr = shownBy(root, feed, func(stem storefs.Stem) bool { return !going[stem] })
		about, err := readOptional(root, storefs.FeedFile(feed), entry.ParseFeed)
		if err := cmp.Or(takenErr, neededErr, err); err != nil {
			return nil, nil, err
		} else if needed.damage != nil && len(of.Episodes) > 0 {
			return nil, nil, needed.damage
		}
		needed.keys[storefs.MediaKey(about.IconURL())] = true
	}
	for key, name := range copies {
		switch file := storefs.MediaDir(feed) + "/" + name; {
		case len(of.Episodes) > 0 && (!taken.keys[key] || needed.keys[key] || media.FormatOf(name).IsPicture()):
		case !needed.mayHave(key):
			leaving = append(leaving, file)
		case taken.keys[key]:
			shared = append(shared, file)
		}
	}
	slices.Sort(leaving)
	slices.Sort(shared)
	return leaving, shared, nil
}

// shown is what some entries show.
type shown struct {
	keys   map[string]bool // of their pictures and enclosures
	damage error           // of a revision, which may show anything
}

func (s shown) mayHave(key string) bool { return s.keys[key] || s.damage != nil }

// shownBy reads every revision of some entries.
func shownBy(root fs.FS, feed string, isOne func(storefs.Stem) bool) (shown, error) {
	s := shown{keys: map[string]bool{}}
	names, err := storefs.Scan(root, feed)
	for _, name := range slices.DeleteFunc(names, func(name storefs.Name) bool { return !isOne(name.Stem) }) {
		doc, err := fs.ReadFile(root, name.Path(feed))
		if err != nil {
			return s, unreadable(name.Path(feed), err)
		}
		e, err := entry.Parse(doc)
		if err != nil {
			s.damage = unreadable(name.Path(feed), err)
		}
		for _, address := range e.FileURLs() {
			s.keys[storefs.MediaKey(*address)] = true
		}
	}
	return s, err
}

// removeCopies deletes copies of the feed, durably.
func (u *update) removeCopies(files []string) error {
	if len(files) == 0 {
		return nil
	}
	for _, file := range files {
		if err := u.store.fsys.RemoveAll(file); err != nil {
			return err
		}
	}
	return u.store.fsys.Sync(storefs.MediaDir(u.name))
}

// copiesOnlyIn returns the paths, by their keys, of a feed's copies that a lot has and the store lacks.
func copiesOnlyIn(lot *trash.Lot, root fs.FS, feed string) (map[string]string, error) {
	copies, err := storefs.MediaFiles(lot.Root(), feed)
	if err != nil || len(copies) == 0 {
		return nil, err
	}
	stored, err := storefs.MediaFiles(root, feed)
	files := map[string]string{}
	for key, name := range copies {
		if stored[key] == "" {
			files[key] = storefs.MediaDir(feed) + "/" + name
		}
	}
	return files, err
}

// countCopies returns how many copies a lot has that the store lacks.
func countCopies(lot *trash.Lot, root fs.FS) (count int, err error) {
	feeds, err := lot.Feeds()
	for _, feed := range feeds {
		files, feedErr := copiesOnlyIn(lot, root, feed)
		count, err = count+len(files), cmp.Or(err, feedErr)
	}
	return count, err
}

// rescueCopies puts back those copies of a lot that a starred entry in the store shows.
func (s *Store) rescueCopies(lot *trash.Lot, feed string, marks *Marks, result *TrashResult) error {
	lacking, err := copiesOnlyIn(lot, s.fsys, feed)
	if err != nil || len(lacking) == 0 {
		return err
	}
	release, err := s.hold(context.Background(), feed)
	if err != nil {
		return err
	}
	defer release()
	stubs, err := stubsOfFeed(s.fsys, feed)
	if err != nil {
		return err
	}
	starred := stemsByFeed(slices.DeleteFunc(stubs, func(stub Stub) bool { return !marks.OfStub(stub).Starred }))[feed]
	needed, err := shownBy(s.fsys, feed, func(stem storefs.Stem) bool { return starred[stem] })
	if err := cmp.Or(err, storefs.Sweep(s.fsys, storefs.MediaDir(feed))); err != nil {
		return err
	}
	var files []string
	for key, file := range lacking {
		if needed.mayHave(key) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	result.RestoredCopies += len(files)
	return storefs.CopyFiles(s.fsys, lot.Dir(), ".", files)
}
