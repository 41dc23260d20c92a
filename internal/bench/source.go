package main

import (
	"bytes"
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"time"
)

// A kind is a way to write a feed.
type kind int

const (
	atomArticles kind = iota
	rssArticles
	rssSummaries
)

// A source is a generated feed. Its posts are numbered from 0, oldest first.
type source struct {
	number int
	kind   kind
}

// mixedSources returns a third of each kind.
func mixedSources(n int) []source {
	sources := make([]source, n)
	for i := range sources {
		sources[i] = source{i, kind(i % 3)}
	}
	return sources
}

// shortSources returns feeds of summaries.
func shortSources(n int) []source {
	sources := make([]source, n)
	for i := range sources {
		sources[i] = source{i, rssSummaries}
	}
	return sources
}

func (s source) name() string { return fmt.Sprintf("feed-%05d", s.number) }
func (s source) site() string { return "https://" + s.name() + ".example.com/" }

// label returns the word that starts a post's title, and no other's.
func (s source) label(post int) string { return fmt.Sprintf("%d.%d:", s.number, post) }

// published differs for all posts of up to 10,800 sources, so "newest first" has one answer.
func (s source) published(post int) time.Time {
	return time.Date(2000, 1, 1, 3*post, 0, s.number, 0, time.UTC)
}

// document returns the feed with the posts from first up to end, newest first.
func (s source) document(first, end int) []byte {
	var doc bytes.Buffer
	doc.WriteString(`<?xml version="1.0" encoding="utf-8"?>` + "\n")
	closing := "</channel></rss>\n"
	if s.kind == atomArticles {
		closing = "</feed>\n"
		fmt.Fprintf(&doc, `<feed xmlns="http://www.w3.org/2005/Atom">
<title>%s</title><link href="%s"/><id>%[2]s</id><updated>%s</updated>
`, s.name(), s.site(), s.published(end-1).Format(time.RFC3339))
	} else {
		fmt.Fprintf(&doc, `<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>
<title>%s</title><link>%s</link><description>Generated posts</description><lastBuildDate>%s</lastBuildDate>
`, s.name(), s.site(), s.published(end-1).Format(time.RFC1123Z))
	}
	for post := end - 1; post >= first; post-- {
		doc.WriteString(s.item(post))
	}
	doc.WriteString(closing)
	return doc.Bytes()
}

func (s source) item(post int) string {
	w := newWriter(s.number, post)
	title, category := s.label(post)+" "+w.phrase(4), w.invented()
	link := fmt.Sprintf("%sposts/%d/%s/", s.site(), post, w.invented())
	aside := ""
	switch lot := w.rand.IntN(1000); {
	case lot < 6:
		aside = "<p>" + []string{rareWord, strings.ToUpper(rareWord), "R" + rareWord[1:]}[lot%3] + "</p>"
	case lot < 86:
		aside = "<p>" + usualWord + "</p>"
	}

	if s.kind == atomArticles {
		return fmt.Sprintf(`<entry>
<title>%s</title><link href="%s"/><id>%[2]s</id>
<published>%s</published><updated>%[3]s</updated>
<author><name>The editors</name></author><category term="%s"/>
<content type="html">%s</content>
</entry>
`, title, link, s.published(post).Format(time.RFC3339), category, html.EscapeString(w.article()+aside))
	}
	summary, content := w.summary()+aside, ""
	if s.kind == rssArticles {
		content = "<content:encoded><![CDATA[" + w.article() + aside + "]]></content:encoded>\n"
	}
	return fmt.Sprintf(`<item>
<title>%s</title><link>%s</link><guid>%[2]s</guid>
<pubDate>%s</pubDate><dc:creator>The editors</dc:creator><category>%s</category>
<description>%s</description>
%s</item>
`, title, link, s.published(post).Format(time.RFC1123Z), category, html.EscapeString(summary), content)
}

// The words that searches look for. None occurs in markup or inside another word,
// but their syllables do, so that no index can tell them by a letter or two.
const (
	commonWord = "because"
	usualWord  = "separates" // in 8% of the posts
	rareWord   = "relatives" // in 0.6%
)

// A writer makes up prose and HTML. The same seed gives the same text.
type writer struct {
	rand     *rand.Rand
	out      strings.Builder
	frequent []string
}

