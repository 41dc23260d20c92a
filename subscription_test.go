package rssd

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/semantic"
)

const subFull = `<subscription>
  <url>https://example.org/feed?a=1&amp;copy=2</url>
  <name>blog</name>
  <title>Café</title>
  <interval>1h30m</interval>
  <tag>go</tag>
  <tag>work</tag>
  <fulltext>true</fulltext>
  <skip>(?i)sponsored</skip>
  <only field="category">release</only>
  <header name="Authorization" env="TOKEN"/>
  <header name="X-Key">s3cret</header>
  <identity>guid</identity>
  <max-new>10</max-new>
  <max-revisions>3</max-revisions>
</subscription>
`

var subPatterns = cmp.Transformer("pattern", (*regexp.Regexp).String)

func TestSubscriptionAsTyped(t *testing.T) {
	want := Subscription{
		URL: "https://example.org/feed?a=1&copy=2", Name: "blog", Title: "Café", Interval: 90 * time.Minute,
		Tags: []string{"go", "work"}, FullText: true,
		Skip:     []Filter{{"", regexp.MustCompile("(?i)sponsored")}},
		Only:     []Filter{{"category", regexp.MustCompile("release")}},
		Headers:  []Header{{Name: "Authorization", Env: "TOKEN"}, {Name: "X-Key", Value: "s3cret"}},
		Identity: entry.BasisGUID, MaxNew: 10, MaxRevisions: 3,
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(subFull) }
	declared := func(label string) string { return `<?xml version="1.0" encoding="` + label + `"?>` + subFull }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declared("UTF-8"))
	latin1, _ := charmap.ISO8859_1.NewEncoder().String(declared("iso-8859-1"))

	for name, file := range map[string]string{
		"clean":               subFull,
		"BOM and CRLF":        "\ufeff" + with("\n", "\r\n"),
		"UTF-16":              utf16,
		"not really UTF-16":   declared("utf-16"),
		"Latin-1":             latin1,
		"comments":            "<!-- mine -->\n" + with("<tag>go", "<!-- <tag>old</tag> --><tag>g<!-- ! -->o"),
		"ruled comments":      "<!------ mine ------>\n" + with("<tag>go", "<!-- rss ls --tag go --><tag>go"),
		"padding":             with("<url>", "<url>\n\t\u00a0", "</", " \n</"),
		"capitals":            with("<url>", "<URL>", "subscription", "Subscription", "1h30m", "1H 30M", "true", "TRUE", "guid", "GUID", "field", "Field", "category", "Category"),
		"bare ampersand":      with("&amp;", "&"),
		"CDATA":               with("<url>", "<url><![CDATA[", "&amp;", "&", "</url>", "]]></url>"),
		"HTML entity":         with("é", "&eacute;"),
		"namespace":           with("<subscription>", `<subscription xmlns="https://rssd.dev/entry/1">`),
		"shell habits":        with(`"TOKEN"`, `'$TOKEN'`, "true", "yes", "1h30m", "5400"),
		"name to slug":        with(">blog<", ">../Blog<"),
		"empty, repeated tag": with("<fulltext>", "<tag/><tag>Go</tag><fulltext>"),
	} {
		got, err := decodeSubscription([]byte(file))
		if diff := cmp.Diff(want, got, subPatterns); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
	if got := string(want.encode()); got != subFull {
		t.Errorf("encoded as\n%s", got)
	}
}

