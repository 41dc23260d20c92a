package storefs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// Feeds returns the names of the feeds in the store, sorted. It leaves out what
// others have put there, such as lost+found or a copy of a feed's folder.
func Feeds(fsys fs.FS) ([]string, error) {
	folders, err := Survey(fsys)
	var feeds []string
	for _, folder := range folders {
		if folder.Stranger == nil {
			feeds = append(feeds, folder.Name)
		}
	}
	return feeds, err
}

// A Folder is something in the store: a feed, or a stranger.
type Folder struct {
	Name     string
	Stranger error // why it is no feed; nil if it is one
	Renamed  bool  // it is a feed that no file in feeds.d is named after, and its documents have another name
}

// Survey returns all that is in the store but hidden files, sorted by name. It
// looks only into the folders that no file in feeds.d is named after.
func Survey(fsys fs.FS) ([]Folder, error) {
	files, err := fs.ReadDir(fsys, StoreDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	subscribed := subscribedNames(fsys)
	folders := make([]Folder, 0, len(files))
	for _, file := range files {
		switch name := file.Name(); {
		case strings.HasPrefix(name, "."):
		case file.Type().IsRegular():
			folders = append(folders, Folder{Name: name, Stranger: errNoFeed})
		case subscribed[name]:
			folders = append(folders, Folder{Name: name})
		default:
			folders = append(folders, inspect(fsys, name))
		}
	}
	return folders, err
}

// subscribedNames returns the feeds that a file in feeds.d is named after.
func subscribedNames(fsys fs.FS) map[string]bool {
	files, _ := readNames(fsys, SubscriptionsDir) // without them a survey is only slower
	names := make(map[string]bool, len(files))
	for _, file := range files {
		if name, ok := strings.CutSuffix(file, ".xml"); ok && FeedName(name) == name {
			names[name] = true
		}
	}
	return names
}

// IsFeed reports whether [Feeds] would return the name of a folder in the store.
func IsFeed(fsys fs.FS, name string) bool {
	_, err := fs.Lstat(fsys, SubscriptionsDir+"/"+name+".xml")
	return err == nil && FeedName(name) == name || inspect(fsys, name).Stranger == nil
}

var errNoFeed = errors.New("it is not a feed's folder")

// inspect judges a folder by what is in it.
func inspect(fsys fs.FS, name string) Folder {
	folder := Folder{Name: name}
	switch owner := ownerOf(fsys, name); {
	case owner == name:
	case owner == "":
		if FeedName(name) != name || !mayHoldFeed(fsys, name) {
			folder.Stranger = errNoFeed
		}
	case isNamedAsCopy(name, owner) || isInStore(fsys, owner):
		folder.Stranger = fmt.Errorf("it is a copy of the feed %q", owner)
	default:
		folder.Renamed = true
	}
	return folder
}

// ownerOf returns the feed that a folder's documents name, or "" if both are
// missing or damaged.
func ownerOf(fsys fs.FS, folder string) string {
	doc, _ := fs.ReadFile(fsys, FeedFile(folder))
	if feed, err := entry.ParseFeed(doc); err == nil {
		return feed.Name
	}
	doc, _ = fs.ReadFile(fsys, StatusFile(folder))
	if status, err := entry.ParseStatus(doc); err == nil {
		return status.Name
	}
	return ""
}

// mayHoldFeed reports whether a folder has anything that rssd makes, or cannot be read.
func mayHoldFeed(fsys fs.FS, folder string) bool {
	files, err := readNames(fsys, FeedDir(folder))
	return err != nil || slices.ContainsFunc(files, func(file string) bool {
		return strings.HasPrefix(file, tempPrefix) ||
			slices.Contains([]string{FeedFile(folder), StatusFile(folder), EntriesDir(folder)}, FeedDir(folder)+"/"+file)
	})
}

// isNamedAsCopy tells a backup from a renamed feed once its original is gone:
// "news.bak", "news~" and "news (1)" are copies of "news".
func isNamedAsCopy(folder, feed string) bool {
	return strings.HasPrefix(folder, feed) &&
		(FeedName(folder) != folder || slices.Contains([]string{".bak", ".backup", ".copy", ".old", ".orig"}, path.Ext(folder)))
}

// isInStore goes by the listing, since to a file system that ignores case, a
// folder "News" would be its own original.
func isInStore(fsys fs.FS, name string) bool {
	names, err := readNames(fsys, StoreDir)
	return err != nil || slices.Contains(names, name)
}
