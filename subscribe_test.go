package rssd

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/feedsd"
)

func TestSubscribeChoosesNames(t *testing.T) {
	root := subRoot(t, map[string]string{
		"feeds.d/News.xml":    subFile("https://example.org/news", ""),
		"feeds.d/broken.xml":  "<subscr",
		"store/old/feed.xml":  string((&entry.Feed{Name: "old", URL: "http://example.org/old"}).XML()),
		"store/kept/feed.xml": string((&entry.Feed{Name: "kept", URL: "http://example.org/kept"}).XML()),
	})
	for _, tc := range []struct {
		sub  Subscription
		want string // a name, or an error
	}{
		{Subscription{URL: "http://www.Example.org/a"}, "example.org"},
		{Subscription{URL: "http://example.org/b", Title: "News"}, "news-2"},
		{Subscription{URL: "http://example.org/c", Title: "Mine", NameHint: "News!"}, "news-3"},
		{Subscription{URL: "http://example.org/d", Title: "Broken"}, "broken-2"},
		{Subscription{URL: "http://example.org/e", Title: "Kept"}, "kept-2"},
		{Subscription{URL: "http://example.org/f", Name: "../My Name"}, "my-name"},
		{Subscription{URL: "https://example.org/old", Title: "Renamed"}, "old"},
		{Subscription{URL: "http://example.org/g", Name: "news"}, `the name "news" is in use by feeds.d/News.xml`},
		{Subscription{URL: "http://ann:pw@EXAMPLE.org:80/news#top"}, "already subscribed as news"},
		{Subscription{URL: "gopher://example.org/"}, "the URL must start with http:// or https://"},
	} {
		sub, err := Subscribe(root, tc.sub)
		got := sub.Name
		if err != nil {
			got = err.Error()
		} else if file, _ := os.ReadFile(filepath.Join(root, "feeds.d", sub.File)); !strings.Contains(string(file), "<name>"+got+"<") {
			t.Errorf("%s holds %s", sub.File, file)
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.sub.URL, got, tc.want)
		}
	}
}

func TestSubscribeKeepsSecretsToTheOwner(t *testing.T) {
	root := subRoot(t, nil)
	for _, sub := range []Subscription{
		{URL: "https://ann:s3cret@example.org/a"},
		{URL: "https://example.org/b", Headers: []Header{{Name: "X-Key", Value: "s3cret"}}},
	} {
		sub, err := Subscribe(root, sub)
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(filepath.Join(root, "feeds.d", sub.File)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", sub.File, info, err)
		}
	}
}

func TestSubscribeAtOnceAddsOnce(t *testing.T) {
	root := subRoot(t, nil)
	var callers sync.WaitGroup
	for _, title := range []string{"a", "b", "c", "d"} {
		callers.Go(func() { Subscribe(root, Subscription{URL: "https://example.org/", Title: title}) })
	}
	callers.Wait()
	if files, _ := os.ReadDir(filepath.Join(root, "feeds.d")); len(files) != 1 {
		t.Errorf("feeds.d holds %v", files)
	}
}

// changeFile makes a change to a root's one file, and returns what it holds then.
func changeFile(t *testing.T, file string, change func(*Subscription)) (string, error) {
	root := subRoot(t, map[string]string{"feeds.d/blog.xml": file})
	_, err := ChangeSubscription(root, "blog", change)
	after, _ := os.ReadFile(filepath.Join(root, "feeds.d/blog.xml"))
	return string(after), err
}

func tagging(tags ...string) func(*Subscription) { return func(s *Subscription) { s.Tags = tags } }

