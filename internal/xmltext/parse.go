package xmltext

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Verify parses a document strictly, and returns its first flaw. To be other
// than rssd would write it is a flaw too.
func Verify(doc []byte) error {
	for s := (scanner{rest: unsafe.String(unsafe.SliceData(doc), len(doc))}); ; { // which keeps none of it
		if err := s.next(); err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("unexpected %.20q at byte %d", s.rest, len(doc)-len(s.rest))
		}
	}
}

// A Token is a tag or a run of text. Unlike an [xml.Token], it costs no allocation.
type Token struct {
	Kind             Kind
	xml.StartElement        // of a StartTag
	Text             string // of a Text
}

// A Kind is that of a [Token].
type Kind int

// The kinds of token.
const (
	None Kind = iota
	StartTag
	EndTag
	Text
)

// Tokens reads the next token at each call, and returns [io.EOF] after the last.
// It sets only the fields that belong to the token's kind.
type Tokens func(*Token) error

// OfAny returns the tokens of any XML document, without its comments and the like.
func OfAny(doc io.Reader) Tokens {
	d := xml.NewDecoder(doc)
	return func(t *Token) error {
		for {
			token, err := d.Token()
			switch token := token.(type) {
			case xml.StartElement:
				t.Kind, t.StartElement = StartTag, token
			case xml.EndElement:
				t.Kind = EndTag
			case xml.CharData:
				t.Kind, t.Text = Text, string(token)
			case xml.Comment, xml.ProcInst, xml.Directive:
				continue
			}
			return err
		}
	}
}

// OfOurs is like [OfAny] for the root element, up to the first thing that [Verify]
// would refuse. The strings of its tokens keep one copy of doc in memory.
func OfOurs(doc []byte) Tokens {
	s := scanner{rest: string(doc)}
	var attrs []xml.Attr   // those of many tags share an array
	spaces := []string{""} // of the elements that have not ended
	return func(t *Token) error {
		if err := s.next(); err != nil {
			return err
		}
		switch t.Kind = s.kind; s.kind {
		case Text:
			t.Text = Unescape(s.value)
		case EndTag:
			spaces = spaces[:len(spaces)-1]
		case StartTag:
			t.Name = xml.Name{Space: spaces[len(spaces)-1], Local: s.value}
			attrs = attrs[len(attrs):]
			if cap(attrs) < len(s.attrs) {
				attrs = make([]xml.Attr, 0, len(s.attrs)+12)
			}
			for _, a := range s.attrs {
				attrs = append(attrs, xml.Attr{Name: xml.Name{Local: a.name}, Value: Unescape(a.value)})
				if a.name == "xmlns" {
					t.Name.Space = Unescape(a.value)
				}
			}
			t.Attr, spaces = attrs, append(spaces, t.Name.Space)
		}
		return nil
	}
}

const declaration = `<?xml version="1.0" encoding="UTF-8"?>`

// references are the only ones that this package writes.
var references = []string{"&amp;", "&lt;", "&gt;", "&quot;", "&#9;", "&#10;", "&#13;"}

var errUnexpected = errors.New("not XML as rssd writes it")

// A scanner takes a document apart without copying any of it. It takes only
// well-formed XML, and of that only what rssd writes: no comments, prefixes or
// CDATA. That makes it many times faster than encoding/xml.
type scanner struct {
	rest  string
	open  []string // the names of the elements that have not ended
	empty bool     // the last of them ends with its start tag

	// What was read last, still escaped.
	kind  Kind
	value string // a tag's name, or the text
	attrs []attribute
}

type attribute struct{ name, value string }

// next reads a tag or a text. After the whole document it returns io.EOF.
func (s *scanner) next() error {
	var ok bool
	switch {
	case s.kind == None:
		s.skip(declaration + "\n")
		s.kind, ok = StartTag, s.skip("<") && s.startTag()
	case len(s.open) == 0:
		if s.rest == "" || s.rest == "\n" {
			return io.EOF
		}
	case s.empty || s.skip("</"):
		s.kind, ok = EndTag, s.endTag()
	case s.skip("<"):
		s.kind, ok = StartTag, s.startTag()
	default:
		s.kind, s.value = Text, s.text(&endsText)
		ok = s.value != ""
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
		isRepeated := slices.ContainsFunc(s.attrs, func(a attribute) bool { return a.name == name })
		if name == "" || isRepeated || !s.skip(`="`) {
			return false
		}
		s.attrs = append(s.attrs, attribute{name, s.text(&endsValue)})
		if !s.skip(`"`) {
			return false
		}
	}
	s.open, s.empty = append(s.open, s.value), s.skip("/")
	return s.value != "" && s.skip(">")
}

func (s *scanner) endTag() bool {
	last, wasEmpty := len(s.open)-1, s.empty
	s.value, s.open, s.empty = s.open[last], s.open[:last], false
	return wasEmpty || s.name() == s.value && s.skip(">")
}

// name takes lower-case letters and, after the first, hyphens.
func (s *scanner) name() (name string) {
	n := 0
	for n < len(s.rest) && ('a' <= s.rest[n] && s.rest[n] <= 'z' || s.rest[n] == '-' && n > 0) {
		n++
	}
	name, s.rest = s.rest[:n], s.rest[n:]
	return name
}

// text takes characters and references, as far as it can.
func (s *scanner) text(ends *[256]bool) string {
	from := s.rest
	for more := true; more; more = s.skipSpecial() {
		s.rest = s.rest[plainPrefix(s.rest, ends):]
	}
	return from[:len(from)-len(s.rest)]
}

// skipSpecial takes a reference, or a character outside ASCII that XML allows.
func (s *scanner) skipSpecial() bool {
	if strings.HasPrefix(s.rest, "&") {
		return slices.ContainsFunc(references, s.skip)
	}
	r, size := utf8.DecodeRuneInString(s.rest)
	if size < 2 || r == 0xFFFE || r == 0xFFFF {
		return false
	}
	s.rest = s.rest[size:]
	return true
}

// skip takes a literal, and reports whether it was there.
func (s *scanner) skip(literal string) (ok bool) {
	s.rest, ok = strings.CutPrefix(s.rest, literal)
	return ok
}

var endsText, endsValue = notPlain(`&<>`), notPlain(`&<>"`)

// notPlain returns the set of the markup, the controls and all that is not ASCII.
func notPlain(markup string) (set [256]bool) {
	for c := range set {
		set[c] = c < ' ' && c != '\t' && c != '\n' || c >= utf8.RuneSelf || strings.IndexByte(markup, byte(c)) >= 0
	}
	return set
}
