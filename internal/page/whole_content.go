package page

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/lazy"
)

// A whole page loses only what is plainly no content. An extractor of articles
// would also drop prices, short lists and tables.

var (
	// These match one class or id.
	frameName   = lazy.Regexp(`(?i)^((site|page|global|main)[-_]?)?(footer|colophon|masthead|sidebar)([-_]?(wrap|wrapper|container))?$`)
	menuName    = lazy.Regexp(`(?i)nav|menu|breadcrumb|skip`)
	edgeName    = lazy.Regexp(`(?i)header|footer|sidebar`)
	advertName  = lazy.Regexp(`(?i)^(ads?|advert|advertisement|adsbygoogle|ad[-_](slot|banner|container))$`)
	consentName = lazy.Regexp(`(?i)cookie|consent|gdpr|onetrust|didomi|usercentrics`)
	bannerName  = lazy.Regexp(`(?i)(cookies?|consent|gdpr).*(banner|bar|popup|modal|dialog|overlay)`)

	price       = lazy.Regexp(`\p{Sc} ?\d|\d ?(\p{Sc}|[A-Z]{3}\b|kr\b|zł|円|元)`)
	consentTalk = lazy.Regexp(`(?i)cookie|クッキー|쿠키|куки`)
	agreement   = lazy.Regexp(`(?i)^(ok(ay)?\b|got it|(i )?(accept|agree|understand)|allow|(alle[sn]? |tout )(a[ck]|zu|toe)|a[ck][cz]?e[pit]|zustimm|einverstanden|verstanden|j['’]accepte|akkoord|godk[äe]n|hyväksy|souhlas|принять|согласен|同意|接受)`)
)

// mainContent returns the elements that hold a page's own matter, without its frame.
func mainContent(doc *html.Node) []*html.Node {
	roots := outermost(doc, func(n *html.Node) bool {
		return (n.DataAtom == atom.Main || dom.Attr(n, "role") == "main") && wordsIn(n) != ""
	})
	isMarked := len(roots) > 0
	if !isMarked {
		roots = outermost(doc, func(n *html.Node) bool { return n.DataAtom == atom.Body })
	}
	for _, root := range roots {
		dropFrame(root, weigh(root), isMarked)
	}
	return roots
}

// A weight tells what an element holds. Text and links are in bytes.
type weight struct {
	text, links, anchors       int
	headline, price            bool
	cookies, consent, password bool // talk of cookies; a button that agrees; a field for one
}

// weigh returns the weights of root and all in it, and that of root also under nil.
func weigh(root *html.Node) map[*html.Node]weight {
	weights := map[*html.Node]weight{}
	var visit func(n *html.Node) weight
	visit = func(n *html.Node) (w weight) {
		if n.Type == html.TextNode {
			return weight{text: len(strings.TrimSpace(n.Data)), cookies: consentTalk().MatchString(n.Data), price: price().MatchString(n.Data)}
		}
		for child := range n.ChildNodes() {
			c := visit(child)
			w = weight{
				w.text + c.text, w.links + c.links, w.anchors + c.anchors, w.headline || c.headline, w.price || c.price,
				w.cookies || c.cookies, w.consent || c.consent, w.password || c.password,
			}
		}
		const longestLabel = 30
		switch n.DataAtom {
		case atom.H1:
			w.headline = true
		case atom.A, atom.Button, atom.Input:
			w.links, w.anchors, w.password = w.text, 1, dom.Attr(n, "type") == "password"
			isControl := n.DataAtom != atom.A || !strings.Contains(dom.Attr(n, "href"), "/")
			w.consent = isControl && w.text <= longestLabel && agreement().MatchString(wordsIn(n)+dom.Attr(n, "value"))
		}
		weights[n] = w
		return w
	}
	weights[nil] = visit(root)
	return weights
}

// dropFrame removes the menus, banners and footers in n. Within the content, a
// header, a footer or an aside belongs to the text.
func dropFrame(n *html.Node, weights map[*html.Node]weight, inContent bool) {
	for _, child := range slices.Collect(n.ChildNodes()) {
		switch {
		case child.Type != html.ElementNode:
		case isBanner(child, weights) || isFrame(child, weights[child], weights[nil], inContent):
			n.RemoveChild(child)
		default:
			dropFrame(child, weights, inContent || child.DataAtom == atom.Article || child.DataAtom == atom.Section)
		}
	}
}

func isFrame(n *html.Node, w, page weight, inContent bool) bool {
	role, isLinks := dom.Attr(n, "role"), 2*w.links > w.text
	switch {
	case n.DataAtom == atom.Nav || role == "navigation" || role == "search":
		return isLinks || !w.headline // else it was left open
	case role == "contentinfo" || isNamed(n, advertName()):
		return !w.headline
	case w.price && !isLinks && n.Parent.DataAtom != atom.Body: // as in the card of a plan
		return false
	case inContent:
		return n.DataAtom == atom.Footer && n.Parent.DataAtom == atom.Main && (isLinks || strings.Contains(wordsIn(n), "©"))
	case n.DataAtom == atom.Header || role == "banner":
		return isLinks || !w.headline && w.text < page.text/2 && w.links > 0
	case n.DataAtom == atom.Footer || n.DataAtom == atom.Aside || role == "complementary":
		return true
	}
	isMenu := isNamed(n, menuName()) || isNamed(n, edgeName()) && w.anchors > 2
	return !w.headline && (isNamed(n, frameName()) || isMenu && 4*w.links > 3*w.text && w.text < page.text)
}

// isGate reports whether content is little more than a form for consent or a login, in any language.
func isGate(content *html.Node) bool {
	const longestConsent, longestLogin = 1000, 300
	w := weigh(content)[nil]
	return !w.price && (w.cookies && w.consent && w.text < longestConsent || w.password && w.text < longestLogin)
}

// isBanner reports whether n asks for consent: by its name, or as the smallest box
// that has both talk of cookies and a button that agrees.
func isBanner(n *html.Node, weights map[*html.Node]weight) bool {
	const longestUnnamed = 600
	w := weights[n]
	asks := func(n *html.Node) bool { return weights[n].cookies && weights[n].consent }
	switch {
	case w.headline:
		return false
	case isNamed(n, bannerName()), isNamed(n, consentName()) && w.consent, w.cookies && strings.HasSuffix(dom.Attr(n, "role"), "dialog"):
		return true
	}
	return asks(n) && !w.price && w.text > w.links && w.text <= longestUnnamed &&
		!slices.ContainsFunc(slices.Collect(n.ChildNodes()), func(c *html.Node) bool { return asks(c) && weights[c].text > weights[c].links })
}

func isNamed(n *html.Node, name *regexp.Regexp) bool {
	return slices.ContainsFunc(strings.Fields(dom.Names(n)), name.MatchString)
}

// outermost returns the elements in n that fit, less those within another.
func outermost(n *html.Node, fits func(*html.Node) bool) (found []*html.Node) {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && fits(child) {
			found = append(found, child)
		} else {
			found = append(found, outermost(child, fits)...)
		}
	}
	return found
}

func wordsIn(n *html.Node) string { return strings.Join(strings.Fields(dom.Text(n)), " ") }
