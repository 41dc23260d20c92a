// Package page turns a web page that has no feed into items. It is pure, and
// runs no scripts.
package page

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/htmlcost"
	"github.com/rssd-dev/rssd/internal/transcode"
	"github.com/rssd-dev/rssd/semantic"
)

// The ways in which a page yields nothing.
var (
	ErrNoList      = errors.New("no list of posts was found on the page")
	ErrNoMatch     = errors.New("the selector matches nothing")
	ErrNeedsScript = errors.New("the page is empty without JavaScript, which rssd does not run")
	errTooComplex  = errors.New("the page has too many elements, or nests them too deeply")
	errLongBase    = errors.New("the page's own address is too long")
)

// Options say how a page is read.
type Options struct {
	Select string                        // a CSS selector, or empty
	Known  func(linkOrTitle string) bool // whether an item is stored already; may be nil
}

// A Page is what a web page has to follow.
type Page struct {
	Title, Description, Language, Image string
	Items                               []entry.Item // in the page's order
}

// CheckSelector returns an error unless css is a CSS selector.
func CheckSelector(css string) error {
	_, err := compile(css)
	return err
}

func compile(css string) (cascadia.Selector, error) {
	selector, err := cascadia.Compile(css)
	if err != nil {
		return nil, fmt.Errorf("%q is no CSS selector: %w", css, err)
	}
	return selector, nil
}

// A document is a parsed page.
type document struct {
	root     *html.Node
	url      string // where it came from, spelled as its links are
	base     string // what its links are relative to
	about    Page   // what it says of itself, with no items
	scripted bool
}

func parse(body []byte, contentType, url string) (*document, error) {
	text := transcode.HTML(body, contentType)
	if htmlcost.Excessive(text) {
		return nil, errTooComplex
	}
	root, err := html.ParseWithOptions(strings.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil || htmlcost.Repetitive(root, len(text)) {
		return nil, errTooComplex
	}
	d := &document{root: root}
	d.url, _, _ = strings.Cut(semantic.URL(url, url), "#")
	meta := map[string]string{}
	for n := range root.Descendants() {
		switch n.DataAtom {
		case atom.Html:
			d.about.Language = cmp.Or(d.about.Language, dom.Attr(n, "lang"))
		case atom.Title:
			if n.Namespace == "" && n.FirstChild != nil {
				d.about.Title = cmp.Or(d.about.Title, semantic.Line(n.FirstChild.Data))
			}
		case atom.Base:
			if href := dom.Attr(n, "href"); href != "" {
				d.base = cmp.Or(d.base, semantic.URL(href, url))
			}
		case atom.Meta:
			meta[strings.ToLower(cmp.Or(dom.Attr(n, "property"), dom.Attr(n, "name")))] = semantic.Line(dom.Attr(n, "content"))
		case atom.Script:
			d.scripted = true
		}
	}
	d.base = cmp.Or(d.base, url)
	d.about.Description = cmp.Or(meta["description"], meta["og:description"])
	d.about.Image = d.resolve(meta["og:image"])
	return d, nil
}

// resolve returns the web address that ref stands for, or "".
func (d *document) resolve(ref string) string {
	if strings.TrimSpace(ref) == "" {
		return ""
	}
	if address := semantic.URL(ref, d.base); strings.HasPrefix(address, "http") {
		return address
	}
	return ""
}

// needsScript reports whether the page has scripts and next to no text of its own.
func (d *document) needsScript() bool {
	return d.scripted && ownText(d.root) < 40
}

// ownText counts the bytes of text in n, outside its menus.
func ownText(n *html.Node) (size int) {
	if n.Type == html.TextNode {
		return len(strings.TrimSpace(n.Data))
	}
	if isUnseen(n) || n.DataAtom == atom.Noscript || n.DataAtom == atom.Nav || n.DataAtom == atom.Footer {
		return 0
	}
	for child := range n.ChildNodes() {
		size += ownText(child)
	}
	return size
}

// isUnseen reports whether n is of a kind that holds nothing to read.
func isUnseen(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Template, atom.Svg, atom.Select, atom.Textarea, atom.Iframe:
		return true
	}
	return n.Type == html.CommentNode
}
