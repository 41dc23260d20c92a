package web

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

func matchesIn(page, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(strings.Join(match[1:], " ")))
	}
	return found
}

func titlesIn(page string) []string { return matchesIn(page, `class="title"[^>]*>([^<]*)`) }

func (s *site) wantTitles(address string, want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, titlesIn(s.get(address))); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", address, diff)
	}
}

func (s *site) wantCounts(want string) {
	s.t.Helper()
	if got := strings.Join(matchesIn(s.get("/?part=side"), `<bdi>([^<]*)</bdi> <span class="count">(\d+)`), ", "); got != want {
		s.t.Errorf("the side pane has\n%s, want\n%s", got, want)
	}
}

func TestListsAndCounts(t *testing.T) {
	s := newSite(t)
	s.wantCounts("Unread 5, Edited 1, Go 3, work 3, The Blog 3, Town News 2")
	wantIn(t, s.get("/feed/down"), "This feed fails: 404 Not Found (since 2025-01-0", `aria-current="page"><bdi>Down`)

	s.post("/mark", "id", s.id("blog:2"), "as", "read", "rev", "1")
	s.post("/mark", "id", s.id("news:1"), "id", s.id("news:2"), "as", "star")
	s.tree.Withdraw("news:2", 9)
	s.wantCounts("Unread 4, Starred 2, Edited 1, Changed since read 1, Withdrawn 1, Go 2, work 2, The Blog 2, Town News 2")
	s.wantTitles("/", "Foxes", "Episode 4", "Straße und Äpfel", "A note with no title.")
	s.wantTitles("/tag/go", "Foxes", "A note with no title.")
	s.wantTitles("/feed/blog?all", "Foxes", "Prices", "A note with no title.")
	s.wantTitles("/search?q=is:changed", "Prices")
	wantIn(t, s.get("/entry/"+s.id("news:2")), "Withdrawn, as seen")
}

