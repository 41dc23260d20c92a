package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/storefs"
)

// openArchive returns the root of an archive that has just been polled, and has
// nine entries in ten marked as read. It makes one unless --keep has it.
func (b *bench) openArchive(a archive) (string, error) {
	root, err := filepath.Abs(filepath.Join(cmp.Or(b.keep, b.scratch), fmt.Sprintf("%dx%d", len(a.sources), a.posts)))
	if err != nil {
		return "", err
	}
	srv := newServer(0)
	defer srv.close()
	if err := rssdSettings(srv, a.sources).write(root); err != nil {
		return "", err
	}
	marks := filepath.Join(root, ".local/share/rss/marks.d/bench.marks")
	if _, err := os.Stat(marks); err != nil {
		if err := b.writeFeeds(root, srv, a.sources, a.posts); err != nil {
			return "", err
		}
		if err := writeMarks(marks, root, a.sources); err != nil {
			return "", err
		}
	}
	srv.publish(newEdition(a.sources, a.posts-1, a.posts))
	_, err = b.output(root, b.rssd, "once")
	return root, err
}

// isRead picks nine in ten of the short ids.
func isRead(id string) bool {
	n, _ := strconv.ParseUint(id, 16, 32)
	return n%10 != 0
}

// writeMarks writes what another machine would that has marked feed after feed.
func writeMarks(file, root string, sources []source) error {
	fsys := storefs.Dir(root)
	defer fsys.Close()
	var text []byte
	for _, s := range sources {
		at := s.published(1000).Format("2006-01-02T15:04:05.000000Z")
		for e, err := range rssd.NewReader(fsys).Entries(rssd.Query{Feed: s.name(), Brief: true}) {
			if err != nil {
				return err
			}
			if stub, _ := rssd.StubOf(&e); isRead(stub.Stem.IDPrefix()) {
				text = fmt.Appendf(text, "%s read %s 1 %s %s\n", at, strings.TrimPrefix(e.ID, "sha256:"), storefs.IDPrefix(e.ContentHash), stub.Stem)
			}
		}
	}
	return files{file: string(text)}.write("/")
}

// newTree returns a root that is subscribed to the sources and holds so many
// posts of each, as polls would have stored them, but without their fsyncs.
func (b *bench) newTree(srv *server, sources []source, posts int) (string, error) {
	root, err := b.install(b.rssdPoller(), srv, sources)
	if err != nil {
		return "", err
	}
	return root, b.writeFeeds(root, srv, sources, posts)
}

func (b *bench) writeFeeds(root string, srv *server, sources []source, posts int) error {
	log.Printf("writing %d entries", len(sources)*posts)
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, s := range sources {
		group.Go(func() error { return b.writeFeed(root, s, srv.url(s), posts) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err := b.output(root, b.rssd, "check")
	return err
}

func (b *bench) writeFeed(root string, s source, url string, posts int) error {
	dir := filepath.Join(root, storefs.EntriesDir(s.name()))
	if err := errors.Join(b.ctx.Err(), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	const batch = 1000 // posts, which keeps a document within the parser's limits
	f := entry.Feed{Name: s.name(), URL: url, State: entry.Active}
	for first := 0; first < posts; first += batch {
		doc, err := feed.Parse(s.document(first, min(first+batch, posts)), "", url)
		if err != nil {
			return err
		}
		f.Title, f.Link, f.Description = doc.Title, doc.Link, doc.Description
		for _, item := range doc.Items {
			if err := writeEntry(dir, firstRevision(&f, doc.GUIDBasis, item)); err != nil {
				return err
			}
		}
	}
	status := entry.Status{Name: f.Name, Health: entry.OK, EntryCount: posts}
	return files{storefs.FeedFile(f.Name): string(f.XML()), storefs.StatusFile(f.Name): string(status.XML())}.write(root)
}

func firstRevision(f *entry.Feed, basis entry.Basis, item identity.Item) *entry.Entry {
	it := item.Map()
	text := identity.TextHash(it.Title, it.Body)
	return &entry.Entry{
		ID: identity.ID(f.Name, basis, it.GUID), Revision: 1, FirstSeen: it.Published,
		Item: it, Basis: basis, DateOrigin: entry.DateFeed,
		Feed: f.Name, FeedTitle: f.Title, FeedURL: f.URL,
		SourceHash: item.SourceHash, TextHash: text, ContentHash: identity.ContentHash(it, text),
	}
}

func writeEntry(dir string, e *entry.Entry) error {
	name := storefs.Name{Stem: storefs.NewStem(e.Published, e.ID, e.Title), Revision: e.Revision}
	if err := os.WriteFile(filepath.Join(dir, name.String()), e.AppendXML(nil), 0o666); err != nil {
		return err
	}
	return os.Symlink(name.String(), filepath.Join(dir, name.Link().String()))
}
