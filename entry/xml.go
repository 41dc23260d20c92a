package entry

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// A writer builds a document, one block a line. Attributes are given as pairs
// of name and value, and those without a value are left out.
type writer struct {
	out   []byte
	depth int
}

func (w *writer) root(name string, attrs ...string) {
	w.out = append(w.out, `<?xml version="1.0" encoding="UTF-8"?>`+"\n"...)
	w.open(name, append([]string{"xmlns", Namespace}, attrs...)...)
}

// open starts an element whose children stand on lines of their own.
func (w *writer) open(name string, attrs ...string) {
	w.indent()
	w.out = append(appendStartTag(w.out, name, attrs), ">\n"...)
	w.depth++
}

func (w *writer) close(name string) {
	w.depth--
	w.indent()
	w.out = append(appendEndTag(w.out, name), '\n')
}

// leaf writes a line with an element that holds only text.
func (w *writer) leaf(name, text string, attrs ...string) {
	var content []Node
	if text != "" {
		content = []Node{{Text: text}}
	}
	w.line(name, attrs, content)
}

func (w *writer) optional(name, text string) {
	if text != "" {
		w.leaf(name, text)
	}
}

// address writes a line with an empty element that points to url, if there is one.
func (w *writer) address(name, url string) {
	if url != "" {
		w.leaf(name, "", "href", url)
	}
}

// line writes a line with an element that holds inline content.
func (w *writer) line(name string, attrs []string, content []Node) {
	w.indent()
	w.element(name, attrs, content)
	w.out = append(w.out, '\n')
}

func (w *writer) element(name string, attrs []string, content []Node) {
	w.out = appendStartTag(w.out, name, attrs)
	if len(content) == 0 {
		w.out = append(w.out, "/>"...)
		return
	}
	w.out = append(w.out, '>')
	for i := range content {
		if n := &content[i]; n.Kind == Text {
			w.out = xmltext.AppendText(w.out, n.Text)
		} else {
			w.element(n.Kind.String(), n.attrs(), n.Children)
		}
	}
	w.out = appendEndTag(w.out, name)
}

// appendStartTag appends a start tag but for its closing bracket.
func appendStartTag(out []byte, name string, attrs []string) []byte {
	out = append(append(out, '<'), name...)
	for i := 0; i < len(attrs); i += 2 {
		if key, value := attrs[i], attrs[i+1]; value != "" {
			out = append(append(append(out, ' '), key...), `="`...)
			out = append(xmltext.AppendAttr(out, value), '"')
		}
	}
	return out
}

func appendEndTag(out []byte, name string) []byte {
	return append(append(append(out, "</"...), name...), '>')
}

func (w *writer) indent() {
	for range w.depth {
		w.out = append(w.out, "  "...)
	}
}

// stamp formats a time as the documents have it, and the zero time as nothing.
func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func boolean(set bool) string {
	if set {
		return "true"
	}
	return ""
}

func number(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// A decoder reads tokens and keeps the first error, after which it yields
// nothing, so that its callers need not check at each step.
type decoder struct {
	next  xmltext.Tokens
	last  xmltext.Token
	err   error
	stack []Node // the nodes of the elements of the body that have not ended
}

type element xml.StartElement

// attr returns a copy, so that to keep an id is not to keep its whole document.
func (el element) attr(name string) string {
	for _, a := range el.Attr {
		if a.Name == (xml.Name{Local: name}) {
			return strings.Clone(a.Value)
		}
	}
	return ""
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// decode reads a document, of which the start is at hand. The fast tokenizer
// knows XML only as rssd writes it, so encoding/xml has the last word on
// whatever that one fails at.
func decode[T any](start []byte, whole io.Reader, read func(*decoder) T) (none T, _ error) {
	d := &decoder{next: xmltext.OfOurs(start)}
	doc := read(d)
	if d.err != nil {
		*d = decoder{next: xmltext.OfAny(whole)}
		doc = read(d)
		if d.err != nil {
			return none, explainEOF(d.err)
		}
	}
	return doc, nil
}

func explainEOF(err error) error {
	if err == io.EOF {
		return errors.New("the file holds no XML element")
	}
	return err
}

// root reads up to the document's first start tag, which must have that name.
func (d *decoder) root(name string) element {
	el, found := d.nextElement()
	if found && el.Name != (xml.Name{Space: Namespace, Local: name}) {
		d.fail(fmt.Errorf("<%s> is not an rssd %s", el.Name.Local, name))
	}
	return el
}

// children yields the start tag of each child of the current element that is in
// rssd's namespace. The caller reads to the end of the child that it is given.
func (d *decoder) children() iter.Seq[element] {
	return func(yield func(element) bool) {
		for el, found := d.nextElement(); found; el, found = d.nextElement() {
			if el.Name.Space != Namespace {
				d.skip()
			} else if !yield(el) {
				return
			}
		}
	}
}

// nextElement reads the next start tag, or else the end of the current element.
func (d *decoder) nextElement() (el element, found bool) {
	for {
		switch token := d.token(); token.Kind {
		case xmltext.StartTag:
			return element(token.StartElement), true
		case xmltext.EndTag, xmltext.None:
			return element{}, false
		}
	}
}

// token returns the next token, which the one after overwrites, or none after an error.
func (d *decoder) token() *xmltext.Token {
	if d.err == nil {
		d.err = d.next(&d.last)
	}
	if d.err != nil {
		d.last.Kind = xmltext.None
	}
	return &d.last
}

// end reads what follows the root element, where only white space and comments
// may stand.
func (d *decoder) end() {
	for d.err == nil {
		var token xmltext.Token
		err := d.next(&token)
		if err == io.EOF {
			return
		}
		d.fail(err)
		if token.Kind == xmltext.StartTag || strings.TrimSpace(token.Text) != "" {
			d.fail(errors.New("there is more after the end of the document"))
		}
	}
}

// skip reads to the end of the current element.
func (d *decoder) skip() {
	for depth := 1; depth > 0; {
		if _, found := d.nextElement(); found {
			depth++
		} else {
			depth--
		}
	}
}

// text is like skip, and returns a copy of the element's own text.
func (d *decoder) text() string {
	var text strings.Builder
	for {
		switch token := d.token(); token.Kind {
		case xmltext.Text:
			text.WriteString(token.Text)
		case xmltext.StartTag:
			d.skip()
		default:
			return text.String()
		}
	}
}

// address reads to the end of el, and returns what it points to.
func (d *decoder) address(el element) string {
	d.skip()
	return el.attr("href")
}

func (d *decoder) time(s string) time.Time {
	if s == "" {
		return time.Time{}
	}
	t, err := time.Parse(time.RFC3339, s)
	d.fail(err)
	return t.UTC()
}

func (d *decoder) number(s string, bits int) int64 {
	if s == "" {
		return 0
	}
	n, err := strconv.ParseInt(s, 10, bits)
	d.fail(err)
	return n
}
