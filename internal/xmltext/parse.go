package xmltext

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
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
		return xml.CharData(unescape(s.value)), nil
	case endTag:
		return xml.EndElement{Name: xml.Name{Local: string(s.value)}}, nil
	}
	attrs := make([]xml.Attr, len(s.attrs))
	for i, a := range s.attrs {
		attrs[i] = xml.Attr{Name: xml.Name{Local: string(a.name)}, Value: string(unescape(a.value))}
	}
	return xml.StartElement{Name: xml.Name{Local: string(s.value)}, Attr: attrs}, nil
}

// isCharacters leaves control characters to the scanner.
func isCharacters(b []byte) bool {
	return utf8.Valid(b) && !bytes.Contains(b, []byte("\uFFFE")) && !bytes.Contains(b, []byte("\uFFFF"))
}

// unescape relies on the scanner to pass only references that HTML has too.
func unescape(b []byte) []byte {
	if bytes.IndexByte(b, '&') < 0 {
		return b
	}
	return []byte(html.UnescapeString(string(b)))
}