func TestPagesDoNotJump(t *testing.T) {
	s := newSite(t)
	var want []string
	for day := 200; day > 100; day-- {
		feed := fmt.Sprint("feed", day%60)
		s.tree.Feed(entry.Feed{Name: feed, Tags: []string{"a/b & c"}}, 1, nil)
		s.tree.Put(s.tree.Post(feed, day, fmt.Sprint(day), ""))
		want = append(want, fmt.Sprint(day))
	}
	var got []string
	for next := []string{tagAddress("a/b & c")}; next != nil; {
		page := s.get(next[0])
		got, next = append(got, titlesIn(page)...), matchesIn(page, `rel="next" href="([^"]*)`)
		s.tree.Put(s.tree.Post("feed1", 200+len(got), "Later", ""))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSearchSaveAndMute(t *testing.T) {
	s := newSite(t)
	wantIn(t, s.get("/search?q=fun"), "R&amp;D is <mark>fun</mark>")
	wantIn(t, s.get("/search?q=is:unraed"), `role="alert"`, "How to search")
	if w := s.post("/saved", "do", "save", "name", "a b", "q", "costs"); w.Code != http.StatusBadRequest {
		t.Errorf("a bad name gave %d", w.Code)
	}
	s.wantTitles(s.post("/saved", "do", "save", "name", "money", "q", "costs").Header().Get("Location"), "Foxes", "Prices")
	s.post("/saved", "do", "mute", "q", "fox", "days", "7")
	s.wantCounts("Unread 4, Edited 1, @money 1, Go 2, work 2, The Blog 2, Town News 2")
	s.wantTitles("/tag/work", "Prices", "A note with no title.")
	wantIn(t, s.get("/settings"), "@money", "<code>fox</code></a> until")
	s.post("/saved", "do", "unmute", "q", "fox")
	s.post("/saved", "do", "save", "name", "more", "q", "@money")
	wantIn(t, s.post("/saved", "do", "remove", "name", "money").Body.String(), `"alert">@money is used by @more`)
	s.post("/saved", "do", "remove", "name", "more")
	s.post("/saved", "do", "remove", "name", "money")
	s.wantCounts("Unread 5, Edited 1, Go 3, work 3, The Blog 3, Town News 2")
}

func TestMarkAllSparesWhatCameLater(t *testing.T) {
	s := newSite(t)
	until := matchesIn(s.get("/feed/news"), `name="until" value="(\d+)`)[0]
	later := s.tree.Post("news", 1, "Backdated", "")
	for placed := (time.Time{}); fmt.Sprint(max(0, placed.UnixMilli())) <= until; { // a file's clock has ticks
		_, placed, _ = s.Reader.FileTimes(s.tree.Put(later))
	}
	s.post("/mark-all", "in", "/feed/news", "until", until)
	back := s.post("/mark-all", "in", "/feed/news", "until", until).Header().Get("Location")
	wantIn(t, s.get(back), "Marked 2 as read")
	s.wantTitles(back, "Backdated")
	s.post("/undo")
	s.wantTitles(back, "Episode 4", "Straße und Äpfel", "Backdated")
}

func TestMark(t *testing.T) {
	s := newSite(t)
	id := s.id("blog")
	ago := func(d time.Duration) string { return fmt.Sprint(time.Now().Add(-d).UnixMilli()) }
	s.post("/mark", "id", id, "as", "star", "at", ago(time.Hour))
	s.post("/mark", "id", id, "as", "unstar", "at", ago(2*time.Hour))
	wantIn(t, s.get("/marks?id="+id), `{"starred":true,"unread":true}`)

	for _, c := range []struct {
		fields []string
		want   string
	}{
		{[]string{"as", "read", "back", "/tag/go?all"}, "303 /tag/go?all"},
		{[]string{"as", "read", "back", "//example.net"}, "303 /"},
		{[]string{"as", "read", "back", `/\example.net`}, "303 /"},
		{[]string{"then", "open", "in", "/tag/go"}, "303 /entry/" + id + "?in=%2Ftag%2Fgo"},
		{[]string{"then", "next", "in", "/tag/go"}, "303 /entry/" + s.id("blog:2") + "?in=%2Ftag%2Fgo"},
		{[]string{"as", "eaten"}, "400 "},
		{[]string{"as", "read", "at", "noon"}, "400 "},
		{[]string{"as", "read", "id", "a"}, "400 "},
	} {
		w := s.post("/mark", slices.Concat([]string{"id", id}, c.fields)...)
		if got := fmt.Sprint(w.Code, " ", w.Header().Get("Location")); got != c.want {
			t.Errorf("%v gave %q, want %q", c.fields, got, c.want)
		}
	}
}

func TestWhatAnEntryLoads(t *testing.T) {
	s := newSite(t)
	e := s.tree.Post("news", 20, "Private", `<img src="https://example.org/a.png" alt="A &lt;cat&gt;"><iframe src="https://example.org/frame"></iframe>`)
	const episode = "https://example.org/1.mp3?key=hush"
	e.Enclosures, e.Keyed = []entry.Enclosure{{URL: episode, Type: "audio/mpeg"}}, true
	s.tree.Put(e)
	address := "/entry/" + idOf(&e)

	page := s.get(address)
	wantIn(t, page, `<img loading="lazy" referrerpolicy="no-referrer" src="/entry/`, `data-src="https://example.org/frame"`)
	if strings.Contains(page, "<iframe") || strings.Contains(page, "hush") {
		t.Errorf("a frame or a key in:\n%s", page)
	}
	played := s.do(httptest.NewRequest("GET", matchesIn(page, `<audio src="([^"]*)`)[0], nil))
	if got := played.Header().Get("Location"); got != episode {
		t.Errorf("the player is led to %q", got)
	}

	r := httptest.NewRequest("GET", address, nil)
	r.AddCookie(s.post("/settings", "pictures", "off").Result().Cookies()[0])
	if page = s.do(r).Body.String(); strings.Contains(page, "<img") || !strings.Contains(page, "[A &lt;cat") {
		t.Errorf("with no pictures:\n%s", page)
	}
	if s.Marks.Of(&e) != (rssd.Mark{}) {
		t.Error("a GET has marked it")
	}
}
