package greader

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

const (
	password = "open & sesame"
	api      = "/reader/api/0/"
	state    = "user/-/state/com.google/"
)

// A world is a Handler of [treetest.Sample], which has no var/ and no feeds.d.
// Its entries go by their days: blog has 1, 3 and 5, and news 2 and 4.
type world struct {
	treetest.Tree
	*Handler
	t        *testing.T
	token    string
	warnings []string
}

func newWorld(t *testing.T) *world {
	home := t.TempDir()
	for _, name := range []string{"XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "RSS_CONFIG", "RSS_MARKS"} {
		t.Setenv(name, filepath.Join(home, name))
	}
	w := &world{Tree: treetest.Sample(t, filepath.Join(home, "root")), t: t}
	w.start()
	return w
}

func (w *world) start() {
	guard, err := login.New(password, "secret")
	w.must(err)
	reader := w.Reader()
	w.Handler, err = New(Options{
		Reader: reader, Marks: rssd.NewMarks(reader, ""), Guard: guard,
		Warn: func(err error) { w.warnings = append(w.warnings, err.Error()) },
	})
	w.must(err)
	w.token, err = guard.Login(w.t.Context(), password)
	w.must(err)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) same(what string, want, got any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// request is a GET or, with a form, a POST.
func (w *world) request(path, form string) (status int, body string) {
	r := httptest.NewRequest(http.MethodGet, path, nil)
	if form != "" {
		r = httptest.NewRequest(http.MethodPost, path, strings.NewReader(form))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	r.Header.Set("Authorization", "GoogleLogin auth="+w.token)
	answer := httptest.NewRecorder()
	w.ServeHTTP(answer, r)
	return answer.Code, answer.Body.String()
}

func (w *world) call(name, form string) string {
	w.t.Helper()
	status, body := w.request(api+name, form)
	if status != http.StatusOK {
		w.t.Fatalf("%s: %d %s", name, status, body)
	}
	return body
}

func decode[T any](w *world, doc string) (v T) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(doc), &v))
	return v
}

type page struct {
	Items        []jsonItem
	ItemRefs     []struct{ ID string }
	Continuation string
}

func (p page) days() string {
	var days []string
	for _, it := range p.Items {
		days = append(days, strconv.Itoa(time.Unix(it.Published, 0).UTC().YearDay()))
	}
	return strings.Join(days, " ")
}

// days asks for a stream in both ways: whole, and as ids and then their contents.
func (w *world) days(query string) string {
	w.t.Helper()
	whole := decode[page](w, w.call("stream/contents?"+query, ""))
	form := query + "&output=json"
	for _, ref := range decode[page](w, w.call("stream/items/ids?"+query, "")).ItemRefs {
		form += "&i=" + ref.ID
	}
	w.same("the items by their ids", whole.Items, decode[page](w, w.call("stream/items/contents", form)).Items)
	return whole.days()
}

func (w *world) id(feed string, day int) itemID { return itemIDOf(w.Post(feed, day, "", "").ID) }

// mark changes a mark as another process does.
func (w *world) mark(how rssd.Marking, ref string) {
	e, err := w.Reader().Resolve(ref)
	w.must(err)
	stub, _ := rssd.StubOf(&e)
	w.must(rssd.NewMarks(w.Reader(), "").Set(how, stub))
}

func (w *world) markOf(ref string) rssd.Mark {
	e, err := w.Reader().Resolve(ref)
	w.must(err)
	return rssd.NewMarks(w.Reader(), "").Of(&e)
}

func day(n int) string { return fmt.Sprint(treetest.Day(n).Unix()) }

