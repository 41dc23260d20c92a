package semantic_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

const base = "https://example.org/blog/1"

var aroundBlocks = regexp.MustCompile(`(?s)^.*?<content/?>|</content>\s*</entry>\n$|\n *(<)`)

// xmlOf returns a body as it is stored, without the indentation.
func xmlOf(body entry.Body) string {
	if body == nil {
		return ""
	}
	e := entry.Entry{Item: entry.Item{Body: body}}
	doc, _, _ := strings.Cut(string(e.XML()), "\n  </content>")
	return aroundBlocks.ReplaceAllString(doc, "$1")
}

func p(content string) string { return "<paragraph>" + content + "</paragraph>" }

func image(path string) string { return `<image src="https://example.org/` + path + `"/>` }

type mapping struct{ name, html, want string }

var mappings = slices.Concat(basics, meanings, unseen)

var basics = []mapping{
	{"nothing", " \n<!-- note -->", ""},
	{"wrappers", `<main><div id="a"><p> High` + "\n\t" + `<u>water</u>&nbsp; mark </p></div></main>`, p("High water mark")},
	{"loose text", "a<section>b</section>c <i>d</i>", p("a") + p("b") + p("c <emphasis>d</emphasis>")},
	{"inline elements", "<em>a</em><b>b</b><s>c</s><sub>d</sub><sup>e</sup><code>f</code>",
		p("<emphasis>a</emphasis><strong>b</strong><strike>c</strike><sub>d</sub><sup>e</sup><code>f</code>")},
	{"breaks", "<p><br>a <br> <br>b<br></p>", p("a<break/><break/>b")},
	{"an inline element around blocks", "<i><h3>a</h3>b</i>", `<heading level="3"><emphasis>a</emphasis></heading>` + p("<emphasis>b</emphasis>")},
	{"empty blocks", "<p> </p><blockquote><p></blockquote><ol><li> </ol><pre>\n\n</pre><h1><b></b></h1><hr>", "<separator/>"},
	{"characters of no width", `<p>&#x200B;</p><p><b>&zwj;</b> </p><h2>a&zwj;b<a href="#a">&#x200B;</a></h2>`, "<heading level=\"2\">a\u200Db</heading>"},
	{"blocks in a heading", "<h2><div>a</div><div>b</div></h2>", `<heading level="2">a<break/>b</heading>`},
	{"quotes", "<blockquote>a<blockquote>b</blockquote></blockquote>", "<quote>" + p("a") + "<quote>" + p("b") + "</quote></quote>"},

	{"an item of one paragraph", "<ul><li><p>a</p><li>b</ul>", "<list><item>a</item><item>b</item></list>"},
	{"an item of two", "<ul><li><p>a<p>b</ul>", "<list><item>" + p("a") + p("b") + "</item></list>"},
	{"a list straight in a list", "<ul><li>a</li><ul><li>b</li></ul></ul>", "<list><item>" + p("a") + "<list><item>b</item></list></item></list>"},
	{"an item with no list", "<li>a<li>b", p("a") + p("b")},
	{"start", `<ol start=" 7 "><li>a</ol>`, `<list ordered="true" start="7"><item>a</item></list>`},
	{"start at 0", `<ol start="0"><li>a</ol>`, `<list ordered="true" start="0"><item>a</item></list>`},
	{"a start that means nothing", `<ol start="1"><li>a</ol><ol start="x"><li>b</ol><ul start="3"><li>c</ul>`,
		`<list ordered="true"><item>a</item></list><list ordered="true"><item>b</item></list><list><item>c</item></list>`},

	{"code", "<pre class='language-c'>a  <b>&amp;&amp;</b>\r\n\tb<br>c</pre>", "<code block=\"true\" language=\"c\">a  &amp;&amp;\n\tb\nc</code>"},
	{"a language on a wrapper", `<div class="language-sh x"><div><pre><code>ls</code></pre></div></div>`, `<code block="true" language="sh">ls</code>`},
	{"a language on an indented wrapper", "<div class=language-sh>\n <div>\n  <pre>ls</pre></div></div>", `<code block="true" language="sh">ls</code>`},
	{"lines of code in elements", "<pre><div>a</div><div>b</div></pre>", "<code block=\"true\">a\nb</code>"},
	{"an image in code", `<pre>a<img src="/a"></pre>`, `<code block="true">a</code>` + p(image("a"))},

	{"a table", "<table><caption>Tides</caption><tr><th>a<th>b<tr><td><p>c<td></table>",
		`<caption>Tides</caption><table><row><cell header="true">a</cell><cell header="true">b</cell></row><row><cell>c</cell><cell/></row></table>`},
	{"spans", "<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d</table>",
		"<table><row><cell>a</cell><cell>b</cell><cell/><cell>c</cell></row><row><cell/><cell>d</cell></row></table>"},
	{"one row", "<table><tr><td>a<td>b</table>", p("a") + p("b")},
	{"one column", "<table><tr><td>a<tr><td>b</table>", p("a") + p("b")},
	{"a role", `<table role="presentation"><tr><td>a<td><tr><td><td>b</table>`, p("a") + p("b")},
	{"a table in a table", "<table><tr><td>a<td><tr><td><td><table><tr><td>b<td>c<tr><td>d<td>e</table></table>",
		p("a") + "<table><row><cell>b</cell><cell>c</cell></row><row><cell>d</cell><cell>e</cell></row></table>"},

	{"a figure", `<figure><img src="/a" alt=" A  gull " title=""><figcaption><p>Ashore</p></figcaption></figure>`,
		p(`<image src="https://example.org/a" alt="A gull"/>`) + "<caption>Ashore</caption>"},
	{"a lazy image", `<img src="/blank.gif" data-src="/a">`, p(image("a"))},
	{"a lazy srcset", `<img src="/blank.gif" data-srcset="/s 1x, /l 2x">`, p(image("l"))},
	{"an endless address", `<a href="/` + strings.Repeat("x", 1<<20) + `">a</a>`, p("a")},
	{"the largest of a srcset", `<img srcset="/s,1 320w, /l,2 960w,/m 640w">`, p(image("l,2"))},
	{"a picture", `<picture><source srcset="/a"><img></picture>`, p(image("a"))},
	{"a twin in noscript", `<img data-src="/a"><noscript><img src="/a"></noscript>`, p(image("a"))},
	{"an image twice", `<img src="/a"><img src="/a">`, p(image("a") + image("a"))},
	{"pixels", `<img src="/a" width="1" height="1"><img src="/b" style="width:1px; height:0 !important"><img src="/c" height="1">`, p(image("c"))},
	{"embeds", `a<audio src="/a">No player</audio><video><source src="/b"></video><iframe src="about:blank">c</iframe>`,
		p("a") + `<embed src="https://example.org/a"/><embed src="https://example.org/b"/>`},

	{"what goes whole", "<script>a</script><style>b</style><form>c</form><svg><text>d</text></svg><template>e</template>f", p("f")},
	{"a whole page", "<!doctype html><html><head><title>a</title></head><body>b</body></html>", p("b")},
	{"XHTML's empty tags", `<iframe src="/a"/><script/><textarea /><i class="icon"/>b<br/>c`, `<embed src="https://example.org/a"/>` + p("b<break/>c")},
	{"a slash that ends an address", `<iframe src=/a/></iframe>b`, `<embed src="https://example.org/a/"/>` + p("b")},
	{"links", `<a href="2">a</a> <a href="javascript:x()">b</a> <a name="c">c</a><a href="/d"> </a>`, p(`<link href="https://example.org/blog/2">a</link> b c`)},
	{"xml:base", `<div xml:base="/a/"><img src="b"></div><img src="c">`, p(image("a/b")) + p(image("blog/c"))},
	{"an image is no mail", `<img src="mailto:a@example.org">`, ""},
	{"control characters", "<p>a\x1b[1m\u009b&#7;\uFEFF\xffb", p("a[1m\uFFFDb")},
}

