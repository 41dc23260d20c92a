package semantic_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/semantic"
)

func link(path, content string) string {
	return `<link href="https://example.org/` + path + `">` + content + "</link>"
}

func code(text string) string { return `<code block="true">` + text + "</code>" }

func bullets(items ...string) string {
	return "<list><item>" + strings.Join(items, "</item><item>") + "</item></list>"
}

func numbers(start string, items ...string) string {
	tag := strings.Replace(`<list ordered="true" start="`+start+`">`, ` start="1"`, "", 1)
	return strings.Replace(bullets(items...), "<list>", tag, 1)
}

const squared = `<math><semantics><msup><mi>x</mi><mn>2</mn></msup><annotation encoding="application/x-tex">{\displaystyle x^{2}}</annotation></semantics></math>`

// meanings are what a browser shows of an element, beyond its text.
var meanings = []mapping{
	{"kinds of emphasis and code", "<cite>a</cite> <var>b</var> <kbd>c</kbd> <tt>d</tt>", p("<emphasis>a</emphasis> <emphasis>b</emphasis> <code>c</code> <code>d</code>")},
	{"styles", `<span style="text-decoration: line-through">9</span> m<span style="vertical-align:super">2</span>`, p("<strike>9</strike> m<sup>2</sup>")},
	{"lines by style", "<p style='white-space: pre-wrap'>a\nb\n\nc</p>d\ne", p("a<break/>b") + p("c") + p("d e")},
	{"quotations", `<q>a <q>b</q></q> <q>«c»</q><q></q>`, p("“a ‘b’” «c»")},
	{"ruby", "<ruby>潮<rt>しお</rt></ruby><ruby>川<rp>（</rp><rt>かわ</rt><rp>）</rp>へ<rt></rt></ruby>", p("潮(しお)川(かわ)へ")},
	{"a footnote that says so", `a <a class="footnote-anchor" href="/#n">1</a>`, p("a " + link("#n", "<sup>1</sup>"))},
	{"a footnote that looks so", `2019<a href="/#n">3</a>`, p("2019" + link("#n", "<sup>3</sup>"))},
	{"footnotes in other scripts", `潮<a href="/#fn1">1</a>第<a href="/#s">2</a>章`, p("潮" + link("#fn1", "<sup>1</sup>") + "第" + link("#s", "2") + "章")},
	{"footnotes of GitHub and EPUB", `a<a data-footnote-ref href="/#n">b</a> c<a epub:type="noteref" href="/n">1</a>`,
		p("a" + link("#n", "<sup>b</sup>") + " c" + link("n", "<sup>1</sup>"))},
	{"ruby with brackets of its own", "<ruby>潮<rt>（しお）</rt></ruby><ruby>川<rtc><rp>(</rp><rt>かわ</rt><rp>)</rp></rtc></ruby>", p("潮（しお）川(かわ)")},
	{"spans that are blocks", `<span style="display:block">a</span><span style="display:block">b</span>`, p("a") + p("b")},
	{"a mixed number", "2<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", p("2 3/4")},
	{"a raised footnote", `a<sup><a role="doc-noteref" href="/#n">3</a></sup>`, p("a<sup>" + link("#n", "3") + "</sup>")},
	{"numbers that are no footnotes", `see <a href="/#n">3</a>, #<a href="/#n">4</a>, v<a href="/">5</a>`,
		p("see " + link("#n", "3") + ", #" + link("#n", "4") + ", v" + link("", "5"))},
	{"a note in the margin", `a<input type="checkbox" class="margin-toggle"><span class="sidenote">b</span>`, p("a (b)")},
	{"tasks", `<ul><li><input type="checkbox" checked>a<li><input type="checkbox"> b<input value="c"></ul>`, bullets("[x] a", "[ ] b")},

	{"definitions", "<dl><dt>Ebb<dd>a<dd>b</dd><div><dt>Flood<dd>c</div></dl>",
		p("<strong>Ebb</strong>") + bullets("a", "b") + p("<strong>Flood</strong>") + bullets("c")},
	{"definitions that only lay out", `<dl><dd>a</dl><dl><dt><img src="/b"><dd>c</dl>`, p("a") + p(image("b")) + p("c")},
	{"a countdown", "<ol reversed><li>a<li hidden>x<li>b</ol>", numbers("2", "a") + numbers("1", "b")},
	{"numbers that jump", "<ol><li>a<li value=7>b<li>c<li><li>d</ol>", numbers("1", "a") + numbers("7", "b", "c") + numbers("10", "d")},
	{"letters", "<ol type=a start=26><li>x<li><b>y</b></ol>", bullets("z. x", "aa. <strong>y</strong>")},
	{"Roman numerals", "<ol style='list-style-type:upper-roman' start=14><li><hr></ol>", bullets(p("XIV.") + "<separator/>")},
	{"a menu", "<menu><li>a</menu>", bullets("a")},
	{"the foot of a table", "<table><tfoot><tr><td>c<td>d<tbody><tr><td>a<td hidden>x<td>b<tr hidden><td>y</table>",
		"<table><row><cell>a</cell><cell>b</cell></row><row><cell>c</cell><cell>d</cell></row></table>"},
	{"objects", `<object data="/a.pdf"><embed src="/a.pdf">b</object><embed src="/c.swf">`, `<embed src="https://example.org/a.pdf"/>` + p("b")},

	{"TeX", "a " + squared, p("a <code>x^{2}</code>")},
	{"TeX on display", `<script type="math/tex; mode=display">a<b</script>`, `<code block="true" language="tex">a&lt;b</code>`},
	{"KaTeX", `<span class="katex"><span class="katex-mathml">` + squared + `</span><span class="katex-html" aria-hidden="true">x2</span></span>`, p("<code>x^{2}</code>")},
	{"KaTeX with no MathML", `<span class="katex"><span class="katex-html" aria-hidden="true">x</span></span>`, p("x")},
	{"MathJax 2", `<span class="MathJax_Preview">y</span><span class="MathJax">y</span><script type="math/tex">y</script>`, p("<code>y</code>")},
	{"MathJax 3", `<mjx-math aria-hidden="true">y</mjx-math><mjx-assistive-mml><math><mi>y</mi></math></mjx-assistive-mml>`, p("y")},
	{"Wikipedia's formula", `<span style="display: none;">` + squared + `</span><img src="/f" aria-hidden="true" alt="x^2">`, p("<code>x^{2}</code>")},

	{"Substack's formula", `<div data-attrs='{"persistentExpression":"a_1"}'></div>`, `<code block="true" language="tex">a_1</code>`},
	{"Substack's mention", `by <span class="mention-wrap" data-attrs='{"name":"the desk","url":null}'></span>.`, p("by the desk.")},
	{"Substack's gallery", `a<div data-attrs='{"gallery":{"images":[{"src":"/b"},{"src":"/c"}],"caption":"d"}}'></div>`, p("a") + p(image("b")+image("c")) + "<caption>d</caption>"},
	{"Substack's quoted post", `<div data-attrs='{"url":"/s","full_text":"a\nb","name":"c"}'></div>`, "<quote>" + p("a<break/>b") + p(link("s", "c")) + "</quote>"},
	{"other data", `a<div data-attrs="{"></div>b`, p("a") + p("b")},
}

