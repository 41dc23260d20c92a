// Package testsite is the publisher that the tests of the recipes subscribe to.
package testsite

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rssd-dev/rssd"
)

// A Site is a server on the loopback interface.
type Site struct {
	URL string

	mu    sync.Mutex
	pages map[string]http.HandlerFunc
}

// New starts a site that has no pages yet.
func New(t *testing.T) *Site {
	s := &Site{pages: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		page := s.pages[r.URL.Path]
		s.mu.Unlock()
		if page == nil {
			page = http.NotFound
		}
		page(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Handle sets or replaces the answer for a path.
func (s *Site) Handle(path string, page http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = page
}

// Serve makes body the answer for a path.
func (s *Site) Serve(path, body string) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, body) })
}

// Publish serves at /feed an RSS feed whose items have the given content.
func (s *Site) Publish(items ...string) {
	s.Serve("/feed", fmt.Sprintf(`<rss version="2.0"><channel><title>Tools &amp; &lt;Toys&gt;</title><item>%s</item></channel></rss>`,
		strings.Join(items, "</item><item>")))
}

// NewRoot returns a root that subscribes to /feed as "site".
func (s *Site) NewRoot(t *testing.T) string {
	root := t.TempDir()
	Must(t, rssd.Init(root))
	_, err := rssd.Subscribe(root, rssd.Subscription{URL: s.URL + "/feed", Name: "site", Tags: []string{"news"}})
	Must(t, err)
	return root
}

// Poll does what "rssd once" does.
func Poll(t *testing.T, root string) {
	t.Helper()
	store, err := rssd.Open(root)
	Must(t, err)
	defer store.Close()
	results, err := rssd.NewEngine(store, nil).Poll(t.Context())
	Must(t, err)
	Must(t, results[0].Err)
}

// Must ends the test if there is an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Await waits until get returns want.
func Await(t *testing.T, want string, get func() string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); get() != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("got:\n%s\nwant:\n%s", get(), want)
		}
	}
}
