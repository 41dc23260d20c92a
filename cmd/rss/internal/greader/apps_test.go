package greader

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// These tests make the requests of each app's sync, and read the answers as it does.

const (
	allItems    = "s=" + state + "reading-list"
	unreadItems = allItems + "&xt=" + state + "read"
)

// signIn logs in, and makes the calls with which an app begins.
func (w *world) signIn(calls ...string) {
	_, body := w.request("/api/greader.php/accounts/ClientLogin", "Email=me&Passwd="+url.QueryEscape(password))
	_, token, _ := strings.Cut(body, "Auth=")
	w.token = strings.TrimSpace(token)
	for _, name := range calls {
		w.call(name+"?output=json", "")
	}
}

// refs returns the ids of all pages of a stream.
func (w *world) refs(query string) (ids []string) {
	for next := ""; ; {
		p := decode[page](w, w.call("stream/items/ids?output=json&"+query+"&c="+next, ""))
		for _, ref := range p.ItemRefs {
			ids = append(ids, ref.ID)
		}
		if next = p.Continuation; next == "" {
			return ids
		}
	}
}

func (w *world) contents(ids []string) page {
	return decode[page](w, w.call("stream/items/contents", "output=json&i="+strings.Join(ids, "&i=")))
}

func (w *world) stream(rest string) page { return decode[page](w, w.call("stream/contents"+rest, "")) }

func (w *world) subscribed() []subscription {
	return decode[struct{ Subscriptions []subscription }](w, w.call("subscription/list?output=json", "")).Subscriptions
}

// It reads up to the item that was first last time, from that item's rounded time on.
func TestFluentReader(t *testing.T) {
	w := newWorld(t)
	w.signIn("user-info", "subscription/list")
	var first jsonItem
	sync := func() string {
		p := w.stream(fmt.Sprintf("?output=json&n=250&ot=%.0f", math.Round(float64(first.CrawlMsec)/1000)))
		if i := slices.IndexFunc(p.Items, func(it jsonItem) bool { return it.ID == first.ID }); i >= 0 {
			p.Items = p.Items[:i]
		}
		if len(p.Items) > 0 {
			first = p.Items[0]
		}
		return p.days()
	}
	w.same("at first", "5 4 3 2 1", sync())
	for _, n := range []int{9, 8, 7, 6} { // each is older than the last
		w.Put(w.Post("news", n, "Late", ""))
		w.same("a late post", strconv.Itoa(n), sync())
	}
	w.same("nothing new", "", sync())
	w.call("mark-all-as-read", "s=feed/news")
	w.same("unread", "5 3 1", w.contents(w.refs(unreadItems+"&n=1000")).days())
}

// It matches items with ids as text, and fails on a second folder or an empty title.
func TestReadrops(t *testing.T) {
	w := newWorld(t)
	w.Put(w.Post("news", 6, "", `<p><img src="https://example.org/6.jpg"></p>`))
	w.signIn("token", "user-info", "tag/list")
	for _, s := range w.subscribed() {
		if len(s.Categories) > 1 {
			t.Errorf("%s is in %v", s.ID, s.Categories)
		}
	}
	var unread, items []string
	for _, id := range w.refs(unreadItems + "&n=2500") {
		n, err := strconv.ParseUint(id, 10, 53)
		w.must(err)
		unread = append(unread, fmt.Sprintf("%s%0*x", longIDPrefix, len(id), n))
	}
	for _, it := range w.stream("/" + state + "reading-list?xt=" + state + "read&xt=" + state + "starred&n=2500").Items {
		if items = append(items, it.ID); it.Title == "" {
			t.Errorf("%s has no title", it.ID)
		}
	}
	w.same("the unread", items, unread)
	w.call("edit-tag", "T=x&a="+state+"starred&i="+items[0])
	w.same("the starred", "6", w.stream("/"+state+"starred?n=1000").days())
}

// It learns what was read elsewhere from the read entries of the last month.
func TestReadYou(t *testing.T) {
	w := newWorld(t)
	w.signIn("user-info", "subscription/list")
	w.same("at first", "5 4 3 2 1", w.contents(w.refs(unreadItems+"&n=2")).days())
	readSince := func(t time.Time) string {
		return w.contents(w.refs(fmt.Sprint("s=", state, "read&n=1&ot=", t.UnixMicro()))).days()
	}
	w.mark(rssd.MarkRead, "blog:3")
	pause(0)
	between := time.Now()
	w.mark(rssd.MarkRead, "blog:2")
	w.mark(rssd.MarkRead, "news:2")
	w.same("read in the last month", "3 2 1", readSince(between.AddDate(0, -1, 0)))
	w.same("read lately", "3 2", readSince(between))
	w.same("new", "", w.days(fmt.Sprint("ot=", between.Unix())))
}

