package rssd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/storefs"
)

// An update is one change to one feed: a poll, a Put or a retirement. It is the
// only path from items to files, and goes in this order:
//
//  1. feed.xml and the entries, durably (write)
//  2. the memo, so that the cache never claims what the tree lacks (finish)
//  3. status.xml
//  4. the events, so that whatever they announce is there and whole
//
// No file is written unless its content changes.
type update struct {
	*Store
	name string

	memo   memo
	feed   entry.Feed   // as it is to be, once loadFeed was called
	status entry.Status // as it is to be
	queued []Event

	feedDoc, statusDoc []byte // as they are; nil if missing
}

// update holds a feed while change works on it. An error that keeps the feed's
// files from being read is left to change to report, as damage.
func (s *Store) update(ctx context.Context, feed string, change func(u *update, damage error) error) error {
	release, err := s.hold(ctx, feed)
	if err != nil {
		return err
	}
	defer release()
	u := &update{Store: s, name: feed}
	var mendErr, readErr error
	u.memo, mendErr = s.recall(feed)
	u.status, u.statusDoc, readErr = readOrRebuild(s.fsys, storefs.StatusFile(feed), entry.ParseStatus)
	return change(u, cmp.Or(mendErr, readErr))
}

// loadFeed reads feed.xml, which a poll that finds nothing has no need of.
func (u *update) loadFeed() (err error) {
	if u.feed.Name == "" {
		if u.feed, u.feedDoc, err = readOrRebuild(u.fsys, storefs.FeedFile(u.name), entry.ParseFeed); err == nil {
			u.feed.Name = u.name
		}
	}
	return err
}

// readOrRebuild reads a document that is made anew if it is missing or damaged.
func readOrRebuild[T any](fsys fs.FS, path string, parse func([]byte) (T, error)) (v T, doc []byte, err error) {
	if doc, err = fs.ReadFile(fsys, path); errors.Is(err, fs.ErrNotExist) {
		return v, nil, nil
	}
	v, _ = parse(doc)
	return v, doc, err
}

// write stores feed.xml if it has changed, and the revisions of a plan. It
// drops their bodies and calls staged, if set, before it waits for the disk.
func (u *update) write(a *archive, plan identity.Plan, staged func()) error {
	doc := u.feed.XML()
	changed := !bytes.Equal(doc, u.feedDoc)
	if !changed && len(plan.Writes) == 0 {
		u.queueSuppressed(plan)
		return nil
	}
	u.distrust(u.name)
	batch := storefs.NewBatch(u.fsys)
	if changed {
		batch.Add(storefs.FeedFile(u.name), doc)
	}
	var buf []byte
	taken := map[storefs.Stem]bool{}
	for i := range plan.Writes {
		e := &plan.Writes[i]
		name := a.nameFor(e, taken)
		e.FeedTitle, e.FeedURL, e.Path = u.feed.Title, u.feed.URL, name.Path(u.name)
		buf = e.AppendXML(buf[:0])
		batch.AddRevision(u.name, name, buf)
		e.Body = nil
	}
	if staged != nil {
		staged()
	}
	if err := batch.Commit(); err != nil {
		// Some of it may have landed, so the next update must mend and count.
		u.memo.Tree, u.memo.Stored = untrusted, stored{}
		return err
	}

	if u.feedDoc == nil {
		u.queue(FeedCreated, EventData{})
	}
	u.feedDoc = doc
	if u.memo.Tree != untrusted {
		u.memo.Tree = u.fingerprint(u.name)
	}
	if a != nil {
		u.memo.Count = a.Len() + len(taken)
	}
	u.queueWrites(plan)
	u.queueSuppressed(plan)
	return nil
}

// writeFeed stores feed.xml if it has changed.
func (u *update) writeFeed() error { return u.write(nil, identity.Plan{}, nil) }

// writeStatus stores status.xml if it has changed.
func (u *update) writeStatus() error {
	u.status.Name, u.status.Health = u.name, cmp.Or(u.status.Health, entry.OK)
	if u.memo.Tree != untrusted {
		u.status.EntryCount = u.memo.Count
	}
	doc := u.status.XML()
	if bytes.Equal(doc, u.statusDoc) {
		return nil
	}
	batch := storefs.NewBatch(u.fsys)
	batch.Add(storefs.StatusFile(u.name), doc)
	if err := batch.Commit(); err != nil {
		return err
	}
	u.statusDoc = doc
	return nil
}

// finish saves the memo and status.xml. The events are the caller's to log.
func (u *update) finish() error {
	u.memos.Put(u.name, u.memo)
	return u.writeStatus()
}

func (u *update) queue(kind EventKind, data EventData) {
	u.queued = append(u.queued, Event{Kind: kind, Feed: u.name, Data: data})
}

func (u *update) queueWrites(plan identity.Plan) {
	for i := range plan.Writes {
		e := &plan.Writes[i]
		if e.Revision == 1 {
			u.queue(EntryNew, entryData(e))
		} else {
			u.queue(EntryRevised, entryData(e))
		}
		if e.Degraded {
			u.queue(EntryContentDegraded, entryData(e))
		}
	}
}

func (u *update) queueSuppressed(plan identity.Plan) {
	for i := range plan.Suppressed {
		u.queue(EntryRevisionSuppressed, entryData(&plan.Suppressed[i]))
	}
}

func entryData(e *entry.Entry) EventData {
	stub, _ := StubOf(e)
	return EventData{ID: e.ID, Path: stub.Symlink(), Title: e.Title, Link: e.Link, Revision: e.Revision}
}

// tally returns the result of a plan that was carried out.
func tally(feed string, plan identity.Plan) Result {
	r := Result{Feed: feed, Outcome: Succeeded, Deferred: plan.Deferred, Suppressed: len(plan.Suppressed)}
	for i := range plan.Writes {
		if plan.Writes[i].Revision == 1 {
			r.New++
		} else {
			r.Revised++
		}
	}
	return r
}