func newWriter(feed, number int) *writer {
	const frequent = `the of and to a in is that it for on with as was we this be at by not are from or have
		an they which one you were all there when can more if no out so what up its about into than only
		other new some time these two may then first any now such like our over even most made after also
		many before must through back years where much your way well down should each just those people
		release server library garden kitchen river winter design memory question change measure city
		it’s don’t café naïve R&amp;D 2024 64-bit ` + commonWord
	return &writer{rand: rand.New(rand.NewPCG(uint64(feed), uint64(number))), frequent: strings.Fields(frequent)}
}

// word returns a frequent word, or one from a long tail of invented ones.
func (w *writer) word() string {
	if w.rand.IntN(3) > 0 {
		return w.frequent[w.rand.IntN(1+w.rand.IntN(len(w.frequent)))]
	}
	if w.rand.IntN(100) == 0 {
		return commonWord
	}
	return w.invented()
}

func (w *writer) invented() string {
	const consonants, vowels = "bcdfghklmnprrssttvw", "aaeeiou"
	var word []byte
	for range 2 + w.rand.IntN(3) {
		word = append(word, consonants[w.rand.IntN(len(consonants))], vowels[w.rand.IntN(len(vowels))])
	}
	return string(word)
}

// phrase returns from n to 2n words, the first with a capital.
func (w *writer) phrase(n int) string {
	words := make([]string, n+w.rand.IntN(n+1))
	for i := range words {
		words[i] = w.word()
	}
	words[0] = strings.ToUpper(words[0][:1]) + words[0][1:]
	return strings.Join(words, " ")
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

func (w *writer) sentence() {
	w.out.WriteString(w.phrase(6))
	switch w.rand.IntN(12) {
	case 0:
		w.printf(` <a href="https://%s.example.org/%s?utm_source=feed&amp;p=%d">%s</a>`, w.invented(), w.invented(), w.rand.IntN(999), w.phrase(2))
	case 1:
		w.printf(` <a href="/%s/" rel="noopener">%s</a>`, w.invented(), w.phrase(2))
	case 2:
		w.printf(" <em>%s</em>", w.word())
	case 3:
		w.printf(" <strong>%s</strong>", w.phrase(1))
	case 4:
		w.printf(" <code>%s()</code>", w.invented())
	case 5:
		w.printf(" &#8212; &ldquo;%s&rdquo;", w.phrase(2))
	}
	w.out.WriteString(". ")
}

func (w *writer) sentences(tag string, n int) {
	w.printf("<%s>", tag)
	for range n {
		w.sentence()
	}
	w.printf("</%s>\n", tag)
}

func (w *writer) block() {
	switch w.rand.IntN(24) {
	case 0, 1, 2:
		w.printf("<h2 id=\"%s\">%s</h2>\n", w.invented(), w.phrase(3))
	case 3, 4:
		w.out.WriteString("<ul>\n")
		for range 2 + w.rand.IntN(4) {
			w.sentences("li", 1)
		}
		w.out.WriteString("</ul>\n")
	case 5:
		w.out.WriteString("<blockquote>")
		w.sentences("p", 2)
		w.out.WriteString("</blockquote>\n")
	case 6:
		w.out.WriteString(`<div class="highlight"><pre><code class="language-go">`)
		for range 2 + w.rand.IntN(5) {
			w.printf("<span class=\"k\">if</span> %s &lt; %d {\n\t%s()\n}\n", w.invented(), w.rand.IntN(99), w.invented())
		}
		w.out.WriteString("</code></pre></div>\n")
	case 7:
		w.printf(`<figure class="wide"><img src="/images/%s.jpg" alt="%s" width="1200" height="800" loading="lazy">`, w.invented(), w.phrase(3))
		w.sentences("figcaption", 1)
		w.out.WriteString("</figure>\n")
	case 8:
		w.printf("<table><tr><th>%s</th><th>%s</th></tr>\n", w.word(), w.word())
		for range 2 + w.rand.IntN(4) {
			w.printf("<tr><td>%s</td><td>%d</td></tr>\n", w.phrase(1), w.rand.IntN(9999))
		}
		w.out.WriteString("</table>\n")
	default:
		w.sentences("p", 2+w.rand.IntN(5))
	}
}

// summary returns a paragraph of about 300 bytes.
func (w *writer) summary() string {
	w.out.Reset()
	w.sentences("p", 3+w.rand.IntN(3))
	return w.out.String()
}

// article returns from 3 to 9 KB of HTML, 6 on average.
func (w *writer) article() string {
	w.out.Reset()
	for size := 3000 + w.rand.IntN(5600); w.out.Len() < size; {
		w.block()
	}
	return w.out.String()
}
