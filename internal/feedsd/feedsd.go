// Package feedsd reads and writes the folder feeds.d, whose files people type.
//
// It does not know which elements a subscription has. The caller lists them as
// a table of [Setting] values, and that one table serves [Decode] and [Encode].
package feedsd

import (
	"fmt"
	"slices"
	"strings"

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
