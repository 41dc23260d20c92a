package rssd

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/trash"
	"github.com/rssd-dev/rssd/storefs"
)

// trashKeeps is how long a lot stays before a prune deletes it.
const trashKeeps = 30 * 24 * time.Hour

// A TrashResult says what became of the entries in the trash.
type TrashResult struct {
	Restored []Stub // they are back in the store
	Left     []Stub // they stay in the trash, since the store has another entry with their id
	Deleted  int    // for good

	RestoredCopies, DeletedCopies int // of pictures and episodes
}

// CountTrash returns how many entries are in the trash of a root, and how many copies
// of pictures and episodes that the store lacks. It needs no lock.
func CountTrash(root string) (entries, copies int, err error) {
	fsys := storefs.Dir(root)
	defer fsys.Close()
	lots, err := trash.Lots(fsys)
	for _, lot := range lots {
		stubs, lotErr := stubsIn(lot)
		count, copiesErr := countCopies(lot, fsys)
		entries, copies, err = entries+len(stubs), copies+count, cmp.Or(err, lotErr, copiesErr)
	}
	return entries, copies, err
}

// UndoPrune puts back what the last prune took, and each further call what the
// one before took. If that prune or its undoing was cut off, [Open] has put it back
// already, and UndoPrune only returns the result. The error wraps [ErrNotFound] if
// there is nothing to undo.
func (s *Store) UndoPrune(ctx context.Context) (result TrashResult, err error) {
	err = s.withTrash(ctx, func(lots []*trash.Lot) error {
		if s.settled != nil {
			result = *s.settled
			return nil
		}
		lots = slices.DeleteFunc(lots, func(lot *trash.Lot) bool { return lot.State == trash.Left })
		if len(lots) == 0 {
			return fmt.Errorf("a prune to undo: %w", ErrNotFound)
		}
		last := lots[len(lots)-1]
		if err := last.Become(trash.Unsettled); err != nil {
			return err
		}
		return s.putBack(last, &result)
	})
	return result, err
}

// EmptyTrash deletes all that was pruned, for good. First it puts back the entries that
// are starred in marks, unless starredToo is set, or [Pruning.StarredToo] was when they
// were pruned. Only with starredToo may marks be nil.
func (s *Store) EmptyTrash(ctx context.Context, marks *Marks, starredToo bool) (result TrashResult, err error) {
	if err := (Pruning{Marks: marks, StarredToo: starredToo}).readStars(); err != nil {
		return result, err
	}
	err = s.withTrash(ctx, func(lots []*trash.Lot) error {
		for _, lot := range slices.Backward(lots) {
			if !starredToo && lot.State != trash.StarredToo {
				if err := s.rescue(lot, marks, &result); err != nil {
					return err
				}
			}
			if err := s.discard(lot, &result); err != nil {
				return err
			}
		}
		return nil
	})
	return result, err
}

// withTrash calls do as the only user of the trash, with no lot unsettled before or,
// as far as the disk allows, after.
func (s *Store) withTrash(ctx context.Context, do func(lots []*trash.Lot) error) error {
	release, err := s.hold(ctx, "/"+storefs.TrashDir) // no feed has that name
	if err != nil {
		return err
	}
	defer release()
	defer s.catalog.CatchUp(ctx)
	if err := s.settleTrash(); err != nil {
		return err
	}
	lots, err := trash.Lots(s.fsys)
	if err != nil {
		return err
	}
	if err = do(lots); err != nil {
		s.settleTrash() // or else the next Open does
	}
	s.settled = nil
	return err
}

// settleTrash puts back the lots of a prune or an undo that was cut off.
func (s *Store) settleTrash() error {
	if err := storefs.Sweep(s.fsys, storefs.TrashDir); err != nil {
		return err
	}
	lots, err := trash.Lots(s.fsys)
	for _, lot := range lots {
		if lot.State == trash.Unsettled {
			s.settled = &TrashResult{}
			if err := s.putBack(lot, s.settled); err != nil {
				return err
			}
		}
	}
	return err
}