// unseen is what no reader of the page would see, and what only looks like it.
var unseen = []mapping{
	{"hidden", `a<p hidden>b</p><b style="color:red; DISPLAY: None !important">c</b><i style="visibility:hidden">d</i>`, p("a")},
	{"not quite hidden", `<p hidden="until-found">a<p role="tabpanel" hidden>b<p style="display:none;display:block">c<p class="hidden">d`, p("a") + p("b") + p("c") + p("d")},
	{"media that a script shows", `<audio hidden src="/a"></audio><img style="display:none" data-src="/b">`, `<embed src="https://example.org/a"/>` + p(image("b"))},
	{"an empty tag that is hidden", `<div style="display:none"/>a`, p("a")},
	{"twins", `<p><span aria-hidden="true">★★</span><span class="sr-only">Two stars</span><p>a<i aria-hidden="true">a</i>`, p("Two stars") + p("a")},
	{"twins in other words", `<span aria-hidden="true">Jan 5</span><span class="sr-only">the fifth</span>`, p("Jan 5 the fifth")},
	{"a style outranks hidden", `<p hidden style="display:block">a<p hidden style="display:none">b`, p("a")},
	{"dialogs", `<dialog>a</dialog><dialog open>b</dialog>`, p("b")},
	{"a span that is a button", `<p>a</p><span role="button">Mute</span>`, p("a")},
	{"WordPress's file", `<a href="/a">b</a><a class="wp-block-file__button" href="/a">Download</a>`, p(link("a", "b"))},
	{"no twins", `<span aria-hidden="true">a</span> <span aria-hidden="true">a</span> b`, p("a a b")},
	{"controls", `<p>a <button>Share</button><select><option>b</select><datalist><option>c</datalist>`, p("a")},
	{"buttons that say something", `<h2><button>a</button></h2><p>Press <button>Go</button> now<p><a href="/"><button>b</button></a><button><img src="/c"></button>`,
		`<heading level="2">a</heading>` + p("Press Go now") + p(link("", "b")+image("c"))},
	{"Ghost's player", `<audio src="/a"></audio><div class="kg-audio-title">b</div><div class="kg-audio-player"><span>0:00</span></div>`, `<embed src="https://example.org/a"/>` + p("b")},
	{"a heading's anchor", `<h2>a<a class="headerlink" href="#a">¶</a></h2><a class="anchor" href="/#b">b</a>`, `<heading level="2">a</heading>` + p(link("#b", "b"))},
	{"Mastodon's shortened link", `<a href="/a/b"><span class="invisible">https://</span><span class="ellipsis">example.org/a</span><span class="invisible">/b</span></a>`,
		p(link("a/b", "https://example.org/a/b"))},

	{"emoji", `<img class="wp-smiley" alt=":)" src="/a"> <img alt="🌊" src="/72x72/1f30a.png"> <img alt="❤️" height="16" src="/b">`, p(":) 🌊 ❤️")},
	{"emoji sized in ems", `<img alt="🌊" style="height:1.2em" src="/a"><img alt="🌊" style="height:20em" src="/b">`,
		p(`🌊<image src="https://example.org/b" alt="🌊"/>`)},
	{"no emoji", `<img alt="🌊" src="/a.jpg"><img class="wp-smiley" alt="?" src="/b">`,
		p(`<image src="https://example.org/a.jpg" alt="🌊"/><image src="https://example.org/b" alt="?"/>`)},

	{"numbers in lines", `<pre><span class="ln">1</span>a` + "\n" + `<span style="user-select:none"> 2</span><span style="user-select:none">$ </span>3<button>Copy</button></pre>`, code("a\n$ 3")},
	{"numbers by other names", `<pre><span class="LineNr">1 </span>a<br><span class="linenr">2: </span>b<br><span class="x-line-number">3</span>c<br>` +
		`<span style="-webkit-user-select:none">4</span>d<span class="hljs-number">5</span></pre>`, code("a\nb\nc\nd5")},
	{"unmarked cells in code", "<pre><code><table><tr><td>1<td>a\n<tr><td>2<td>3</table></code></pre>", code("a\n3")},
	{"numbers beside inline code", "<table><tr><td class=lineno>1<td><code>a</code><tr><td class=lineno>2<td><code> b</code></table>", code("a\n b")},
	{"code that is a number", `<pre><code class="line-numbers"><span class="code-line line-number">42</span></code></pre>`, code("42")},
	{"numbers in a cell", "<table><tr><td class=gutter><pre>7\n8</pre><td><pre class=language-c>a\nb</pre></table>", "<code block=\"true\" language=\"c\">a\nb</code>"},
	{"numbers in a cell with no class", "<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", code("a\nb")},
	{"numbers in a table in code", "<pre><code><table><tr><td class=rouge-gutter><pre>1</pre><td><pre>a</pre></table></code></pre>", code("a")},
	{"numbers after code", `<pre>a</pre><div class="line-numbers-wrapper"><span>1</span><br></div>`, code("a")},
	{"a row for each line", "<table><tr><td class=blob-num><td class=blob-code>a<tr><td class=blob-num><td class=blob-code>\n<tr><td class=blob-num><td class=blob-code>  b</table>", code("a\n\n  b")},
	{"an element for each line", "<table><tr><td class=gutter>1 2<td class=code>\n <div>a</div>\n <div>&nbsp;b</div>\n</table>", code("a\n b")},
	{"numbers that only line up", "<table><tr><td class=tabular-nums>404<td><code>a</code></table>", p("404") + p("<code>a</code>")},
	{"numbers that are data", "<table><tr><td>1<td><pre>a</pre></table>", p("1") + code("a")},
}

