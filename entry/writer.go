package entry

import (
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
