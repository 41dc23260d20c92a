package rssd

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/rssd-dev/rssd/internal/feedlist"
	"github.com/rssd-dev/rssd/internal/urlkey"
)

// A ListedFeed is one entry in another reader's list of feeds. If it has neither
// Skipped nor Err, it is one to subscribe to.
type ListedFeed struct {
	Subscription // a list gives the URL, Title and Tags, and the settings that carry over

	Line    int    // where it first stands in the list
	Skipped error  // why there is nothing to add, as for an empty folder
	Err     error  // why it is a feed that cannot be used
	Note    string // what of it is left behind, if anything

	// Search is set, beside Skipped, for a query feed of newsboat that translates
	// exactly. It is for the caller to pass to [Marks.SaveSearch].
	Search *SavedSearch
}

// Label names the entry in a message. It holds no password or key, even if the URL is
// not valid.
func (f ListedFeed) Label() string { return feedlist.Feed{URL: f.URL, Title: f.Title}.Label() }

// refuseUnusable keeps a list, which anyone may have written, from naming a file.
// It also refuses an address with a masked key, which could never be polled.
func (f *ListedFeed) refuseUnusable() {
	sub, _ := asReadBack(Subscription{URL: f.URL}) // which drops characters that could hide the scheme
	switch {
	case f.Skipped != nil || f.Err != nil:
	case sub.isFile():
		f.Err = faultIn("url", "a list cannot name a file; if it is yours, give it to rssd add")
	case urlkey.IsMasked(f.URL):
		f.Err = faultIn("url", "its key was left out of the list; add the feed with its whole address")
	}
}

// ReadFeedList reads OPML, newsboat's urls file, or addresses as people type them or
// save them from a spreadsheet, and tells them apart by their content.
// Folders and categories become tags. A URL that is listed more than
// once gives one ListedFeed, with all its tags. A file URL gives an Err, as does one
// whose key is masked; it is for [Import] to check the others.
//
// The error concerns the list as a whole, such as one that is cut off, or has
// over 16 MiB or 50,000 entries.
func ReadFeedList(r io.Reader) ([]ListedFeed, error) {
	feeds, err := feedlist.Read(r)
	if err != nil {
		return nil, err
	}
	list := make([]ListedFeed, len(feeds))
	for i, f := range feeds {
		sub := Subscription{URL: f.URL, Title: f.Title, Tags: f.Tags, Page: PageMode(f.Page), Select: f.Select}
		sub.Paused, sub.FullText, sub.Skip, sub.Only = f.Paused, f.FullText, filtersOf(f.Block), filtersOf(f.Keep)
		list[i] = ListedFeed{Subscription: sub, Line: f.Line, Skipped: f.Skip, Err: f.Err, Note: f.Note, Search: (*SavedSearch)(f.Search)}
		list[i].refuseUnusable()
	}
	return list, nil
}

func filtersOf(rules []feedlist.Rule) (filters []Filter) {
	for _, rule := range rules {
		filters = append(filters, Filter(rule))
	}
	return filters
}

// Import subscribes to the feeds of a list as [SubscribeAll] does, and returns a
// copy of the list that says what became of each. One that was added has its
// Name and File. One that the root has already has a [*DuplicateError] in Skipped,
// so Import is safe to repeat. One that is invalid has a [*SubscriptionError] in
// Err, and costs no other.
func Import(root string, list []ListedFeed) ([]ListedFeed, error) {
	list = slices.Clone(list)
	var tried []*ListedFeed
	var subs []Subscription
	for i := range list {
		f := &list[i]
		f.refuseUnusable()
		if f.Skipped == nil && f.Err == nil {
			tried, subs = append(tried, f), append(subs, f.Subscription)
		}
	}
	added, refused, err := SubscribeAll(root, subs)
	if err != nil {
		return nil, err
	}
	for i, f := range tried {
		switch duplicate, known := errors.AsType[*DuplicateError](refused[i]); {
		case known:
			f.Skipped = duplicate
		case refused[i] != nil:
			f.Err = refused[i]
		default:
			f.Subscription, added = added[0], added[1:]
		}
	}
	return list, nil
}

// WriteOPML writes subscriptions as OPML 2.0, with their URLs, titles, tags and how a
// page is read, and no password or header. A URL keeps its key. From stored, which is what [Reader.Feeds] gives and
// may be nil, it takes each feed's site, and its title if the subscription has none.
func WriteOPML(w io.Writer, subs []Subscription, stored []FeedInfo) error {
	byName := make(map[string]FeedInfo, len(stored))
	for _, info := range stored {
		byName[info.Name] = info
	}
	feeds := make([]feedlist.Feed, len(subs))
	for i, sub := range subs {
		info := byName[sub.Name]
		feeds[i] = feedlist.Feed{URL: sub.address(), Title: cmp.Or(sub.Title, info.Title), Site: info.Link, Tags: sub.Tags, Page: string(sub.Page), Select: sub.Select}
	}
	return feedlist.WriteOPML(w, feeds)
}
