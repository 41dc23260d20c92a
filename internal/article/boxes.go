package article

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/lazy"
)

// The extractor takes the best box of a page, and at most its siblings. This file
// puts back the article's other boxes, and its opening paragraph.

const (
	placeKey = "data-rssd-place" // the number of an element, which outlasts the extractor
	reach    = 4                 // how many levels above the best box the others are sought
)

var (
	besideName = lazy.Regexp(`(?i)comment|disqus|repl(y|ies)|related|recommend|teaser|promo|sponsor|advert|newsletter|subscri|paywall|cookie|consent|` +
		`share|social|author|byline|\bbio\b|caption|credit|footer|disclaimer|disclosure|modal|popup|hidden|\b(a?side|rail|ads?|card|meta)\b|(^|\s)sidebar`)
	leadName       = lazy.Regexp(`(?i)(\b|_)(lead|lede|intro|introduction|standfirst|dek|chapo|perex|ingress|summary)(\b|_)`)
	columnName     = lazy.Regexp(`(?i)\b(col|column|cell)s?\b`)
	hidingStyle    = lazy.Regexp(`display:\s*none|visibility:\s*hidden`)
	placeAttribute = lazy.Regexp(` ` + placeKey + `="\d+"`)
	otherMatter    = lazy.Regexp(`(?i)^\s*(\d+ )?(comments?|responses?|related( posts| articles| stories)?|about the author|newsletter|leave a \w+|read (next|more))\W*$`)
	variant        = lazy.Regexp(`--\d+\b|\b(first|last|odd|even)\b`)
	sentenceEnds   = lazy.Regexp(`[.!?:。！？]["”’»)]*\s*$`)
)

// A layout is a page's elements in their order, and what the extractor kept of them.
type layout struct {
	elements []*html.Node
	kept     map[*html.Node]bool // with all that is around them
	isMarker map[*html.Node]bool // the empty spans that stand for bare text
}

// number notes in each element of doc where it stands.
func number(doc *html.Node) layout {
	l := layout{kept: map[*html.Node]bool{}, isMarker: map[*html.Node]bool{}}
	for n := range doc.Descendants() {
		if text := bareText(n); text != nil { // the extractor may put a paragraph of its own in n's place
			n.InsertBefore(&html.Node{Type: html.ElementNode, DataAtom: atom.Span, Data: "span"}, text)
			l.isMarker[text.PrevSibling] = true
		}
		if n.Type == html.ElementNode {
			n.Attr = slices.Insert(n.Attr, 0, html.Attribute{Key: placeKey, Val: strconv.Itoa(len(l.elements))})
			l.elements = append(l.elements, n)
		}
	}
	return l
}

// placeOf is 0 for what the extractor has made itself.
func placeOf(n *html.Node) int {
	place, _ := strconv.Atoi(dom.Attr(n, placeKey))
	return place
}

