// Package article finds the article in a web page, for subscriptions that ask
// for full text, and tells whether it is the one that an item promised.
//
// The page's encoding comes from its byte order mark, else the
// HTTP charset, else a meta element, and is otherwise UTF-8. Scripts are not run.
//
// A page is refused if it is not HTML, is too large, holds no article, or has so many or such deeply
// nested elements that extraction would take more than a few seconds. So is one that is not the item's
// article:
//
//   - A wall: most of it asks for consent, a login or proof of a browser, in words that the item
//     does not use. The phrases that rssd knows are English, and a few in eight other languages
//   - A page about something else: it has neither most words of the title, nor about a third of those of the
//     feed's body. Counters, addresses and a teaser of a few words are no evidence. A long page behind
//     a link post always passes
//   - A page that says less than the feed: it has under four fifths of the letters of the feed's body
//
// If an entry has its article already, a page that is shorter, rewritten under the same title, or a
// notice of retraction is an edit. A wall or an unrelated page is refused, and the stored article
// stays.
//
// The extractor drops what has an id or class like that of a page's furniture. rssd exempts the
// sections and headings of the article itself, such as related-work, the comments in highlighted code,
// the checkboxes of a task list, and TeX in a script.
//
// The extractor takes one box. rssd adds those within four levels of it that are wrapped in elements of the
// same classes, unless they are columns beside it, are named as comments or the like, or lead to another
// page. It also adds an opening paragraph that is named a lead, or is the only prose after the headline.
//
// The feed's pictures stand above an article that lacks them. Two pictures are the same if their files
// have one name, sizes and formats aside, or if they have one long description.
package article

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/htmlcost"
	"github.com/rssd-dev/rssd/internal/transcode"
	"github.com/rssd-dev/rssd/semantic"
)

// Origin is the origin of the bodies that Extract returns.
const Origin entry.Origin = "fulltext:readability"

// MaxSize is the size in bytes of the largest page that Extract takes.
const MaxSize = 5 << 20

// maxWork keeps the extractor to a second or two; see work.
const maxWork = 500e6

var (
	errTooLarge   = fmt.Errorf("the page is larger than %d MiB", MaxSize>>20)
	errTooComplex = errors.New("the page has too many elements, or nests them too deeply")
	errNotHTML    = errors.New("the page is not HTML")
	errNoArticle  = errors.New("the page holds no article")
)

// An Article is what a page has to read.
type Article struct {
	Body     entry.Body
	Headline string     // empty if the page has none
	core     entry.Body // what the extractor found, if Body is more than that
	heads    string     // what the page says that it is about
}

// Extract returns the article in a page that was served with the given
// Content-Type from the given address.
func Extract(page []byte, contentType, address string) (Article, error) {
	if len(page) > MaxSize {
		return Article{}, errTooLarge
	}
	if mediaType := typeOf(page, contentType); mediaType != "text/html" && mediaType != "application/xhtml+xml" {
		return Article{}, fmt.Errorf("%w but %q", errNotHTML, mediaType)
	}
	text := transcode.HTML(page, contentType)
	if htmlcost.Excessive(text) {
		return Article{}, errTooComplex
	}
	doc, err := html.Parse(strings.NewReader(text))
	if err != nil || work(doc, 0) > maxWork || htmlcost.Repetitive(doc, len(text)) {
		return Article{}, errTooComplex
	}
	base, err := url.Parse(cmp.Or(semantic.URL(baseHref(doc), address), address))
	if err != nil {
		return Article{}, err
	}
	if linksIn(doc)*len(base.String()) > 1<<20+8*len(page) { // each of them may repeat it
		return Article{}, errTooComplex
	}
	heads, headline := headsOf(doc), headlineOf(doc)
	keepSections(doc)
	markup, core, err := findArticle(doc, base)
	if err != nil {
		return Article{}, err
	}
	switch body, degraded := semantic.FromHTML(markup, base.String()); {
	case degraded:
		return Article{}, errTooComplex
	case body == nil:
		return Article{}, errNoArticle
	default:
		coreBody, _ := semantic.FromHTML(core, base.String())
		return Article{body, headline, coreBody, heads}, nil
	}
}

