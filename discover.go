package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/discover"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/urlkey"
)

// A Discovery is a feed that [Discover] has fetched and read.
type Discovery struct {
	URL    string // to subscribe to; it keeps a user and password that were given for its host
	Title  string
	Items  int      // how many it lists at present
	Others []string // further feeds that the page names, not tried
	Older  string   // its page of older items, if it names one, with keys masked; see [Engine.PollHistory]
}

// Discover finds the feed at an address: the document itself, or if that is a
// web page, the nearest of its feeds that works. If the page names none, a few
// usual addresses on its site are tried. An address with no scheme is
// tried with https, and if that cannot connect and it has no password, with
// http. Of opts, which may be nil, Transport and Timeout apply.
//
// The error wraps [ErrNotFound] if a page has no working feed, and an
// [*entry.Failure] if the address could not be fetched, unless its server asked
// for a pause. It holds no password or key.
func Discover(ctx context.Context, address string, opts *Options) (Discovery, error) {
	client := newClient(opts)
	defer client.CloseIdle()

	var first error
	for _, address := range discover.Spellings(address) {
		if _, err := feedsd.ParseURL(address); err != nil {
			return Discovery{}, err
		}
		found, err := discoverAt(ctx, client, address)
		if err == nil {
			return found, nil
		}
		err = maskedError{fmt.Errorf("%s: %w", feedsd.WithoutUser(address), err), urlkey.Of(address)}
		if failure, ok := errors.AsType[*entry.Failure](err); !ok || failure.Kind != entry.FailureNetwork {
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

// DiscoverFile reads the feed at a file URL, which [Discover] refuses. Call it only
// with an address from the user whose files they are.
func DiscoverFile(ctx context.Context, address string) (Discovery, error) {
	resp, err := newClient(nil).ReadFile(ctx, address)
	if err != nil {
		return Discovery{}, err
	}
	defer resp.Close()
	found, err := readDiscovery(address, resp)
	if err != nil {
		return Discovery{}, fmt.Errorf("%s: %w", address, err)
	}
	return found, nil
}

func discoverAt(ctx context.Context, client *fetch.Client, address string) (Discovery, error) {
	page, err := client.Get(ctx, fetch.Request{URL: address})
	if err != nil {
		return Discovery{}, err
	}
	found, err := readDiscovery(address, page)
	if !errors.Is(err, feed.ErrNotAFeed) {
		page.Close()
		return found, err
	}
	links := discover.Links(page.Body, page.URL)
	guessed := len(links) == 0
	if guessed {
		links = discover.Guesses(page.Body, page.URL)
	}
	page.Close()

	var causes []string
	for i, link := range links {
		resp, err := client.Get(ctx, fetch.Request{URL: link, Home: address, Guarded: page.Public})
		if err == nil {
			found, err = readDiscovery(discover.WithUserOf(address, link), resp)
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
		return Discovery{}, fmt.Errorf("feed %w, nor a link to one (%v)", ErrNotFound, err)
	}
	return Discovery{}, fmt.Errorf("feed %w: none that the page links to works (%s)", ErrNotFound, strings.Join(causes, "; "))
}

// isMiss reports whether an error says only that no feed is at an address, and
// not that its server is in trouble or has had enough.
func isMiss(err error) bool {
	if failure, ok := errors.AsType[*entry.Failure](err); ok {
		return failure.Kind == entry.FailureRedirect ||
			strings.HasPrefix(failure.Kind, "http-4") && failure.Kind != entry.FailureHTTP(http.StatusTooManyRequests)
	}
	return errors.Is(err, feed.ErrNotAFeed)
}

func readDiscovery(address string, resp *fetch.Response) (Discovery, error) {
	doc, err := feed.Parse(resp.Body, resp.Header.Get("Content-Type"), resp.URL)
	if err != nil {
		return Discovery{}, err
	}
	keys := urlkey.Of(address, resp.URL, doc.Older)
	return Discovery{URL: address, Title: keys.Mask(doc.Title), Items: len(doc.Items), Older: keys.Mask(doc.Older)}, nil
}