// complete moves what article lacks into it, each part to its place, and takes out
// side columns. It reports whether it did either.
func (l layout) complete(article *html.Node) bool {
	var found []*html.Node
	var best, first *html.Node
	sizes := map[*html.Node]int{}
	for n := range article.Descendants() {
		place := placeOf(n)
		if place <= 0 || place >= len(l.elements) {
			continue
		}
		found = append(found, n)
		source := l.elements[place]
		for outer := source; outer != nil && !l.kept[outer]; outer = outer.Parent {
			l.kept[outer] = true
		}
		if box := source.Parent; isParagraph(source) || l.isMarker[source] {
			sizes[box] += sizeOutsideLinks(source)
			if !isParagraph(source) {
				sizes[box] = sizeOutsideLinks(box)
			}
			if sizes[box] > sizes[best] {
				best = box
			}
			if first == nil {
				first = source
			}
		}
	}
	if best == nil {
		return false
	}

	var parts []*html.Node
	isSide := map[*html.Node]bool{}
	path := []*html.Node{best}
	for ; len(path) <= reach && path[0].DataAtom != atom.Article && path[0].DataAtom != atom.Main && path[0].DataAtom != atom.Body; path = slices.Insert(path, 0, path[0].Parent) {
		var heading *html.Node // in a row of its own, just before
		for row := range path[0].Parent.ChildNodes() {
			switch {
			case row.Type != html.ElementNode || row == path[0]:
			case l.kept[row]:
				if row.DataAtom == atom.Aside || len(path) > 1 && columnName().MatchString(dom.Names(row)) && isSideColumn(row, path, sizes[best]) {
					isSide[row] = true
				}
			case standsBeside(row, path[0]) || leadsElsewhere(row):
			case soleHeading(row) != nil:
				heading = soleHeading(row)
				continue
			default:
				blocks := blocksAlong(row, path)
				if heading != nil && len(blocks) > 0 {
					blocks = append(blocks, heading)
				}
				if !slices.ContainsFunc(blocks, headsOtherMatter) {
					parts = append(parts, blocks...)
				}
			}
			if row.Type == html.ElementNode {
				heading = nil
			}
		}
	}
	for _, part := range parts {
		if isParagraph(part) && placeOf(part) < placeOf(first) {
			first = part
		}
	}
	if lead := l.leadBefore(first, path[0]); lead != nil {
		parts = append(parts, lead)
	}

	slices.SortFunc(parts, func(a, b *html.Node) int { return placeOf(a) - placeOf(b) })
	for _, part := range slices.Compact(parts) {
		for len(found) > 0 && placeOf(found[0]) < placeOf(part) {
			found = found[1:]
		}
		part.Parent.RemoveChild(part)
		if len(found) > 0 {
			found[0].Parent.InsertBefore(part, found[0])
		} else {
			article.AppendChild(part)
		}
	}
	for n := range article.Descendants() {
		if place := placeOf(n); place < len(l.elements) && isSide[l.elements[max(0, place)]] {
			n.FirstChild, n.LastChild = nil, nil
		}
	}
	return len(parts)+len(isSide) > 0
}

// bareText returns the first sentence that stands in a div with no paragraph around it, or nil.
func bareText(n *html.Node) *html.Node {
	const sentence = 40
	for child := n.FirstChild; child != nil && n.DataAtom == atom.Div; child = child.NextSibling {
		if child.Type == html.TextNode && len(strings.TrimSpace(child.Data)) >= sentence {
			return child
		}
	}
	return nil
}

// soleHeading returns the subheading that is all of n's text, or nil.
func soleHeading(n *html.Node) *html.Node {
	inner := n
	for inner != nil && !isHeading(inner) {
		inner = firstElement(inner.FirstChild)
	}
	if inner == nil || inner.DataAtom == atom.H1 || strings.TrimSpace(dom.Text(inner)) != strings.TrimSpace(dom.Text(n)) {
		return nil
	}
	return inner
}

func headsOtherMatter(n *html.Node) bool {
	return isHeading(n) && otherMatter().MatchString(dom.Text(n))
}

// isSideColumn reports whether a column beside path, whose text has that size, is short,
// shows no picture and holds no box like the article's. The extractor keeps it for its class.
func isSideColumn(n *html.Node, path []*html.Node, size int) bool {
	return standsBeside(n, path[0]) && 2*sizeOutsideLinks(n) < size && blocksAlong(n, path) == nil &&
		!slices.ContainsFunc(slices.Collect(n.Descendants()), func(inner *html.Node) bool { return inner.DataAtom == atom.Img })
}

// markupOf renders an article without the numbers of its elements.
func markupOf(article *html.Node) (string, error) {
	var out strings.Builder
	err := html.Render(&out, article)
	return placeAttribute().ReplaceAllString(out.String(), ""), err
}

// blocksAlong returns the text of the boxes in n that are wrapped as the last of path is.
func blocksAlong(n *html.Node, path []*html.Node) (blocks []*html.Node) {
	if !isAlike(n, path[0]) || isApart(n) && dom.Attr(n, "class") != dom.Attr(path[0], "class") || isFurniture(n) || isHidden(n) {
		return nil
	}
	if len(path) == 1 && bareText(n) != nil {
		return []*html.Node{n}
	}
	for child := range n.ChildNodes() {
		switch {
		case len(path) == 1:
			if child.Type == html.ElementNode && !isApart(child) && !isFurniture(child) && !isMostlyLinks(child) {
				blocks = append(blocks, child)
			}
		case len(blocks) == 0 || !standsBeside(child, path[1]):
			blocks = append(blocks, blocksAlong(child, path[1:])...)
		}
	}
	isSentence := func(block *html.Node) bool {
		return isPassage(block) || block.DataAtom == atom.P && sentenceEnds().MatchString(dom.Text(block))
	}
	isNamed := slices.ContainsFunc(path, func(box *html.Node) bool { return dom.Attr(box, "class") != "" })
	if len(path) == 1 && !slices.ContainsFunc(blocks, isSentence) || len(path) > 1 && !isNamed && n.Parent.DataAtom != atom.Article {
		return nil
	}
	return blocks
}

