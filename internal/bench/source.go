package main

import (
	"bytes"
	"fmt"
	"html"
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
	if (s.number*199+post)%2500 == 7 {
		aside = "<p>" + []string{rareWord, strings.ToUpper(rareWord), "Z" + rareWord[1:]}[w.IntN(3)] + "</p>"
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
