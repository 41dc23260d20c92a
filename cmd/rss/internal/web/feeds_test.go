package web

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
)

// A managedSite has a publisher on loopback, and an rssd that only notes its arguments.
type managedSite struct {
	*site
	publisher, bin string
	requests       atomic.Int32
}

func newManagedSite(t *testing.T, allowPrivate bool) *managedSite {
	s := &managedSite{site: newSite(t, func(o *Options) { o.Manage, o.AllowPrivate = true, allowPrivate }), bin: t.TempDir()}
	s.tree.Write("feeds.d/blog.xml", []byte(`<subscription><url>https://me:hush1@example.org/feed?token=hush2345</url><tag>Cats, Dogs</tag></subscription>`))
	s.tree.Write("feeds.d/down.xml", []byte(`<subscription><url>https://example.org/down</url></subscription>`))
	s.rssdDoes(`echo "$@" >"$0.args"; echo '2 feeds: 1 new'`)
	t.Setenv("PATH", s.bin)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		switch r.URL.Path {
		case "/club":
			fmt.Fprint(w, `<rss version="2.0"><channel><title>Club &lt;3</title><item><title>Hello</title></item></channel></rss>`)
		case "/hours":
			fmt.Fprint(w, `<!doctype html><title>Hours</title><main><p>We are open from nine to five, on every day but Sunday.</p></main>`)
		case "/news":
			fmt.Fprint(w, `<!doctype html><title>News</title><main>`)
			for i := range 6 {
				fmt.Fprintf(w, `<article><h2><a href="/news/%d">The council meets, part %[1]d</a></h2><time>2025-01-1%[1]d</time><p>What was said.</p></article>`, i)
			}
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.publisher = server.URL
	return s
}

func (s *managedSite) rssdDoes(script string) {
	if err := os.WriteFile(filepath.Join(s.bin, "rssd"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		s.t.Fatal(err)
	}
}

// follow returns where an answer leads, once no refresh is running.
func (s *managedSite) follow(w *httptest.ResponseRecorder) (address, page string) {
	for w.Code == http.StatusSeeOther || w.Header().Get("Refresh") != "" {
		if to := w.Header().Get("Location"); to != "" {
			address = to
		}
		w = s.do(httptest.NewRequest("GET", address, nil))
	}
	return address, w.Body.String()
}

func (s *managedSite) wantSubscriptions(want ...string) {
	s.t.Helper()
	subs, _, _ := rssd.Subscriptions(s.Root)
	var got []string
	for _, sub := range subs {
		if sub.Name != "down" {
			got = append(got, fmt.Sprintf("%s %q %q %s paused=%t public=%t", sub.Name, sub.Title, sub.Tags, sub.Page, sub.Paused, sub.PublicOnly))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Error(diff)
	}
}

func (s *managedSite) upload(list string) *httptest.ResponseRecorder {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("list", "feeds.opml")
	fmt.Fprint(file, list)
	form.Close()
	r := httptest.NewRequest("POST", "/feeds/import", &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return s.do(r)
}

func ticketIn(page string) string {
	return strings.TrimPrefix(regexp.MustCompile(`"ticket" value="\w+`).FindString(page), `"ticket" value="`)
}

func wantNoSecret(t *testing.T, pages ...string) {
	t.Helper()
	for _, page := range pages {
		if strings.Contains(page, "hush") {
			t.Errorf("a secret is in:\n%s", page)
		}
	}
}

const blogAsItWas = `blog "" ["Cats, Dogs"]  paused=false public=false`

func TestFeedsAreOnlyListedWithoutManage(t *testing.T) {
	s := newManagedSite(t, false)
	s.Manage = false
	s.tree.Write("feeds.d/bad.xml", []byte(`<subscription><url>htp://me:hush1@example.org/?token=hush2345</url></subscription>`))
	page := s.get("/feeds")
	wantIn(t, page, "1 failing", "404", "(since 2025-", "feeds.d/bad.xml", "--manage")
	wantNoSecret(t, page)
	for _, action := range []string{"preview", "subscribe", "edit", "remove", "tag", "import", "refresh"} {
		if w := s.post("/feeds/"+action, "feed", "blog", "url", s.publisher); w.Code != http.StatusForbidden || strings.Contains(page, "/feeds/"+action) {
			t.Errorf("%s is offered, or answers %d", action, w.Code)
		}
	}
	s.wantSubscriptions(blogAsItWas)
}

func TestSubscribingLeadsToTheEntries(t *testing.T) {
	s := newManagedSite(t, true)
	address := strings.Replace(s.publisher, "//", "//me:hush1@", 1) + "/club?token=hush2345"
	preview := s.post("/feeds/preview", "url", " "+address+" ").Body.String()
	wantIn(t, preview, "Club &lt;3", "Hello", ">Subscribe<")
	s.wantSubscriptions(blogAsItWas)
	for range 2 {
		if at, page := s.follow(s.post("/feeds/subscribe", "ticket", ticketIn(preview), "tags", "a, b,")); at != "/feed/club-3" {
			t.Errorf("it led to %s:\n%s", at, page)
		}
	}
	s.wantSubscriptions(blogAsItWas, `club-3 "" ["a" "b"]  paused=false public=false`)
	args, _ := os.ReadFile(filepath.Join(s.bin, "rssd.args"))
	wantIn(t, string(args), "poll --root "+s.Root+" -- club-3")
	again := s.post("/feeds/preview", "url", address).Body.String()
	wantIn(t, again, "You follow this already")
	failed := s.post("/feeds/preview", "url", strings.Replace(address, "club", "none", 1)).Body.String()
	wantIn(t, failed, "404")
	wantNoSecret(t, preview, again, failed, s.get("/feeds"), s.get("/feeds/edit?feed=club-3"), s.get("/feeds/export"))
	if w := s.post("/feeds/subscribe", "ticket", "old"); w.Code != http.StatusGone {
		t.Errorf("an unknown ticket: %d", w.Code)
	}
}

func TestFollowingAPage(t *testing.T) {
	s := newManagedSite(t, true)
	list := s.post("/feeds/preview", "url", s.publisher+"/news").Body.String()
	wantIn(t, list, "a list of posts", "The council meets, part 3", "Follow the whole page")
	s.follow(s.post("/feeds/subscribe", "ticket", ticketIn(list)))

	none := s.post("/feeds/preview", "url", s.publisher+"/hours").Body.String()
	if w := s.post("/feeds/subscribe", "ticket", ticketIn(none)); w.Code != http.StatusBadRequest {
		t.Errorf("with no preview: %d", w.Code)
	}
	whole := s.post("/feeds/preview", "ticket", ticketIn(none), "page", "whole").Body.String()
	wantIn(t, whole, "from nine to five")
	s.follow(s.post("/feeds/subscribe", "ticket", ticketIn(whole), "title", "Open"))
	s.wantSubscriptions(blogAsItWas, `hours "Open" [] whole paused=false public=false`, `news-2 "" [] list paused=false public=false`)
}

func TestATypedAddressIsAStrangers(t *testing.T) {
	for _, allowPrivate := range []bool{false, true} {
		s := newManagedSite(t, allowPrivate)
		s.tree.Write("own.html", []byte("<title>hush</title><p>What only the owner of this file may read.</p>"))
		file := "://" + s.Root + "/own.html"
		addresses := []string{"", "file" + file, " FILE" + file, "feed:file" + file}
		if !allowPrivate {
			addresses = append(addresses, s.publisher+"/club")
		}
		for _, address := range addresses {
			for _, mode := range []string{"", "whole"} {
				page := s.post("/feeds/preview", "url", address, "page", mode).Body.String()
				wantIn(t, page, "That did not work")
				wantNoSecret(t, page)
			}
		}
		if n := s.requests.Load(); n > 0 {
			t.Errorf("%d requests reached a private address", n)
		}
	}
}

func TestChangingAFeed(t *testing.T) {
	s := newManagedSite(t, false)
	wantIn(t, s.get("/feeds/edit?feed=blog"), `name="tags" value="Cats, Dogs"`)
	for _, step := range []struct {
		action string
		fields []string
		status int
		want   string
	}{
		{"edit", []string{"feed", "blog", "title", "Mine", "tags", "Cats, Dogs, pets", "paused", "on"}, 303, `blog "Mine" ["Cats, Dogs" "pets"]  paused=true public=false`},
		{"edit", []string{"feed", "blog", "old-title", "Stale", "title", "Stale", "old-paused", "on"}, 303, `blog "Mine" ["Cats, Dogs" "pets"]  paused=false public=false`},
		{"tag", []string{"tag", "PETS", "to", "zoo"}, 303, `blog "Mine" ["Cats, Dogs" "zoo"]  paused=false public=false`},
		{"tag", []string{"tag", "zoo", "to", " "}, 400, `blog "Mine" ["Cats, Dogs" "zoo"]  paused=false public=false`},
		{"tag", []string{"tag", "zoo", "remove", "1"}, 303, `blog "Mine" ["Cats, Dogs"]  paused=false public=false`},
		{"edit", []string{"feed", "blog", "old-title", "Mine"}, 303, blogAsItWas},
		{"remove", []string{"feed", "../feeds.d/blog"}, 404, blogAsItWas},
		{"refresh", []string{"feed", "--history"}, 404, blogAsItWas},
	} {
		if w := s.post("/feeds/"+step.action, step.fields...); w.Code != step.status {
			t.Errorf("%s %q: %d", step.action, step.fields, w.Code)
		}
		s.wantSubscriptions(step.want)
	}
	s.tree.Write("feeds.d/bad.xml", []byte("<subscription>"))
	_, page := s.follow(s.post("/feeds/remove", "feed", "blog"))
	wantIn(t, page, "Its entries stay", "removed, or its file")
	if strings.Contains(page, "edit?feed=blog") {
		t.Error("a removed feed can be edited")
	}
	s.wantSubscriptions()
}

func TestImportingAList(t *testing.T) {
	s := newManagedSite(t, false)
	page := s.upload(`<opml><body><outline text="Town"><outline text="Club" xmlUrl="https://example.org/club"/></outline>
		<outline xmlUrl="https://example.org/down"/><outline xmlUrl="file:///own.xml"/><outline xmlUrl="htp://me:hush1@example.org/?token=hush2345"/></body></opml>`).Body.String()
	wantIn(t, page, "1 feed was added", "You had 1 already", "cannot name a file")
	wantNoSecret(t, page)
	_, page = s.follow(s.post("/feeds/refresh"))
	wantIn(t, page, "2 feeds: 1 new")

	var long strings.Builder
	for i := range maxListFeeds + 1 {
		fmt.Fprintf(&long, "https://example.org/%d\n", i)
	}
	for list, want := range map[string]int{long.String(): 413, strings.Repeat(" ", maxListSize): 413, "<opml><body><outline": 400} {
		if w := s.upload(list); w.Code != want {
			t.Errorf("%.30q: %d", list, w.Code)
		}
	}
	s.wantSubscriptions(blogAsItWas, `club "Club" ["Town"]  paused=false public=true`)
}

func TestARefreshThatFailsSaysWhy(t *testing.T) {
	s := newManagedSite(t, false)
	s.rssdDoes("echo 'rssd: read-only file system' >&2; exit 1")
	_, page := s.follow(s.post("/feeds/refresh", "feed", "blog"))
	wantIn(t, page, "cannot refresh: rssd: read-only file system")
}

func TestAnEmptyRootSaysHowToBegin(t *testing.T) {
	root := t.TempDir()
	if err := rssd.Init(root); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, func(o *Options) {
		o.Root, o.Reader = root, rssd.NewReader(os.DirFS(root))
		o.Marks = rssd.NewMarks(o.Reader, t.TempDir())
	})
	wantIn(t, s.get("/"), "No feeds yet", "rssd add")
	s.Manage = true
	wantIn(t, s.get("/"), "No feeds yet", `name="url"`, "/feeds/import")
	if _, err := rssd.Subscribe(root, rssd.Subscription{URL: "https://example.org/feed"}); err != nil {
		t.Fatal(err)
	}
	wantIn(t, s.get("/"), "Nothing is stored yet", "not yet polled", "/feeds/refresh")
}

func TestAnExportCanBeImportedAgain(t *testing.T) {
	s := newManagedSite(t, false)
	wantIn(t, s.upload(s.get("/feeds/export")).Body.String(), "0 feeds were added", "You had 1 already", "its key was left out")
	s.wantSubscriptions(blogAsItWas)
}

func TestManyFeedsComeInPages(t *testing.T) {
	s := newManagedSite(t, false)
	for i := range feedsPerPage {
		s.tree.Write(fmt.Sprintf("feeds.d/a%03d.xml", i), fmt.Appendf(nil, "<subscription><url>https://example.org/%d</url></subscription>", i))
	}
	for address, want := range map[string]int{"/feeds": feedsPerPage, "/feeds?from=100": 2, "/feeds?filter=A09+polled": 10, "/feeds?from=-5&filter=none": 0} {
		if got := strings.Count(s.get(address), "/feeds/edit?"); got != want {
			t.Errorf("%s has %d feeds to edit", address, got)
		}
	}
	wantIn(t, s.get("/feeds"), "from=100", "404") // what fails comes first
}
