package article

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/semantic"
)

const (
	maxHeadline     = 512 // bytes
	headlinesSought = 20
)

// titleBreak parts a page's title from the name of its site.
var titleBreak = regexp.MustCompile(` [-|–—·•»] | :: `)

// headlineOf returns a page's headline. That is the h1 that has most words of the
// page's title, one inside the article before any other. Failing an h1 that is
// not the site's name, it is the longest part of the title.
func headlineOf(doc *html.Node) string {
	var title, shared, site string
	var headings []*html.Node
	for n := range doc.Descendants() {
		switch property := attr(n.Attr, "property"); {
		case n.DataAtom == atom.H1 && len(headings) < headlinesSought:
			headings = append(headings, n)
		case n.DataAtom == atom.Title && n.Namespace == "" && title == "":
			title = textOf(n)
		case property == "og:title":
			shared = attr(n.Attr, "content")
		case property == "og:site_name":
			site = attr(n.Attr, "content")
		}
	}
	line := func(text string) string { return xmltext.Cut(semantic.Line(text), maxHeadline) }
	parts := titleBreak.Split(line(cmp.Or(shared, title)), -1)
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == line(site) })
	headline := slices.MaxFunc(append(parts, ""), func(a, b string) int { return len(a) - len(b) })

	named, best := termsOf(strings.ToLower(headline)), -1.0
	for _, h1 := range headings {
		text := line(textOf(h1))
		score := named.shareIn(termsOf(strings.ToLower(text)))
		if isInArticle(h1) {
			score += 0.5
		} else if score == 0 && len(named) > 0 {
			continue // the site's name
		}
		if text != "" && text != line(site) && score > best {
			headline, best = text, score
		}
	}
	return headline
}

func isInArticle(n *html.Node) bool {
	for outer := range n.Ancestors() {
		if outer.DataAtom == atom.Article || outer.DataAtom == atom.Main {
			return true
		}
	}
	return false
}
