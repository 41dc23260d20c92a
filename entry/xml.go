package entry

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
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
	w.start(name, attrs)
	w.out = append(w.out, ">\n"...)
	w.depth++
}

func (w *writer) close(name string) {
	w.depth--
	w.indent()
	w.end(name)
	w.out = append(w.out, '\n')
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

// line writes a line with an element that holds inline content.
func (w *writer) line(name string, attrs []string, content []Node) {
	w.indent()
	w.element(name, attrs, content)
	w.out = append(w.out, '\n')
}

func (w *writer) element(name string, attrs []string, content []Node) {
	w.start(name, attrs)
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
	w.end(name)
}

// start writes a start tag but for its closing bracket.
func (w *writer) start(name string, attrs []string) {
	w.out = append(append(w.out, '<'), name...)
	for i := 0; i < len(attrs); i += 2 {
		if key, value := attrs[i], attrs[i+1]; value != "" {
			w.out = append(append(append(w.out, ' '), key...), `="`...)
			w.out = append(xmltext.AppendAttr(w.out, value), '"')
		}
	}
}

func (w *writer) end(name string) {
	w.out = append(append(append(w.out, "</"...), name...), '>')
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
	xml *xml.Decoder
	err error
}

type element xml.StartElement

func (el element) attr(name string) string {
	for _, a := range el.Attr {
		if a.Name == (xml.Name{Local: name}) {
			return a.Value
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
	d := &decoder{xml: xml.NewTokenDecoder(xmltext.Tokens(start))}
	doc := read(d)
	if d.err != nil {
		*d = decoder{xml: xml.NewDecoder(whole)}
		if doc = read(d); d.err != nil {
			return none, explain(d.err)
		}
	}
	return doc, nil
}

func explain(err error) error {
	if err == io.EOF {
		return errors.New("the file holds no XML element")
	}
	return err
}

// root reads up to the document's first start tag, which must have that name.
func (d *decoder) root(name string) element {
	for el := range d.elements() {
		if el.Name != (xml.Name{Space: Namespace, Local: name}) {
			d.fail(fmt.Errorf("<%s> is not an rssd %s", el.Name.Local, name))
		}
		return el
	}
	return element{}
}

// token returns the next token, or nil after an error.
func (d *decoder) token() (token xml.Token) {
	if d.err == nil {
		token, d.err = d.xml.Token()
	}
	return token
}

// elements yields each start tag up to the end of the current element. The
// caller reads to the end of the element that it is given.
func (d *decoder) elements() iter.Seq[element] {
	return func(yield func(element) bool) {
		for {
			switch token := d.token().(type) {
			case xml.StartElement:
				if !yield(element(token)) {
					return
				}
			case xml.EndElement, nil:
				return
			}
		}
	}
}

// children is like elements, but skips those of other namespaces.
func (d *decoder) children() iter.Seq[element] {
	return func(yield func(element) bool) {
		for el := range d.elements() {
			if el.Name.Space != Namespace {
				d.skip()
			} else if !yield(el) {
				return
			}
		}
	}
}

// end reads what follows the root element, where only white space and comments
// may stand.
func (d *decoder) end() {
	for d.err == nil {
		token, err := d.xml.Token()
		if err == io.EOF {
			return
		}
		d.fail(err)
		text, _ := token.(xml.CharData)
		if _, isElement := token.(xml.StartElement); isElement || len(bytes.TrimSpace(text)) > 0 {
			d.fail(errors.New("there is more after the end of the document"))
		}
	}
}

func (d *decoder) skip() {
	if d.err == nil {
		d.err = d.xml.Skip()
	}
}

// text reads to the end of the current element, and returns its own text.
func (d *decoder) text() string {
	text := ""
	for {
		switch token := d.token().(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			d.skip()
		case xml.EndElement, nil:
			return text
		}
	}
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