func TestFromHTML(t *testing.T) {
	for _, tt := range mappings {
		t.Run(tt.name, func(t *testing.T) {
			body, degraded := semantic.FromHTML(tt.html, base)
			if diff := cmp.Diff(tt.want, xmlOf(body)); diff != "" || degraded {
				t.Errorf("degraded: %v, -want +got:\n%s", degraded, diff)
			}
		})
	}
}

func TestEqualMeaningGivesEqualBodies(t *testing.T) {
	for _, same := range [][]string{
		{"a <b>bc</b> d", "a<strong> bc </strong>d", "a <b>b</b><b>c</b> d", "<p>a\n<b><strong>b<span>c</span></strong></b>&nbsp;d</p>"},
		{"a<br>b", "a <br/> b", "a<i><br></i>b", "<div>a<br>\nb<br></div>"},
		{`<a href="/x">ab</a>`, `<a href="HTTPS://Example.org/x?utm_id=1" rel="me">a</a><a href="../x">b</a>`},
		{"<ul><li>a</ul>", "<ul>\n<li><div><p>a</p></div></li>\n<li></li></ul>"},
		{"<pre>a\nb</pre>", "<pre>\na\r\nb</pre>", "<pre><code><span>a</span><br>b</code></pre>"},
	} {
		want, _ := semantic.FromHTML(same[0], base)
		for _, html := range same[1:] {
			if got, _ := semantic.FromHTML(html, base); !cmp.Equal(want, got) {
				t.Errorf("%q gives %s, but %q gives %s", same[0], xmlOf(want), html, xmlOf(got))
			}
		}
	}
}

