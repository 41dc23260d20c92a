package rssd

import (
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

const everyWord = `<h2>Größe</h2>
<p>A <a href="/b?id=1#top">link</a>, <em>so</em> <strong>very</strong> <s>old</s>: H<sub>2</sub>O, x<sup>2</sup>,
<code>Vec&lt;T&gt;</code>.<br><img src="c.png" alt="A chart" title="Sales"> <a href="mailto:team@site.example">Write</a></p>
<ol start="3"><li>Three</li><li><p>Four</p><ul><li>Inside</li></ul></li></ol>
<blockquote>Said so.</blockquote>
<pre><code class="language-go">if a &lt; b {
	return
}</code></pre>
<table><tr><th>Year</th><th>Sales</th></tr><tr><td><pre>1999</pre></td><td></td></tr></table>
<figure><iframe src="https://video.example/watch?v=1"></iframe><figcaption>The talk</figcaption></figure><hr>`

func sampleAtom(title string) string {
	return `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://site.example/blog/" xml:lang="en">
<title>The Atom sample</title><subtitle>Every word</subtitle><link href="./"/><logo>logo.png</logo><author><name>The sample team</name></author>
<entry><id>tag:site.example,1999:words</id><title>` + title + `</title><link href="words"/><published>1999-03-01T09:00:00+09:00</published>
<category term="format"/><link rel="enclosure" href="talk.mp3" type="audio/mpeg" length="1234" title="The talk"/><itunes:duration>26:53</itunes:duration>
<link rel="replies" href="words#replies"/><link rel="related" href="https://other.example/"/><media:thumbnail url="words.png"/>
<content type="html">` + html.EscapeString(everyWord) + `</content></entry>
<entry><id>tag:site.example,1999:ahead</id><title>日本語</title><updated>2999-01-01T00:00:00Z</updated></entry>
</feed>`
}

const sampleJSON = `{"version": "https://jsonfeed.org/version/1.1", "title": "The JSON sample", "items": [
{"id": "2", "content_text": "No title.\n\nNo date."},
{"id": "1", "url": "https://site.example/1", "title": "One", "summary": "In short", "date_published": "1999-01-01T00:00:00Z"}]}`

// putSample is the program that fills the sampler's feed "scraped".
func (w *world) putSample(price int) {
	store, err := Open(w.root)
	w.must(err)
	defer store.Close()
	body, _ := semantic.FromHTML(fmt.Sprintf("It costs <b>%d</b>.", price), "")
	_, err = store.Put(w.Context(), "scraped", entry.Item{GUID: "lamp", Title: "A lamp", Body: body})
	w.must(err)
}

func shout(feed string, it *entry.Item) bool {
	if feed == "rewritten" {
		it.Title = strings.ToUpper(it.Title)
	}
	return true
}

// sampler fills a world with one of everything that a store can hold. It returns
// the documents that the web ends with, by URL. All else is a 404.
func (w *world) sampler() map[string]string {
	web := map[string]string{}
	serve := func(address, doc string) {
		web[address] = doc
		w.serve(address, document(doc))
	}
	for feed, settings := range map[string]string{
		"atom": "<tag>samples</tag>", "rss": "<title>The RSS sample</title>", "json": "", "pinned": "",
		"fulltext": "<fulltext>true</fulltext>", "retired": "", "failing": "", "gone": "", "moved": "", "rewritten": "", "minor": "",
	} {
		w.subscribe(feed, settings)
		w.serve(urlOf(feed), document(rss(nth(1))))
	}
	w.serve(urlOf("moved"), answer(301, "Location", urlOf("json")))
	w.subscribeAt(keyedURL(firstKey), "")
	serve(keyedURL(firstKey), `<rss><channel><item><title>For members</title><link>1</link><enclosure url="1.mp3"/></item></channel></rss>`)
	serve(urlOf("json"), sampleJSON)
	serve(urlOf("rewritten"), rss(nth(1)))
	serve(urlOf("fulltext"), rss(nth(2), nth(1)))
	w.serve(nth(2).link, answer(503))
	serve(nth(1).link, "<html><title>The story</title><body><article><p>"+strings.Repeat("The whole story is told here. ", 12)+"</p></article></body></html>\n")
	serve(urlOf("rss"), rss(
		post{guid: "deep", title: "Too deep to map", body: strings.Repeat("<b>", 520) + "Plain"},
		post{title: "Backup", body: "OK", date: nth(4).date}, post{title: "Backup", body: "OK", date: nth(3).date},
		post{link: nth(2).link, title: "Known by its link"}, post{body: "Known by its content"}, nth(1),
	))
	for turn, title := range []string{"Evrey word", "Every wrod", "Every word"} {
		serve(urlOf("atom"), sampleAtom(title))
		serve(urlOf("minor"), rss(nth(1).withBody([]string{"It's wrong", "It's right", "It’s right"}[turn])))
		serve(urlOf("pinned"), rss(rotated(fmt.Sprint("-", turn), []int{4, 3, 2, 1}[2-turn:]...)...))
		w.engine(Options{Rewrite: shout}, func(e *Engine) { e.Poll(w.Context()) })
		w.putSample(10 + turn)

		elapse(time.Hour)
		w.remove("feeds.d/retired.xml")
		w.serve(urlOf("failing"), answer(404))
		w.serve(urlOf("gone"), answer(410))
	}
	w.subscribe("backfilled", "")
	w.backfill("backfilled", posts(2, 1)...)
	w.prune("backfilled", "Post 1")
	w.remove("feeds.d/backfilled.xml")

	// The last of these polls withdraws a post, and holds an edit back.
	w.subscribe("withdrawing", "<interval>auto</interval>")
	w.subscribe("held", "<max-revisions>1</max-revisions>")
	w.subscribe("town", "<page>list</page>")
	w.subscribe("pictured", "<keep-images>true</keep-images>")
	serve(urlOf("town"), noticeBoard(asCard, 4, 3, 2, 1))
	serve(urlOf("pictured"), rss(pictured(1, samplePictureURL)))
	w.serve(samplePictureURL, document(samplePicture))
	for turn, words := range []string{"High at noon.", "High at one.", "Low at six."} {
		serve(urlOf("withdrawing"), rss(posts([]int{6, 5, 4, 3, 2, 1}[turn/2:]...)...))
		serve(urlOf("held"), rss(nth(1).withBody(words)))
		w.poll()
	}
	return web
}

const samplePictureURL, samplePicture = "https://cdn.example/tide.gif", "GIF89a and so on\n"
