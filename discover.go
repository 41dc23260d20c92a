package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/discover"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/page"
	"github.com/rssd-dev/rssd/internal/urlkey"
)

// A Discovery is a feed or a page that was fetched and read.
type Discovery struct {
	URL    string // to subscribe to; it keeps a user and password that were given for its host
	Title  string
	Items  int      // how many it lists at present
	Others []string // further feeds that the page names, not tried
	Older  string   // its page of older items, if it names one, with keys masked; see [Engine.PollHistory]

	Page    PageMode      // to subscribe with; empty for a feed
	Preview []PreviewItem // its first 200 items, in its order
}

// A PreviewItem is an item as a preview shows it: in plain text, and with keys masked.
type PreviewItem struct {
	Title, Link, Image, Text string
	Published                time.Time // zero if it has no date
}

// A PageListError is the error of [Discover] for a page that has no working feed, but
// has a list of posts. It wraps [ErrNotFound].
type PageListError struct {
	Discovery // subscribe to its URL with its Page, if the user agrees
	err       error
}

func (e *PageListError) Error() string { return e.err.Error() }
func (e *PageListError) Unwrap() error { return e.err }

// Discover finds the feed at an address: the document itself, or if that is a
// web page, the nearest of its feeds that works. If the page names none, a few
// usual addresses on its site are tried. An address with no scheme is
// tried with https, and if that cannot connect and it has no password, with
// http. Of opts, which may be nil, Transport, Timeout and PublicOnly apply.
//
// The error wraps [ErrNotFound] if a page has no working feed, and a [*PageListError] too if it has a list of posts.
// It wraps an [*entry.Failure] if the address could not be fetched, unless its server asked
// for a pause. It holds no password or key.
func Discover(ctx context.Context, address string, opts *Options) (Discovery, error) {
	client := newClient(opts)
	defer client.CloseIdle()
	return trySpellings(address, func(address string) (Discovery, error) { return discoverAt(ctx, client, address) })
}

// Preview reads the feed or page of a subscription as a first poll would, with its
// headers and filters, and stores nothing. It looks for no other feed. The URL may lack
// its scheme, as for [Discover], but if it starts with "file:", that file is read, unless
// opts has PublicOnly. A bad value gives a [*SubscriptionError], before any request.
func Preview(ctx context.Context, sub Subscription, opts *Options) (Discovery, error) {
	client := newClient(opts)
	defer client.CloseIdle()
	isFile := sub.isFile() // as it was given, which is what a caller can check; not "feed:file:…"
	get := func(sub *Subscription) (*fetch.Response, error) {
		if isFile {
			return client.ReadFile(ctx, sub.URL)
		}
		return sub.get(ctx, client, sub.URL, false)
	}
	read := func(address string) (Discovery, error) {
		sub.URL = address
		sub, err := asReadBack(sub)
		if err != nil {
			return Discovery{}, err
		}
		resp, err := get(&sub)
		if err != nil {
			return Discovery{}, err
		}
		defer resp.Close()
		found, err := readDiscovery(&sub, resp)
		if err != nil && isFile {
			err = fmt.Errorf("%s: %w", sub.URL, err)
		}
		return found, err
	}
	if isFile {
		return read(sub.URL)
	}
	return trySpellings(sub.URL, read)
}

// DiscoverFile is [Preview] for a file URL, which [Discover] refuses. Call it only
// with an address from the user whose files they are.
func DiscoverFile(ctx context.Context, address string) (Discovery, error) {
	if !fetch.IsFile(address) {
		return Discovery{}, faultIn("url", "it must start with file:")
	}
	return Preview(ctx, Subscription{URL: address}, nil)
}

// trySpellings reads what a typed address may mean, until a server answers.
func trySpellings(address string, read func(address string) (Discovery, error)) (Discovery, error) {
	var first error
	for _, address := range discover.Spellings(address) {
		if _, err := feedsd.ParseURL(address); err != nil {
			return Discovery{}, err
		}
		found, err := read(address)
		if err == nil {
			return found, nil
		}
		err = maskedError{fmt.Errorf("%s: %w", feedsd.WithoutUser(address), err), urlkey.Of(address)}
		if fetch.KindOf(err) != entry.FailureNetwork {
			return Discovery{}, err
		}
		first = cmp.Or(first, err)
	}
	return Discovery{}, first
}