func TestDegraded(t *testing.T) {
	var leftOpen strings.Builder
	for i := range 400 {
		fmt.Fprintf(&leftOpen, "<b id=%d>", i)
	}
	for name, middle := range map[string]string{
		"too deep":                       strings.Repeat("<div>", 600),
		"a long link around many blocks": `<a href="/` + strings.Repeat("x", 10_000) + `">` + strings.Repeat("<p>x", 1000),
		"a long style left open":         `<p><b style="` + strings.Repeat("x;", 10_000) + `">` + strings.Repeat("<p>x", 1000) + "</b>",
		"many elements left open":        "<p>" + leftOpen.String() + strings.Repeat("<p>x", 5000),
		"spans that call for many cells": "<table><tr>" + strings.Repeat("<td colspan=100 rowspan=999>", 50) + strings.Repeat("<tr><td>x", 500) + "</table>",
	} {
		body, degraded := semantic.FromHTML("<p>One &amp; <i>two</i><script>x</script><noscript><br></noscript></p>"+middle+"<p>End", base)
		if got := xmlOf(body); !degraded || !strings.HasPrefix(got, p("One &amp; two")) || !strings.HasSuffix(got, p("End")) {
			t.Errorf("%s: degraded is %v, body %.80s", name, degraded, got)
		}
	}
}

func TestEndlessLinesAreJoined(t *testing.T) {
	const kept, all = 1 << 18, 1<<19 + 1
	fromHTML, degraded := semantic.FromHTML(strings.Repeat("a<br>", all), base)
	for _, body := range []entry.Body{semantic.FromText(strings.Repeat("a\n", all)), fromHTML} {
		text := body.PlainText()
		if lines, words := strings.Count(text, "\n"), len(strings.Fields(text)); lines != kept || words != all || !degraded {
			t.Errorf("got %d line ends and %d words; degraded: %v", lines, words, degraded)
		}
	}
}

func TestDeepNestingIsFlattened(t *testing.T) {
	for _, open := range []string{"<blockquote>", "<ul><li>"} {
		body, degraded := semantic.FromHTML(strings.Repeat(open, 200)+"<b><i>core", base)
		if degraded || body.PlainText() != "core" {
			t.Errorf("%s: got %q, degraded: %v", open, body.PlainText(), degraded)
		}
		checkBody(t, body)
	}
}

