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
	copies, err := storefs.Copies(root, feed)
	going := stemsByFeed(slices.Concat(of.Entries, of.Episodes))[feed]
	if err != nil || len(copies) == 0 || len(going) == 0 && !of.Whole {
		return nil, nil, err
	}
	var taken, needed map[string]bool
	if !of.Whole {
		taken, _ = shownBy(root, feed, func(stem storefs.Stem) bool { return going[stem] })
		var damage error
		needed, damage = shownBy(root, feed, func(stem storefs.Stem) bool { return !going[stem] })
		about, err := readOptional(root, storefs.FeedFile(feed), entry.ParseFeed)
		needed[storefs.MediaKey(about.Icon())] = true
		if damage = cmp.Or(damage, err); damage != nil && len(of.Episodes) > 0 {
			return nil, nil, damage
		} else if damage != nil { // it may show any of them
			for key := range copies {
				needed[key] = true
			}
		}
	}
	for key, name := range copies {
		switch file := storefs.MediaDir(feed) + "/" + name; {
		case len(of.Episodes) > 0 && (!taken[key] || needed[key] || media.FormatOf(name).IsPicture()):
		case !needed[key]:
			leaving = append(leaving, file)
		case taken[key]:
			shared = append(shared, file)
		}
	}
	slices.Sort(leaving)
	slices.Sort(shared)
	return leaving, shared, nil
}

// shownBy returns the keys of the pictures and enclosures in every revision of some
// entries. It reads on after a file that it cannot, and returns the first such error.
func shownBy(root fs.FS, feed string, isOne func(storefs.Stem) bool) (map[string]bool, error) {
	keys := map[string]bool{}
	names, damage := storefs.Scan(root, feed)
	for _, name := range names {
		if isOne(name.Stem) {
			e, err := readOptional(root, name.Path(feed), entry.Parse)
			damage = cmp.Or(damage, err)
			for _, address := range e.Files() {
				keys[storefs.MediaKey(*address)] = true
			}
		}
	}
	return keys, damage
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
	copies, err := storefs.Copies(lot.Root(), feed)
	if err != nil || len(copies) == 0 {
		return nil, err
	}
	stored, err := storefs.Copies(root, feed)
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
	shown, damage := shownBy(s.fsys, feed, func(stem storefs.Stem) bool { return starred[stem] })
	var files []string
	for key, file := range lacking {
		if shown[key] || damage != nil {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	result.RestoredCopies += len(files)
	return storefs.Copy(s.fsys, lot.Dir(), ".", files)
}
