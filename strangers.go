package rssd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/storefs"
)

// Strangers returns what others have put in the tree and rssd leaves alone,
// sorted by path: copies of subscriptions in feeds.d, and whatever in store or
// in a feed's folder is no part of a feed. Hidden files are left out, and so is
// entries/, where [Reader.Check] counts a stranger as a fault.
//
// If a folder cannot be read, it returns the error and all that it found elsewhere.
func (r *Reader) Strangers() ([]*FileError, error) {
	strangers, copiesErr := r.subscriptionCopies()
	folders, err := storefs.Survey(r.fsys)
	for _, folder := range folders {
		if folder.Stranger != nil {
			strangers = append(strangers, &FileError{Path: storefs.FeedDir(folder.Name), Err: folder.Stranger})
		} else {
			strangers = append(strangers, r.strangersIn(folder.Name)...)
		}
	}
	return strangers, cmp.Or(err, copiesErr)
}

func (r *Reader) strangersIn(feed string) (strangers []*FileError) {
	own := []string{storefs.FeedFile(feed), storefs.StatusFile(feed), storefs.PrunedFile(feed), storefs.EntriesDir(feed)}
	files, _ := fs.ReadDir(r.fsys, storefs.FeedDir(feed)) // Check reports the error
	for _, file := range files {
		name := path.Join(storefs.FeedDir(feed), file.Name())
		if !strings.HasPrefix(file.Name(), ".") && !slices.Contains(own, name) {
			strangers = append(strangers, &FileError{Path: name, Err: errors.New("it is no part of the feed")})
		}
	}
	return strangers
}

func (r *Reader) subscriptionCopies() (copies []*FileError, err error) {
	files, err := fs.ReadDir(r.fsys, storefs.SubscriptionsDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		switch name, original := file.Name(), feedsd.Original(file.Name()); {
		case strings.HasPrefix(name, "."):
		case feedsd.IsConflictCopy(name):
			copies = append(copies, invalidSubscription(name, errors.New("it is a sync tool's conflict copy")))
		case original != "" && r.subscriptionIn(name).isCopyOf(r.subscriptionIn(original)):
			copies = append(copies, invalidSubscription(name, fmt.Errorf("it is a copy of %s", original)))
		}
	}
	return copies, err
}

// subscriptionIn returns what a file in feeds.d says, or nil if it is invalid.
func (r *Reader) subscriptionIn(file string) *Subscription {
	name := path.Join(storefs.SubscriptionsDir, file)
	if info, err := fs.Stat(r.fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > feedsd.MaxSize {
		return nil
	}
	content, _ := fs.ReadFile(r.fsys, name)
	sub, err := decodeSubscription(content)
	if err != nil {
		return nil
	}
	return new(sub.inFile(file))
}

// withoutCopies drops the subscriptions that are copies of others. They must be
// sorted by File.
func withoutCopies(subs []Subscription) []Subscription {
	copies := map[string]bool{}
	for i := range subs {
		original, found := slices.BinarySearchFunc(subs, feedsd.Original(subs[i].File), func(sub Subscription, file string) int {
			return strings.Compare(sub.File, file)
		})
		if found && subs[i].isCopyOf(&subs[original]) {
			copies[subs[i].File] = true
		}
	}
	return slices.DeleteFunc(subs, func(sub Subscription) bool { return copies[sub.File] })
}

// isCopyOf settles what the name of a file only suggests: a copy claims the feed
// of its original, or would store the same items. A title, a tag or a pause makes
// no difference, or editing the original would turn its copy into a feed. Either
// may be nil.
func (s *Subscription) isCopyOf(original *Subscription) bool {
	if s == nil || original == nil {
		return false
	}
	return s.Name == original.Name || bytes.Equal(s.source().encode(), original.source().encode())
}

// source returns the part of a subscription that says which items and bodies it brings.
func (s *Subscription) source() *Subscription {
	return &Subscription{URL: s.URL, Headers: s.Headers, Skip: s.Skip, Only: s.Only, FullText: s.FullText}
}

// checkHasNoCopy fails if a file in feeds.d has a copy, which would count without it.
func checkHasNoCopy(root, file string) error {
	r := NewReader(os.DirFS(root))
	files, err := feedsd.List(feedsd.Dir(root))
	for _, other := range files {
		if feedsd.Original(other) == file && r.subscriptionIn(other).isCopyOf(r.subscriptionIn(file)) {
			return invalidSubscription(other, fmt.Errorf("it is a copy of %s, and would take its place; delete or move it first", file))
		}
	}
	return err
}
