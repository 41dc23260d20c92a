package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// A registry knows the URLs and names that a root has in use. Its maps take a
// URL by its urlKey.
type registry struct {
	subscribed map[string]string // URL to feed
	claimed    map[string]string // name to the file that has it, as its own or its feed's
	stored     map[string]bool   // the folders in the store
	former     map[string]string // URL to its folder in the store, which no file claims
	suffix     map[string]int    // the last number tried after a name
}

func readRegistry(root string) (*registry, error) {
	subs, _, err := readSubscriptionFiles(root)
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(filepath.Join(root, storefs.SubscriptionsDir))
	if err != nil {
		return nil, err
	}
	fsys := os.DirFS(root)
	feeds, err := storefs.Feeds(fsys)
	if err != nil {
		return nil, err
	}

	r := &registry{map[string]string{}, map[string]string{}, map[string]bool{}, map[string]string{}, map[string]int{}}
	for _, file := range files {
		if name, ok := defaultFeedName(file.Name()); ok {
			r.claimed[name] = file.Name()
		}
	}
	for _, sub := range subs {
		r.subscribed[urlKey(sub.URL)], r.claimed[sub.Name] = sub.Name, sub.File
	}
	for _, name := range feeds {
		r.stored[name] = true
		if r.claimed[name] == "" && name == storefs.FeedName(name) {
			doc, _ := fs.ReadFile(fsys, storefs.FeedFile(name))
			if feed, err := entry.ParseFeed(doc); err == nil {
				r.former[urlKey(feed.URL)] = name
			}
		}
	}
	return r, nil
}

// admit checks a subscription, names it, and counts it as in use.
func (r *registry) admit(sub Subscription) (Subscription, error) {
	hint := cmp.Or(sub.NameHint, sub.Title)
	sub, err := asReadBack(sub)
	if err != nil {
		return sub, err
	}
	key := urlKey(sub.URL)
	if feed, ok := r.subscribed[key]; ok {
		return sub, &DuplicateError{Feed: feed}
	}
	if file := r.claimed[sub.Name]; file != "" {
		return sub, fmt.Errorf("the name %q is in use by %s/%s", sub.Name, storefs.SubscriptionsDir, file)
	}
	if sub.Name == "" {
		if sub.Name = r.former[key]; sub.Name == "" || r.claimed[sub.Name] != "" {
			sub.Name = r.free(suggestName(hint, sub.URL))
		}
		if _, err := asReadBack(sub); err != nil { // the name may have made it too large
			return sub, err
		}
	}
	sub.File = sub.Name + ".xml"
	r.subscribed[key], r.claimed[sub.Name] = sub.Name, sub.File
	return sub, nil
}

// asReadBack holds a subscription to the rules for files.
func asReadBack(sub Subscription) (Subscription, error) {
	sub, err := decodeSubscription(sub.encode())
	if at, ok := errors.AsType[*lineError](err); ok {
		err = at.err // of a file that nobody has seen
	}
	return sub, err
}

// suggestName makes a name from hint, or else from the host of a valid URL.
func suggestName(hint, address string) string {
	if name := storefs.Slug(hint); name != storefs.Slug("") {
		return name
	}
	u, _ := parseFeedURL(address)
	return storefs.FeedName(strings.TrimPrefix(strings.ToLower(u.Hostname()), "www."))
}

// free returns name, or if that is in use, name-2, name-3 and so on.
func (r *registry) free(name string) string {
	stem := fmt.Sprintf("%.40s", name) // a slug of full length has no room for a number
	for r.claimed[name] != "" || r.stored[name] {
		r.suffix[stem] = max(r.suffix[stem], 1) + 1
		name = storefs.FeedName(strings.TrimRight(stem, "-") + "-" + strconv.Itoa(r.suffix[stem]))
	}
	return name
}
