package semantic

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/htmlcost"
	"github.com/rssd-dev/rssd/internal/xmltext"
)

// FromHTML maps HTML to a body. Addresses are resolved against base, which is
// an absolute URL or empty, and cleaned as by [URL].
//
// Markup that is nested more than 512 deep, has over half a million elements,
// or would grow to many times its size, is not mapped. Then body holds its plain
// text, and degraded is true.
func FromHTML(src, base string) (body entry.Body, degraded bool) {
	return mapper{base: parseBase(base)}.document(src)
}

func (m mapper) document(src string) (body entry.Body, degraded bool) {
	src = closeEmptyTags(src)
	if htmlcost.Excessive(src) {
		return stripTags(src), true
	}
	context := &html.Node{Type: html.ElementNode, DataAtom: atom.Body, Data: "body"}
	nodes, err := html.ParseFragmentWithOptions(strings.NewReader(src), context, html.ParseOptionEnableScripting(false))
	if err != nil {
		return stripTags(src), true
	}
	for _, n := range nodes {
		context.AppendChild(n) // some rules look at an element's siblings
	}
	m.out = newBuilder(len(src))
	m.out.budget -= attributesSize(context) // the parser may have copied a long style into every paragraph
	m.children(context)
	if m.out.budget < 0 {
		return stripTags(src), true
	}
	return m.out.body(), false
}

// FromText maps plain text to a body: a blank line starts a paragraph, and any
// other line end is a break. After a quarter of a million lines, it is a space.
func FromText(text string) entry.Body {
	b := newBuilder(len(text))
	for line := range strings.Lines(withLineFeeds(text)) {
		b.text(line)
		b.plainLineEnd(Line(withoutFiller(line)) == "")
	}
	return b.body()
}

// FromProse is like [FromText], but if the text is prose that was wrapped at a
// fixed width, it joins the lines again.
func FromProse(text string) entry.Body { return FromText(unwrapLines(text)) }

// FromDescription maps the description of an RSS item. That is HTML, as for
// [FromHTML]. But text that has no tags, or none that make a line or a block, keeps
// its lines as in [FromProse], and HTML that was escaped as a whole is read as HTML.
func FromDescription(src, base string) (body entry.Body, degraded bool) {
	if !strings.Contains(src, "<") {
		if inner := xmltext.Unescape(src); isWhollyMarkup(inner) {
			src = inner
		}
	}
	switch {
	case !hasMarkup(src):
		return FromProse(xmltext.Unescape(src)), false
	case hasPlainLines(src):
		return mapper{base: parseBase(base), keepsLines: true}.document(unwrapLines(src))
	}
	return FromHTML(keepLooseLines(src), base)
}

// stripTags returns the text of HTML as paragraphs. It builds no tree, and so
// takes any input.
func stripTags(src string) entry.Body {
	b := newBuilder(len(src))
	var hiddenBy atom.Atom // the open element whose content is dropped
	for z := html.NewTokenizer(strings.NewReader(src)); ; {
		token := z.Next()
		name, _ := z.TagName()
		switch a := atom.Lookup(name); {
		case token == html.ErrorToken:
			return b.body()
		case hiddenBy != 0:
			if token == html.EndTagToken && a == hiddenBy {
				hiddenBy = 0
			}
		case token == html.TextToken:
			b.text(string(z.Text()))
		case token == html.StartTagToken && (isDropped(a) || a == atom.Iframe):
			hiddenBy = a
		case a == atom.Noscript:
			z.NextIsNotRawText()
		case a == atom.Br || isBlock(a):
			b.plainLineEnd(a != atom.Br)
		}
	}
}

// closeEmptyTags rewrites XHTML's <iframe/> and the like, which in HTML would
// stay open and swallow the rest of the body.
func closeEmptyTags(src string) string {
	var out strings.Builder
	copied, end := 0, 0
	for piece := range strings.SplitAfterSeq(src, "/>") {
		end += len(piece)
		if name := emptyTagName(piece); name != "" {
			out.WriteString(src[copied:end] + "</" + name + ">")
			copied = end
		}
	}
	if copied == 0 {
		return src
	}
	return out.String() + src[copied:]
}

// emptyTagName returns the name of the empty tag that s ends with, if it is one
// that must not stay open.
func emptyTagName(s string) string {
	s, isEmpty := strings.CutSuffix(s, "/>")
	start := strings.LastIndexByte(s, '<')
	if !isEmpty || start < 0 {
		return ""
	}
	name, attrs := s[start+1:], ""
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, attrs = name[:end], name[end:]
	}
	// In <iframe src=/a/>, the slash belongs to the address.
	if attrs != "" && !strings.ContainsAny(attrs[len(attrs)-1:], "\"' \t\r\n") || strings.Contains(attrs, ">") {
		return ""
	}
	switch a := atom.Lookup([]byte(name)); {
	case a == atom.Iframe, a == atom.Video, a == atom.Audio, a == atom.Textarea,
		a == atom.B, a == atom.Strong, a == atom.I, a == atom.Em, a == atom.Code,
		a == atom.Q, a == atom.Button, a == atom.Object,
		(a == atom.Div || a == atom.Span) && (strings.Contains(attrs, "hidden") || strings.Contains(attrs, "none")),
		isDropped(a) && a != atom.Svg:
		return name
	}
	return ""
}