func TestMathML(t *testing.T) {
	const x, two = "<mi>x</mi>", "<mn>2</mn>"
	const sum = "<mrow>" + x + "<mo>+</mo>" + two + "</mrow>"
	for src, want := range map[string]string{
		"<mn>1</mn><mfrac><mn>3</mn> <mn>4</mn></mfrac>":                              "1 3/4",
		"<mfrac>" + sum + "<mrow>" + two + x + "</mrow></mfrac>":                      "(x+2)/(2x)",
		"<msup>" + x + two + "</msup><mi>y</mi>":                                      "x^2 y",
		"<msup>" + two + sum + "</msup>":                                              "2^(x+2)",
		"<msup><mrow><mo>(</mo>" + sum + "<mo>)</mo></mrow><mo>′</mo></msup>":         "(x+2)′",
		"<munderover><mo>∑</mo>" + sum + x + "</munderover>" + x:                      "∑_(x+2)^x x",
		"<msqrt>" + two + x + "</msqrt><mo>=</mo><mroot>" + x + two + "</mroot>":      "√(2x)=x^(1/2)",
		"<mi>sin</mi><mo>&#x2061;</mo>" + x + "<mphantom>" + two + "</mphantom>":      "sin x",
		"<mover>" + x + "<mo>¯</mo></mover><mfenced>" + x + two + "</mfenced>":        "x\u0304(x,2)",
		"<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>":   "^14 C",
		"<mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable>": "1 2; 3",
		`<mfrac linethickness="0px">` + x + two + "</mfrac>":                          "x; 2",
		"<mfrac>" + x + "</mfrac>":                                                    "x",
		"<semantics>" + x + "<annotation-xml><ci>x</ci></annotation-xml></semantics>": "x",
	} {
		if body, _ := semantic.FromHTML("<math>"+src+"</math>", base); body.PlainText() != want {
			t.Errorf("%s gives %q, want %q", src, body.PlainText(), want)
		}
	}
	const prefixed = "<mml:math><mml:msub><mml:mi>x</mml:mi><mml:mn>1</mml:mn></mml:msub></mml:math>"
	if body, _ := semantic.FromHTML(prefixed, base); body.PlainText() != "x_1" {
		t.Errorf("with a prefix, got %q", body.PlainText())
	}
}

