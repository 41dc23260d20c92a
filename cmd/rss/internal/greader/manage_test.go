package greader

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rssd-dev/rssd"
)

// managed is a world whose feeds are subscribed to, and a site with one more.
func managed(t *testing.T, allowPrivate bool) (w *world, site string, requests *atomic.Int32) {
	w, requests = newWorld(t), new(atomic.Int32)
	for _, name := range []string{"blog", "news"} {
		w.Write("feeds.d/"+name+".xml", []byte("<subscription><url>https://example.org/"+name+"</url><tag>One</tag><tag>Two</tag></subscription>"))
	}
	w.manage = &Manage{Root: w.Root, AllowPrivate: allowPrivate}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(rw, `<rss version="2.0"><channel><title>Club</title><item><title>Hello</title></item></channel></rss>`)
	}))
	t.Cleanup(server.Close)
	return w, server.URL, requests
}

// listed returns the name and folder of each feed.
func (w *world) listed() string {
	var all []string
	for _, s := range decode[struct{ Subscriptions []subscription }](w, w.call("subscription/list", "")).Subscriptions {
		name := strings.TrimPrefix(s.ID, feedKind)
		for _, c := range s.Categories {
			name += ":" + c.Label
		}
		all = append(all, name)
	}
	return strings.Join(all, " ")
}

type added struct {
	NumResults                  int
	StreamID, StreamName, Error string
}

func TestManagingFromAnApp(t *testing.T) {
	w, site, _ := managed(t, true)
	w.same("quickadd", added{1, "feed/club", "Club", ""}, decode[added](w, w.call("subscription/quickadd", "quickadd="+site)))
	w.same("once more", added{Error: "already subscribed as club"}, decode[added](w, w.call("subscription/quickadd?quickadd="+site, "")))
	for _, step := range []struct{ call, form, want string }{
		{"subscription/edit", "ac=subscribe&s=feed/club&a=user/-/label/New", "blog:One club:New news:One"},
		{"subscription/edit", "ac=edit&s=feed/blog&t=Mine&a=user/1/label/New", "blog:New club:New news:One"},
		{"subscription/edit", "ac=edit&s=feed/https://rssd.invalid/club&r=user/-/label/new", "blog:New club news:One"},
		{"subscription/edit", "ac=subscribe&s=feed/" + site + "/2&t=Other&a=user/-/label/One", "blog:New club news:One other:One"},
		{"rename-tag", "s=user/-/label/one&dest=user/-/label/A%26B", "blog:New club news:A&B other:A&B"},
		{"disable-tag", "s=user/-/label/New&s=user/-/label/Empty", "blog:Two club news:A&B other:A&B"},
		{"subscription/edit", "ac=unsubscribe&s=feed/news&s=feed/other", "blog:Two club"},
	} {
		w.same(step.form, "OK", w.call(step.call, step.form))
		w.same(step.form, step.want, w.listed())
	}
	w.same("the entries that are left", "5 3 1", w.days("s=reading-list"))
	w.same("a removed feed", "", w.days("s=feed/news"))
	w.Write("feeds.d/news.xml", []byte("<subscription><url>https://example.org/news</url></subscription>"))
	w.same("once it is back", "4 2", w.days("s=feed/news"))
	if list := w.call("subscription/list", ""); !strings.Contains(list, `"Mine"`) {
		t.Errorf("the new title is not in %s", list)
	}

	for _, form := range []string{"ac=edit", "ac=drop&s=feed/blog", "ac=unsubscribe&s=feed/../blog", "ac=subscribe&s=feed/ftp://example.org/"} {
		status, _ := w.request(api+"subscription/edit", form)
		w.same(form, http.StatusBadRequest, status)
	}
}

func TestAMoveDoesNotFixTheTitle(t *testing.T) {
	w, _, _ := managed(t, false)
	title := decode[struct{ Subscriptions []subscription }](w, w.call("subscription/list", "")).Subscriptions[0].Title
	w.call("subscription/edit", "ac=edit&s=feed/blog&a=user/-/label/New&t="+url.QueryEscape(title))
	subs, _, err := rssd.Subscriptions(w.Root)
	w.must(err)
	w.same("its file", " [New Two]", fmt.Sprint(subs[0].Title, " ", subs[0].Tags))
}

func TestAnAppsAddressIsAStrangers(t *testing.T) {
	w, site, requests := managed(t, false)
	w.Write("own.xml", []byte(`<rss version="2.0"><channel><title>Own</title></channel></rss>`))
	for _, address := range []string{site, "file://" + w.Root + "/own.xml"} {
		w.same(address, 0, decode[added](w, w.call("subscription/quickadd", "quickadd="+address)).NumResults)
		status, _ := w.request(api+"subscription/edit", "ac=subscribe&s=feed/"+address)
		w.same(address, http.StatusBadRequest, status)
	}
	w.same("requests", int32(0), requests.Load())
	w.same("the feeds", "blog:One news:One", w.listed())
}