func TestChangeKeepsTheFileAsSaved(t *testing.T) {
	const before = `<!-- mine -- all mine -->
<Subscription>
	<URL>http://a/?b&c</url> <!-- Café -->

	<interval> 60 minutes </interval>
	<tag>old</tag>
	<tag><![CDATA[R&D]]></tag>
	<fulltext>no</fulltext>
	<Max-New> <!-- was 3 --> 5 </Max-New>
</Subscription>`
	const after = `<!-- mine -- all mine -->
<Subscription>
	<URL>http://a/?b&c</url> <!-- Café -->
	<title>&lt;Ω&gt;</title>

	<interval> 60 minutes </interval>
	<tag><![CDATA[R&D]]></tag>
	<tag>new</tag>
	<fulltext>no</fulltext>
	<Max-New> <!-- was 3 --> 7 </Max-New>
</Subscription>`
	replacing := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return text
		}
	}
	for name, save := range map[string]func(string) string{
		"clean":        replacing(),
		"BOM and CRLF": replacing("<!-- mine", "\ufeff<!-- mine", "\n", "\r\n"),
		"CR":           replacing("\n", "\r"),
		"one line":     replacing("\n", "", "\t", "", " <!-- Café -->", ""),
		"UTF-16LE":     utf16(unicode.LittleEndian),
		"UTF-16BE":     utf16(unicode.BigEndian),
		"Latin-1":      replacing("<Subscription>", `<?xml version="1.0" encoding="latin1"?><Subscription>`, "é", "\xe9", "Ω", "&#937;"),
		"a bad byte":   replacing("é", "\xe9"),
	} {
		got, err := changeFile(t, save(before), func(s *Subscription) {
			s.Title, s.Interval, s.MaxNew = "<Ω>", time.Hour, 7
			s.Tags = append(s.Tags[1:], "new")
		})
		if diff := cmp.Diff(save(after), got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestChangeTouchesLittle(t *testing.T) {
	for _, tc := range []struct {
		before string
		change func(*Subscription)
		after  string
	}{
		{"<tag>b</tag>", tagging("a", "b", "c"), "<tag>a</tag><tag>b</tag><tag>c</tag>"},
		{"<tag>a</tag><tag/><tag>A</tag>", tagging(), ""},
		{"<tag>a</tag><tag/><tag>A</tag>", func(*Subscription) {}, "<tag>a</tag><tag/><tag>A</tag>"},
		{"<tag>a</tag>", func(s *Subscription) { s.Tags[0] = "b" }, "<tag>b</tag>"},
		{"\n <tag>a</tag> <!-- why -->\n", tagging(), "\n <!-- why -->\n"},
		{"\n <tag>a<!-- why --></tag>\n", tagging(), "\n <!-- why -->\n"},
		{"<tag><![CDATA[<!-- a -->]]></tag>", tagging("]]>"), "<tag>]]&gt;</tag>"},
		{"<title/>", func(s *Subscription) { s.Title = "A" }, "<title>A</title>"},
		{"<skip>a<!-- why --></skip>", func(s *Subscription) { s.Skip[0].Field = "link" }, `<skip field="link">a</skip><!-- why -->`},
		{"<name>Blog</name><tag>a</tag>", func(s *Subscription) { *s = Subscription{URL: s.URL} }, "<name>Blog</name>"},
	} {
		got, err := changeFile(t, subFile("http://a/", tc.before), tc.change)
		if want := subFile("http://a/", tc.after); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", tc.before, got, err, want)
		}
	}
}

// Whatever the layout, an edited file says what was asked for, and has all its comments.
func TestEditAnyLayout(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	pick := func(among ...string) string { return among[dice.IntN(len(among))] }
	gap := func() string { return pick("", "", " ", "\n", "\r\n\t", "\n\n  ", " <!--#-->", "<!--#\n-->\n") }
	random := func() ([]byte, Subscription) {
		elements := []string{"<url>" + gap() + pick("http://a/", "http://b/") + gap() + "</url>"}
		for _, el := range []string{
			"<title>" + pick("", "A", "B<!--#-->C") + "</title>", "<fulltext>" + pick("on", "off") + "</fulltext>",
			"<tag>a</tag>", "<tag>A</tag>", "<tag>b</tag>", "<tag>c</tag>", "<tag/>",
			"<skip>a</skip>", "<skip>a</skip>", "<skip field='link'>a<!--#--></skip>", "<header name='a' env='A'/>",
		} {
			if dice.IntN(2) == 0 {
				elements = slices.Insert(elements, dice.IntN(len(elements)+1), gap()+el+gap())
			}
		}
		file := []byte("<subscription>" + strings.Join(elements, "") + "</subscription>")
		sub, err := decodeSubscription(file)
		if err != nil {
			t.Fatal(err)
		}
		return file, sub
	}
	for range 2000 {
		file, before := random()
		_, want := random()
		edited, fault := feedsd.Edit(file, before.settings(), want.settings())
		got, err := decodeSubscription(edited)
		if fault != nil || err != nil || !slices.Equal(got.encode(), want.encode()) || strings.Count(string(edited), "#") != strings.Count(string(file), "#") {
			t.Fatalf("%v, %v:\n%s\nbecame\n%s\nfor\n%s", fault, err, file, edited, want.encode())
		}
	}
}

func TestRefusedChangeWritesNothing(t *testing.T) {
	plain := subFile("http://a/", "")
	for _, tc := range []struct {
		file           string
		change         func(*Subscription)
		element, cause string
	}{
		{plain, func(s *Subscription) { s.URL = "" }, "url", "no <url>"},
		{plain, func(s *Subscription) { s.URL = "ftp://a/" }, "url", "the URL must start"},
		{plain, func(s *Subscription) { s.Name = "other" }, "name", "the name of blog cannot"},
		{plain, func(s *Subscription) { s.Interval = -time.Hour }, "interval", `"-1h" is not`},
		{plain, func(s *Subscription) { s.Only = []Filter{{}} }, "only", "<only> has no pattern"},
		{plain + strings.Repeat(" ", feedsd.MaxSize-len(plain)), tagging("a"), "", "too large"},
		{"<?xml version='1.0' encoding='shift_jis'?><!-- \xff -->" + plain, tagging("a"), "", "the file is not valid in the encoding"},
		{subFile("http://a/", "<Max-New>x</Max-New>"), tagging("a"), "max-new", "feeds.d/blog.xml: line 1: <Max-New> must be"},
	} {
		got, err := changeFile(t, tc.file, tc.change)
		fault, ok := errors.AsType[*SubscriptionError](err)
		if !ok || fault.Element != tc.element || !strings.HasPrefix(err.Error(), tc.cause) || got != tc.file {
			t.Errorf("want %q in <%s>: got %#v, and the file %.200q", tc.cause, tc.element, err, got)
		}
	}
}

func TestSubscriptionErrorNamesTheElement(t *testing.T) {
	root := subRoot(t, map[string]string{
		"feeds.d/a.xml": subFile("http://a/", "\n<Interval>often</Interval>"),
		"feeds.d/b.xml": subFile("http://b/", "\n\n<tag>a<tag>"),
		"feeds.d/c.xml": "",
		"feeds.d/d.xml": subFile("http://d/", ""),
		"feeds.d/e.xml": subFile("http://e/", "<name>d</name>"),
	})
	_, invalid, _ := Subscriptions(root)
	_, badValue := Subscribe(root, Subscription{URL: "http://f/", Skip: []Filter{{"date", regexp.MustCompile("x")}}})
	_, nameInUse := Subscribe(root, Subscription{URL: "http://f/", Name: "a"})
	var got []string
	for _, err := range []error{invalid[0], invalid[1], invalid[2], invalid[3], badValue, nameInUse} {
		if fault, ok := errors.AsType[*SubscriptionError](err); ok {
			got = append(got, fmt.Sprint(fault.Element, ":", fault.Line))
		}
	}
	if diff := cmp.Diff([]string{"interval:2", "tag:3", ":0", "name:0", "skip:0", "name:0"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestChangeOfURL(t *testing.T) {
	root := subRoot(t, map[string]string{"feeds.d/A.xml": subFile("http://a/", ""), "feeds.d/b.xml": subFile("http://b/", "")})
	moveTo := func(url string) (Subscription, error) {
		return ChangeSubscription(root, "a", func(s *Subscription) { s.URL = url })
	}
	if _, err := moveTo("https://B"); !cmp.Equal(err, error(&DuplicateError{Feed: "b"})) {
		t.Errorf("to another feed's URL: %v", err)
	}
	got, err := moveTo("https://a/")
	if diff := cmp.Diff(Subscription{URL: "https://a/", Name: "a", File: "A.xml"}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestChangeKeepsLinkAndMode(t *testing.T) {
	root := subRoot(t, map[string]string{"dotfiles/blog": subFile("http://a/", "")})
	link, target := filepath.Join(root, "feeds.d/blog.xml"), filepath.Join(root, "dotfiles/blog")
	if err := os.Symlink("../dotfiles/blog", link); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		url        string
		mode, want fs.FileMode
	}{
		{"http://b/", 0o666, 0o666},
		{"http://ann:first@b/", 0o644, 0o600},
		{"http://ann:second@b/", 0o440, 0o440},
	} {
		os.Chmod(target, step.mode)
		_, err := ChangeSubscription(root, "blog", func(s *Subscription) { s.URL = step.url })
		file, _ := os.ReadFile(target)
		info, _ := os.Stat(target)
		if err != nil || string(file) != subFile(step.url, "") || info.Mode() != step.want {
			t.Errorf("%s: %v, %v, %s", step.url, err, info.Mode(), file)
		}
	}
	if _, err := os.Readlink(link); err != nil {
		t.Error(err)
	}
	err := Unsubscribe(root, "blog")
	if left, _ := fs.Glob(os.DirFS(root), "*/*"); err != nil || !slices.Equal(left, []string{"dotfiles/blog"}) {
		t.Errorf("%v, and there is %v", err, left)
	}
}

func TestChangesAtOnceAllHold(t *testing.T) {
	root := subRoot(t, map[string]string{"feeds.d/blog.xml": subFile("http://a/", "")})
	tags := strings.Fields("a b c d e f")
	var callers sync.WaitGroup
	for _, tag := range tags {
		callers.Go(func() {
			_, err := ChangeSubscription(root, "blog", func(s *Subscription) {
				Subscribe(root, Subscription{URL: "http://other/"}) // which takes the folder's lock
				s.Tags = append(s.Tags, tag)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if subs, _, _ := Subscriptions(root); !slices.Equal(slices.Sorted(slices.Values(subs[0].Tags)), tags) {
		t.Errorf("got %+v", subs)
	}
}

func TestUnsubscribe(t *testing.T) {
	root := subRoot(t, map[string]string{
		"feeds.d/file.xml":    subFile("http://a/", "<name>blog</name>"),
		"feeds.d/broken.xml":  "<subscr",
		"feeds.d/twin.xml":    subFile("http://b/", ""),
		"feeds.d/copy.xml":    subFile("http://c/", "<name>twin</name>"),
		"store/blog/feed.xml": string((&entry.Feed{Name: "blog", URL: "http://a/"}).XML()),
	})
	for _, feed := range []string{"file", "", "../feeds.d/twin"} {
		if err := Unsubscribe(root, feed); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q: %v", feed, err)
		}
	}
	if _, ok := errors.AsType[*FileError](Unsubscribe(root, "twin")); !ok {
		t.Error("a name that two files claim was not refused")
	}
	err := errors.Join(Unsubscribe(root, "blog"), Unsubscribe(root, "broken"))
	left, _ := fs.Glob(os.DirFS(root), "*/*")
	if diff := cmp.Diff([]string{"feeds.d/copy.xml", "feeds.d/twin.xml", "store/blog"}, left); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
