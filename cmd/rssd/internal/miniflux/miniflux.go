// Package miniflux reads the feeds, articles and marks of a Miniflux account through
// its REST API. It changes nothing there.
//
// A request that fails in a way that may pass is repeated five times, over 15 seconds
// or as long as the server asks. The token goes only to the host and port that were named.
package miniflux

import (
	"context"
	"errors"
	"fmt"
	"html"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
)

const pageSize = 100

// Read returns the account's feeds. Their articles are fetched as they are asked for.
func Read(ctx context.Context, address, token string) ([]moving.Feed, error) {
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("set MINIFLUX_TOKEN to an API key, which Miniflux makes under Settings > API Keys")
	}
	c, err := newClient(address, token)
	if err != nil {
		return nil, err
	}
	var listed []object
	if err := c.get(ctx, "feeds", nil, &listed); err != nil {
		return nil, err
	}
	var user object
	if err := c.get(ctx, "me", nil, &user); err != nil {
		return nil, err
	}
	feeds := make([]moving.Feed, len(listed))
	for i, f := range listed {
		list, err := rssd.ReadFeedList(strings.NewReader(asOPML(f, user)))
		if err != nil || len(list) == 0 {
			return nil, fmt.Errorf("feed %d of Miniflux cannot be read", i+1)
		}
		id, _ := f["id"].(float64)
		feeds[i] = moving.Feed{ListedFeed: list[0], Articles: c.articles(ctx, int64(id), f.text("site_url"))}
		feeds[i].Line = 0
	}
	return feeds, nil
}

// An object is a feed or a user, as the API gives it.
type object map[string]any

// text returns a string or a boolean as text, and nothing for any other value.
func (o object) text(key string) string {
	switch o[key].(type) {
	case string, bool:
		return fmt.Sprint(o[key])
	}
	return ""
}

// settings are those that bear on what is fetched or shown.
var settings = strings.Fields(`disabled crawler blocklist_rules keeplist_rules block_filter_entry_rules keep_filter_entry_rules
	scraper_rules rewrite_rules urlrewrite_rules user_agent cookie username password proxy_url fetch_via_proxy
	allow_self_signed_certificates hide_globally ignore_entry_updates`)

// asOPML writes a feed as the newest Miniflux exports it, so that its settings are
// translated in one place. Older ones export no settings, and none the user's own rules.
func asOPML(feed, user object) string {
	category, _ := feed["category"].(map[string]any)
	attrs := map[string]string{"xmlUrl": feed.text("feed_url"), "text": feed.text("title")}
	for _, key := range settings {
		value := feed.text(key)
		if strings.HasSuffix(key, "_filter_entry_rules") {
			value = user.text(key) + "\n" + value
		}
		attrs["miniflux:"+strings.ReplaceAll(key, "_", "")] = value
	}
	var outline strings.Builder
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		fmt.Fprintf(&outline, ` %s="%s"`, name, html.EscapeString(attrs[name]))
	}
	folder := object(category).text("title")
	folder = strings.ToValidUTF8(folder[:min(len(folder), 256)], "") // a list with a longer one is refused
	return fmt.Sprintf(`<opml><outline text="%s"><outline%s/></outline></opml>`, html.EscapeString(folder), &outline)
}

// articles pages by id, which holds while entries come and go.
func (c *client) articles(ctx context.Context, feed int64, site string) iter.Seq2[[]rssd.KeptItem, error] {
	return func(yield func([]rssd.KeptItem, error) bool) {
		var batch []rssd.KeptItem
		var size int
		for last := int64(0); ; {
			var page struct{ Entries []article }
			err := c.get(ctx, "entries", url.Values{
				"feed_id": {strconv.FormatInt(feed, 10)}, "after_entry_id": {strconv.FormatInt(last, 10)},
				"order": {"id"}, "direction": {"asc"}, "limit": {strconv.Itoa(pageSize)},
			}, &page)
			for _, a := range page.Entries {
				if a.ID <= last {
					err = errors.New("the server does not give its entries in order")
					break
				}
				batch, size, last = append(batch, a.kept(site)), size+len(a.Content), a.ID
			}
			if err != nil {
				yield(nil, err)
				return
			}
			ended := len(page.Entries) == 0
			if len(batch) > 0 && (ended || len(batch)+pageSize > moving.BatchSize || size > moving.BatchBytes) {
				slices.Reverse(batch)
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
			if ended {
				return
			}
		}
	}
}