// In these descriptions, | is a line end that stays, and ~ one that goes.
func TestLinesOfADescription(t *testing.T) {
	for _, text := range []string{
		"The harbour office prints a table for each month, and most people read~only the first column. That is a pity, since the range of the tide at~Rye says more about the day.",
		"The harbour office prints a table for each month, and most people read~only these.|- the time of high water, which is given to the minute and is often~wrong|- the height",
		`The harbour office prints <a href="https://example.org/tables/2026/june">a table</a> for~each month, and most people read only the first column of it, which is a~pity.`,
		"The committee met on Tuesday to discuss the proposal put forward by~Mayor Lee, and by the representatives of the Harbour Authority of~New South Wales.",
		"Der Ausschuss hat beraten. Die Kosten für den Bau der geplanten neuen~Hafenmauer sind hoch.",
		"The harbour office prints a table for each month, for just one reason:~the range of the tide has been wrong in every almanac that came since~1998. That is all.",
		`Read the~<a href="/t">~tables~</a>~before you sail.`,
		`See <a href="/t">The~Tables</a>~They are free`,
		`Read the~<a href="/t">tables</a>~before you sail.`,
		`00:00 Welcome|01:30 The tides, with <a href="/t">tables</a>|12:00 Letters`,
		`In this episode|<a href="/t">The tables</a>|Letters from listeners.`,
		"The harbour office and why it prints a table for each month|Recorded at the lifeboat station in Rye.",
		"the tide goes out|and the boats lie down|in the mud.",
		"fix the height of the second high water in the table for June|add a column for the range",
	} {
		src := strings.NewReplacer("|", "\n  ", "~", "\n  ").Replace(text)
		want, _ := semantic.FromHTML(strings.NewReplacer("|", "<br>", "~", " ").Replace(text), base)
		got, _ := semantic.FromDescription(src, base)
		if diff := cmp.Diff(xmlOf(want), xmlOf(got)); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}