func TestFromText(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "",
		"\n a \t b \n":              p("a b"),
		"a\r\nb\rc\n \u00a0\n\n\nd": p("a<break/>b<break/>c") + p("d"),
		"<b>a</b> &amp;\x00":        p("&lt;b&gt;a&lt;/b&gt; &amp;amp;"),
	} {
		if got := xmlOf(semantic.FromText(text)); got != want {
			t.Errorf("FromText(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestFromDescription(t *testing.T) {
	for src, want := range map[string]string{
		"a\nb &amp; c\n\nd":               p("a<break/>b &amp; c") + p("d"),
		"a\n<b>b</b>":                     p("a<break/><strong>b</strong>"),
		"<i>a</i>\n\nb":                   p("<emphasis>a</emphasis>") + p("b"),
		"a\nb<br>c":                       p("a b<break/>c"),
		"a<BR>b":                          p("a<break/>b"),
		"Vec<T> if a < b\n?x=1&copy=2":    p("Vec&lt;T&gt; if a &lt; b<break/>?x=1&amp;copy=2"),
		"Vec<A> or Rc<S>\nin <Link />":    p("Vec&lt;A&gt; or Rc&lt;S&gt;<break/>in &lt;Link /&gt;"),
		"a<P>b":                           p("a") + p("b"),
		"Write to <desk@example.org>":     p("Write to &lt;desk@example.org&gt;"),
		"Copy &copyright; but not &copy;": p("Copy &amp;copyright; but not ©"),
	} {
		if body, _ := semantic.FromDescription(src, base); xmlOf(body) != want {
			t.Errorf("FromDescription(%q) = %s, want %s", src, xmlOf(body), want)
		}
	}
}

func TestTitle(t *testing.T) {
	tests := []struct{ src, plain, declared string }{
		{" High\n\twater\u00a0 ", "High water", "High water"},
		{"It&#8217;s R&D &amp; more", "It’s R&D & more", "It’s R&D & more"},
		{"Vec<T> and Map<K, V>", "Vec<T> and Map<K, V>", "Vec<T> and Map<K, V>"},
		{"Box<S>, Vec<Table> and <Suspense />", "Box<S>, Vec<Table> and <Suspense />", "Box<S>, Vec<Table> and <Suspense />"},
		{`Try <input type="date"> now`, `Try <input type="date"> now`, "Try now"},
		{`Why <script type="module"> waits`, `Why <script type="module"> waits`, "Why"},
		{`<B>a</B><Br>b<hr/><A HREF="/">c`, "a b c", "a b c"},
		{"a < b > c <3", "a < b > c <3", "a < b > c <3"},
		{"<b>New</b>: Option<T>", "New: Option<T>", "New: Option<T>"},
		{"The <dialog> element", "The <dialog> element", "The element"},
		{"&lt;b&gt; is bold", "<b> is bold", "<b> is bold"},
		{`a<br>b<img src="c.png"><!-- d -->`, "a b", "a b"},
		{"a<script>b</script>\x1b", "a", "a"},
	}
	for _, tt := range tests {
		if got := semantic.Title(tt.src); got != tt.plain {
			t.Errorf("Title(%q) = %q, want %q", tt.src, got, tt.plain)
		}
		if got := semantic.TitleFromHTML(tt.src); got != tt.declared {
			t.Errorf("TitleFromHTML(%q) = %q, want %q", tt.src, got, tt.declared)
		}
	}
}

var addresses = map[string]string{
	"":                            "",
	"2":                           "https://example.org/blog/2",
	"../a/./b":                    "https://example.org/a/b",
	"?page=2":                     base + "?page=2",
	"#note":                       base + "#note",
	"//cdn.example.org/a":         "https://cdn.example.org/a",
	" HTTP://Example.ORG:81/A\n":  "http://example.org:81/A",
	"https://ann:pw@example.org/": "https://example.org/",
	"https://[::1]:8080/":         "https://[::1]:8080/",
	"/a b/é%2F%zz?q=a b&r=%#c d":  "https://example.org/a%20b/é%2F%zz?q=a%20b&r=%#c%20d",
	"/a\n/b":                      "https://example.org/a/b",
	"12:30.html":                  "https://example.org/blog/12:30.html",
	"/a#b#c":                      "https://example.org/a#b#c",
	"/?b=1&utm_medium=x&a=2":      "https://example.org/?b=1&a=2",
	"/?UTM_ID=1&amp;gclid=2#top":  "https://example.org/#top",
	"/?fbclid&mc_cid=1&mc_eid=2":  "https://example.org/",
	"/?utmost=1":                  "https://example.org/?utmost=1",
	"mailto:a@example.org?cc=b":   "mailto:a@example.org?cc=b",
	"mailto:":                     "",
	"https://":                    "",
	"java\nscript:alert(1)":       "",
	"\x01javascript:alert(1)":     "",
	"data:text/html,a":            "",
	"ftp://example.org/":          "",
}

func TestURL(t *testing.T) {
	for ref, want := range addresses {
		if got := semantic.URL(ref, base+"#top"); got != want {
			t.Errorf("URL(%q) = %q, want %q", ref, got, want)
		}
	}
	if got := semantic.URL("/a", ""); got != "" {
		t.Errorf("a relative address with no base gives %q", got)
	}
}

// article is about 6 KB of the HTML that a blog's feed has.
var article = strings.Repeat(`<h2 id="tides">Reading the tables</h2>
<p>The harbour office prints a table for each month, and most people read only the first column. That is a pity,
since the <a href="https://example.org/tides/range?port=4&amp;utm_source=feed">range of the tide</a> says more about the
day than its time does. It’s <em>largest</em> two days after a full moon, and <strong>smallest</strong> a week later.</p>
<p>To work it out yourself, take the height at high water, subtract the height at the low water that follows, and
divide by twelve. The <a href="/twelfths">rule of twelfths</a> does the rest, and <code>tide --rule</code> does it for you.</p>
<ul><li>One twelfth in the first hour</li><li>Two in the second</li><li>Three in the third</li></ul>
<figure><img src="/img/curve.png" alt="A tidal curve" width="640" height="480"><figcaption>A day in June</figcaption></figure>
<pre><code class="language-sh">$ tide --port 4
06:12  4.8 m</code></pre>
`, 6)

func BenchmarkFromHTML(b *testing.B) {
	b.SetBytes(int64(len(article)))
	b.ReportAllocs()
	for b.Loop() {
		semantic.FromDescription(article, "https://example.org/2026/tides")
	}
}

func BenchmarkHighlightedCode(b *testing.B) {
	line := `<span class="line"><span class="k">return</span> <span style="color:#a6e22e">height</span><span class="p">(</span><span class="mi">4</span>)` + "\n</span>"
	src := `<pre class="chroma"><code class="language-go">` + strings.Repeat(line, 40) + "</code></pre>"
	b.SetBytes(int64(len(src)))
	b.ReportAllocs()
	for b.Loop() {
		semantic.FromHTML(src, "https://example.org/2026/tides")
	}
}

func BenchmarkSummary(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		semantic.Title("Reading the tables")
		semantic.URL("https://example.org/2026/tides", "https://example.org/feed.xml")
		semantic.FromDescription("The harbour office prints a table for each month, and most people read only the first column.", "")
	}
}
