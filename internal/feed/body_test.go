package feed

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

func TestBodies(t *testing.T) {
	const content, summary, none = entry.OriginContent, entry.OriginSummary, entry.OriginNone
	for name, test := range map[string]struct {
		src    string
		origin entry.Origin
		html   string // that maps to the same body
	}{
		"content first":         {inItem(`<description>no</description><content:encoded><![CDATA[<p>a</p>]]></content:encoded>`), content, "a"},
		"empty content":         {inItem(`<content:encoded><![CDATA[<p> </p>]]></content:encoded><description>a</description>`), summary, "a"},
		"nothing":               {inItem(`<title>A</title><description> </description>`), none, ""},
		"lines":                 {inItem("<description>a\r\nb\r\n\r\nc</description>"), summary, "<p>a<br>b<p>c"},
		"CDATA and text":        {inItem(`<description>&lt;b&gt;a <![CDATA[&amp; b</b>]]></description>`), summary, "<b>a &amp; b</b>"},
		"both kinds":            {inItem(`<description>&lt;b&gt;a&lt;/b&gt;<br/>b</description>`), summary, "<b>a</b><br>b"},
		"a tag, then CDATA":     {inItem(`<description><i>a</i> <![CDATA[<b>b</b>]]></description>`), summary, "<i>a</i> <b>b</b>"},
		"a tag, then escapes":   {inItem(`<description><hr/>&lt;b&gt;b&lt;/b&gt;</description>`), summary, "<hr><b>b</b>"},
		"XHTML that is not":     {inEntry(`<content type="xhtml"><![CDATA[<b>a</b>]]></content>`), content, "<b>a</b>"},
		"Dublin Core":           {inItem(`<dc:description>a</dc:description>`), summary, "a"},
		"a podcast":             {inItem(`<itunes:subtitle>no</itunes:subtitle><itunes:summary>&lt;b&gt;a&lt;/b&gt;</itunes:summary>`), summary, "<b>a</b>"},
		"a teaser":              {inItem(`<description>a b...</description><itunes:summary>a b c</itunes:summary>`), summary, "a b c"},
		"not its teaser":        {inItem(`<description>a b…</description><media:description>a longer caption</media:description>`), summary, "a b…"},
		"a video":               {inEntry("<media:group><media:description>a\n&lt;b&gt;</media:description></media:group>"), summary, "a<br>&lt;b&gt;"},
		"a video in HTML":       {inItem(`<media:content><media:description type="html">&lt;b&gt;a&lt;/b&gt;</media:description></media:content>`), summary, "<b>a</b>"},
		"a video with entities": {inItem(`<media:description>a&amp;nbsp;b &amp;amp; ?c&amp;copy=1</media:description>`), summary, "a b &amp; ?c&amp;copy=1"},
		"xhtml:body":            {inItem(`<description>no</description><xhtml:body><xhtml:p>a</xhtml:p><xhtml:p>b</xhtml:p></xhtml:body>`), content, "<p>a<p>b"},
		"XHTML's body":          {inItem(`<body xmlns="http://www.w3.org/1999/xhtml"><b>a</b></body>`), content, "<b>a</b>"},
		"fullitem":              {inItem(`<description>no</description><fullitem>&lt;b&gt;a&lt;/b&gt;</fullitem>`), content, "<b>a</b>"},
		"base64":                {inEntry(`<summary type="application/octet-stream"> PGI+QTwv Yj4= </summary>`), summary, "<b>A</b>"},
		"base64 of no text":     {inEntry(`<id>a</id><content type="application/octet-stream">iVBORw0KGgo=</content>`), none, ""},

		"notes that hold the line":    {inItem(`<description>On bees.</description><itunes:summary>Today: on bees, and swarms</itunes:summary>`), summary, "Today: on bees, and swarms"},
		"notes that lack the line":    {inItem(`<description>On wasps.</description><itunes:summary>` + strings.Repeat("bees ", 40) + `</itunes:summary>`), summary, "<p>On wasps.<p>" + strings.Repeat("bees ", 40)},
		"a long caption":              {inItem(`<description>On wasps.</description><media:description>` + strings.Repeat("bees ", 40) + `</media:description>`), summary, "On wasps."},
		"the fullest of three":        {inItem(`<content:encoded><![CDATA[<img src="https://example.org/p">]]></content:encoded><description>a</description><itunes:summary>a b</itunes:summary>`), summary, `<p><img src="https://example.org/p"><p>a b`},
		"escaped after words":         {inItem(`<description><![CDATA[We met.&lt;br&gt;It &lt;b&gt;rained&lt;/b&gt;.&lt;p&gt;Bye&lt;/p&gt;]]></description>`), summary, "We met.<br>It <b>rained</b>.<p>Bye</p>"},
		"content escaped after words": {inItem(`<content:encoded><![CDATA[We met. &lt;p&gt;Bye&lt;/p&gt;]]></content:encoded>`), content, "We met.<p>Bye</p>"},
		"a tag opens a sentence":      {inItem(`<description><![CDATA[It is easy. &lt;p&gt; ends at &lt;/p&gt;]]></description>`), summary, "It is easy. &lt;p&gt; ends at &lt;/p&gt;"},
		"only a picture":              {inItem(`<description>a b</description><content:encoded><![CDATA[<img src="https://example.org/p">]]></content:encoded>`), summary, `<p><img src="https://example.org/p"><p>a b`},
		"a picture in both":           {inItem(`<description><![CDATA[a <img src="https://example.org/p">]]></description><content:encoded><![CDATA[<img src="https://example.org/p">]]></content:encoded>`), summary, `a <img src="https://example.org/p">`},
		"content as a teaser":         {inItem(`<description>` + strings.Repeat("bees ", 40) + `</description><content:encoded>bees be… Read more</content:encoded>`), summary, strings.Repeat("bees ", 40)},
		"a summary's footer":          {inItem(`<description>Hello. The post appeared first on Example.</description><content:encoded>Hello.</content:encoded>`), content, "Hello."},
		"lines above a footer":        {inItem("<description><![CDATA[Today: bees.\n00:00 Hello\n<p>Made\nwith <b>it</b></p>]]></description>"), summary, "<p>Today: bees.<br>00:00 Hello<p>Made with <b>it</b>"},
		"lines between blocks":        {inItem("<description><![CDATA[<p>Ad</p>\nA\nB\n\nC<br /><hr><p>D</p>]]></description>"), summary, "<p>Ad<p>A<br>B<p>C<hr><p>D"},
		"escaped twice":               {inItem(`<description><![CDATA[&lt;p&gt;a &amp;lt;b&amp;gt;&lt;/p&gt;]]></description>`), summary, "<p>a &lt;b&gt;"},
		"escaped twice in Atom":       {inEntry(`<content type="html">&amp;lt;p&amp;gt;a&amp;lt;/p&amp;gt;</content>`), content, "a"},
		"tags as words":               {inItem(`<description><![CDATA[&lt;p&gt; ends at &lt;/p&gt;]]></description>`), summary, "&lt;p&gt; ends at &lt;/p&gt;"},
		"an example first":            {inItem(`<description><![CDATA[&lt;b&gt;a&lt;/b&gt; is bold]]></description>`), summary, "&lt;b&gt;a&lt;/b&gt; is bold"},
		"an example last":             {inItem(`<description><![CDATA[Write &lt;p&gt;a&lt;/p&gt;]]></description>`), summary, "Write &lt;p&gt;a&lt;/p&gt;"},
		"hosts with no scheme": {inItem(`<link>example.org/b/</link><description><![CDATA[<img src="a"><img src="example.org/c"><img src="www.other.example/d"><img src="www.example.org.png">]]></description>`),
			summary, `<img src="https://example.org/b/a"><img src="https://example.org/c"><img src="https://www.other.example/d"><img src="https://example.org/b/www.example.org.png">`},

		"Atom text":         {inEntry("<content>&lt;b&gt;a&lt;/b&gt;\nb</content>"), content, "&lt;b&gt;a&lt;/b&gt;<br>b"},
		"Atom prose":        {inEntry("<content>The harbour office prints a table for each month, and most\npeople read it.</content>"), content, "The harbour office prints a table for each month, and most people read it."},
		"Atom HTML":         {inEntry("<summary type='html'>a\n&amp;lt;b&amp;gt;</summary>"), summary, "a &lt;b&gt;"},
		"content elsewhere": {inEntry(`<content src="/a" type="text/html"/><summary>a</summary>`), summary, "a"},
		"an image":          {inEntry(`<id>a</id><content type="image/png">iVBORw0K</content>`), none, ""},
		"undeclared XHTML":  {inEntry(`<content><p>a</p><p>b</p></content>`), content, "<p>a<p>b"},
		"XHTML": {inEntry(`<content type="xhtml"><h:div><iframe src="https://example.org/v"/><b/><h:p>&lt;i&gt;<br/><![CDATA[<i>]]></h:p></h:div></content>`),
			content, `<iframe src="https://example.org/v"></iframe><p>&lt;i&gt;<br>&lt;i&gt;`},

		"JSON HTML":    {jsonDoc(`{"content_text": "no", "content_html": "<b>a</b>"}`), content, "<b>a</b>"},
		"JSON text":    {jsonDoc(`{"content_text": "<b> &amp;", "summary": "no"}`), content, "&lt;b&gt; &amp;amp;"},
		"JSON summary": {jsonDoc(`{"summary": "a"}`), summary, "a"},

		"against xml:base": {inEntry(`<link href="/no/"/><content type="html" xml:base="b/page">&lt;img src="a"&gt;</content>`),
			content, `<img src="https://feeds.example.net/news/b/a">`},
		"against the link": {inItem(`<link>https://example.org/b/</link><description>&lt;img src="a"&gt;</description>`),
			summary, `<img src="https://example.org/b/a">`},
		"in a link post": {inItem(`<link>https://other.example/b/</link><description>&lt;img src="a"&gt;</description>`),
			summary, `<img src="https://example.org/a">`},
		"on a planet": {atomDoc(`<link href="/"/><entry><link href="https://other.example/"/><source><id>o</id></source>
			<summary type="html">&lt;img src="a"&gt;</summary></entry>`), summary, `<img src="https://other.example/a">`},
		"against the feed": {inItem(`<description>&lt;img src="a"&gt;</description>`), summary, `<img src="https://feeds.example.net/news/a">`},
	} {
		t.Run(name, func(t *testing.T) {
			it := only(t, test.src)
			want, _ := semantic.FromHTML(test.html, "")
			if diff := cmp.Diff(want, it.Body); diff != "" || it.Origin != test.origin || it.Degraded {
				t.Errorf("origin %s, want %s; degraded %v\n%s", it.Origin, test.origin, it.Degraded, diff)
			}
		})
	}
}

func TestABodyTooDeepIsDegraded(t *testing.T) {
	it := only(t, inItem("<description>"+strings.Repeat("&lt;div&gt;", 600)+"a</description>"))
	if got := it.Body.PlainText(); got != "a" || !it.Degraded {
		t.Errorf("got %q, degraded %v", got, it.Degraded)
	}
}

func TestBodiesThatDoNotFitKeepTheirWords(t *testing.T) {
	b := newBuilder("", feedURL, entry.BasisGUID)
	b.room = 1000
	small, large := `<b>a</b>`, strings.Repeat("<p><b>a</b>", 4)
	for _, test := range []struct {
		html, want string
		degraded   bool
	}{
		{large, "a a a a", true},
		{small, small, false}, {small, small, false}, {small, small, false},
		{small, "a", true},
		{"<hr><hr>", "", true},
	} {
		it := b.mapper(entry.Item{}, []text{{src: test.html, format: htmlFormat}}, nil, "")()
		want, _ := semantic.FromHTML(test.want, "")
		if diff := cmp.Diff(want, it.Body); diff != "" || it.Degraded != test.degraded {
			t.Errorf("%s: degraded %v\n%s", test.html, it.Degraded, diff)
		}
	}
}
