package rssd

import (
	"context"
	"slices"
	"sync"

	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/internal/media"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/storefs"
)

const (
	picturesOfFeed = 8  // at once: while two are received, others wait for the disk
	mostPictures   = 32 // at once, of all feeds
)

// A download is a file to be copied, and what became of it.
type download struct {
	media.File
	outcome followup.Outcome // zero if it was left to whoever is fetching it
	fetched bool
	err     error
}

// A courier fetches files for a feed.
type courier struct {
	engine *Engine
	sub    *Subscription
	folder *media.Folder
	keys   urlkey.Keys
	local  bool // see [feedState.Local]
	asked  bool // the user wants just these files: it waits for one that is under way
}

// newCourier returns a courier, which may outlive the update.
func (e *Engine) newCourier(u *update, sub *Subscription) (*courier, error) {
	folder, err := media.Open(e.store.fsys, u.name, wallClock())
	return &courier{engine: e, sub: sub, folder: folder, keys: u.keys, local: u.state.Local}, err
}

// fetch makes the copies that files lack, the pictures beside the episodes.
func (c *courier) fetch(ctx context.Context, files []media.File) []download {
	var downloads []download
	var workers sync.WaitGroup
	pictures, episodes := make(chan int, len(files)), make(chan int, len(files))
	for _, file := range files {
		if c.folder.Has(file) {
			continue
		} else if file.Episode {
			episodes <- len(downloads)
		} else {
			pictures <- len(downloads)
		}
		downloads = append(downloads, download{File: file})
	}
	round := followup.NewEndlessRound()
	for queue, n := range map[chan int]int{pictures: min(len(pictures), picturesOfFeed), episodes: 1} {
		close(queue)
		for range n {
			workers.Go(func() {
				for i := range queue {
					c.fetchOne(ctx, round, &downloads[i])
				}
			})
		}
	}
	workers.Wait()

	var err error
	if slices.ContainsFunc(downloads, func(d download) bool { return d.fetched }) {
		err = c.folder.Sync()
	}
	for i := range downloads {
		d := &downloads[i]
		if d.fetched && err != nil {
			d.outcome, d.err = followup.Failed, err
		}
	}
	return downloads
}

func (c *courier) fetchOne(ctx context.Context, round *followup.Round, d *download) {
	store, name := c.engine.store, storefs.MediaDir(c.sub.Name)+"/"+d.Key()
	if !d.Episode {
		c.engine.pictures <- struct{}{}
		defer func() { <-c.engine.pictures }()
	}
	if !c.asked && (store.isHeld(name) || !c.isCurrent()) {
		return
	}
	release, err := store.hold(ctx, name) // which also makes Close wait
	if err != nil {
		d.outcome = followup.Postponed
		return
	}
	defer release()
	d.outcome, d.err = round.Try(ctx, d.Address, func() error {
		req, err := c.sub.request(d.Address)
		if err == nil {
			req.Guarded = !c.local
			d.fetched, err = c.folder.Fetch(ctx, c.engine.client, req, d.File)
		}
		return err
	})
}

// isCurrent reports whether the subscription has neither changed nor gone.
func (c *courier) isCurrent() bool {
	store := c.engine.store
	return store.states.Get(c.sub.Name).Subscription == store.subscriptionKey(c.sub)
}

func (s *Store) isHeld(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[name] != nil
}
