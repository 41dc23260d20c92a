package xmltext

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

const declaration = `<?xml version="1.0" encoding="UTF-8"?>`

// references are the only ones that this package writes.
var references = []string{"&amp;", "&lt;", "&gt;", "&quot;", "&#9;", "&#10;", "&#13;"}

// Verify parses a document strictly, and returns its first flaw. It takes only
// well-formed XML, and of that only what rssd writes: no comments, prefixes or
// CDATA. That makes it many times faster than encoding/xml, which would cost a
// first poll a quarter of its work.
func Verify(doc []byte) error {
	if !utf8.Valid(doc) || bytes.Contains(doc, []byte("\uFFFE")) || bytes.Contains(doc, []byte("\uFFFF")) {
		return errors.New("it has bytes that are no characters")
	}
	p := parser{rest: doc}
	p.skip(declaration + "\n")
	if p.element() {
		if p.skip("\n"); len(p.rest) == 0 {
			return nil
		}
	}
	return fmt.Errorf("unexpected %.20q at byte %d", p.rest, len(doc)-len(p.rest))
}

// A parser's methods each take one piece of the grammar off rest, and report
// whether it was there.
type parser struct{ rest []byte }

func (p *parser) element() bool {
	if !p.skip("<") {
		return false
	}
	name := p.name()
	if len(name) == 0 || !p.attributes() {
		return false
	}
	if p.skip("/>") {
		return true
	}
	if !p.skip(">") {
		return false
	}
	for p.text(&endsText); !p.skip("</"); p.text(&endsText) {
		if !p.element() {
			return false
		}
	}
	return bytes.Equal(p.name(), name) && p.skip(">")
}

func (p *parser) attributes() bool {
	for seen := make([][]byte, 0, 8); p.skip(" "); {
		name := p.name()
		if len(name) == 0 || slices.ContainsFunc(seen, func(n []byte) bool { return bytes.Equal(n, name) }) || !p.skip(`="`) {
			return false
		}
		if p.text(&endsValue); !p.skip(`"`) {
			return false
		}
		seen = append(seen, name)
	}
	return true
}

// name takes lower-case letters and, after the first, hyphens.
func (p *parser) name() (name []byte) {
	n := 0
	for n < len(p.rest) && ('a' <= p.rest[n] && p.rest[n] <= 'z' || p.rest[n] == '-' && n > 0) {
		n++
	}
	name, p.rest = p.rest[:n], p.rest[n:]
	return name
}

// text takes characters and references, as far as it can.
func (p *parser) text(ends *[256]bool) {
	for more := true; more; more = len(p.rest) > 0 && p.rest[0] == '&' && slices.ContainsFunc(references, p.skip) {
		rest := p.rest
		for len(rest) > 0 && !ends[rest[0]] {
			rest = rest[1:]
		}
		p.rest = rest
	}
}

func (p *parser) skip(literal string) bool {
	ok := len(p.rest) >= len(literal) && string(p.rest[:len(literal)]) == literal
	if ok {
		p.rest = p.rest[len(literal):]
	}
	return ok
}

var endsText, endsValue = controlsAnd(`&<>`), controlsAnd(`&<>"`)

func controlsAnd(markup string) (set [256]bool) {
	for c := range ' ' {
		set[c] = c != '\t' && c != '\n'
	}
	for _, c := range markup {
		set[c] = true
	}
	return set
}
