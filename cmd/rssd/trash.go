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
		j.env.Printf("Put back %s.\n", cli.Count(len(result.Restored), "entry", "entries"))
		j.printLeft(result)
		return nil
	})
}

func (j job) emptyTrash(p rssd.Pruning, yes bool) error {
	if !yes {
		entries, err := rssd.Trashed(j.root)
		if err != nil {
			return err
		}
		line := "rssd prune --empty-trash"
		if p.StarredToo {
			line += " --starred-too"
		}
		j.env.Printf("The trash has %s. To delete for good: %s\n", cli.Count(entries, "entry", "entries"), j.command(line+" --yes"))
		return nil
	}
	if _, err := j.findStars(&p); err != nil {
		return err
	}
	return j.withStore(func(ctx context.Context, store *rssd.Store) error {
		result, err := store.EmptyTrash(ctx, p)
		if err != nil {
			return err
		}
		if len(result.Restored) > 0 {
			j.env.Printf("Put back %s from the trash.\n", cli.Count(len(result.Restored), "starred entry", "starred entries"))
		}
		j.env.Printf("Deleted %s for good.\n", cli.Count(result.Deleted, "entry", "entries"))
		j.printLeft(result)
		return nil
	})
}

func (j job) printLeft(result rssd.TrashResult) {
	if n := len(result.Left); n > 0 {
		j.env.Printf("Left %s in %s: the store has another with the same id.\n", cli.Count(n, "entry", "entries"), filepath.Join(j.root, "trash"))
	}
}
