package article

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/lazy"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/semantic"
)

const (
	maxHeadline     = 512 // bytes
	headlinesSought = 20
)

// titleBreak parts a page's title from the name of its site.
var titleBreak = lazy.Regexp(` [-|–—·•»] | :: `)

// tally is a count that a page puts beside its headline.
var tally = lazy.Regexp(`(?i)^\(\d{1,3}\+?\) |[ (\[|·–—-]*\d[\d,.]* (comments?|reply|replies)[)\]]?$`)

// homeLink is the address of a site's front page, a link to which names the site.
var homeLink = lazy.Regexp(`^(/|(https?:)?//[^/?#]+/?)$`)

// headlineOf returns a page's headline. That is the h1 that has most words of the
// page's title, one inside the article before any other. Failing an h1 that is
// not the site's name, it is the longest part of the title.
func headlineOf(doc *html.Node) string {
	line := func(text string) string {
		return xmltext.Cut(tally().ReplaceAllString(semantic.Line(text), ""), maxHeadline)
	}
	var title, shared string
	isSite := map[string]bool{}
	var headings []*html.Node
	for n := range doc.Descendants() {
		switch property := dom.Attr(n, "property"); {
		case n.DataAtom == atom.H1 && len(headings) < headlinesSought:
			headings = append(headings, n)
		case n.DataAtom == atom.Title && n.Namespace == "" && title == "":
			title = dom.Text(n)
		case property == "og:title":
			shared = dom.Attr(n, "content")
		case property == "og:site_name":
			isSite[line(dom.Attr(n, "content"))] = true
		case n.DataAtom == atom.A && homeLink().MatchString(dom.Attr(n, "href")) && !isInArticle(n):
			isSite[line(dom.Text(n))] = true
		}
	}
	parts := titleBreak().Split(line(cmp.Or(shared, title)), -1)
	parts = slices.DeleteFunc(parts, func(part string) bool { return isSite[part] })
	headline := slices.MaxFunc(append(parts, ""), func(a, b string) int { return len(a) - len(b) })
	isHeading := func(part string) bool {
		return slices.ContainsFunc(headings, func(h1 *html.Node) bool { return line(dom.Text(h1)) == part })
	}
	if len(parts) > 1 && isHeading(parts[0]) && !isHeading(headline) {
		headline = parts[0] // the site's name, which mostly comes last, is longer
	}

	named, best := termsOf(strings.ToLower(headline)), -1.0
	for _, h1 := range headings {
		text := line(dom.Text(h1))
		score := named.shareIn(termsOf(strings.ToLower(text)))
		if isInArticle(h1) {
			score += 0.5
		} else if score == 0 && len(named) > 0 {
			continue // the site's name
		}
		if text != "" && !isSite[text] && score > best {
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