// It fetches the items that it lacks by id, and takes 401 and 403 for a wrong password.
func TestNetNewsWire(t *testing.T) {
	w := newWorld(t)
	w.signIn("tag/list", "subscription/list", "token")
	ids := w.refs(allItems + "&n=1000&ot=" + day(3) + ".5")
	for i, id := range ids {
		n, _ := strconv.Atoi(id)
		ids[i] = fmt.Sprintf("%s%x", longIDPrefix, n)
	}
	w.same("the items", "5 4 3", w.contents(ids).days())
	w.call("edit-tag", "T=x&a="+state+"read&i="+strings.Join(ids, "&i="))
	w.same("unread", "2 1", w.contents(w.refs(unreadItems+"&n=1000")).days())
	status, _ := w.request(api+"subscription/quickadd", "T=x&quickadd=https://example.org/feed")
	w.same("a refusal", 422, status)
}

// It names items by their bare hexadecimal ids.
func TestCapyReader(t *testing.T) {
	w := newWorld(t)
	w.signIn("subscription/list", "tag/list", "token")
	var ids []string
	for _, id := range w.refs(unreadItems + "&n=10000") {
		n, _ := strconv.Atoi(id)
		ids = append(ids, fmt.Sprintf("%016x", n))
	}
	w.same("the items", "5 4 3 2 1", w.contents(ids).days())
	w.call("edit-tag", "T=x&a="+state+"starred&i="+ids[1])
	w.same("the starred", "4", w.contents(w.refs("s="+state+"starred&n=10000")).days())
}

// It goes feed by feed, and can export the list.
func TestRSSGuard(t *testing.T) {
	w := newWorld(t)
	const private = "https://example.org/feed?key=hush"
	w.Write(storefs.FeedFile("news"), (&entry.Feed{Name: "news", Title: "R&D", URL: private, Link: private}).XML())
	w.signIn("token", "tag/list")
	var days, exported []string
	for _, s := range w.subscribed() {
		days = append(days, w.contents(w.refs("n=2000000&s="+url.QueryEscape(s.ID))).days())
	}
	w.same("by feed", []string{"5 3 1", "", "4 2"}, days)
	opml := w.call("subscription/export", "")
	listed, err := rssd.ReadFeedList(strings.NewReader(opml))
	w.must(err)
	for _, f := range listed {
		exported = append(exported, f.URL)
	}
	slices.Sort(exported)
	w.same("the export", []string{"https://example.org/blog.xml", "https://example.org/down.xml", "https://example.org/feed?key=HIDDEN-KEY"}, exported)
	w.same("has the key", false, strings.Contains(opml, "hush"))
}

func TestIconsAndPictures(t *testing.T) {
	w := newWorld(t)
	w.Feed(entry.Feed{Name: "news", Link: "https://example.org:8443/town/?page=1"}, 2, nil)
	w.same("the icon", "https://example.org:8443/favicon.ico", w.subscribed()[2].IconURL)

	const picture, shown = "https://example.org/t.jpg?a&b", `<img src="https://example.org/t.jpg?a&amp;b"`
	for n, c := range []struct {
		body             string
		inBody, attached int
	}{
		{"<p>A video.</p>", 1, 0},
		{"<p>" + shown + "></p>", 1, 0},
		{`<p><img src="https://example.org/other.jpg"></p>`, 0, 1},
	} {
		e := w.Post("blog", 10+n, "Post", c.body)
		e.Image = picture
		w.Put(e)
		it := w.stream("?n=1").Items[0]
		w.same(c.body, []int{c.inBody, c.attached}, []int{strings.Count(it.Summary.Content, shown), len(it.Enclosures)})
	}
}

func TestSavedSearchesAreLabels(t *testing.T) {
	w := newWorld(t)
	const label = "user/-/label/@town"
	w.same("before it is saved", "", w.days("s="+label))
	marks := rssd.NewMarks(w.Reader(), "")
	w.must(marks.SaveSearch("town", "feed:news"))
	w.same("the labels", folder{label, "@town", "tag"}, decode[struct{ Tags []folder }](w, w.call("tag/list", "")).Tags[2])
	w.same("its entries", "4 2", w.days("s="+label))
	w.same("the others", "5 3 1", w.days("xt="+label))
	for _, it := range w.stream("").Items {
		w.same(it.Title, it.Origin.Stream == "feed/news", slices.Contains(it.Categories, label))
	}
	w.same("is counted", true, strings.Contains(w.call("unread-count", ""), `@town","count":2`))
	w.call("mark-all-as-read", "s="+label)
	w.same("unread", "5 3 1", w.days(unreadItems))
	w.must(marks.SaveSearch("town", "feed:blog"))
	w.same("once it is changed", "5 3 1", w.days("s="+label))
}
