package page

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/article"
	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/lazy"
	"github.com/rssd-dev/rssd/internal/transcode"
	"github.com/rssd-dev/rssd/semantic"
)

// wholeGUID keeps a page one entry, whatever becomes of its title and address.
const wholeGUID = "page"

var (
	errNoContent = errors.New("the page has no content besides its menus and banners")

	appRoot = lazy.Regexp(`^_*(root|app|next|nuxt)$`) // the id of what a script fills
)

// Whole returns a page as one item with no date. Its title is the content's h1, else the page's title.
//
// Its body is all that the selector matches. With no selector it is the main element, else
// the page's body, without menus, the site's header and footer, side bars, advertisements,
// cookie banners, and short sentences that count visits or tell of the request. Links lose
// their session ids and like tokens. Plain text is taken as it is.
//
// It is an error if nothing is left, if that is little more than a form for consent or a
// login, or if it is an error message or a wall, as [article.CheckPage] tells.
func Whole(body []byte, contentType, url string, o Options) (Page, error) {
	if kind := http.DetectContentType(body); !strings.HasPrefix(kind, "text/") && kind != "application/octet-stream" {
		return Page{}, fmt.Errorf("the page is not HTML but %q", kind)
	} else if strings.HasPrefix(contentType, "text/plain") && strings.HasPrefix(kind, "text/plain") {
		text := html.EscapeString(transcode.Text(body, transcode.HeaderLabel(contentType)))
		body, contentType = []byte("<pre>"+text), "text/html; charset=utf-8"
	}
	d, err := parse(body, contentType, url)
	if err != nil {
		return Page{}, err
	}
	needsScript := d.needsScript()
	isShell := needsScript && outermost(d.root, func(n *html.Node) bool { return appRoot().MatchString(dom.Attr(n, "id")) }) != nil
	placeStreamed(d.root)
	headline, content, err := d.content(o.Select)
	switch {
	case needsScript && err != nil, isShell && o.Select == "" && headline == "":
		return Page{}, ErrNeedsScript
	case err != nil:
		return Page{}, err
	}
	isFamiliar := headline != "" && o.Known != nil && o.Known(headline)
	text := content.Body.PlainText()
	isOffer := isFamiliar && price().MatchString(text) && !consentTalk().MatchString(text) // it may well ask to subscribe
	if err := article.CheckPage(d.about.Title, content.Body, isFamiliar); err != nil && !isOffer {
		return Page{}, err
	}
	content.GUID, content.Link, content.Title = wholeGUID, url, cmp.Or(headline, d.about.Title)
	p := d.about
	p.Items = []entry.Item{content}
	return p, nil
}

// content returns the first h1 of what is followed, and an item that has only its body.
func (d *document) content(css string) (headline string, it entry.Item, err error) {
	var roots []*html.Node
	if css == "" {
		reveal(d.root)
		if roots = mainContent(d.root); len(roots) == 1 && isGate(roots[0]) {
			return "", it, article.ErrPageIsWall
		}
	} else if selector, err := compile(css); err != nil {
		return "", it, err
	} else if roots = outermost(d.root, selector); roots == nil {
		if _, it, err = d.content(""); err != nil {
			return "", it, fmt.Errorf("%w: %q; without it, %v", ErrNoMatch, css, err)
		}
		return "", it, fmt.Errorf("%w: %q; without it, the page begins %.80q", ErrNoMatch, css, semantic.Line(it.Body.PlainText()))
	}
	if css != "" {
		reveal(d.root) // only now, since a selector may name a form
	}
	it.Body, it.Degraded = semantic.FromHTML(markupOfAll(roots), d.base)
	it.Body = steady(it.Body, css != "", price().MatchString(it.Body.PlainText()))
	if len(it.Body) == 0 && css != "" {
		return "", it, fmt.Errorf("%w but empty elements: %q", ErrNoMatch, css)
	} else if len(it.Body) == 0 {
		return "", it, errNoContent
	}
	if i := slices.IndexFunc(it.Body, func(n entry.Node) bool { return n.Kind == entry.Heading && n.Level == 1 }); i >= 0 {
		headline = semantic.Line(it.Body[i : i+1].PlainText())
	}
	return headline, it, nil
}

// placeStreamed moves the parts that React sends late, and hidden, to the places kept for them.
func placeStreamed(root *html.Node) {
	places := map[string]*html.Node{}
	for _, n := range slices.Collect(root.Descendants()) {
		kind, number, _ := strings.Cut(dom.Attr(n, "id"), ":")
		if place := places[number]; kind == "S" && place != nil && canTake(place, n) {
			n.Attr = nil
			n.Parent.RemoveChild(n)
			place.Parent.InsertBefore(n, place)
		} else if n.DataAtom == atom.Template && (kind == "B" || kind == "P") {
			places[number] = n
		}
	}
}

// maxDepth is how deep the parser nests elements.
const maxDepth = 512

// canTake reports whether place is outside n, and not at the end of a long chain of such parts.
func canTake(place, n *html.Node) bool {
	depth := 0
	for outer := range place.Ancestors() {
		if depth++; outer == n || depth > maxDepth {
			return false
		}
	}
	return true
}

// reveal takes from n what nobody reads, and opens what an article's body would lose: a shop
// has its prices in forms, buttons and options, and some sites have all of a page in one form.
func reveal(n *html.Node) {
	for _, child := range slices.Collect(n.ChildNodes()) {
		rename := func(a atom.Atom) { child.DataAtom, child.Data = a, a.String() }
		switch child.DataAtom {
		case atom.Form:
			rename(atom.Div)
		case atom.Button, atom.Select, atom.Option:
			if price().MatchString(wordsIn(child)) {
				rename(atom.Div)
			}
		case atom.Noscript:
			if strings.Contains(strings.ToLower(wordsIn(child)), "javascript") {
				n.RemoveChild(child)
			}
		case atom.Script, atom.Style, atom.Svg, atom.Template:
			if !strings.HasPrefix(dom.Attr(child, "type"), "math/") {
				n.RemoveChild(child)
			}
		}
		reveal(child)
	}
}

// markupOfAll renders each element as a block, and rows or items that follow each other as one table or list.
func markupOfAll(elements []*html.Node) string {
	around := map[atom.Atom]string{atom.Tr: "table", atom.Thead: "table", atom.Tbody: "table", atom.Li: "ul"}
	var out strings.Builder
	for i, n := range elements {
		box := cmp.Or(around[n.DataAtom], "div")
		if i == 0 || around[elements[i-1].DataAtom] != box {
			out.WriteString("<" + box + ">")
		}
		_ = html.Render(&out, n) // a Builder takes all
		if i+1 == len(elements) || around[elements[i+1].DataAtom] != box {
			out.WriteString("</" + box + ">")
		}
	}
	return out.String()
}
