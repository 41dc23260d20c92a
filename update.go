package rssd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/storefs"
)

// An update is one change to one feed: a poll, a Put or a retirement. It
// writes in this order:
//
//  1. feed.xml and the entries, durably (write)
//  2. the state, so that the cache never claims what the tree lacks (finish)
//  3. status.xml
//  4. the events, so that whatever they announce is there and whole
//
// No file is written unless its content changes.
type update struct {
	store   *Store
	name    string
	release func() // lets the feed's next update begin
	damage  error  // why the feed could not be mended, or its status read

	state  feedState
	feed   entry.Feed   // as it is to be, once loadFeed was called
	status entry.Status // as it is to be
	events []Event

	addresses []string    // at which the feed is found
	keys      urlkey.Keys // that those hold

	feedDoc, statusDoc []byte // as they are; nil if missing
}

// begin waits for the feed's turn, and starts an update, which must be released.
func (s *Store) begin(ctx context.Context, feed string) (*update, error) {
	release, err := s.hold(ctx, feed)
	if err != nil {
		return nil, err
	}
	u := &update{store: s, name: feed, release: release}
	var mendErr, readErr error
	u.state, mendErr = s.verifiedState(feed)
	u.state = u.state.clone()
	u.status, u.statusDoc, readErr = readOrRebuild(s.fsys, storefs.StatusFile(feed), entry.ParseStatus)
	u.damage = cmp.Or(mendErr, readErr)
	return u, nil
}

// loadFeed reads feed.xml, which a poll that finds nothing has no need of.
func (u *update) loadFeed() error {
	if u.feed.Name != "" {
		return nil
	}
	feed, doc, err := readOrRebuild(u.store.fsys, storefs.FeedFile(u.name), entry.ParseFeed)
	if err != nil {
		return err
	}
	feed.Name = u.name
	u.noteKeys(feed.URL, u.status.MovedTo)
	feed.MaskKeys() // 0.2.0 did not
	u.feed, u.feedDoc = feed, doc
	return nil
}

// readOrRebuild reads a document that is made anew if it is missing or damaged.
func readOrRebuild[T any](fsys fs.FS, path string, parse func([]byte) (T, error)) (v T, doc []byte, err error) {
	doc, err = fs.ReadFile(fsys, path)
	if errors.Is(err, fs.ErrNotExist) {
		return v, nil, nil
	}
	v, _ = parse(doc)
	return v, doc, err
}

// hasNeverBeenRead reports whether the feed's first successful poll is still to come.
func (u *update) hasNeverBeenRead() bool {
	if !u.state.Backlog && u.state.Polled.IsZero() && u.state.Count > 0 { // var/ may have gone since an import
		if about, _ := readOptional(u.store.fsys, storefs.FeedFile(u.name), entry.ParseFeed); about.Backfilled && about.Reading == 0 {
			return true
		}
		if u.statusDoc == nil { // it is written last, so the first poll may have been cut off
			return !slices.ContainsFunc(u.openArchive().WrittenSince(time.Time{}), func(e *entry.Entry) bool { return !e.Backlog })
		}
	}
	return u.state.Backlog || u.state.Count == 0 && u.state.Last.BodyHash == "" && u.status.Health != entry.OK
}

// maxFeedTitle bounds what every entry repeats, whoever gave the feed its title.
const maxFeedTitle = 512