// typeOf returns the stated media type of a page, unless there is none or the
// page is plainly a file of another kind, such as a PDF.
func typeOf(page []byte, contentType string) string {
	sniffed := http.DetectContentType(page)
	if contentType == "" || !strings.HasPrefix(sniffed, "text/") && sniffed != "application/octet-stream" {
		contentType = sniffed
	}
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// findArticle returns the HTML of the article in doc, which it takes apart. If that
// is not what the extractor found, core is what it found.
func findArticle(doc *html.Node, base *url.URL) (markup, core string, err error) {
	defer func() {
		if fault := recover(); fault != nil { // one page must not stop the daemon
			err = fmt.Errorf("the extractor failed: %v", fault)
		}
	}()
	parser := readability.NewParser()
	parser.KeepClasses = true // they name the language of code
	parser.DisableJSONLD = true
	disguise(doc)
	boxes := number(doc)
	article, err := parser.ParseDocument(doc, base)
	if err != nil || article.Node == nil {
		return "", "", cmp.Or(err, errNoArticle)
	}
	reveal(article.Node)
	found, err := markupOf(article.Node)
	if err != nil || !boxes.complete(article.Node) {
		return found, "", err
	}
	reveal(article.Node)
	markup, err = markupOf(article.Node)
	return markup, found, err
}

// The extractor removes every input and script, but a task's checkbox and a
// formula's TeX are text. They pass through it as data elements with this attribute.
const realName = "data-rssd-element"

func disguise(doc *html.Node) {
	for n := range doc.Descendants() {
		kind := strings.ToLower(dom.Attr(n, "type"))
		isTask := n.DataAtom == atom.Input && kind == "checkbox" && isInItem(n)
		if isTask || n.DataAtom == atom.Script && strings.HasPrefix(kind, "math/tex") {
			n.Attr = append(n.Attr, html.Attribute{Key: realName, Val: n.Data})
			n.DataAtom, n.Data = atom.Data, "data"
		}
	}
}

// isInItem tells the checkbox of a task from those of forms and menus.
func isInItem(input *html.Node) bool {
	parent := input.Parent
	if parent.DataAtom == atom.P || parent.DataAtom == atom.Label {
		parent = parent.Parent
	}
	return parent.DataAtom == atom.Li
}

func reveal(article *html.Node) {
	for n := range article.Descendants() {
		if name := dom.Attr(n, realName); name == "script" || name == "input" && n.FirstChild == nil {
			n.DataAtom, n.Data = atom.Lookup([]byte(name)), name
		}
	}
}

// work estimates the extractor's effort for n. It cannot be interrupted, and it
// goes over each node and its text again for each element around it.
func work(n *html.Node, depth int64) int64 {
	const perNode, passes = 64, 16
	sum := (depth + passes) * int64(perNode+len(n.Data))
	for child := range n.ChildNodes() {
		sum += work(child, depth+1)
	}
	return sum
}

// headsOf returns a page's title, headline and description.
func headsOf(doc *html.Node) string {
	var heads []string
	for n := range doc.Descendants() {
		switch name := dom.Attr(n, "name") + dom.Attr(n, "property"); {
		case n.DataAtom == atom.Title || n.DataAtom == atom.H1:
			heads = append(heads, dom.Text(n))
		case n.DataAtom == atom.Meta && (strings.HasSuffix(name, "title") || strings.HasSuffix(name, "description")):
			heads = append(heads, dom.Attr(n, "content"))
		}
	}
	return strings.Join(heads, "\n")
}

// linksIn counts the addresses that the extractor would resolve.
func linksIn(doc *html.Node) (count int) {
	for n := range doc.Descendants() {
		for _, a := range n.Attr {
			switch a.Key {
			case "href", "src", "poster", "srcset":
				count += max(0, 1+strings.Count(a.Val, ", ")-strings.Count(a.Val, "://"))
			}
		}
	}
	return count
}

func baseHref(doc *html.Node) string {
	for n := range doc.Descendants() {
		if href := dom.Attr(n, "href"); n.DataAtom == atom.Base && href != "" {
			return href
		}
	}
	return ""
}
