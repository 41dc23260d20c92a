package feedsd

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A rawElement is one child of <subscription>, as it was typed.
type rawElement struct {
	name  string
	attrs []xml.Attr
	text  string
	line  int
}

// attributes returns the values of the known attributes, and refuses others.
func (el rawElement) attributes(known ...string) (map[string]string, error) {
	values := map[string]string{}
	for _, attr := range el.attrs {
		name := strings.ToLower(attr.Name.Local)
		if name == "xmlns" || attr.Name.Space == "xmlns" || attr.Name.Space == "xsi" {
			continue
		}
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("<%s> has the unknown attribute %q", el.name, attr.Name.Local)
		}
		if _, twice := values[name]; twice {
			return nil, fmt.Errorf("<%s> has the attribute %q twice", el.name, name)
		}
		values[name] = strings.TrimSpace(attr.Value)
	}
	return values, nil
}

// A LineError is a fault at a place in a subscription file.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// readElements returns the children of a file's <subscription>. No message
// quotes text from the file, which may hold secrets.
func readElements(file []byte) ([]rawElement, error) {
	d, err := newTypedDecoder(file)
	if err != nil {
		return nil, err
	}
	var (
		elements []rawElement
		open     []string // the names of the elements that are not closed yet
		started  bool
	)
	for {
		line, _ := d.InputPos()
		// Token would not let </url> close <URL>, so the tags are paired here.
		token, err := d.RawToken()
		switch {
		case err == io.EOF && len(open) > 0:
			return nil, fmt.Errorf("the file ends before </%s>", open[len(open)-1])
		case err == io.EOF && !started:
			return nil, errors.New("the file is empty: it needs <subscription><url>…</url></subscription>")
		case err == io.EOF:
			return elements, nil
		case err != nil:
			return nil, explainXML(err)
		}

		switch t := token.(type) {
		case xml.StartElement:
			switch {
			case len(open) == 0:
				err = checkTopElement(t, started)
			case len(open) == 1:
				elements = append(elements, rawElement{name: t.Name.Local, attrs: t.Attr, line: line})
			default:
				line = elements[len(elements)-1].line
				err = fmt.Errorf("<%s> is not closed, or holds a < that should be &lt;", open[1])
			}
			open, started = append(open, t.Name.Local), true
		case xml.EndElement:
			if len(open) == 0 {
				err = fmt.Errorf("</%s> closes nothing", t.Name.Local)
			} else if last := open[len(open)-1]; !strings.EqualFold(last, t.Name.Local) {
				err = fmt.Errorf("expected </%s>", last)
			} else {
				open = open[:len(open)-1]
			}
		case xml.CharData:
			if len(open) == 2 {
				elements[len(elements)-1].text += string(t)
			} else if text := bytes.TrimSpace(t); len(text) > 0 {
				line += bytes.Count(t[:bytes.Index(t, text)], []byte("\n"))
				err = errors.New("stray text: a value belongs in an element, as in <subscription><url>…</url></subscription>")
			}
		}
		if err != nil {
			return nil, &LineError{line, err}
		}
	}
}

func checkTopElement(top xml.StartElement, second bool) error {
	switch name := strings.ToLower(top.Name.Local); {
	case second:
		return fmt.Errorf("<%s> stands after </subscription>: a file holds one subscription", top.Name.Local)
	case name == "opml":
		return errors.New("this is an OPML list, not a subscription: move it out of feeds.d and give it to rssd import")
	case name == "rss" || name == "feed" || name == "rdf":
		return errors.New("this is a feed, not a subscription: give its address to rssd add")
	case name != "subscription":
		return fmt.Errorf("the file starts with <%s>, not <subscription>", top.Name.Local)
	}
	_, err := rawElement{name: top.Name.Local, attrs: top.Attr}.attributes()
	return err
}

// newTypedDecoder returns a decoder for XML that a person typed: a bare & is
// text, HTML's entities are known, and a byte order mark outranks the declared
// encoding.
func newTypedDecoder(file []byte) (*xml.Decoder, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, errNotText
	}
	d := xml.NewDecoder(bytes.NewReader(emptyComments(text)))
	d.Strict, d.Entity = false, xml.HTMLEntity
	d.CharsetReader = func(label string, rest io.Reader) (io.Reader, error) {
		// A declaration that could be read bytewise is not in UTF-16, whatever it says.
		if !bytes.Equal(text, file) || strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return rest, nil
		}
		return charset.NewReaderLabel(label, rest)
	}
	return d, nil
}

var commentOrCDATA = regexp.MustCompile(`(?s)<!--.*?-->|<!\[CDATA\[.*?]]>`)

// emptyComments leaves of each comment its line ends alone, because XML forbids
// the "--" that people write in them.
func emptyComments(text []byte) []byte {
	return commentOrCDATA.ReplaceAllFunc(text, func(match []byte) []byte {
		if !bytes.HasPrefix(match, []byte("<!--")) {
			return match
		}
		return []byte("<!--" + strings.Repeat("\n", bytes.Count(match, []byte("\n"))) + "-->")
	})
}

var errNotText = errors.New("the file is not valid UTF-8 text: save it as UTF-8, or declare its encoding")

func explainXML(err error) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case !ok:
		return err
	case syntax.Msg == "invalid UTF-8":
		return &LineError{syntax.Line, errNotText}
	case strings.HasPrefix(syntax.Msg, "invalid XML name"): // it goes on to quote the file
		return &LineError{syntax.Line, errors.New("not well-formed XML: a tag is malformed; use straight quotes, and in a value write < as &lt;")}
	}
	return &LineError{syntax.Line, errors.New("not well-formed XML: " + syntax.Msg)}
}