// write stores feed.xml if it has changed, and the given revisions. It drops
// their bodies and calls staged, if set, before it waits for the disk.
func (u *update) write(stored *archive.Archive, revisions []entry.Entry, staged func()) error {
	u.feed.MaskKeys(u.addresses...)
	doc := u.feed.XML()
	changed := !bytes.Equal(doc, u.feedDoc)
	if !changed && len(revisions) == 0 {
		return nil
	}
	u.store.markDirty(u.name)
	u.closeFolder()
	batch := storefs.NewBatch(u.store.fsys)
	if changed {
		batch.Add(storefs.FeedFile(u.name), doc)
	}
	var added *catalog.Addition
	if len(revisions) > 0 {
		added = u.store.catalog.Begin(u.name)
		defer added.End()
	}
	var buf []byte
	for i := range revisions {
		e := &revisions[i]
		e.FeedTitle, e.FeedURL = xmltext.Cut(u.feed.Title, maxFeedTitle), u.feed.URL
		e.Backlog = e.Revision == 1 && u.state.Backlog
		u.mask(e)
		name := stored.Name(e)
		e.Path = name.Path(u.name)
		buf = e.AppendXML(buf[:0])
		batch.AddRevision(u.name, name, buf)
		added.Add(name, e, len(buf))
		e.Body = nil
	}
	if staged != nil {
		staged()
	}
	if err := batch.Commit(); err != nil {
		// Some of it may have landed, so the next update must mend and count.
		u.state.Mtimes = dirty
		u.state.forgetResponse()
		return err
	}

	if u.feedDoc == nil {
		u.announce(FeedCreated, EventData{})
	}
	u.feedDoc = doc
	if u.state.Mtimes != dirty {
		u.state.Mtimes = mtimesOf(u.store.fsys, u.name)
	}
	for i := range revisions {
		u.announceRevision(&revisions[i])
	}
	return nil
}

// retire marks a feed whose subscription is gone. One that never had a URL stays active.
func (u *update) retire() error {
	if err := u.loadFeed(); err != nil || u.feed.State == "" { // missing or damaged
		return err
	}
	if u.feed.URL == "" || u.feed.State == entry.Retired {
		return cmp.Or(u.writeFeed(), u.writeStatus()) // no poll will ever mask its key, or correct its count
	}
	if _, err := u.storeWaiting(); err != nil {
		return err
	}
	// If the file comes back it is a new subscription, and due at once.
	u.state.Subscription = ""
	u.saveState()

	u.feed.State, u.feed.RetiredAt = entry.Retired, wallClock().Truncate(time.Second)
	if err := u.writeFeed(); err != nil {
		return err
	}
	u.announce(FeedRetired, EventData{})
	return u.finish()
}

// writeFeed stores feed.xml if it has changed.
func (u *update) writeFeed() error { return u.write(nil, nil, nil) }

// writeStatus stores status.xml if it has changed.
func (u *update) writeStatus() error {
	u.status.Name, u.status.Health = u.name, cmp.Or(u.status.Health, entry.OK)
	if u.state.Mtimes != dirty {
		u.status.EntryCount = u.state.Count
	}
	if failure := u.status.LastError; failure != nil {
		failure.Message = u.keys.Mask(failure.Message)
	}
	u.closeFolder()
	doc := u.status.XML()
	if bytes.Equal(doc, u.statusDoc) {
		return nil
	}
	batch := storefs.NewBatch(u.store.fsys)
	batch.Add(storefs.StatusFile(u.name), doc)
	if err := batch.Commit(); err != nil {
		return err
	}
	u.statusDoc = doc
	return nil
}

// saveState puts the feed's state in the cache.
func (u *update) saveState() {
	state := u.state.clone()
	state.Move.From, state.Move.To = u.keys.Mask(state.Move.From), u.keys.Mask(state.Move.To)
	u.store.states.Put(u.name, state)
}

// finish saves the state and status.xml. The events are the caller's to log.
func (u *update) finish() error {
	u.saveState()
	return u.writeStatus()
}

// announce adds an event to those that are logged at the end.
func (u *update) announce(kind EventKind, data EventData) {
	for _, text := range []*string{&data.Title, &data.Link, &data.From, &data.To, &data.Error} {
		*text = u.keys.Mask(*text)
	}
	u.events = append(u.events, Event{Kind: kind, Feed: u.name, Data: data})
}

func (u *update) announceRevision(e *entry.Entry) {
	if e.Revision == 1 {
		data := entryData(e)
		data.Backlog = e.Backlog
		u.announce(EntryNew, data)
	} else {
		u.announce(EntryRevised, entryData(e))
	}
	if e.Degraded {
		u.announce(EntryContentDegraded, entryData(e))
	}
}

func entryData(e *entry.Entry) EventData {
	stub, _ := StubOf(e)
	return EventData{ID: e.ID, Path: stub.Symlink(), Title: e.Title, Link: e.Link, Revision: e.Revision, Minor: e.Minor != ""}
}