func TestSubscriptionFaults(t *testing.T) {
	in := func(settings string) string {
		return "<subscription><url>https://example.org/</url>\n" + settings + "</subscription>"
	}
	at := func(url string) string { return "<subscription><url>" + url + "</url></subscription>" }
	for _, tc := range []struct{ file, cause string }{
		{"", "empty"},
		{"<subscription/>", "no <url>"},
		{"https://ann:s3cret@example.org/", "stray text"},
		{"<subscription><url>https://ann:s3cret@example.org", "ends before </url>"},
		{`<opml version="2.0"/>`, "rssd import"},
		{"<rss/>", "rssd add"},
		{at("ann:s3cret@example.org/feed"), "http:// or https://"},
		{at("ftp://example.org/feed"), "http:// or https://"},
		{at("/home/me/feed.xml"), "file:///"},
		{at("file://home/me/feed.xml"), "three slashes"},
		{at("https://ann:s3cret/@example.org/"), "percent-encode"},
		{at("https://ann:%s3cret@example.org/"), "percent-encode"},
		{at("https://ann:/s3cret@example.org/"), "percent-encode"},
		{at("https://ann:12?s3cret@example.org/"), "percent-encode"},
		{at("https://ann.lee:12#s3cret@example.org/"), "percent-encode"},
		{at("https://ann:1234/@example.org/"), "percent-encode"},
		{at("https://ann:p@ss/s3cret@example.org/"), "percent-encode"},
		{at("https:///feed"), "no host"},
		{at("https://example.org:99999/"), "port"},
		{in("") + in(""), "one subscription"},
		{in("<intervall>1h</intervall>"), "line 2: unknown element <intervall>"},
		{in("<url>https://example.org/2</url>"), "line 2: <url> is given twice"},
		{in("<interval>often</interval>"), `"often"`},
		{in("<interval>0</interval>"), "above zero"},
		{in("<fulltext>maybe</fulltext>"), "true or false"},
		{in("<identity>title</identity>"), "guid, link or content"},
		{in("<max-new>0</max-new>"), "from 1 up"},
		{in("<tag>a<tag>b</tag>"), "<tag> is not closed"},
		{in("<title>Caf\xe9</title>"), "UTF-8"},
		{in("<skip>(</skip>"), "bad pattern"},
		{in("<skip/>"), "no pattern"},
		{in(`<skip field="date">x</skip>`), `unknown field "date"`},
		{in(`<skip field=“link”>x</skip>`), "straight quotes"},
		{in(`<skip feild="link">x</skip>`), `unknown attribute "feild"`},
		{in(`<header name="X-Key: s3cret"/>`), "valid name"},
		{in(`<header name="X-Key" env="Bearer s3cret"/>`), "environment variable"},
		{in(`<header name="X-Key" env="KEY">s3cret</header>`), "not both"},
		{in("<header name='X-Key'>s3cret\nHost: x</header>"), "line break"},
		{in("<header name='X-Key'>a<s3cret</header>"), "line 2"},
		{in("<header name='X-Key'>a<1s3cret></header>"), "line 2"},
		{in(strings.Repeat(" ", feedsd.MaxSize)), "64 KiB"},
	} {
		_, err := decodeSubscription([]byte(tc.file))
		if err == nil || !strings.Contains(err.Error(), tc.cause) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%.100q: got %v, want %q and no secret", tc.file, err, tc.cause)
		}
	}
}

