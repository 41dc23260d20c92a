package feed

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

var (
	january  = time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC)
	february = time.Date(2025, 2, 3, 0, 0, 0, 0, time.UTC)
)

var fieldTests = map[string]struct {
	src  string
	want entry.Item
}{
	"RSS": {inItem(`<title> <![CDATA[ A
		title ]]></title><link> https://example.org/?a=1&copy=2&amp;utm_source=x </link><guid> a &amp;amp; b </guid>
		<pubDate>Thu, 02 Jan 2025 09:00:00 JST</pubDate><category>a &amp; b</category><category>a &amp; b</category><dc:subject>c</dc:subject>`),
		entry.Item{GUID: "a &amp; b", Title: "A title", Link: "https://example.org/?a=1&copy=2", Published: january, Categories: []string{"a & b", "c"}}},
	"RSS 1.0": {`<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:f="http://purl.org/rss/1.0/" xmlns:d="http://purl.org/dc/elements/1.1/">
		<f:channel/><f:item rdf:about="https://example.org/a"><d:title>A</d:title><d:date>2025-01-02</d:date></f:item></r:RDF>`,
		entry.Item{Title: "A", Link: "https://example.org/a", Published: january}},
	"Atom 0.3": {`<feed version="0.3" xmlns="http://purl.org/atom/ns#"><entry><title type="text/html" mode="base64">PGI+QTwvYj4=</title>
		<modified>2025-02-03T00:00:00Z</modified><issued>2025-01-02T00:00:00</issued></entry></feed>`, entry.Item{Title: "A", Published: january}},
	"Atom with a prefix":   {`<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:title>A</a:title></a:entry></a:feed>`, entry.Item{Title: "A"}},
	"a mistyped namespace": {`<feed xmlns="http://w3.org/Atom"><entry><title>A</title></entry></feed>`, entry.Item{Title: "A"}},
	"an entry alone":       {`<entry xmlns="http://www.w3.org/2005/Atom"><title>A</title></entry>`, entry.Item{Title: "A"}},
	"JSON": {jsonDoc(`{"id": 12345678901234567890, "url": "/a", "title": "The <b> tag", "date_modified": "2025-02-03T00:00:00Z", "tags": ["a"],
		"authors": [null, {"name": "Desk"}], "attachments": [{"url": "a.mp3", "mime_type": "audio/mpeg", "size_in_bytes": "12"}]}`),
		entry.Item{GUID: "12345678901234567890", Link: "https://feeds.example.net/a", Title: "The <b> tag", Published: february, Categories: []string{"a"},
			Authors: []string{"Desk"}, Enclosures: []entry.Enclosure{{URL: "https://feeds.example.net/a.mp3", Type: "audio/mpeg", Length: 12}}}},
	"JSON of the wrong types": {jsonDoc(`{"tags": "a", "author": "Desk", "id": "1", "title": "A", "image": 5,
		"attachments": [{"url": "/a", "title": 1, "size_in_bytes": 12}, {"url": "/b"}]}`),
		entry.Item{GUID: "1", Title: "A", Categories: []string{"a"}, Authors: []string{"Desk"},
			Enclosures: []entry.Enclosure{{URL: "https://feeds.example.net/a", Length: 12}, {URL: "https://feeds.example.net/b"}}}},

	"an RSS title":        {inItem(`<title>&lt;b&gt;Vec&lt;T&gt;&lt;/b&gt; it&amp;#8217;s</title>`), entry.Item{Title: "Vec<T> it’s"}},
	"a title that's text": {inEntry(`<title>&lt;b&gt;a&lt;/b&gt; &amp;amp; it&amp;#8217;s</title>`), entry.Item{Title: "<b>a</b> &amp; it’s"}},
	"an escaped NUL":      {inItem(`<title>a&#0;&#x00;&#x1b;b</title>`), entry.Item{Title: "ab"}},
	"an emoji in halves":  {inItem(`<title>&#xD83D;&#xde00; &#55357;&#56832; &#55357;&#10003;</title>`), entry.Item{Title: "😀 😀 \uFFFD✓"}},
	"authors in a list":   {inItem(`<guid>a</guid><author>a@example.org (Lee, Ann), b@example.org (Bo)</author>`), entry.Item{GUID: "a", Authors: []string{"Lee, Ann", "Bo"}}},
	"a title in HTML":     {inEntry(`<title type="html">&lt;b&gt;a&lt;/b&gt; &amp;lt;i&amp;gt;</title>`), entry.Item{Title: "a <i>"}},
	"a title in XHTML":    {inEntry(`<title type="xhtml"><div><b>a</b> &lt;i&gt;</div></title>`), entry.Item{Title: "a <i>"}},

	"a permalink":           {inItem(`<guid>https://example.org/a</guid>`), entry.Item{GUID: "https://example.org/a", Link: "https://example.org/a"}},
	"not a permalink":       {inItem(`<guid ispermalink="False">https://example.org/a</guid>`), entry.Item{GUID: "https://example.org/a"}},
	"a guid is not a path":  {inItem(`<guid isPermaLink="true">a</p></guid>`), entry.Item{GUID: "a"}},
	"an unsafe link":        {inItem(`<title>A</title><link>javascript:alert(1)</link>`), entry.Item{Title: "A"}},
	"the link of a site":    {inItem(`<link>https://example.org</link>`), entry.Item{Link: "https://example.org/"}},
	"an Atom link in RSS":   {inItem(`<link xmlns="http://www.w3.org/2005/Atom" rel="self" href="/no"/><atom:link href="/a"/>`), entry.Item{Link: "https://feeds.example.net/a"}},
	"half an entity":        {inItem(`<guid>&notes;&not;</guid>`), entry.Item{GUID: "&notes;¬"}},
	"an id stays as it is":  {inEntry(`<id> URN:a b/../é </id>`), entry.Item{GUID: "URN:a b/../é"}},
	"an id that is a page":  {inEntry(`<id>https://example.org/a</id>`), entry.Item{GUID: "https://example.org/a", Link: "https://example.org/a"}},
	"attributes as written": {inEntry(`<link title='a > "b"' REL = alternate href='/é?a=1&b=2' href="/no">`), entry.Item{Link: "https://feeds.example.net/é?a=1&b=2"}},
	"Atom links": {inEntry(`<link rel="edit" href="/no"/><link type="application/pdf" href="/no"/><link type="text/html" href="/a"/>
		<link rel="enclosure" href="/e" length="x"/>`),
		entry.Item{Link: "https://feeds.example.net/a", Enclosures: []entry.Enclosure{{URL: "https://feeds.example.net/e"}}}},
	"xml:base": {`<feed xml:base="https://example.org/blog/feed.xml"><entry xml:base="2025/index.html"><id>a</id><link href="a.html"/></entry></feed>`,
		entry.Item{GUID: "a", Link: "https://example.org/blog/2025/a.html"}},
	"xml:base on a channel": {`<rss><channel xml:base="/blog/"><item><link>a</link></item></channel></rss>`, entry.Item{Link: "https://feeds.example.net/blog/a"}},
	"enclosures": {inItem(`<link>https://example.org/a/</link><enclosure url="1.mp3" length="0"/><enclosure url=""/>
		<media:content url="1.mp3" type="audio/mpeg" fileSize="12"/><media:group><media:content url="2.mp4"/><media:player url="no"/></media:group>`),
		entry.Item{Link: "https://example.org/a/", Enclosures: []entry.Enclosure{
			{URL: "https://example.org/a/1.mp3", Type: "audio/mpeg", Length: 12}, {URL: "https://example.org/a/2.mp4"}}}},
	"Atom categories": {inEntry(`<id>a</id><category term="a"/><category term="45" label="Tides"/>`), entry.Item{GUID: "a", Categories: []string{"a", "Tides"}}},

	"a link that is text": {inEntry(`<id>https://example.org/?p=1</id><link>Read on.</link><link> https://example.org/a </link>`),
		entry.Item{GUID: "https://example.org/?p=1", Link: "https://example.org/a"}},
	"comments": {inItem(`<link>https://example.org/a</link><slash:comments>3</slash:comments><comments>3</comments><comments>#c</comments>`),
		entry.Item{Link: "https://example.org/a", Comments: "https://example.org/a#c"}},
	"replies": {inEntry(`<id>a</id><link rel="replies" href="/no"/><link rel="Replies" type="text/html" href="/c"/>`),
		entry.Item{GUID: "a", Comments: "https://feeds.example.net/c"}},
	"what is related": {inEntry(`<link href="/a"/><link rel="via" href="/v"/><link rel="related" href="/a"/><link rel="related" href="/v"/>
		<link rel="related" href="javascript:no()"/><content type="application/pdf" src="/p"/>`),
		entry.Item{Link: "https://feeds.example.net/a", Related: []string{"https://feeds.example.net/v", "https://feeds.example.net/p"}}},
	"relations in other forms": {inEntry(`<id>a</id><link rel="replies">https://example.org/c</link>
		<link rel="http://www.iana.org/assignments/relation/via" href="https://example.org/v"/>`),
		entry.Item{GUID: "a", Comments: "https://example.org/c", Related: []string{"https://example.org/v"}}},
	"a player with no type": {inItem(`<guid>a</guid><enclosure url="/player.SWF?v=1"/><enclosure url="/a"/>`),
		entry.Item{GUID: "a", Enclosures: []entry.Enclosure{{URL: "https://feeds.example.net/a"}}}},
	"a description beside its files": {inItem(`<guid>a</guid><media:content url="/1"/><media:content url="/2"/><media:description>The quay</media:description>
		<media:group><media:content url="/3"/><media:description>The pier</media:description></media:group>`),
		entry.Item{GUID: "a", Enclosures: []entry.Enclosure{{URL: "https://feeds.example.net/1", Description: "The quay"},
			{URL: "https://feeds.example.net/2"}, {URL: "https://feeds.example.net/3", Description: "The pier"}}}},
	"a video": {inEntry(`<id>a</id><media:group><media:content url="/no" type="application/x-shockwave-flash"/><media:thumbnail url="/t"/>
		<media:content url="/v" duration="61.6"><media:title>No</media:title><media:description>In&amp;nbsp;short</media:description></media:content></media:group>`),
		entry.Item{GUID: "a", Image: "https://feeds.example.net/t",
			Enclosures: []entry.Enclosure{{URL: "https://feeds.example.net/v", Duration: 62 * time.Second, Description: "In short"}}}},
	"an episode": {inItem(`<media:thumbnail url="/no"/><itunes:image href="/i"/><itunes:duration>1:02:03</itunes:duration>
		<enclosure url="/p" type="application/pdf"/><enclosure url="/e" type="audio/mpeg"/>`),
		entry.Item{Image: "https://feeds.example.net/i", Enclosures: []entry.Enclosure{
			{URL: "https://feeds.example.net/p", Type: "application/pdf"}, {URL: "https://feeds.example.net/e", Type: "audio/mpeg", Duration: 3723 * time.Second}}}},
	"JSON's addresses": {jsonDoc(`{"url": "/a", "external_url": "/x", "image": "/i", "attachments": [{"url": "/e", "title": "Low", "duration_in_seconds": 90}]}`),
		entry.Item{Link: "https://feeds.example.net/a", Related: []string{"https://feeds.example.net/x"}, Image: "https://feeds.example.net/i",
			Enclosures: []entry.Enclosure{{URL: "https://feeds.example.net/e", Duration: 90 * time.Second, Description: "Low"}}}},

	"the update stands in": {inEntry(`<published>0001-01-01T00:00:00Z</published><updated>2025-02-03T00:00:00Z</updated>`), entry.Item{Published: february}},
	"an update in RSS":     {inItem(`<pubDate>soon</pubDate><u:updated xmlns:u="http://www.w3.org/2005/Atom">2025-02-03</u:updated>`), entry.Item{Published: february}},
}