func TestStreams(t *testing.T) {
	w := newWorld(t)
	late := w.Post("news", 6, "Late", "")
	late.FirstSeen = treetest.Day(20)
	w.Put(late)
	w.Put(w.Post("news", 7, "On time", ""))
	w.mark(rssd.MarkRead, "blog:1")
	w.mark(rssd.MarkRead, "blog:2")
	w.mark(rssd.MarkStar, "blog:2")

	for _, c := range [][2]string{
		{"", "6 7 5 4 3 2 1"},
		{"s=" + state + "reading-list&n=2", "6 7"},
		{"s=reading-list&n=2&r=o", "1 2"},
		{"n=999999999999&ot=0&c=&xt=", "6 7 5 4 3 2 1"},
		{"s=feed/blog", "5 3 1"},
		{"s=feed/blog&s=feed/news&n=3", "6 7 5"},
		{"s=feed/../store/blog", ""},
		{"s=user/-/label/go", "5 3 1"},
		{"s=user/1005/label/Go", "5 3 1"},
		{"s=user/-/label/work", ""}, // not the first tag
		{"s=user/-/label/none", ""},
		{"s=" + state + "read", "5 3"},
		{"s=" + state + "starred", "3"},
		{"s=" + state + "broadcast", ""},
		{"xt=" + state + "read", "6 7 4 2 1"},
		{"xt=" + state + "read&xt=feed/news", "1"},
		{"it=" + state + "unread&s=feed/blog", "1"},
		{"it=" + state + "read&xt=" + state + "starred", "5"},
		{"ot=" + day(8), "6"},
		{"ot=" + day(8) + ".25", "6"},
		{"ot=" + day(5), "6 7 5"},
		{"nt=" + day(7), "7 5 4 3 2 1"},
		{"ot=" + day(2) + "000&nt=" + day(3) + "000000", "3 2"},
	} {
		w.start()
		w.same(c[0], c[1], w.days(c[0]))
	}
	w.same("an earlier ot than before", "6 7 5 4 3 2 1", w.days("ot="+day(1)))
	for _, path := range []string{"/feed/news", "/feed%2Fnews", "/?s=feed/news"} {
		w.same(path, "6 7 4 2", decode[page](w, w.call("stream/contents"+path, "")).days())
	}
}

func TestPagingWhileEntriesComeAndGo(t *testing.T) {
	for order, want := range map[string]string{"n": "5 4 | 3 2 | 1", "o": "1 2 | 3 4 | 5 9"} {
		w := newWorld(t)
		var pages []string
		for next := ""; pages == nil || next != ""; {
			p := decode[page](w, w.call("stream/contents?n=2&xt="+state+"read&r="+order+"&c="+next, ""))
			pages, next = append(pages, p.days()), p.Continuation
			w.call("edit-tag", "a="+state+"read&i="+p.Items[len(p.Items)-1].ID)
			w.Put(w.Post("news", 9, "New", ""))
		}
		w.same(order, want, strings.Join(pages, " | "))
	}
}

