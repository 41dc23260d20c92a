package rssd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/wholefile"
	"github.com/rssd-dev/rssd/storefs"
)

// A DuplicateError means that a URL is subscribed to already.
type DuplicateError struct {
	Feed string // the name of the subscription that has it
}

func (e *DuplicateError) Error() string { return "already subscribed as " + e.Feed }

// Subscribe writes a new file to a root's feeds.d, and returns the subscription
// as it will be read back, with Name and File set. It uses no network and does
// not need the writer's lock: a running daemon picks the file up.
//
// It refuses a bad value or a Name that is in use with a [*SubscriptionError],
// and a URL that is in use with a [*DuplicateError]. Without a Name, the feed
// gets the one that its URL had in the store before, else a free one made from
// NameHint, Title or the URL. Only its owner can read a file that holds a
// key, a password or a header's value.
func Subscribe(root string, sub Subscription) (Subscription, error) {
	added, refused, err := SubscribeAll(root, []Subscription{sub})
	if err := cmp.Or(err, refused[0]); err != nil {
		return Subscription{}, err
	}
	return added[0], nil
}

// SubscribeAll is [Subscribe] for a list, and reads the root only once. If
// subs[i] is refused, refused[i] says why, and the others are added all the
// same, in their order. After an error some of them may have been written.
func SubscribeAll(root string, subs []Subscription) (added []Subscription, refused map[int]error, err error) {
	dir := feedsd.Dir(root)
	unlock := feedsd.Lock(dir) // so that two callers cannot add the same URL
	defer unlock()

	names, err := readRegistry(root)
	if err != nil {
		return nil, nil, err
	}
	for _, sub := range subs {
		if sub.Name == "" {
			names.Expect(sub.URL, cmp.Or(sub.NameHint, sub.publicTitle()))
		}
	}
	refused = map[int]error{}
	for i, sub := range subs {
		sub, err := admit(sub, names)
		if err != nil {
			refused[i] = err
		} else {
			added = append(added, sub)
		}
	}

	var writes errgroup.Group
	writes.SetLimit(16) // a disk serves many fsyncs at once
	for _, sub := range added {
		mode := fs.FileMode(0o666)
		if sub.hasSecrets() {
			mode = 0o600
		}
		writes.Go(func() error { return feedsd.Create(filepath.Join(dir, sub.File), sub.encode(), mode) })
	}
	err = cmp.Or(writes.Wait(), wholefile.SyncFolder(dir))
	if err != nil {
		return nil, nil, err
	}
	return added, refused, nil
}

func readRegistry(root string) (*feedsd.Registry, error) {
	subs, _, err := readSubscriptionFiles(root)
	if err != nil {
		return nil, err
	}
	var claims []feedsd.Claim
	for _, sub := range subs {
		claims = append(claims, feedsd.Claim{File: sub.File, Name: sub.Name, URL: sub.URL})
	}
	return feedsd.ReadRegistry(root, claims)
}

// admit checks a subscription, names it, and counts it as in use.
func admit(sub Subscription, names *feedsd.Registry) (Subscription, error) {
	hint := cmp.Or(sub.NameHint, sub.publicTitle())
	sub, err := asReadBack(sub)
	if err != nil {
		return sub, err
	}
	if feed := names.FeedOf(sub.URL); feed != "" {
		return sub, &DuplicateError{Feed: feed}
	}
	if file := names.FileOf(sub.Name); file != "" {
		return sub, nameInUse(sub.Name, file)
	}
	if sub.Name == "" {
		sub.Name = names.FreeName(sub.URL, hint)
		if _, err := asReadBack(sub); err != nil { // the name may have made it too large
			return sub, err
		}
	}
	sub.File = sub.Name + ".xml"
	names.Add(feedsd.Claim{File: sub.File, Name: sub.Name, URL: sub.URL})
	return sub, nil
}

// asReadBack holds a subscription to the rules for files.
func asReadBack(sub Subscription) (Subscription, error) {
	sub, err := decodeSubscription(sub.encode())
	if fault, ok := errors.AsType[*SubscriptionError](err); ok {
		fault.Line = 0 // of a file that nobody has seen
	}
	return sub, err
}

