package semantic_test

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/semantic"
)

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

func BenchmarkSummary(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		semantic.Title("Reading the tables")
		semantic.URL("https://example.org/2026/tides", "https://example.org/feed.xml")
		semantic.FromDescription("The harbour office prints a table for each month, and most people read only the first column.", "")
	}
}
