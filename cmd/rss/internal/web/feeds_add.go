package web

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
)

// Offers are the subscriptions of the latest previews. A page has only a ticket for
// one, since its address may hold a key or a password.
type offers struct {
	mu     sync.Mutex
	latest []offer
}

type offer struct {
	ticket string
	sub    rssd.Subscription
	read   bool // else it is only an address to preview
}

func (o *offers) add(sub rssd.Subscription, read bool) (ticket string) {
	const most = 100
	o.mu.Lock()
	defer o.mu.Unlock()
	ticket = rand.Text()
	o.latest = append(o.latest[max(0, len(o.latest)-most):], offer{ticket, sub, read})
	return ticket
}

func (o *offers) find(ticket string) (offer, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.IndexFunc(o.latest, func(o offer) bool { return o.ticket == ticket })
	if i < 0 {
		return offer{}, fault.Refusef(http.StatusGone, "This preview has expired. Go to Feeds, and enter the address again.")
	}
	return o.latest[i], nil
}

type previewPage struct {
	Found   rssd.Discovery // with no URL, and only its first items
	Address string         // with no key or password
	Typed   string         // for another try, unless it has one of those
	Problem string         // why there is nothing to subscribe to
	NoFeed  bool           // it is a page, which can be followed as a whole
	Known   string         // the feed that has this address already
	Others  []otherFeed
	Ticket  string
}

// Opening returns as much of an item's text as is shown: more, if it is the only one.
func (p previewPage) Opening(text string) string {
	if p.Found.Items == 1 {
		return cli.Shorten(text, 1000)
	}
	return cli.Shorten(text, 160)
}

type otherFeed struct{ Address, Ticket string }

// preview shows what is at the address in the field url, or at that of an earlier preview.
func (m *manager) preview(w http.ResponseWriter, r *http.Request) error {
	const glimpses = 8
	sub := rssd.Subscription{URL: strings.TrimSpace(r.PostFormValue("url"))}
	if ticket := r.PostFormValue("ticket"); ticket != "" {
		earlier, err := m.offers.find(ticket)
		if err != nil {
			return err
		}
		sub.URL = earlier.sub.URL
	}
	sub.Page, sub.PublicOnly = rssd.PageMode(r.PostFormValue("page")), !m.AllowPrivate

	var p previewPage
	found, err := lookAt(r.Context(), sub)
	p.NoFeed = errors.Is(err, rssd.ErrNotFound)
	if list, ok := errors.AsType[*rssd.PageListError](err); ok {
		found, err = list.Discovery, nil
	}
	if err != nil {
		p.Problem, p.Ticket = err.Error(), m.offers.add(sub, false)
		if sub.PublicURL() == sub.URL && !strings.Contains(sub.URL, "@") {
			p.Typed = sub.URL
		}
		return m.show(w, r, page{Title: "Add a feed", Template: "feeds-preview", Data: p})
	}

	sub.URL, sub.Page, sub.NameHint = found.URL, found.Page, found.Title
	p.Address, p.Ticket = sub.PublicURL(), m.offers.add(sub, true)
	p.Found = rssd.Discovery{Title: found.Title, Items: found.Items, Page: found.Page, Preview: found.Preview[:min(glimpses, len(found.Preview))]}
	for _, address := range found.Others {
		other := rssd.Subscription{URL: address}
		p.Others = append(p.Others, otherFeed{other.PublicURL(), m.offers.add(other, false)})
	}
	subs, _, _ := rssd.Subscriptions(m.Root) // subscribing will tell of an error
	if i := slices.IndexFunc(subs, func(own rssd.Subscription) bool { return rssd.SameURL(own.URL, sub.URL) }); i >= 0 {
		p.Known = subs[i].Name
	}
	return m.show(w, r, page{Title: "Add a feed", Template: "feeds-preview", Data: p})
}

// lookAt reads what a subscription, with its URL as it was typed, would follow.
func lookAt(ctx context.Context, sub rssd.Subscription) (rssd.Discovery, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("there was no answer within a minute"))
	defer cancel()
	var found rssd.Discovery
	var err error
	switch opts := (&rssd.Options{PublicOnly: sub.PublicOnly}); {
	case sub.URL == "":
		err = errors.New("enter the address of a site or of its feed")
	case strings.HasPrefix(strings.ToLower(sub.URL), "file:"):
		err = errors.New("a file cannot be added here; if it is yours, give it to rssd add")
	case sub.Page == "":
		found, err = rssd.Discover(ctx, sub.URL, opts)
	default:
		found, err = rssd.Preview(ctx, sub, opts)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return found, err
}

func (m *manager) subscribe(w http.ResponseWriter, r *http.Request) error {
	offered, err := m.offers.find(r.PostFormValue("ticket"))
	if err != nil {
		return err
	} else if !offered.read {
		return fault.Refusef(http.StatusBadRequest, "This address has had no preview.")
	}
	sub := offered.sub
	sub.Title, sub.Tags = strings.TrimSpace(r.PostFormValue("title")), typedTags(r.PostFormValue("tags"), nil)
	sub, err = rssd.Subscribe(m.Root, sub)
	if known, ok := errors.AsType[*rssd.DuplicateError](err); ok { // as when the button is pressed twice
		sub.Name = known.Feed
	} else if err != nil {
		return err
	}
	m.startRefresh(sub.Name)
	return toRefreshing(w, r, sub.Name)
}