func TestTheFormsOfAnID(t *testing.T) {
	id := itemIDOf("sha256:0012345678901234ffff")
	if id != 0x10012345678901 || id.digits() != "0012345678901" {
		t.Errorf("the id is %x, from the digits %s", id, id.digits())
	}
	got, err := parseItemIDs([]string{fmt.Sprint(int64(id)), "0010012345678901", longIDPrefix + "0010012345678901", longIDPrefix + "2f", "-5"})
	if diff := cmp.Diff([]itemID{id, id, id, 0x2f, 0}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestIDsThatStartAlike(t *testing.T) {
	w := newWorld(t)
	twin := w.Post("blog", 8, "Twin", "")
	twin.ID = w.Post("blog", 5, "", "").ID[:len("sha256:")+8] + strings.Repeat("0", 56)
	w.Put(twin)
	w.call("edit-tag", "a="+state+"starred&i="+w.id("blog", 5).hex()+"&i=12345")
	w.same("starred", "5", w.days("s="+state+"starred"))
}

// The answers are compared as JSON, since apps depend on the type of each field.
func TestAnswers(t *testing.T) {
	w := newWorld(t)
	w.Feed(entry.Feed{Name: "news", Title: "Town News", Link: "https://example.org/", Image: "https://example.org/n.png", Tags: []string{"go"}}, 2, nil)
	w.mark(rssd.MarkRead, "news:1")
	const golang = `{"id":"user/-/label/Go","label":"Go","type":"folder"}`
	for name, want := range map[string]string{
		"subscription/list": `{"subscriptions":[
			{"id":"feed/blog","title":"The Blog","categories":[` + golang + `],"url":"https://rssd.invalid/blog","htmlUrl":"","iconUrl":""},
			{"id":"feed/down","title":"Down","categories":[],"url":"https://rssd.invalid/down","htmlUrl":"","iconUrl":""},
			{"id":"feed/news","title":"Town News","categories":[` + golang + `],"url":"https://rssd.invalid/news",
				"htmlUrl":"https://example.org/","iconUrl":"https://example.org/n.png"}]}`,
		"tag/list": `{"tags":[{"id":"user/-/state/com.google/starred"},` + golang + `]}`,
		"unread-count": `{"max":4,"unreadcounts":[
			{"id":"feed/blog","count":3,"newestItemTimestampUsec":"1736078400000000"},
			{"id":"feed/down","count":0,"newestItemTimestampUsec":"0"},
			{"id":"feed/news","count":1,"newestItemTimestampUsec":"1735992000000000"},
			{"id":"user/-/label/Go","count":4,"newestItemTimestampUsec":"1736078400000000"},
			{"id":"user/-/state/com.google/reading-list","count":4,"newestItemTimestampUsec":"1736078400000000"}]}`,
		"stream/items/ids?s=feed/down":         `{"itemRefs":[]}`,
		"stream/items/ids?s=" + state + "read": fmt.Sprintf(`{"itemRefs":[{"id":"%d"}]}`, w.id("news", 4)),
		"stream/contents/feed/down":            `{"id":"feed/down","items":[]}`,
		"stream/contents/" + state + "read?n=10": `{"id":"user/-/state/com.google/read","items":[{
			"id":"` + w.id("news", 4).long() + `","crawlTimeMsec":"1735992000000","timestampUsec":"1735992000000000",
			"published":1735992000,"updated":1735992000,"title":"Episode 4","author":"",
			"canonical":[{"href":"https://example.org/news/4"}],"alternate":[{"href":"https://example.org/news/4","type":"text/html"}],
			"enclosure":[{"href":"https://example.org/4.mp3","type":"audio/mpeg","length":1234}],
			"categories":["user/-/state/com.google/reading-list","user/-/state/com.google/read","user/-/label/Go"],
			"origin":{"streamId":"feed/news","title":"Town News","htmlUrl":"https://example.org/"},
			"summary":{"content":"<article>\n<ul>\n<li><a href=\"https://example.org/4.mp3\">https://example.org/4.mp3</a> (audio/mpeg)</li>\n</ul>\n</article>\n"}}]}`,
	} {
		got := decode[object](w, w.call(name, ""))
		if _, isNumber := got["updated"].(float64); isNumber != strings.HasPrefix(name, "stream/contents") {
			t.Errorf("%s was updated at %v", name, got["updated"])
		}
		delete(got, "updated")
		w.same(name, decode[object](w, want), got)
	}
}

func TestAnEditedBodyEndsWithWhatChanged(t *testing.T) {
	w := newWorld(t)
	w.days("")
	w.Revise("blog:2", 11, entry.MinorForm, "<p><b>Kept.</b></p><p>It costs nine euros.</p>")
	it := decode[page](w, w.call("stream/items/contents", "i="+w.id("blog", 3).hex())).Items[0]
	w.same("the body", `<article>
<p><strong>Kept.</strong></p>
<p>It costs nine euros.</p>
</article>
<hr>
<p><strong>Edited on 2025-01-10</strong></p>
<div class="diff">
<p dir="auto">Kept.</p>
<p dir="auto">It costs <del>five</del><ins>nine</ins> euros.</p>
</div>
`, it.Summary.Content)
	w.same("updated", treetest.Day(10).Unix(), it.Updated)

	var doc struct {
		Content []string `xml:"entry>content"`
	}
	_, atom := w.request("/reader/atom/feed/blog", "")
	w.must(xml.Unmarshal([]byte(atom), &doc))
	if !strings.Contains(doc.Content[1], "[-<del>five</del>-][+<ins>nine</ins>+]") {
		t.Errorf("as Atom it is %s", doc.Content[1])
	}
}

func TestAsText(t *testing.T) {
	for text, want := range map[string]string{
		"R&D, 1 < 2 > 0": "R&D, 1 < 2 > 0",
		"Vec<String>":    "Vec＜String＞",
		"Write &amp; so": "Write ＆amp; so",
	} {
		if got := asText(text); got != want {
			t.Errorf("asText(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMarksGoBothWays(t *testing.T) {
	w := newWorld(t)
	for _, step := range []struct {
		form string
		want rssd.Mark
	}{
		{"a=" + state + "read&r=" + state + "kept-unread", rssd.Mark{Read: true}},
		{"a=user/1/state/com.google/starred&T=x", rssd.Mark{Read: true, Starred: true}},
		{"r=" + state + "read&a=" + state + "kept-unread&a=" + state + "tracking-kept-unread", rssd.Mark{Starred: true}},
		{"a=" + state + "like", rssd.Mark{Starred: true}},
		{"a=" + state + "read&r=" + state + "starred", rssd.Mark{Read: true}},
	} {
		w.same(step.form, "OK", w.call("edit-tag", step.form+"&i="+w.id("blog", 5).long()))
		w.same(step.form, step.want, w.markOf("blog:1"))
		w.same(step.form, step.want, rssd.Mark{Read: w.days("s="+state+"read") == "5", Starred: w.days("s="+state+"starred") == "5"})
	}
	w.mark(rssd.MarkUnread, "blog:1")
	w.mark(rssd.MarkRead, "news:1")
	w.same("read", "4", w.days("s="+state+"read"))
}

func TestMarkAllAsRead(t *testing.T) {
	for form, want := range map[string]string{
		"s=feed/blog":                            "4 2",
		"s=user/-/label/go&ts=0":                 "4 2",
		"s=feed/none":                            "6 5 4 3 2 1",
		"s=reading-list&ts=" + day(3):            "6 5 4",
		"s=reading-list&ts=" + day(9) + "000":    "6",
		"s=reading-list&ts=" + day(9) + "000000": "6",
	} {
		w := newWorld(t)
		late := w.Post("blog", 6, "Late", "")
		late.FirstSeen = treetest.Day(20)
		w.Put(late)
		w.start()
		w.call("mark-all-as-read", form)
		w.same(form, want, w.days("xt="+state+"read"))
	}
}

func TestAnEntryThatIsCopiedInAfterASync(t *testing.T) {
	w := newWorld(t)
	w.days("")
	synced := w.used // an app notes the time when its sync has ended
	w.Put(w.Post("news", 6, "Stored long ago, elsewhere", ""))
	w.same("new since the sync", "6", w.days(fmt.Sprint("ot=", synced)))
	w.call("mark-all-as-read", fmt.Sprint("s=reading-list&ts=", synced))
	w.same("unread", "6", w.days("xt="+state+"read"))
}

func TestArrival(t *testing.T) {
	const lastRequest, now = 10_300_000, 60_000_000
	for stored, want := range map[micros]micros{10_000_000: now, 10_299_000: lastRequest + 1, 11_000_000: 11_000_000} {
		if got := arrival(stored, lastRequest, now); got != want {
			t.Errorf("what was placed at %d arrived at %d, want %d", stored, got, want)
		}
	}
}

func TestChangesOfTheTree(t *testing.T) {
	w := newWorld(t)
	// With old mtimes, only a change of them makes the handler look.
	for _, feed := range []string{"blog", "news"} {
		for _, path := range []string{storefs.FeedFile(feed), storefs.EntriesDir(feed)} {
			w.must(os.Chtimes(filepath.Join(w.Root, path), time.Time{}, treetest.Day(1)))
		}
	}
	w.days("")
	w.Feed(entry.Feed{Name: "news", Tags: []string{"work"}}, 2, nil)
	w.same("a new tag", "4 2", w.days("s=user/-/label/work"))
	added := w.Put(w.Post("blog", 6, "New", ""))
	w.same("a new entry", "6 5 3 1", w.days("s=feed/blog"))
	w.must(os.Remove(filepath.Join(w.Root, added.Path())))
	w.must(os.RemoveAll(filepath.Join(w.Root, storefs.FeedDir("news"))))
	w.same("pruned", "5 3 1", w.days(""))
	w.same("warnings", []string(nil), w.warnings)

	w.must(os.Rename(w.Root, w.Root+".away"))
	status, _ := w.request(api+"subscription/list", "")
	w.same("with no root", http.StatusInternalServerError, status)
	w.must(os.Rename(w.Root+".away", w.Root))
	w.same("back again", "5 3 1", w.days(""))
}

func TestADamagedFileHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	stub := w.Put(w.Post("news", 6, "Soon damaged", ""))
	w.days("")
	w.Write(stub.Path(), []byte("<entry"))
	w.same("the rest", "5 4 3 2 1", w.days(""))
	w.call("edit-tag", "a="+state+"read&i="+w.id("news", 6).hex()+"&i="+w.id("news", 4).hex())
	w.start()
	w.same("after a restart", "4", w.days("ot="+day(1)+"&s="+state+"read"))
	if len(w.warnings) == 0 || !strings.Contains(w.warnings[0], stub.Path()) {
		t.Errorf("the warnings are %q", w.warnings)
	}
}

func TestRefusals(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		name, form string
		status     int
		says       string
	}{
		{"subscription/quickadd", "quickadd=https://example.org/", 422, "rssd add"},
		{"subscription/edit", "ac=unsubscribe&s=feed/blog", 422, "rssd add"},
		{"edit-tag", "i=1&a=user/-/label/later", 422, "tags"},
		{"edit-tag", "i=1&a=" + state + "read&a=" + state + "kept-unread", 400, "both read and unread"},
		{"edit-tag", "i=1", 400, "a or r"},
		{"edit-tag", "i=../feed.xml&a=" + state + "read", 400, "not the id"},
		{"edit-tag?i=1&a=" + state + "read", "", 405, "POST"},
		{"mark-all-as-read", "ts=1", 400, "s must"},
		{"mark-all-as-read", "s=reading-list&ts=soon", 400, "ts must"},
		{"stream/items/ids?n=-1", "", 400, "n must"},
		{"stream/items/ids?c=12", "", 400, "continuation"},
		{"stream/items/ids?xt=%zz", "", 400, "cannot be read"},
		{"stream/contents/../../feeds.d", "", 400, "not a feed"},
		{"stream/items/contents", "i=" + strings.Repeat("1", maxBody), 413, "at most"},
		{"preference/list", "", 404, "does not have"},
	} {
		if status, body := w.request(api+c.name, c.form); status != c.status || !strings.Contains(body, c.says) {
			t.Errorf("%s %.60s: %d %s", c.name, c.form, status, body)
		}
	}
	w.same("nothing was marked", "", w.days("s="+state+"read"))
}

func TestLogin(t *testing.T) {
	w := newWorld(t)
	w.token = ""
	paths := []string{"/", "/reader/atom/feed/blog", "/api/greader.php" + api + "token"}
	for name := range calls {
		paths = append(paths, api+name)
	}
	for _, path := range paths {
		status, _ := w.request(path, "T="+strings.Repeat("Z", 57))
		w.same(path, http.StatusUnauthorized, status)
	}
	status, _ := w.request("/accounts/ClientLogin", "Email=secret1&Passwd=secret2")
	w.same("a wrong password", http.StatusUnauthorized, status)
	w.same("the log", []string{"a wrong password came from 192.0.2.1:1234"}, w.warnings)

	form := "Email=anyone&Passwd=" + url.QueryEscape(password)
	_, body := w.request("/api/greader.php//accounts/ClientLogin", form+"&output=json")
	w.token = decode[struct{ Auth string }](w, body).Auth
	lines := fmt.Sprintf("SID=%s\nLSID=%[1]s\nAuth=%[1]s\n", w.token)
	_, body = w.request("//accounts/ClientLogin?"+form, "")
	w.same("as text", lines, body)
	w.same("with the token", "5 4 3 2 1", w.days(""))

	r := httptest.NewRequest(http.MethodPost, "/accounts/ClientLogin",
		strings.NewReader("--b\r\nContent-Disposition: form-data; name=\"Passwd\"\r\n\r\n"+password+"\r\n--b--\r\n"))
	r.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	answer := httptest.NewRecorder()
	w.ServeHTTP(answer, r)
	w.same("a multipart form", lines, answer.Body.String())
}