// A maskedError hides keys in its message, since a server's words may repeat them.
type maskedError struct {
	err  error
	keys urlkey.Keys
}

func (e maskedError) Error() string { return e.keys.Mask(e.err.Error()) }
func (e maskedError) Unwrap() error { return e.err }

func discoverAt(ctx context.Context, client *fetch.Client, address string) (Discovery, error) {
	home, err := client.Get(ctx, fetch.Request{URL: address})
	if err != nil {
		return Discovery{}, err
	}
	found, err := readDiscovery(&Subscription{URL: address}, home)
	if !errors.Is(err, feed.ErrNotAFeed) {
		home.Close()
		return found, err
	}
	links := discover.Links(home.Body, home.URL)
	guessed := len(links) == 0
	if guessed {
		links = discover.Guesses(home.Body, home.URL)
	}
	asPage := fetch.Response{URL: home.URL, Header: home.Header, Body: slices.Clone(home.Body)}
	home.Close()

	var causes []string
	for i, link := range links {
		resp, err := client.Get(ctx, fetch.Request{URL: link, Home: address, Guarded: home.Public})
		if err == nil {
			found, err = readDiscovery(&Subscription{URL: discover.WithUserOf(address, link)}, resp)
			resp.Close()
		}
		if err == nil {
			if !guessed {
				found.Others = slices.Clip(links[i+1:])
			}
			return found, nil
		}
		if guessed && !isMiss(err) {
			break
		}
		causes = append(causes, urlkey.Of(link).Mask(link+": "+err.Error()))
	}
	switch {
	case ctx.Err() != nil:
		return Discovery{}, ctx.Err()
	case guessed:
		err = fmt.Errorf("feed %w, nor a link to one (%v)", ErrNotFound, err)
	default:
		err = fmt.Errorf("feed %w: none that the page links to works (%s)", ErrNotFound, strings.Join(causes, "; "))
	}
	return Discovery{}, withOffer(err, address, &asPage)
}

// withOffer adds to the error for a page with no feed what else there is to follow.
func withOffer(noFeed error, address string, resp *fetch.Response) error {
	list, err := readDiscovery(&Subscription{URL: address, Page: PageList}, resp)
	switch {
	case err == nil:
		return &PageListError{list, noFeed}
	case errors.Is(err, page.ErrNeedsScript):
		return fmt.Errorf("%w; %v", noFeed, err)
	}
	return noFeed
}

// isMiss reports whether an error says only that no feed is at an address, and
// not that its server is in trouble or has had enough.
func isMiss(err error) bool {
	kind := fetch.KindOf(err)
	return errors.Is(err, feed.ErrNotAFeed) || kind == entry.FailureRedirect ||
		strings.HasPrefix(kind, "http-4") && kind != entry.FailureHTTP(http.StatusTooManyRequests)
}

func readDiscovery(sub *Subscription, resp *fetch.Response) (Discovery, error) {
	const mostGlimpses = 200
	doc, err := sub.document(resp, nil)
	if err == nil {
		err = doc.ReadItems(nil)
	}
	if err != nil {
		return Discovery{}, err
	}
	keys := urlkey.Of(sub.URL, resp.URL, doc.Older)
	found := Discovery{URL: sub.URL, Title: keys.Mask(doc.Title), Older: keys.Mask(doc.Older), Page: sub.Page}
	for _, listed := range doc.Items {
		it, shown := listed.Item, len(found.Preview) < mostGlimpses
		if shown || len(sub.Skip)+len(sub.Only) > 0 {
			it = listed.Map()
		}
		if !sub.wants(it) {
			continue
		}
		found.Items++
		if shown {
			found.Preview = append(found.Preview, PreviewItem{keys.Mask(it.Title), keys.Mask(it.Link), keys.Mask(it.Image), keys.Mask(it.Body.PlainText()), it.Published})
		}
	}
	return found, nil
}