// isAlike allows one of two elements more classes than the other, such as "first",
// and each its own variant of one, such as "block--2".
func isAlike(a, b *html.Node) bool {
	classes := func(n *html.Node) []string {
		return strings.Fields(variant().ReplaceAllString(dom.Attr(n, "class"), ""))
	}
	few, many := classes(a), classes(b)
	if len(few) > len(many) {
		few, many = many, few
	}
	const most = 50 // classes
	return a.DataAtom == b.DataAtom && len(many) <= most && (len(few) == 0) == (len(many) == 0) &&
		!slices.ContainsFunc(few, func(name string) bool { return !slices.Contains(many, name) })
}

// leadBefore returns the paragraph in scope that opens the article, if the extractor
// left it out. It follows the headline, and is named a lead or is the only prose before first.
func (l layout) leadBefore(first, scope *html.Node) *html.Node {
	const sought, shortest, longest = 200, 80, 1000 // elements, bytes, bytes
	var prose []*html.Node
	isOpening := scope.DataAtom == atom.Article
	for _, n := range slices.Backward(l.elements[max(0, min(placeOf(scope), placeOf(first)), placeOf(first)-sought):placeOf(first)]) {
		if n.DataAtom == atom.H1 {
			isOpening = true
			break
		}
		isBare := n.DataAtom == atom.Div && !slices.ContainsFunc(slices.Collect(n.ChildNodes()), isBlock)
		if l.kept[n] || n.DataAtom != atom.P && !isBare || sizeOutsideLinks(n) < shortest/2 || isMostlyLinks(n) || !l.isInLine(n) {
			continue
		}
		if leadName().MatchString(dom.Names(n) + " " + dom.Names(n.Parent)) {
			return n
		}
		if text := dom.Text(n); len(text) >= shortest && len(text) <= longest && sentenceEnds().MatchString(text) {
			prose = append(prose, n)
		}
	}
	if !isOpening || len(prose) != 1 {
		return nil
	}
	return prose[0]
}

// isInLine reports whether n stands in the article's own flow, in no box beside it.
func (l layout) isInLine(n *html.Node) bool {
	for ; !l.kept[n]; n = n.Parent {
		heading := headingOf(n)
		if isApart(n) || isText(n) && n.DataAtom != atom.P || n.DataAtom == atom.Li || n.DataAtom == atom.A ||
			heading != nil && heading.DataAtom != atom.H1 || n.DataAtom == atom.Article || l.kept[n.Parent] && standsBeside(n, n) {
			return false
		}
	}
	return true
}

// standsBeside reports whether two siblings are columns.
func standsBeside(a, b *html.Node) bool {
	return a.DataAtom == atom.Td || columnName().MatchString(dom.Names(a)) && columnName().MatchString(dom.Names(b))
}

// leadsElsewhere reports whether n is another article, or the teaser of one.
func leadsElsewhere(n *html.Node) bool {
	for inner := range n.Descendants() {
		if href := dom.Attr(inner, "href"); inner.DataAtom == atom.Article ||
			href != "" && !strings.Contains(href, "#") && (isHeading(inner.Parent) && isMostlyLinks(inner.Parent) || readMore().MatchString(keyOf(dom.Text(inner)))) {
			return true
		}
	}
	return false
}

// isApart reports whether n says that it is no part of the text.
func isApart(n *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.Aside, atom.Nav, atom.Footer, atom.Form, atom.Button, atom.Noscript, atom.Template}, n.DataAtom) ||
		isHidden(n) || besideName().MatchString(dom.Names(n))
}

func isHidden(n *html.Node) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "role" && a.Val == "complementary" || a.Key == "style" && hidingStyle().MatchString(a.Val)
	})
}

func isBlock(n *html.Node) bool {
	return n.Type == html.ElementNode && !slices.Contains([]atom.Atom{atom.A, atom.B, atom.I, atom.Em, atom.Strong, atom.Span, atom.Code, atom.Br}, n.DataAtom)
}

func isMostlyLinks(n *html.Node) bool {
	return n.DataAtom == atom.A || 2*sizeOutsideLinks(n) < len(strings.Join(strings.Fields(dom.Text(n)), ""))
}
