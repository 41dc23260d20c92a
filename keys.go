package rssd

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/storefs"
)

// The address of a private feed holds a key. An update masks it in all that it
// writes, and puts it back into the entries that it reads. So matching, judging and
// full text see what the publisher sent, and ids and hashes are made from that.

// noteKeys adds the keys of addresses at which the feed is found. The order gives
// each key its mask, so the subscription's own address comes first.
func (u *update) noteKeys(addresses ...string) {
	u.addresses, u.keys = append(u.addresses, addresses...), u.keys.With(addresses...)
	u.state.Move.From, u.state.Move.To = u.keys.Unmask(u.state.Move.From), u.keys.Unmask(u.state.Move.To)
}

// hasAddress reports whether feed.xml is that of a subscription's URL, key and all.
func (u *update) hasAddress(sub *Subscription) bool {
	return u.feed.URL == sub.PublicURL() && u.feed.KeyHash == urlkey.Of(sub.URL).Hash()
}

func (u *update) setAddress(sub *Subscription) {
	u.feed.URL, u.feed.KeyHash = sub.PublicURL(), urlkey.Of(sub.URL).Hash()
}

// mask makes a revision fit to be stored.
func (u *update) mask(e *entry.Entry) {
	if u.keys != nil {
		e.Link, e.FeedURL = urlkey.Defuse(e.Link), u.feed.URL
		e.MaskKeys(u.addresses...)
	}
}

// unmask makes a stored revision what the publisher would send with today's keys.
func (u *update) unmask(e *entry.Entry) {
	if u.keys == nil {
		return
	}
	// The link may be requested, and a former host must not get the present one's key.
	link, moved := e.Link, fetch.Host(e.FeedURL) != fetch.Host(u.addresses[0])
	if e.MaskKeys(); e.Rewritten {
		e.UnmaskKeys(u.addresses...)
	}
	if moved {
		e.Link = link
	}
}

// A rekeyed history gives earlier revisions the enclosures and pictures of the new
// one, where they differ only in a key that was renewed. That is no edit.
type rekeyed struct {
	*archive.Archive
	keys urlkey.Keys
}

func (r rekeyed) Whole(e *entry.Entry, revision int) (entry.Entry, bool) {
	before, ok := r.Archive.Whole(e, revision)
	if before.Keyed {
		now, then := e.FileURLs(), before.FileURLs()
		for i := range min(len(now), len(then)) {
			if r.keys.SameButForKeys(*now[i], *then[i]) {
				*then[i] = *now[i]
			}
		}
	}
	return before, ok
}

// closeFolder lets only its owner into the folder of a feed that has a key, before
// anything is written to it.
func (u *update) closeFolder() {
	if u.keys == nil && u.feed.KeyHash == "" {
		return
	}
	folder := storefs.FeedDir(u.name)
	if _, err := fs.Stat(u.store.fsys, folder); err != nil {
		u.store.fsys.Mkdir(storefs.StoreDir) // if these fail, the write will say why
		u.store.fsys.Mkdir(folder)
	}
	u.store.closeToOthers(folder)
}

// closeToOthers does what it can: not every file system has modes.
func (s *Store) closeToOthers(name string) {
	path := filepath.Join(s.root, name)
	if info, err := os.Stat(path); err == nil && info.Mode()&0o077 != 0 {
		os.Chmod(path, info.Mode()&^0o077)
	}
}

// MoveTo gives the subscription another URL. If that is on another host it drops
// the headers, which were meant for the former one.
func (s *Subscription) MoveTo(address string) {
	from, fromErr := url.Parse(s.URL)
	to, toErr := url.Parse(address)
	if cmp.Or(fromErr, toErr) != nil || !fetch.SharesSecrets(from, to) {
		s.Headers = nil
	}
	s.URL = address
}
