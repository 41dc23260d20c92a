package article

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const address = "https://example.org/2026/post"

var prose = strings.Repeat("<p>"+strings.Repeat("The tide came in, and then it went out again. ", 8)+"</p>", 4)

func page(head, story string) string {
	return `<!doctype html><html><head>` + head + `<title>Tides</title></head><body><nav><a href="/">Site menu</a></nav>` +
		`<article>` + prose + story + `</article><footer>Small print</footer></body></html>`
}

func TestExtract(t *testing.T) {
	tests := []struct{ name, head, story, want string }{
		{"text", "", "<p>The <b>end</b>.</p>", "<p>The <strong>end</strong>.</p>"},
		{"an image", "", `<p><img src="fig.png"></p>`, `<img src="https://example.org/2026/fig.png">`},
		{"a base element", `<base href="/static/">`, `<p><img src="fig.png"></p>`, `<img src="https://example.org/static/fig.png">`},
		{"a footnote", "", `<p>See <a href="#n1">the note</a> below.</p>`, `href="https://example.org/2026/post#n1"`},
		{"a tracked link", "", `<p>See <a href="/a?utm_source=x">this</a> as well.</p>`, `href="https://example.org/a"`},
		{"tasks", "", `<ul><li><input type="checkbox" checked> Pack<li><input type="checkbox"> Leave</ul>`, "<li>[x] Pack</li>\n<li>[ ] Leave</li>"},
		{"TeX in a script", "", `<p>So <script type="math/tex">a<b</script> holds.<script>no()</script></p>`, "So <code>a&lt;b</code> holds.</p>"},
		{"code", "", "<pre><code class='language-go'>if a {\n\tb()\n}</code></pre>", "<code class=\"language-go\">if a {\n\tb()\n}</code>"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			found, err := Extract([]byte(page(tt.head, tt.story)), "text/html", address)
			if err != nil {
				t.Fatal(err)
			}
			got := found.Body.HTML()
			if !strings.Contains(got, tt.want) || strings.Contains(got, "Site menu") || strings.Contains(got, "Small print") {
				t.Errorf("want the article alone, with %s; got\n%s", tt.want, got)
			}
		})
	}
}

func TestEncodings(t *testing.T) {
	const word = "Прилив"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	longHead := "<style>" + strings.Repeat("p{} ", 500) + "</style>"
	tests := []struct {
		name, contentType, head string
		encoding                encoding.Encoding
	}{
		{"none stated", "text/html", "", unicode.UTF8},
		{"no Content-Type", "", `<meta charset="windows-1251">`, charmap.Windows1251},
		{"HTTP", `Text/HTML; Charset="KOI8-R"`, "", charmap.KOI8R},
		{"meta", "text/html", `<meta charset="windows-1251">`, charmap.Windows1251},
		{"meta after a long head", "text/html", longHead + `<meta charset=koi8-r>`, charmap.KOI8R},
		{"http-equiv", "application/xhtml+xml", `<meta http-equiv="Content-Type" content="text/html; charset=koi8-r"/>`, charmap.KOI8R},
		{"a script's charset is its own", "text/html", `<script charset="koi8-r" src="a.js"></script>`, unicode.UTF8},
		{"HTTP before meta", "text/html; charset=utf-8", `<meta charset="koi8-r">`, unicode.UTF8},
		{"BOM before HTTP", "text/html; charset=koi8-r", "", utf16},
		{"an unknown label", "text/html; charset=none", "", unicode.UTF8},
		{"meta cannot say UTF-16", "text/html", `<meta charset="utf-16">`, unicode.UTF8},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			data, err := tt.encoding.NewEncoder().Bytes([]byte(page(tt.head, "<p>"+word+".</p>")))
			if err != nil {
				t.Fatal(err)
			}
			found, err := Extract(data, tt.contentType, address)
			if err != nil || !strings.Contains(found.Body.PlainText(), word) {
				t.Errorf("got %q, %v; want %q in it", found.Body.PlainText(), err, word)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	tests := []struct {
		name, contentType, page string
		want                    error
	}{
		{"a PDF", "application/pdf", "%PDF-1.7", errNotHTML},
		{"a PDF with no type", "", "%PDF-1.7", errNotHTML},
		{"a PDF that is said to be HTML", "text/html", "%PDF-1.7 \x00\x01" + prose, errNotHTML},
		{"too large", "text/html", strings.Repeat(" ", MaxSize+1), errTooLarge},
		{"empty", "text/html", "", errNoArticle},
		{"made by a script", "text/html", `<div id="app"></div><script>render()</script>`, errNoArticle},
		{"too deep", "text/html", strings.Repeat("<div>", 600) + prose, errTooComplex},
		{"deep and wide", "text/html", strings.Repeat("<div>", 400) + strings.Repeat("<p>a", 20_000), errTooComplex},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if _, err := Extract([]byte(tt.page), tt.contentType, address); !errors.Is(err, tt.want) {
				t.Errorf("got %v, want %v", err, tt.want)
			}
		})
	}
}

func TestSectionsAreKeptAndFurnitureIsNot(t *testing.T) {
	const words = "<p>The marked words stand here, in a sentence that is long enough to count.</p>"
	plainSection := `<section id="end"><h2>End</h2>` + prose + `</section>`
	for story, want := range map[string]bool{
		`<section id="related-work"><h2>Earlier studies</h2>` + words + `</section>`:                    true,
		`<div class="section http-headers"><span id="a"></span><h2>Headers</h2>` + words + `</div>`:     true,
		plainSection + `<section id="comments"><h2>Comments</h2>` + words + `</section>` + plainSection: true,
		`<h2 id="social-cost">The marked words</h2>` + prose:                                            true,
		`<h2 class="header"><span id="Extra_time">The marked words</span></h2>` + prose:                 true,
		`<div id="http-headers"><header><h2>Fields</h2></header>` + words + `</div>`:                    true,
		`<section id="related-work"><h2>Studies</h2><ul><li>` + words[3:] + `</ul></section>`:           true,
		`<section id="skyscraper-design"><h2>Towers</h2>` + words + `</section>`:                        true,
		`<div id="social-cost">` + words + `</div>`:                                                     true,
		`<p id="remark-on-tides">The marked words.</p>`:                                                 true,
		`<pre>up() <span class="hljs-comment">// The marked words</span></pre>`:                         true,

		plainSection + `<section id="comments"><h2>Comments</h2>` + words + `</section>`:        false,
		`<div class="jp-relatedposts"><h3>More</h3>` + words + `</div>`:                         false,
		`<div class="related-reading"><h3>More</h3><p><a href="/a">` + words[3:] + `</a></div>`: false,
		`<div id="author-bio">` + words + `</div>`:                                              false,
		`<div class="sidebar-promo">` + words + `</div>`:                                        false,
	} {
		found, err := Extract([]byte(page("", story)), "text/html", address)
		if got := strings.Contains(found.Body.PlainText(), "The marked words"); err != nil || got != want {
			t.Errorf("%.120s: kept is %v, want %v; %v", strings.ReplaceAll(story, prose, "…"), got, want, err)
		}
	}
}
