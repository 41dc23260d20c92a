package miniflux

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
	"github.com/rssd-dev/rssd/identity"
)

const token = "open-sesame"

// api is a Miniflux with one feed.
func api(feedURL string, articles []article) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		after, _ := strconv.Atoi(r.FormValue("after_entry_id"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		switch {
		case r.Header.Get("X-Auth-Token") != token:
			http.Error(w, "no such key: "+r.Header.Get("X-Auth-Token"), http.StatusUnauthorized)
		case r.URL.Path == "/v1/me":
			fmt.Fprint(w, `{"block_filter_entry_rules": "EntryTitle=\"ad\""}`)
		case r.URL.Path == "/v1/feeds":
			fmt.Fprintf(w, `[{"id": 7, "feed_url": %q, "site_url": "https://a.example/", "title": "A & B", "cookie": "secret", "category": {"title": "Home"}}]`, feedURL)
		case r.URL.Path == "/v1/entries" && r.FormValue("feed_id") == "7":
			json.NewEncoder(w).Encode(map[string]any{"entries": articles[after:min(after+limit, len(articles))]})
		default:
			http.NotFound(w, r)
		}
	}
}

func serve(t *testing.T, h http.HandlerFunc) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReadsInBatchesPastFailures(t *testing.T) {
	articles := make([]article, 2*moving.BatchSize+1)
	for i := range articles {
		articles[i].ID = int64(i + 1)
	}
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusBadGateway)
		case 9:
			fmt.Fprint(w, `{"entries": [{"id": 9`)
		default:
			api("https://a.example/feed", articles)(w, r)
		}
	})
	f := must(Read(t.Context(), address+"/v1/", token+"\n"))[0]
	got := fmt.Sprintf("%s %v %v %s:", f.Title, f.Tags, f.Skip, f.Note)
	for batch, err := range f.Articles {
		got += fmt.Sprint(" ", len(must(batch, err)))
	}
	if want := `A & B [Home] [{title "ad"}] not carried over: cookie: 3000 3000 1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	good := serve(t, api("", nil))
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	moved := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusFound) })
	page := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	for _, c := range []struct{ address, token, want string }{
		{good, "", "set MINIFLUX_TOKEN"},
		{good, token + "2", "the token was refused"},
		{strings.Replace(good, "//", "//ann:"+token+"@", 1) + "/blog", token, "no Miniflux answers there"},
		{strings.Replace(good, "http", "https", 1), token, "cannot connect"},
		{"ftp://a.example", token, "must be like"},
		{moved, token, "redirects to " + other},
		{page, token, "not that of Miniflux"},
	} {
		if _, err := Read(t.Context(), c.address, c.token); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token) {
			t.Errorf("%s: got %v, want %q", c.address, err, c.want)
		}
	}
}

func TestProxiedAddresses(t *testing.T) {
	proxy := func(real string) string {
		return "https://reader.example/sub/proxy/" + strings.Repeat("x", 43) + "=/" + base64.URLEncoding.EncodeToString([]byte(real))
	}
	var a article
	json.Unmarshal(fmt.Appendf(nil, `{"url": "http://a.example/1.mp3", "enclosures": [{"url": %q}], "content": %q}`,
		proxy("http://a.example/1.mp3"), `<img src="`+proxy("http://a.example/a?b&copy=1")+`"><img src="https://b.example/proxy/a/b">`), &a)
	it := a.kept("").Item
	got := []string{it.Link, it.Enclosures[0].URL}
	for n := range it.Body.All() {
		if n.URL != "" {
			got = append(got, n.URL)
		}
	}
	if diff := cmp.Diff([]string{"", "http://a.example/1.mp3", "http://a.example/a?b&copy=1", "https://b.example/proxy/a/b"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPollKnowsEachArticle(t *testing.T) {
	const site, scraped = "https://a.example/", "<p>Quite other words, from the page.</p>"
	day := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	date := "<pubDate>" + day.Format(time.RFC1123Z) + "</pubDate>"
	long := strings.Repeat("word ", 30)
	var articles []article
	var items string
	for i, c := range []struct{ item, hashed, title, link, content string }{
		{"<guid>1</guid><title>Scraped</title><link>https://a.example/1</link>" + date, "1", "Scraped", site + "1", scraped},
		{"<guid>2</guid><title>Same</title><link>https://a.example/all</link>", "2", "Same", site + "all", scraped + "2"},
		{"<guid>3</guid><title>Same</title><link>https://a.example/all</link>", "3", "Same", site + "all", scraped + "3"},
		{"<guid isPermaLink='false'>4</guid><title>No link</title>", "4", "Rewritten", site, "4"},
		{"<title>No GUID</title><link>https://a.example/5</link>", site + "5", "No GUID", site + "5", scraped},
		{"<title>Neither</title>" + date, "markup", "Neither", site, "6"},
		{"<guid isPermaLink='false'>7</guid>", "7", long[:99] + "…", site, long},
		{"<title>Tracked</title><link>/8?utm_source=a</link>" + date, "/8?utm_source=a", "Tracked", site + "8", scraped},
	} {
		items += fmt.Sprintf("<item>%s<description>Summary %c.</description></item>", c.item, 'a'+i)
		hash := strings.TrimPrefix(identity.MinifluxGUID(c.hashed), identity.MinifluxPrefix)
		articles = append(articles, article{ID: int64(i + 1), Hash: hash, Title: c.title, URL: c.link, Content: c.content, Published: day})
	}
	for _, steps := range []string{"import poll import poll", "poll import poll"} {
		t.Run(steps, func(t *testing.T) {
			var edited atomic.Bool
			feedURL := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				listed := items
				if edited.Load() {
					listed = strings.NewReplacer("Summary b.", "It was corrected.", "Summary d.", "So was this.").Replace(items)
				}
				fmt.Fprintf(w, `<rss version="2.0"><channel><title>A</title><link>%s</link>%s</channel></rss>`, site, listed)
			})
			address, root := serve(t, api(feedURL, articles)), t.TempDir()
			must(0, rssd.Init(root))
			sub := must(rssd.Subscribe(root, rssd.Subscription{URL: feedURL, Name: "a"}))
			store := must(rssd.Open(root))
			defer store.Close()
			for _, step := range slices.Concat(strings.Fields(steps), []string{"edit"}) {
				edited.Store(step == "edit")
				if step == "import" {
					for batch, err := range must(Read(t.Context(), address, token))[0].Articles {
						must(store.Backfill(t.Context(), sub, nil, must(batch, err)...))
					}
				} else {
					must(rssd.NewEngine(store, nil).Poll(t.Context(), "a"))
				}
				var entries, edits int
				for e, err := range rssd.NewReader(os.DirFS(root)).Entries(rssd.Query{}) {
					must(e, err)
					if entries++; e.LastEdit().Revision > 0 {
						edits++
					}
				}
				if want := map[string]int{"edit": 2}[step]; entries != len(articles) || edits != want {
					t.Fatalf("%s: %d entries and %d edits, want %d and %d", step, entries, edits, len(articles), want)
				}
			}
		})
	}
}
