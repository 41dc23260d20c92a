package xmltext

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

var errNoCharacters = errors.New("it has bytes that are no characters")

// Verify parses a document strictly, and returns its first flaw. To be other
// than rssd would write it is a flaw too.
func Verify(doc []byte) error {
	if !isCharacters(doc) {
		return errNoCharacters
	}
	for s := (scanner{rest: doc}); ; {
		if err := s.next(); err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("unexpected %.20q at byte %d", s.rest, len(doc)-len(s.rest))
		}
	}
}

// Tokens gives the tokens of a document's root element as encoding/xml would,
// up to the first thing that [Verify] would refuse.
func Tokens(doc []byte) xml.TokenReader { return &scanner{rest: doc} }

func (s *scanner) Token() (xml.Token, error) {
	from := s.rest
	if err := s.next(); err != nil {
		return nil, err
	}
	if !isCharacters(from[:len(from)-len(s.rest)]) {
		return nil, errNoCharacters
	}
	switch s.kind {
	case text:
		return xml.CharData(unescapeBytes(s.value)), nil
	case endTag:
		return xml.EndElement{Name: xml.Name{Local: string(s.value)}}, nil
	}
	attrs := make([]xml.Attr, len(s.attrs))
	for i, a := range s.attrs {
		attrs[i] = xml.Attr{Name: xml.Name{Local: string(a.name)}, Value: Unescape(string(a.value))}
	}
	return xml.StartElement{Name: xml.Name{Local: string(s.value)}, Attr: attrs}, nil
}

// isCharacters leaves control characters to the scanner.
func isCharacters(b []byte) bool {
	return utf8.Valid(b) && !bytes.Contains(b, []byte("\uFFFE")) && !bytes.Contains(b, []byte("\uFFFF"))
}

// unescapeBytes copies only text that has a reference.
func unescapeBytes(b []byte) []byte {
	if bytes.IndexByte(b, '&') < 0 {
		return b
	}
	return []byte(Unescape(string(b)))
}

const declaration = `<?xml version="1.0" encoding="UTF-8"?>`

// references are the only ones that this package writes.
var references = []string{"&amp;", "&lt;", "&gt;", "&quot;", "&#9;", "&#10;", "&#13;"}

var errUnexpected = errors.New("not XML as rssd writes it")

// A scanner takes a document apart without copying any of it. It takes only
// well-formed XML, and of that only what rssd writes: no comments, prefixes or
// CDATA. That makes it many times faster than encoding/xml.
type scanner struct {
	rest  []byte
	open  [][]byte // the names of the elements that have not ended
	empty bool     // the last of them ends with its start tag

	// What was read last, still escaped.
	kind  kind
	value []byte // a tag's name, or the text
	attrs []attribute
}

type attribute struct{ name, value []byte }

type kind int

const (
	nothing kind = iota
	startTag
	endTag
	text
)

// next reads a tag or a text. After the whole document it returns io.EOF.
func (s *scanner) next() error {
	var ok bool
	switch {
	case s.kind == nothing:
		s.skip(declaration + "\n")
		s.kind, ok = startTag, s.skip("<") && s.startTag()
	case len(s.open) == 0:
		if len(s.rest) == 0 || string(s.rest) == "\n" {
			return io.EOF
		}
	case s.empty || s.skip("</"):
		s.kind, ok = endTag, s.endTag()
	case s.skip("<"):
		s.kind, ok = startTag, s.startTag()
	default:
		s.kind, s.value = text, s.text(&endsText)
		ok = len(s.value) > 0
	}
	if !ok {
		return errUnexpected
	}
	return nil
}

func (s *scanner) startTag() bool {
	s.value, s.attrs = s.name(), s.attrs[:0]
	for s.skip(" ") {
		name := s.name()
		isRepeated := slices.ContainsFunc(s.attrs, func(a attribute) bool { return bytes.Equal(a.name, name) })
		if len(name) == 0 || isRepeated || !s.skip(`="`) {
			return false
		}
		s.attrs = append(s.attrs, attribute{name, s.text(&endsValue)})
		if !s.skip(`"`) {
			return false
		}
	}
	s.open, s.empty = append(s.open, s.value), s.skip("/")
	return len(s.value) > 0 && s.skip(">")
}

func (s *scanner) endTag() bool {
	last, wasEmpty := len(s.open)-1, s.empty
	s.value, s.open, s.empty = s.open[last], s.open[:last], false
	return wasEmpty || bytes.Equal(s.name(), s.value) && s.skip(">")
}

// name takes lower-case letters and, after the first, hyphens.
func (s *scanner) name() (name []byte) {
	n := 0
	for n < len(s.rest) && ('a' <= s.rest[n] && s.rest[n] <= 'z' || s.rest[n] == '-' && n > 0) {
		n++
	}
	name, s.rest = s.rest[:n], s.rest[n:]
	return name
}

// text takes characters and references, as far as it can.
func (s *scanner) text(ends *[256]bool) []byte {
	from := s.rest
	for more := true; more; more = len(s.rest) > 0 && s.rest[0] == '&' && slices.ContainsFunc(references, s.skip) {
		rest := s.rest
		for len(rest) > 0 && !ends[rest[0]] {
			rest = rest[1:]
		}
		s.rest = rest
	}
	return from[:len(from)-len(s.rest)]
}

// skip takes a literal, and reports whether it was there.
func (s *scanner) skip(literal string) bool {
	ok := len(s.rest) >= len(literal) && string(s.rest[:len(literal)]) == literal
	if ok {
		s.rest = s.rest[len(literal):]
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
