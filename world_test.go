package rssd

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// A world is a root, and a web in memory for it to poll. When its test ends,
// the store must pass [Reader.Check], unless the test has set damaged.
type world struct {
	*testing.T
	root    string
	reader  *Reader
	damaged bool

	mu       sync.Mutex
	pages    map[string]http.HandlerFunc // by URL, less its query
	requests []*http.Request
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, root: t.TempDir(), pages: map[string]http.HandlerFunc{}}
	w.reader = NewReader(os.DirFS(w.root))
	w.must(Init(w.root))
	t.Cleanup(func() {
		if faults, err := w.reader.Check(); err != nil || len(faults) > 0 && !w.damaged {
			t.Errorf("the store is faulty: %v, %v", faults, err)
		}
	})
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// The web.

func (w *world) RoundTrip(req *http.Request) (*http.Response, error) {
	address, _, _ := strings.Cut(req.URL.String(), "?")
	w.mu.Lock()
	w.requests = append(w.requests, req)
	page := w.pages[address]
	w.mu.Unlock()
	if page == nil {
		return nil, fmt.Errorf("no route to %s", req.URL.Host)
	}
	answer := httptest.NewRecorder()
	page(answer, req)
	return answer.Result(), req.Context().Err()
}

func (w *world) serve(address string, page http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pages[address] = page
}

// document answers with an ETag, unless headers, which come in pairs, clear it.
func document(body string, headers ...string) http.HandlerFunc {
	etag := fmt.Sprintf(`"%.4x"`, sha256.Sum256([]byte(body)))
	return func(rw http.ResponseWriter, req *http.Request) {
		setHeaders(rw, append([]string{"ETag", etag}, headers...))
		if tag := rw.Header().Get("ETag"); tag != "" && req.Header.Get("If-None-Match") == tag {
			rw.WriteHeader(http.StatusNotModified)
		} else {
			rw.Write([]byte(body))
		}
	}
}

func answer(status int, headers ...string) http.HandlerFunc {
	return func(rw http.ResponseWriter, _ *http.Request) {
		setHeaders(rw, headers)
		rw.WriteHeader(status)
	}
}

func setHeaders(rw http.ResponseWriter, headers []string) {
	for pair := range slices.Chunk(headers, 2) {
		rw.Header().Set(pair[0], pair[1])
	}
}

// requested returns the addresses that were asked for since the last call.
func (w *world) requested() (addresses []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, req := range w.requests {
		addresses = append(addresses, req.URL.String())
	}
	w.requests = nil
	return addresses
}

// Feeds.

func urlOf(feed string) string { return "https://" + feed + ".example/feed" }

// A post is an RSS item. Fields that are empty are left out.
type post struct{ guid, link, title, body, date string }

// nth returns the n-th post of a blog. They are from before any test's clock.
func nth(n int) post {
	return post{
		guid: fmt.Sprint("id-", n), link: fmt.Sprint("https://site.example/", n),
		title: fmt.Sprint("Post ", n), body: fmt.Sprintf("<p>Body %d</p>", n),
		date: time.Date(1999, 1, n, 0, 0, 0, 0, time.UTC).Format(time.RFC1123Z),
	}
}

func (p post) withBody(body string) post { p.body = body; return p }

// asItem returns the post as a program would give it.
func (p post) asItem() entry.Item {
	date, _ := time.Parse(time.RFC1123Z, p.date)
	body, _ := semantic.FromHTML(p.body, p.link)
	return entry.Item{GUID: p.guid, Link: p.link, Title: p.title, Body: body, Published: date}
}

func posts(numbers ...int) (all []post) {
	for _, n := range numbers {
		all = append(all, nth(n))
	}
	return all
}

func rss(items ...post) string {
	var doc strings.Builder
	doc.WriteString(`<rss version="2.0"><channel><title>Example</title>`)
	for _, p := range items {
		doc.WriteString("<item>")
		for field := range slices.Chunk([]string{"guid", p.guid, "link", p.link, "title", p.title, "description", p.body, "pubDate", p.date}, 2) {
			if field[1] != "" {
				fmt.Fprintf(&doc, "<%s>%s</%[1]s>", field[0], html.EscapeString(field[1]))
			}
		}
		doc.WriteString("</item>")
	}
	return doc.String() + "</channel></rss>"
}

// subscribe writes a feed's file, with urlOf(feed) unless settings has a URL.
func (w *world) subscribe(feed, settings string) {
	if !strings.Contains(settings, "<url>") {
		settings += "<url>" + urlOf(feed) + "</url>"
	}
	w.writeFile("feeds.d/"+feed+".xml", "<subscription>"+settings+"</subscription>")
}

