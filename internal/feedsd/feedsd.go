// Package feedsd reads and writes the folder feeds.d, whose files people type.
//
// It does not know which elements a subscription has. The caller lists them as
// a table of [Setting] values, and that one table serves [Decode] and [Encode].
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

	"github.com/rssd-dev/rssd/internal/transcode"
	"github.com/rssd-dev/rssd/internal/xmltext"
)

// MaxSize is the limit on a subscription file, in bytes.
const MaxSize = 64 << 10

// An Element is one child of <subscription>.
type Element struct {
	Name  string            // as typed
	Text  string            // with no space around it
	Attrs map[string]string // by their names in lower case
}

// A Codec says how a value of type T stands in an element.
type Codec[T any] struct {
	Attrs []string // those that the element may have, in the order of writing
	Read  func(Element) (T, error)
	Write func(T) Element // which need not have a Name
}

// A Setting ties the name of an element to the variable that it sets.
type Setting struct {
	name    string
	attrs   []string
	repeats bool
	read    func(Element) error
	write   func() []Element
}

// One is an element that may be given once. Its zero value is not written.
func One[T comparable](name string, value *T, codec Codec[T]) Setting {
	read := func(el Element) (err error) {
		*value, err = codec.Read(el)
		return err
	}
	write := func() []Element {
		if *value == *new(T) {
			return nil
		}
		return []Element{codec.Write(*value)}
	}
	return Setting{name: name, attrs: codec.Attrs, read: read, write: write}
}

// Many is an element that may be repeated.
func Many[T any](name string, values *[]T, codec Codec[T]) Setting {
	read := func(el Element) error {
		value, err := codec.Read(el)
		*values = append(*values, value)
		return err
	}
	write := func() (elements []Element) {
		for _, value := range *values {
			elements = append(elements, codec.Write(value))
		}
		return elements
	}
	return Setting{name: name, attrs: codec.Attrs, repeats: true, read: read, write: write}
}

// Decode reads a file into the variables of settings. It leaves alone those
// that the file does not mention. After an error their values mean nothing.
func Decode(file []byte, settings []Setting) error {
	if len(file) > MaxSize {
		return fmt.Errorf("too large: a subscription may have %d KiB at most; a list of feeds is for rssd import", MaxSize>>10)
	}
	elements, err := readElements(file)
	if err != nil {
		return err
	}
	seen := make([]bool, len(settings))
	for _, el := range elements {
		i := slices.IndexFunc(settings, func(s Setting) bool { return s.name == strings.ToLower(el.name) })
		if i < 0 {
			return &LineError{el.line, unknownElement(el.name, settings)}
		}
		if err := settings[i].decode(el); err != nil {
			return &LineError{el.line, err}
		}
		if seen[i] && !settings[i].repeats {
			return &LineError{el.line, fmt.Errorf("<%s> is given twice", el.name)}
		}
		seen[i] = true
	}
	return nil
}

func (s Setting) decode(el rawElement) error {
	attrs, err := el.attributes(s.attrs...)
	if err != nil {
		return err
	}
	return s.read(Element{Name: el.name, Text: strings.TrimSpace(el.text), Attrs: attrs})
}

func unknownElement(name string, settings []Setting) error {
	var known []string
	for _, s := range settings {
		known = append(known, s.name)
	}
	return fmt.Errorf("unknown element <%s>: there are %s", name, enumerate(known, "and"))
}

// enumerate joins two or more words, as in "a, b and c".
func enumerate[T ~string](words []T, conjunction string) string {
	text := string(words[0])
	for _, word := range words[1 : len(words)-1] {
		text += ", " + string(word)
	}
	return text + " " + conjunction + " " + string(words[len(words)-1])
}

// Encode returns the file that holds the variables of settings, in their order.
func Encode(settings []Setting) []byte {
	out := []byte("<subscription>\n")
	for _, s := range settings {
		for _, el := range s.write() {
			out = s.appendElement(out, el)
		}
	}
	return append(out, "</subscription>\n"...)
}

// appendElement appends el on a line of its own. Empty attributes are left out,
// as is an empty element that can have none.
func (s Setting) appendElement(out []byte, el Element) []byte {
	if el.Text == "" && len(s.attrs) == 0 {
		return out
	}
	out = append(out, "  <"+s.name...)
	for _, attr := range s.attrs {
		if value := el.Attrs[attr]; value != "" {
			out = append(out, " "+attr+`="`...)
			out = append(xmltext.AppendAttr(out, value), '"')
		}
	}
	if el.Text == "" {
		return append(out, "/>\n"...)
	}
	out = xmltext.AppendText(append(out, '>'), el.Text)
	return append(out, "</"+s.name+">\n"...)
}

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
	text := []byte(transcode.Unrepaired(file, transcode.XMLLabel(emptyComments(file))))
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errNotText
	}
	d := xml.NewDecoder(bytes.NewReader(emptyComments(text)))
	d.Strict, d.Entity = false, xml.HTMLEntity
	d.CharsetReader = func(label string, rest io.Reader) (io.Reader, error) {
		if !transcode.IsKnown(label) && bytes.Equal(text, file) { // else it has a byte order mark
			return nil, fmt.Errorf("unsupported charset: %q", label)
		}
		return rest, nil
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