// expire puts back what is starred in the lots, and deletes the old ones. Without
// marks that can be read, it keeps every lot in which a star would count.
func (s *Store) expire(lots []*trash.Lot, marks *Marks, result *TrashResult) error {
	sure := marks != nil && marks.read() == nil
	for _, lot := range slices.Backward(lots) { // of two entries with one id, the newer comes back
		var err error
		if sure && lot.State != trash.StarredToo {
			err = s.rescue(lot, marks, result)
		}
		if err == nil && (sure || lot.State == trash.StarredToo) && wallClock().Sub(lot.Time) > trashKeeps {
			err = s.discard(lot, result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rescue puts back the starred entries of a lot, and the copies that any starred entry lacks.
func (s *Store) rescue(lot *trash.Lot, marks *Marks, result *TrashResult) error {
	feeds, err := lot.Feeds()
	if err := cmp.Or(err, s.rescueEntries(lot, marks, result)); err != nil {
		return err
	}
	for _, feed := range feeds {
		if err := s.rescueCopies(lot, feed, marks, result); err != nil {
			return err
		}
	}
	return nil
}

// rescueEntries puts back the starred entries of a lot, by way of a lot of their own.
func (s *Store) rescueEntries(lot *trash.Lot, marks *Marks, result *TrashResult) error {
	stubs, err := stubsIn(lot)
	if err != nil {
		return err
	}
	reader := NewReader(lot.Root())
	stubs = slices.DeleteFunc(stubs, func(stub Stub) bool {
		if head, err := reader.LoadHead(stub); err == nil {
			return !marks.Of(&head).Starred
		}
		return !marks.OfStub(stub).Starred
	})
	free, taken, err := s.partition(lot, stubs)
	if result.Left = append(result.Left, taken...); err != nil || len(free) == 0 {
		return err
	}
	files, err := filesOf(lot.Root(), free)
	if err != nil {
		return err
	}
	starred, err := trash.Fill(s.fsys, lot.Dir(), files, wallClock())
	if err != nil {
		return err
	}
	if err := s.putBack(starred, result); err != nil {
		return err
	}
	return drop(lot, free)
}

// discard deletes a lot, but for the entries that result says are left in it.
func (s *Store) discard(lot *trash.Lot, result *TrashResult) error {
	stubs, err := stubsIn(lot)
	if err != nil {
		return err
	}
	all, left := len(stubs), stemsByFeed(result.Left)
	stubs = slices.DeleteFunc(stubs, func(stub Stub) bool { return left[stub.Feed][stub.Stem] })
	result.Deleted += len(stubs)
	if len(stubs) < all {
		return drop(lot, stubs)
	}
	copies, err := countCopies(lot, s.fsys)
	if result.DeletedCopies += copies; err != nil {
		return err
	}
	return lot.Delete()
}

func drop(lot *trash.Lot, stubs []Stub) error {
	for feed, stems := range stemsByFeed(stubs) {
		if err := lot.Drop(feed, stems); err != nil {
			return err
		}
	}
	return nil
}

// putBack returns the files of an unsettled lot to the store. It replaces none.
func (s *Store) putBack(lot *trash.Lot, result *TrashResult) error {
	feeds, err := lot.Feeds()
	if err != nil {
		return err
	}
	copies, err := countCopies(lot, s.fsys)
	if result.RestoredCopies += copies; err != nil {
		return err
	}
	var restored, left []Stub
	for _, feed := range feeds {
		// Not the caller's context: what has begun is finished.
		u, err := s.begin(context.Background(), feed)
		if err != nil {
			return err
		}
		free, taken, err := u.putBack(lot)
		u.release()
		if err != nil {
			return err
		}
		restored, left = append(restored, free...), append(left, taken...)
	}
	result.Restored, result.Left = append(result.Restored, restored...), append(result.Left, left...)
	if len(left) == 0 {
		return lot.Delete()
	}
	if err := drop(lot, restored); err != nil {
		return err
	}
	return lot.Become(trash.Left)
}

func (u *update) putBack(lot *trash.Lot) (restored, left []Stub, err error) {
	s := u.store
	stubs, err := stubsOfFeed(lot.Root(), u.name)
	if err != nil {
		return nil, nil, err
	}
	restored, left, err = s.partition(lot, stubs)
	if err != nil {
		return nil, nil, err
	}
	stems := stemsByFeed(restored)[u.name]
	files, err := trash.Files(lot.Root(), u.name, func(_ string, stem storefs.Stem) bool { return stem == "" || stems[stem] })
	if err != nil {
		return nil, nil, err
	}
	return restored, left, u.changeEntries(func() error {
		if err := storefs.Sweep(s.fsys, storefs.MediaDir(u.name)); err != nil { // of an earlier try
			return err
		}
		if err := storefs.CopyFiles(s.fsys, lot.Dir(), ".", files); err != nil {
			return err
		}
		return archive.Unprune(s.fsys, lot.Root(), u.name, stems)
	})
}

// partition tells the entries of a lot that can go back from those whose place is taken.
func (s *Store) partition(lot *trash.Lot, stubs []Stub) (free, taken []Stub, err error) {
	var stored *archive.Archive
	for i, stub := range stubs {
		if i == 0 || stub.Feed != stubs[i-1].Feed {
			stored = archive.Open(s.fsys, stub.Feed, wallClock())
		}
		if stored.Displaces(lot.Root(), stub.name()) {
			taken = append(taken, stub)
		} else {
			free = append(free, stub)
		}
		if err := stored.Err(); err != nil {
			return nil, nil, err
		}
	}
	return free, taken, nil
}

// stubsIn returns the entries of a lot, feed by feed.
func stubsIn(lot *trash.Lot) (all []Stub, err error) {
	feeds, err := lot.Feeds()
	for _, feed := range feeds {
		stubs, feedErr := stubsOfFeed(lot.Root(), feed)
		all, err = append(all, stubs...), cmp.Or(err, feedErr)
	}
	return all, err
}

func stubsOfFeed(root fs.FS, feed string) (stubs []Stub, err error) {
	names, err := storefs.List(root, feed)
	for _, name := range names {
		stubs = append(stubs, Stub{feed, name.Stem, name.Revision})
	}
	return stubs, err
}

// filesOf returns the revisions of some entries, and the feed.xml without which
// they could not go back to a feed that has gone in the meantime.
func filesOf(root fs.FS, stubs []Stub) (all []string, err error) {
	for feed, stems := range stemsByFeed(stubs) {
		files, err := trash.Files(root, feed, func(file string, stem storefs.Stem) bool {
			return stems[stem] || file == storefs.FeedFile(feed)
		})
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

func stemsByFeed(stubs []Stub) map[string]map[storefs.Stem]bool {
	stems := map[string]map[storefs.Stem]bool{}
	for _, stub := range stubs {
		if stems[stub.Feed] == nil {
			stems[stub.Feed] = map[storefs.Stem]bool{}
		}
		stems[stub.Feed][stub.Stem] = true
	}
	return stems
}