func TestFields(t *testing.T) {
	for name, test := range fieldTests {
		t.Run(name, func(t *testing.T) {
			items := parse(t, test.src).Items
			if len(items) != 1 {
				t.Fatalf("got %d items, want 1", len(items))
			}
			if diff := cmp.Diff(test.want, items[0].Item); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAuthors(t *testing.T) {
	item := func(fields string) string { return inItem("<guid>a</guid>" + fields) }
	entry := func(fields string) string {
		return atomDoc("<entry><id>a</id>" + fields + "</entry><author><name>Feed</name></author>")
	}
	for src, want := range map[string]string{
		item(`<author>desk@example.org (The Desk)</author>`):                                   "The Desk",
		item(`<author>The Desk (desk@example.org)</author>`):                                   "The Desk",
		item(`<author>"The Desk" <desk@example.org></author>`):                                 "The Desk",
		item(`<author>a@example.org (A)</author><author>B</author>`):                           "A|B",
		item(`<author>desk@example.org</author>`):                                              "desk@example.org",
		item(`<author><name>Desk</name><title>No</title></author>`):                            "Desk",
		item(`<author>No</author><dc:creator>A (Wire)</dc:creator><dc:creator>B</dc:creator>`): "A (Wire)|B",
		item(`<dc:creator><a href="/desk">Desk</a></dc:creator>`):                              "Desk",
		item(`<itunes:author>Desk</itunes:author>`):                                            "Desk",
		entry(`<author><name>A</name><uri>/no</uri></author><author>B</author>`):               "A|B",
		entry(`<author><email>desk@example.org</email></author>`):                              "desk@example.org",
		entry(`<source><title>No</title><author><name>Source</name></author></source>`):        "Source",
		entry(`<author><name/></author><contributor><name>No</name></contributor>`):            "Feed",
		`{"title": "A", "author": {"name": "Feed"}, "items": [{"id": "a"}]}`:                   "Feed",
	} {
		if got := strings.Join(only(t, src).Authors, "|"); got != want {
			t.Errorf("%s: got %q, want %q", src, got, want)
		}
	}
}

func TestSourceHashIsPartOfTheFormat(t *testing.T) {
	for src, want := range map[string]string{
		inItem("<title>A</title><link>https://example.org/a</link>"):                                        "sha256:0b65221e120486b137fdeeaa647a21f92db54db11b11a9b34567964beba0448c",
		`<feed xml:base="https://example.org/"><author>Desk</author><entry a="b"><id>a</id></entry></feed>`: "sha256:6c7c72e32a0722618cb28a4532d385d3399bfd61f2137ad027196efa63357539",
		jsonDoc(`{"id": "a", "url": "https://example.org/a"}`):                                              "sha256:b2a6c15241bff204463a842e5a92845672767a0b508e0130d0bc3cbdc1fcdca2",
	} {
		if got := parse(t, src).Items[0].SourceHash; got != want {
			t.Errorf("%s: got %s, want %s", src, got, want)
		}
	}
}

func TestSourceHashCoversWhatAnItemMeans(t *testing.T) {
	const absolute, relative = `<entry><link href="https://example.org/a"/></entry>`, `<entry><link href="a"/></entry>`
	const signed, elsewhere = `<entry><id>a</id><author>Own</author></entry>`, "https://example.com/feed"
	for name, test := range map[string]struct {
		before, after, url string
		same               bool
	}{
		"neighbours":             {atomDoc(absolute), atomDoc("<updated>2025-01-02</updated>" + relative + "\n" + absolute), feedURL, true},
		"a moved feed":           {atomDoc(absolute), atomDoc(absolute), elsewhere, true},
		"a password":             {atomDoc(relative), atomDoc(relative), strings.Replace(feedURL, "//", "//a:b@", 1), true},
		"an author not needed":   {atomDoc(signed), atomDoc("<author>Feed</author>" + signed), feedURL, true},
		"an inherited author":    {atomDoc(absolute), atomDoc("<author>Feed</author>" + absolute), feedURL, false},
		"a link that moves too":  {atomDoc(relative), atomDoc(relative), elsewhere, false},
		"an inherited base":      {atomDoc(absolute), `<feed xml:base="/b/">` + absolute + "</feed>", feedURL, false},
		"one letter of the body": {inEntry("<content>teh</content>"), inEntry("<content>the</content>"), feedURL, false},
	} {
		after, err := Parse([]byte(test.after), "", test.url)
		if err != nil {
			t.Fatal(err)
		}
		if same := parse(t, test.before).Items[0].SourceHash == after.Items[len(after.Items)-1].SourceHash; same != test.same {
			t.Errorf("%s: same hash is %v, want %v", name, same, test.same)
		}
	}
}

func TestAProgramsItemIsCleanedLikeAFeeds(t *testing.T) {
	it, err := FromItem(entry.Item{
		GUID: " a\n b ", Link: "https://example.org", Title: "<b>R&amp;D</b>\n&#8217;", Published: january.Add(time.Millisecond),
		Authors: []string{"<i>Desk</i>", " "}, Degraded: true,
		Enclosures: []entry.Enclosure{{URL: "a.mp3", Type: " audio/mpeg", Length: -1, Duration: 1600 * time.Millisecond, Description: "A\ntalk"}},
		Comments:   "c?utm_source=x", Related: []string{"r", " "}, Image: "i",
	})
	if err != nil {
		t.Fatal(err)
	}
	want := entry.Item{
		GUID: "a b", Link: "https://example.org", Title: "<b>R&amp;D</b> &#8217;", Published: january,
		Authors: []string{"<i>Desk</i>"}, Degraded: true, Origin: entry.OriginNone,
		Enclosures: []entry.Enclosure{{URL: "https://example.org/a.mp3", Type: "audio/mpeg", Duration: 2 * time.Second, Description: "A talk"}},
		Comments:   "https://example.org/c", Related: []string{"https://example.org/r"}, Image: "https://example.org/i",
	}
	if diff := cmp.Diff(want, it.Map()); diff != "" {
		t.Error(diff)
	}
	for _, bad := range []entry.Item{{Comments: "c"}, {Related: []string{"javascript:no()"}}, {Image: "file:///i"}} {
		if _, err := FromItem(bad); err == nil {
			t.Errorf("%+v was taken", bad)
		}
	}
}

func TestDurations(t *testing.T) {
	for written, want := range map[string]time.Duration{
		"3723": 3723, "62:03": 3723, "01:02:03": 3723, "1:02:03.4": 3723, "1h 2 min": 3720, "45 Minutes": 2700,
		"": 0, "long": 0, "-5": 0, "1:2:3:4": 0, "4000000": 0, "99999999999999999999": 0,
	} {
		it := only(t, inItem(`<enclosure url="/e"/><itunes:duration>`+written+`</itunes:duration>`))
		if got := it.Enclosures[0].Duration; got != want*time.Second {
			t.Errorf("%q: got %v, want %v", written, got, want*time.Second)
		}
	}
}

func TestLinkPosts(t *testing.T) {
	for link, want := range map[string]bool{
		"https://other.example/a": true, "https://notexample.org/a": true,
		"http://example.org/a": false, "https://blog.example.org/a": false, "https://feeds.example.net/a": false, "mailto:a@other.example": false,
	} {
		if got := IsLinkPost(link, "https://www.example.org/", feedURL); got != want || IsLinkPost(link, "", feedURL) {
			t.Errorf("%s: got %v, want %v, and false if the feed names no site", link, got, want)
		}
	}
}

func TestJSONIsUTF8(t *testing.T) {
	for _, charset := range []string{"iso-8859-1", "shift_jis", "utf-16"} {
		doc, err := Parse([]byte(jsonDoc(`{"id": "a", "title": "Café 川"}`)), "application/json; charset="+charset, feedURL)
		if err != nil || doc.Items[0].Title != "Café 川" {
			t.Errorf("%s: got %+v, %v", charset, doc, err)
		}
	}
}