func TestParseInterval(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "600": 10 * time.Minute, " 1H30M ": 90 * time.Minute, "1.5 hours": 90 * time.Minute,
		"1d": 24 * time.Hour, "2 weeks": 14 * 24 * time.Hour,
		"": 0, "-5m": 0, "1h30": 0, "1,5h": 0, "1 fortnight": 0, "99999999999999999999d": 0,
	} {
		if got, err := ParseInterval(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseInterval(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestSubscriptionFilters(t *testing.T) {
	item := entry.Item{
		Title: "Go 2", Link: "https://example.org/ads/1", Authors: []string{"Docs team", "Sales"},
		Categories: []string{"news", "release"}, Body: append(semantic.FromText("A casino"), entry.Node{Kind: entry.Text, Text: "bet\u00a0now"}),
	}
	for rules, want := range map[string]bool{
		``:                                    true,
		`<skip>Go</skip>`:                     false,
		`<skip>Go&nbsp;2</skip>`:              false,
		`<skip field="body">bet now</skip>`:   false,
		`<skip>go</skip>`:                     true,
		`<skip field="author">^Sales$</skip>`: false,
		`<skip field="link">/ads/</skip>`:     false,
		`<skip field="body">casino</skip>`:    false,
		`<only>Rust</only>`:                   false,
		`<only>Rust</only><only field="category">^release$</only>`: true,
		`<only>Go</only><skip>2</skip>`:                            false,
	} {
		sub, err := decodeSubscription([]byte("<subscription><url>http://x/</url>" + rules + "</subscription>"))
		if got := sub.wants(item); err != nil || got != want {
			t.Errorf("%s: got %t, %v; want %t", rules, got, err, want)
		}
	}
}

func TestPublicURL(t *testing.T) {
	for url, want := range map[string]string{
		"https://ann:p@ss@example.org/a b?key=1": "https://example.org/a b?key=HIDDEN-KEY",
		"https://token@example.org":              "https://example.org",
		"https://example.org/@ann.rss?to=a@b":    "https://example.org/@ann.rss?to=a@b",
		"https://a:b@example.org:8443/@ann.rss":  "https://example.org:8443/@ann.rss",
		"http://a:b@[::1]:8080/?to=a@b":          "http://[::1]:8080/?to=a@b",
		"http://localhost:1200/acct/a@b":         "http://localhost:1200/acct/a@b",
	} {
		if sub, err := asReadBack(Subscription{URL: url}); err != nil || sub.PublicURL() != want {
			t.Errorf("%s: got %s, %v; want %s", url, sub.PublicURL(), err, want)
		}
	}
}

// A file that reads is written back as one that means the same.
func FuzzSubscription(f *testing.F) {
	f.Add([]byte(subFull))
	f.Add([]byte("\ufeff<Subscription><!-- a --><URL>http://a:b@c/?d&e</url><name>Привет İ</name><interval>1.5 d</interval></subscription>"))
	f.Fuzz(func(t *testing.T, file []byte) {
		sub, err := decodeSubscription(file)
		if err != nil || len(sub.encode()) > feedsd.MaxSize {
			return
		}
		again, err := decodeSubscription(sub.encode())
		if err != nil || !bytes.Equal(again.encode(), sub.encode()) {
			t.Fatalf("%v: wrote\n%s\nand read\n%s", err, sub.encode(), again.encode())
		}
		if u, err := feedsd.ParseURL(sub.PublicURL()); err != nil || u.User != nil {
			t.Fatalf("%q is public as %q: %v", sub.URL, sub.PublicURL(), err)
		}
	})
}

// subRoot makes a root with the given files.
func subRoot(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	err := os.Mkdir(filepath.Join(root, "feeds.d"), 0o777)
	for name, content := range files {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func subFile(url, more string) string {
	return "<subscription><url>" + url + "</url>" + more + "</subscription>"
}

func TestSubscriptionsOfAFolder(t *testing.T) {
	root := subRoot(t, map[string]string{
		"feeds.d/My Blog.XML":   subFile("http://a/", ""),
		"feeds.d/z.xml":         subFile("http://b/", "<name>go.dev</name>"),
		"feeds.d/twin.xml":      subFile("http://c/", ""),
		"feeds.d/copy.xml":      subFile("http://d/", "<name>twin</name>"),
		"feeds.d/bad.xml":       "<subscription/>",
		"feeds.d/.hidden.xml":   "junk",
		"feeds.d/z.xml~":        "junk",
		"feeds.d/old.xml/a.xml": "junk",
		"dotfile":               subFile("http://e/", ""),
	})
	for link, target := range map[string]string{"linked.xml": "../dotfile", "dangling.xml": "../unmounted"} {
		if err := os.Symlink(target, filepath.Join(root, "feeds.d", link)); err != nil {
			t.Fatal(err)
		}
	}
	valid, invalid, err := Subscriptions(root)
	var got []string
	for _, sub := range valid {
		got = append(got, sub.Name+" in "+sub.File)
	}
	for _, fault := range invalid {
		got = append(got, fault.Error())
	}
	want := []string{
		"go.dev in z.xml", "linked in linked.xml", "my-blog in My Blog.XML",
		"feeds.d/bad.xml: no <url>: a subscription needs the URL of its feed",
		`feeds.d/copy.xml: the name "twin" is claimed by twin.xml too`,
		"feeds.d/dangling.xml: a link to ../unmounted, which does not exist",
		`feeds.d/twin.xml: the name "twin" is claimed by copy.xml too`,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, _, err := Subscriptions(t.TempDir()); !errors.Is(err, ErrNoRoot) {
		t.Errorf("a folder with no feeds.d: %v", err)
	}
}

const allDefaults = `<defaults><interval>1h</interval><fulltext>true</fulltext><watch>3d</watch>
<skip>Ad</skip><ignore>views</ignore><max-new>5</max-new><max-revisions>2</max-revisions></defaults>`

func TestOwnValuesWinOverDefaults(t *testing.T) {
	const own = "<interval>2h</interval><watch>1d</watch><max-new>7</max-new><max-revisions>9</max-revisions><fulltext>true</fulltext>"
	const rules, limits = "<skip>Ad</skip><ignore>views</ignore>", "<interval>1h</interval><max-new>5</max-new><max-revisions>2</max-revisions>"
	for settings, want := range map[string]string{
		"": rules + limits + "<fulltext>true</fulltext><watch>3d</watch>",
		"<fulltext>no</fulltext><watch>0</watch>":      rules + limits,
		own + "<skip>Job</skip><ignore>likes</ignore>": own + rules + "<skip>Job</skip><ignore>likes</ignore>",
	} {
		w := newWorld(t)
		w.writeFile("defaults.xml", allDefaults)
		w.subscribe("blog", settings)
		subs, _, err := subscriptionsToPoll(w.root)
		w.must(err)
		wanted, err := decodeSubscription([]byte("<subscription><name>blog</name><url>" + urlOf("blog") + "</url>" + want + "</subscription>"))
		w.must(err)
		w.equal(settings, string(subs[0].encode()), string(wanted.encode()))
	}
}

func TestAChangeCopiesNoDefaults(t *testing.T) {
	w := newWorld(t)
	w.writeFile("defaults.xml", allDefaults)
	w.subscribe("blog", "<watch>off</watch>")
	_, err := ChangeSubscription(w.root, "blog", func(s *Subscription) { s.NoFullText = true })
	w.must(err)
	file, err := os.ReadFile(w.path("feeds.d/blog.xml"))
	w.must(err)
	w.equal("file", string(file), "<subscription><watch>off</watch><url>"+urlOf("blog")+"</url><fulltext>false</fulltext></subscription>")
}

func TestInvalidDefaultsStopAPass(t *testing.T) {
	for file, want := range map[string]string{
		"":                                     "needs <defaults>",
		"<subscription/>":                      "not <defaults>",
		"<defaults><skip>":                     "ends before </skip>",
		"<defaults><tag>news</tag></defaults>": "unknown element <tag>",
		"<defaults>\n<max-new>0</max-new></defaults>": "line 2: <max-new> must be",
	} {
		w := newWorld(t)
		w.publish("blog", nth(1))
		w.writeFile("defaults.xml", file)
		_, err := PollRoot(t.Context(), w.root, &Options{Transport: w})
		if fault, ok := errors.AsType[*FileError](err); !ok || fault.Path != "defaults.xml" || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
		w.equal("requests", w.requested(), []string{})
	}
}

func TestTheDaemonFollowsDefaults(t *testing.T) {
	const skipping = "<defaults><skip>Post 2</skip></defaults>"
	simulate(t, func(w *world) {
		w.writeFile("defaults.xml", skipping)
		w.publish("blog", nth(1))
		w.poll()
		w.publish("blog", posts(3, 2, 1)...)
		w.writeFile("defaults.xml", "<defaults>")
		w.daemon(Options{}, func(b bell) {
			elapse(time.Hour) // with no valid version it waits
			w.wantEntries("blog", "Post 1")
			w.equal("state", w.feed("blog").State, entry.Active)

			w.writeFile("defaults.xml", skipping)
			b.ring(time.Minute)
			w.wantEntries("blog", "Post 1", "Post 3")

			w.remove("defaults.xml") // as an editor saves
			b.ring(time.Second)
			w.writeFile("defaults.xml", "<defaults>")
			w.publish("blog", posts(4, 3, 2, 1)...)
			b.ring(time.Hour)
			w.wantEntries("blog", "Post 1", "Post 3", "Post 4")
			w.wantEvents("subscription.")

			w.remove("defaults.xml")
			b.ring(2 * time.Second)
			w.wantEntries("blog", "Post 1", "Post 2", "Post 3", "Post 4")
		})
		w.wantEvents("defaults.", DefaultsInvalid, DefaultsInvalid)
	})
}
