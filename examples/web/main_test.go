package main

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/examples/internal/testsite"
)

const home = "http://127.0.0.1:8767/"

// A browser uses the handler of a root that holds the posts 1 to 25.
type browser struct {
	*testing.T
	site    *testsite.Site
	root    string
	handler http.Handler
}

func post(n int, body string) string {
	return fmt.Sprintf("<guid>%d</guid><title>Post %[1]d</title><pubDate>2025-03-%02[1]dT10:00:00Z</pubDate><description>%s</description>",
		n, html.EscapeString(body))
}

func newBrowser(t *testing.T) browser {
	for _, variable := range []string{"RSS_MARKS", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "RSS_CONFIG"} {
		t.Setenv(variable, t.TempDir())
	}
	site := testsite.New(t)
	root := site.NewRoot(t)
	b := browser{t, site, root, newHandler(root)}
	var posts []string
	for n := range 25 {
		posts = append(posts, post(n+1, "It costs five euros."))
	}
	b.publish(posts...)
	return b
}

func (b browser) publish(posts ...string) {
	b.site.Publish(posts...)
	testsite.Poll(b.T, b.root)
}

// send makes a request that must end with a status. Headers come in pairs.
func (b browser) send(status int, method, address string, form url.Values, headers ...string) *httptest.ResponseRecorder {
	b.Helper()
	req := httptest.NewRequest(method, address, strings.NewReader(form.Encode()))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	answer := httptest.NewRecorder()
	b.handler.ServeHTTP(answer, req)
	if answer.Code != status {
		b.Fatalf("%s %s: got %d, want %d: %s", method, address, answer.Code, status, answer.Body)
	}
	return answer
}

func (b browser) get(query string) string {
	b.Helper()
	return b.send(http.StatusOK, "GET", home+query, nil).Body.String()
}

// find returns the first group of each match in a page, with spaces between.
func find(page, pattern string) string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return strings.Join(found, " ")
}

func (b browser) want(page, pattern, want string) {
	b.Helper()
	if diff := cmp.Diff(want, find(page, pattern)); diff != "" {
		b.Errorf("%s (-want +got):\n%s", pattern, diff)
	}
}

const (
	titles   = `>Post (\d+)</a>`
	nextLink = `rel="next" href="(.*?)"`
	buttons  = `name="as" value="(\w+)"`
)

func TestPages(t *testing.T) {
	b := newBrowser(t)
	first := b.get(`?q="five+euros"+-"post+2"+before:2025-03-20`)
	b.want(first, titles, "19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 1")
	b.want(first, nextLink, "")

	first = b.get(`?q="five+euros"+-"post+3"`)
	b.want(first, titles, "25 24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6")
	b.publish(post(26, "It costs five euros."))
	second := b.get(find(first, nextLink))
	b.want(second, titles, "5 4 2 1")
	b.want(second, nextLink, "")
	b.send(http.StatusBadRequest, "GET", home+"?after=2", nil)
}

func TestMarks(t *testing.T) {
	b := newBrowser(t)
	const query = "?q=25"
	path := find(b.get(query), `name="entry" value="(.*?)"`)
	for _, as := range []string{"read", "star"} {
		answer := b.send(http.StatusSeeOther, "POST", home+query, url.Values{"entry": {path}, "as": {as}}, "Sec-Fetch-Site", "same-origin")
		b.want(answer.Header().Get("Location"), `^(.*)#`, "/"+query)
	}
	b.want(b.get(query), buttons, "unread unstar")
	b.want(b.get(query+"&only=unread"), titles, "")
	b.want(b.get("?only=starred"), titles, "25")

	reader := rssd.NewReader(os.DirFS(b.root))
	_, _, err := rssd.NewMarks(reader, "").SetAll(rssd.MarkUnstar, reader.List(rssd.Query{}))
	testsite.Must(t, err)
	b.want(b.get(query), buttons, "unread star")
}

func TestOnlyItsOwnFormsMark(t *testing.T) {
	b := newBrowser(t)
	star := url.Values{"entry": {"site:1"}, "as": {"star"}}
	b.get("?" + star.Encode())
	b.send(http.StatusForbidden, "POST", home, star, "Sec-Fetch-Site", "cross-site")
	b.send(http.StatusForbidden, "POST", home, star, "Origin", "https://other.example")
	b.send(http.StatusNotFound, "POST", "http://other.example:8767/", star)
	b.send(http.StatusBadRequest, "POST", home, url.Values{"entry": {"site:99"}, "as": {"star"}})
	b.send(http.StatusBadRequest, "POST", home, url.Values{"entry": {"site:1"}, "as": {"loved"}})
	b.want(b.get("?only=starred"), titles, "")
}

func TestEdits(t *testing.T) {
	b := newBrowser(t)
	b.publish(post(3, "It costs nine euros.<script>go()</script><p>Write &lt;script&gt;."))
	page := b.get("?only=edited")
	b.want(page, titles, "3")
	b.want(page, `(<del>five</del><ins>nine</ins>)`, "<del>five</del><ins>nine</ins>")
	b.want(page, `(<script|go\(\))`, "")
}

func TestChangedSinceItWasRead(t *testing.T) {
	b := newBrowser(t)
	b.send(http.StatusSeeOther, "POST", home, url.Values{"entry": {"site:1"}, "as": {"read"}})
	b.publish(post(25, "It costs nine euros."), post(24, "It costs <b>five</b> euros."), post(23, "It costs six euros."))
	b.publish(post(25, "It costs ten euros."))
	b.want(b.get("?only=edited"), titles, "25 23")
	page := b.get("?only=changed")
	b.want(page, titles, "25")
	b.want(page, `<del>(\w+)</del><ins>ten`, "five")
}