// publish serves a feed, and subscribes to it if need be.
func (w *world) publish(feed string, items ...post) {
	w.serve(urlOf(feed), document(rss(items...)))
	if _, err := os.Stat(w.path("feeds.d/" + feed + ".xml")); err != nil {
		w.subscribe(feed, "")
	}
}

// Polls.

// engine runs do with an engine on a store of its own, as a new process would.
func (w *world) engine(opts Options, do func(*Engine)) {
	w.Helper()
	store, err := Open(w.root)
	w.must(err)
	defer store.Close()
	opts.Transport = cmp.Or[http.RoundTripper](opts.Transport, w)
	do(NewEngine(store, &opts))
}

// poll makes a pass, and returns its results in short, such as "blog succeeded +2 ~1".
func (w *world) poll(feeds ...string) (summary string) {
	w.Helper()
	w.engine(Options{}, func(e *Engine) {
		results, err := e.Poll(w.Context(), feeds...)
		w.must(err)
		summary = summarize(results...)
	})
	return summary
}

func summarize(results ...Result) string {
	var all []string
	for _, r := range results {
		s := r.Feed + " " + string(r.Outcome)
		if r.Err != nil {
			s += " " + asFailure(r.Err).Kind
		}
		for i, n := range []int{r.New, r.Revised, r.Minor, r.Deferred, r.Suppressed} {
			if n > 0 {
				s += fmt.Sprint(" ", []string{"+", "~", "minor ", "deferred ", "suppressed "}[i], n)
			}
		}
		all = append(all, s)
	}
	return strings.Join(all, ", ")
}

func (w *world) wantPoll(want string, feeds ...string) {
	w.Helper()
	w.equal("results", w.poll(feeds...), want)
}

// wantSettled checks that a pass writes nothing, with the cache and without it.
func (w *world) wantSettled() {
	w.Helper()
	before := w.snapshot()
	w.poll()
	w.equal("the store after a second poll", w.snapshot(), before)
	w.remove("var")
	w.poll()
	w.equal("the store after a poll without var", w.snapshot(), before)
}

// The tree.

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) writeFile(name, content string) {
	w.Helper()
	w.must(os.WriteFile(w.path(name), []byte(content), 0o666))
}

func (w *world) glob(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(w.root), pattern)
	return names
}

// remove deletes what matches a pattern, later than a coarse mtime could hide.
func (w *world) remove(pattern string) {
	w.Helper()
	for _, name := range w.glob(pattern) {
		w.must(os.RemoveAll(w.path(name)))
		w.touch(filepath.Dir(name))
	}
}

func (w *world) touch(name string) {
	info, err := os.Stat(w.path(name))
	w.must(err)
	w.must(os.Chtimes(w.path(name), time.Time{}, info.ModTime().Add(-time.Hour)))
}

// snapshot returns the mtime of everything in the store.
func (w *world) snapshot() map[string]time.Time {
	mtimes := map[string]time.Time{}
	w.must(fs.WalkDir(os.DirFS(w.root), "store", func(name string, file fs.DirEntry, err error) error {
		if err == nil {
			info, _ := file.Info()
			mtimes[name] = info.ModTime()
		}
		return err
	}))
	return mtimes
}

// entries returns a feed's current revisions, oldest first.
func (w *world) entries(feed string) (all []entry.Entry) {
	w.Helper()
	for e, err := range w.reader.Entries(Query{Feed: feed}) {
		w.must(err)
		all = append(all, e)
	}
	slices.Reverse(all)
	return all
}

// wantEntries takes them as "Title" or, past the first revision, "Title r2".
func (w *world) wantEntries(feed string, want ...string) {
	w.Helper()
	var got []string
	for _, e := range w.entries(feed) {
		got = append(got, strings.TrimSuffix(fmt.Sprint(e.Title, " r", e.Revision), " r1"))
	}
	w.equal("entries of "+feed, got, want)
}

func (w *world) feed(name string) FeedInfo {
	w.Helper()
	feeds, err := w.reader.feedsWith(subscribed{}) // as they are stored
	w.must(err)
	i := slices.IndexFunc(feeds, func(f FeedInfo) bool { return f.Name == name })
	if i < 0 {
		w.Fatalf("no feed %q in %v", name, slices.Sorted(maps.Keys(w.snapshot())))
	}
	return feeds[i]
}

// events returns those in the log whose kind has a prefix.
func (w *world) events(prefix string) (all []Event) {
	log, _ := os.ReadFile(w.path("var/events.jsonl"))
	for line := range strings.Lines(string(log)) {
		if ev := decodeEvent([]byte(line)); strings.HasPrefix(string(ev.Kind), prefix) {
			all = append(all, ev)
		}
	}
	return all
}

func (w *world) wantEvents(prefix string, want ...EventKind) {
	w.Helper()
	var got []EventKind
	for _, ev := range w.events(prefix) {
		got = append(got, ev.Kind)
	}
	w.equal("events", got, want)
}