// ChangeSubscription calls change with what the file of a feed says, writes back
// the elements whose fields it has changed, and returns the subscription as it
// will be read. If someone else saves the file meanwhile, change is called again
// with their version. Like [Subscribe], it does not need the writer's lock. It never
// sees or writes the root's [Defaults].
//
// The file is replaced in one step. It keeps its comments, layout, encoding and
// mode, and a symlink stays one. But if it gets its first key, password or header's
// value, only its owner can read it from then on.
//
// Nothing is written if the error is one of these: [ErrNotFound]; a [*FileError]
// for a file that is invalid as it stands; a [*DuplicateError] for the URL of
// another feed; or a [*SubscriptionError] for a bad value. Another Name is a bad
// value, since it would make another feed.
func ChangeSubscription(root, feed string, change func(*Subscription)) (Subscription, error) {
	return rewriteFile(root, finderOf(root, feed), func(file string, content []byte) ([]byte, error) {
		return changedContent(feed, file, content, change)
	})
}

// RenameTag changes a tag, in any letter case, in all valid subscriptions that have it, as
// [ChangeSubscription] would. If to is "", it removes the tag. The error wraps
// [ErrNotFound] if none has it. After another error, some may have been changed.
func RenameTag(root, from, to string) error {
	subs, _, err := Subscriptions(root)
	if err != nil {
		return err
	}
	subs = slices.DeleteFunc(subs, func(sub Subscription) bool { return !sub.HasTag(from) })
	if len(subs) == 0 {
		return fmt.Errorf("tag %q: %w", from, ErrNotFound)
	}
	rename := func(sub *Subscription) {
		for i, tag := range sub.Tags {
			if strings.EqualFold(tag, from) {
				sub.Tags[i] = to // an empty or repeated one is dropped
			}
		}
	}
	for _, sub := range subs {
		known := func() (string, error) { return sub.File, nil } // spares reading all files for each
		_, err := rewriteFile(root, known, func(file string, content []byte) ([]byte, error) {
			return changedContent(sub.Name, file, content, rename)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func changedContent(feed, file string, content []byte, change func(*Subscription)) ([]byte, error) {
	before, err := decodeSubscription(content)
	if err != nil {
		return nil, invalidSubscription(file, err)
	}

	draft, _ := decodeSubscription(content) // one that shares no slice with before
	draft = draft.inFile(file)
	change(&draft) // with no lock held, so that it may call anything
	if draft.Name != "" && draft.Name != feed {
		return nil, renamingFault(feed)
	}
	draft.Name = before.Name // which the file need not state
	after, err := asReadBack(draft)
	if err != nil {
		return nil, err
	}
	edited, fault := feedsd.Edit(content, before.settings(), after.settings())
	if fault != nil {
		return nil, (*SubscriptionError)(fault)
	}
	return edited, nil
}

func renamingFault(feed string) error {
	return faultIn("name", "the name of %s cannot be changed: that would make another feed, without its entries", feed)
}

// RewriteSubscription is [ChangeSubscription] for a text editor: rewrite is given the
// bytes of a feed's file, and returns those that take their place. The file may be
// invalid, but the result may not. An error of rewrite ends the call.
func RewriteSubscription(root, feed string, rewrite func(content []byte) ([]byte, error)) (Subscription, error) {
	return rewriteFile(root, finderOf(root, feed), func(_ string, content []byte) ([]byte, error) { return rewrite(bytes.Clone(content)) })
}

var errSavedMeanwhile = errors.New("the file was saved by someone else")

func finderOf(root, feed string) func() (string, error) {
	return func() (string, error) { return fileOf(root, feed) }
}

// rewriteFile starts over for as long as someone else saves the file first.
func rewriteFile(root string, find func() (string, error), rewrite func(file string, content []byte) ([]byte, error)) (Subscription, error) {
	for {
		file, err := find()
		if err != nil {
			return Subscription{}, err
		}
		content, err := feedsd.Read(filepath.Join(feedsd.Dir(root), file))
		if err == nil && len(content) > feedsd.MaxSize { // it was not read whole
			_, err = decodeSubscription(content)
		}
		if err != nil {
			return Subscription{}, invalidSubscription(file, err)
		}
		edited, err := rewrite(file, content)
		if err != nil {
			return Subscription{}, err
		}
		sub, err := replaceFile(root, file, content, edited)
		if err != errSavedMeanwhile {
			return sub, err
		}
	}
}

// replaceFile gives a file in feeds.d an edited content, if that is valid and the
// file still has the content that it had.
func replaceFile(root, file string, content, edited []byte) (Subscription, error) {
	before, invalid := decodeSubscription(content)
	after, err := decodeSubscription(edited)
	if err != nil {
		return Subscription{}, err
	}
	before, after = before.inFile(file), after.inFile(file)
	if invalid == nil && after.Name != before.Name {
		return Subscription{}, renamingFault(before.Name)
	}
	if bytes.Equal(edited, content) {
		return after, nil
	}

	unlock := feedsd.Lock(feedsd.Dir(root))
	defer unlock()
	filePath := filepath.Join(feedsd.Dir(root), file)
	if current, _ := feedsd.Read(filePath); !bytes.Equal(current, content) {
		return Subscription{}, errSavedMeanwhile
	}
	if !feedsd.SameURL(before.URL, after.URL) {
		if err := checkIsFree(root, &after); err != nil {
			return Subscription{}, err
		}
	}
	var withheld fs.FileMode
	if after.hasSecrets() && !before.hasSecrets() {
		withheld = 0o077
	}
	dir, err := feedsd.Replace(filePath, edited, withheld)
	if err != nil {
		return Subscription{}, err
	}
	return after, wholefile.SyncFolder(dir)
}

// checkIsFree fails if another file has the URL or the name of sub.
func checkIsFree(root string, sub *Subscription) error {
	others, _, err := readSubscriptionFiles(root)
	for _, other := range others {
		switch {
		case other.File == sub.File:
		case feedsd.SameURL(other.URL, sub.URL):
			return &DuplicateError{Feed: other.Name}
		case other.Name == sub.Name:
			return nameInUse(sub.Name, other.File)
		}
	}
	return err
}

func nameInUse(name, file string) error {
	return faultIn("name", "the name %q is in use by %s/%s", name, storefs.SubscriptionsDir, file)
}

// fileOf returns the one file in feeds.d that is a feed's. One that is invalid
// goes by its own name, unless a valid one has taken that.
func fileOf(root, feed string) (string, error) {
	parsed, invalid, err := readSubscriptionFiles(root)
	if err != nil {
		return "", err
	}
	valid, clashing := withoutClashes(slices.DeleteFunc(parsed, func(sub Subscription) bool { return sub.Name != feed }))
	invalid = slices.DeleteFunc(invalid, func(file *FileError) bool { return feedOf(file) != feed })
	switch {
	case len(valid) > 0:
		return valid[0].File, nil
	case len(clashing) > 0:
		return "", clashing[0]
	case len(invalid) > 1:
		return "", invalid[0]
	case len(invalid) > 0:
		return path.Base(invalid[0].Path), nil
	}
	return "", fmt.Errorf("subscription %q: %w", feed, ErrNotFound)
}

// Unsubscribe deletes the file of a feed from a root's feeds.d; of a symlink, the
// link alone. The entries stay, and the next pass, or a running daemon, retires
// the feed. It does not need the writer's lock.
//
// An invalid file goes by its own name, as it does in a [Result]. The error wraps
// [ErrNotFound] if no file has the name, and is a [*FileError] if several do.
func Unsubscribe(root, feed string) error {
	dir := feedsd.Dir(root)
	unlock := feedsd.Lock(dir) // so that a change cannot bring the file back
	defer unlock()

	file, err := fileOf(root, feed)
	if err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(dir, file)); err != nil {
		return err
	}
	return wholefile.SyncFolder(dir)
}

// NoteSubscriptions shows readers at once what has changed in the subscriptions of
// some feeds, as their next poll would: a title, the tags, and whether the feed is
// active, paused or retired. It uses no network, and passes over a feed that is not
// in the store. A running daemon does all this by itself.
func (s *Store) NoteSubscriptions(ctx context.Context, feeds ...string) error {
	subs, invalid, err := Subscriptions(s.root)
	if err != nil {
		return err
	}
	for _, feed := range feeds {
		if NewReader(s.fsys).findFeed(feed) != nil {
			continue
		}
		u, err := s.begin(ctx, feed)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(subs, func(sub Subscription) bool { return sub.Name == feed }); i >= 0 {
			err = u.noteSubscription(&subs[i])
		} else if len(invalid) == 0 { // an invalid file may be any feed's
			err = u.retire()
		}
		err = cmp.Or(err, s.log(u.events))
		u.release()
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *update) noteSubscription(sub *Subscription) error {
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil || u.feed.URL == "" {
		return err
	}
	u.state.Subscription = "" // even if the file is changed back, a poll must look at it
	u.saveState()
	u.noteKeys(sub.URL)
	sub.describe(&u.feed)
	if err := u.writeFeed(); err != nil {
		return err
	}
	return u.finish()
}

// SameURL reports whether [Subscribe] takes two URLs for that of one feed: if they
// differ only in scheme, password, usual port, fragment or the case of their host.
func SameURL(a, b string) bool { return feedsd.SameURL(a, b) }
