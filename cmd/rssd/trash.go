package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func (j job) undoPrune() error {
	return j.withStore(func(ctx context.Context, store *rssd.Store) error {
		result, err := store.UndoPrune(ctx)
		if errors.Is(err, rssd.ErrNotFound) {
			return errors.New("the trash has no prune to undo")
		} else if err != nil {
			return err
		}
		j.env.Printf("Put back %s.\n", countPruned(len(result.Restored), result.RestoredCopies))
		j.printLeft(result)
		return nil
	})
}

func (j job) emptyTrash(p rssd.Pruning, yes bool) error {
	if !yes {
		entries, copies, err := rssd.CountTrash(j.root)
		if err != nil {
			return err
		}
		line := "rssd prune --empty-trash"
		if p.StarredToo {
			line += " --starred-too"
		}
		j.env.Printf("The trash has %s. To delete for good: %s\n", countPruned(entries, copies), j.command(line+" --yes"))
		return nil
	}
	if _, err := j.findStars(&p); err != nil {
		return err
	}
	return j.withStore(func(ctx context.Context, store *rssd.Store) error {
		result, err := store.EmptyTrash(ctx, p.Marks, p.StarredToo)
		if err != nil {
			return err
		}
		if len(result.Restored) > 0 {
			j.env.Printf("Put back %s from the trash.\n", cli.Count(len(result.Restored), "starred entry", "starred entries"))
		}
		if result.RestoredCopies > 0 {
			j.env.Printf("Put back %s of starred entries.\n", countPruned(0, result.RestoredCopies))
		}
		j.env.Printf("Deleted %s for good.\n", countPruned(result.Deleted, result.DeletedCopies))
		j.printLeft(result)
		return nil
	})
}

// countPruned counts entries, and copies of pictures and episodes if there are any.
func countPruned(entries, copies int) string {
	files := cli.Count(copies, "media file", "media files")
	switch {
	case copies == 0:
		return cli.Count(entries, "entry", "entries")
	case entries == 0:
		return files
	}
	return cli.Count(entries, "entry", "entries") + " and " + files
}

func (j job) printLeft(result rssd.TrashResult) {
	if n := len(result.Left); n > 0 {
		j.env.Printf("Left %s in %s: the store has another with the same id.\n", cli.Count(n, "entry", "entries"), filepath.Join(j.root, "trash"))
	}
}
