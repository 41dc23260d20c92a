// Package feedsd reads and writes the folder feeds.d, whose files people type, and
// reads defaults.xml, which is written in the same way.
//
// It does not know which elements a subscription has. The caller lists them as
// a table of [Setting] values, and that one table serves [Decode], [Encode]
// and [Edit].
//
// A file may have any of these:
//
//   - UTF-8 or UTF-16 with a byte order mark, another encoding that the XML declaration names, CRLF;
//   - comments, and white space around a value;
//   - any letter case in elements, attributes, intervals, booleans and .xml, except that 1M to 12M are
//     refused, since they may mean months;
//   - yes, on or 1 for true, and no, off or 0 for false;
//   - a bare &, and HTML entities such as &eacute;.
//
// A change writes only the elements that differ. Comments, the other elements, indentation, line ends
// and the encoding stay as they are. A symlink stays a symlink, and the file that it leads to is
// replaced in one step.
package feedsd

import (
	"fmt"
	"slices"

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
type Codec[T comparable] struct {
	Attrs []string // those that the element may have, in the order of writing
	Read  func(Element) (T, error)
	Write func(T) Element // which need not have a Name
}

// A Setting ties the name of an element to the variable that it sets. A table of them
// is made for each file, so it holds only pointers.
type Setting struct {
	name   string
	attrs  []string
	value  any   // a *T, or a *[]T if the element may be repeated
	isZero *bool // see Overriding
	codec  anyCodec
}

// anyCodec is a *Codec[T], for the T of a Setting.
type anyCodec interface {
	read(Setting, Element) (repeats bool, _ error)
	write(Setting) []Element
	respell(Element) Element // a valid element as write would give it
}

// One is an element that may be given once. Its zero value is not written.
func One[T comparable](name string, value *T, codec *Codec[T]) Setting {
	return Overriding(name, value, nil, codec)
}

// Overriding is like [One], for a value that has a default elsewhere. So its zero
// value is written too if isZero is set, and reading that value sets isZero.
func Overriding[T comparable](name string, value *T, isZero *bool, codec *Codec[T]) Setting {
	return Setting{name, codec.Attrs, value, isZero, codec}
}

// Many is an element that may be repeated.
func Many[T comparable](name string, values *[]T, codec *Codec[T]) Setting {
	return Setting{name, codec.Attrs, values, nil, codec}
}

func (c *Codec[T]) read(s Setting, el Element) (repeats bool, _ error) {
	var zero T
	value, err := c.Read(el)
	if values, ok := s.value.(*[]T); ok {
		*values = append(*values, value)
		return true, err
	}
	*s.value.(*T) = value
	if s.isZero != nil {
		*s.isZero = value == zero
	}
	return false, err
}

func (c *Codec[T]) write(s Setting) (elements []Element) {
	var zero T
	switch v := s.value.(type) {
	case *[]T:
		for _, value := range *v {
			elements = append(elements, c.Write(value))
		}
	case *T:
		if *v != zero || s.isZero != nil && *s.isZero {
			elements = append(elements, c.Write(*v))
		}
	}
	return elements
}

func (c *Codec[T]) respell(el Element) Element {
	value, _ := c.Read(el)
	return c.Write(value)
}

// A Fault is what makes a file invalid.
type Fault struct {
	Element string // in lower case; "" if it is the file as a whole
	Line    int    // 0 if it is at no one place
	Err     error
}

func (f *Fault) Error() string {
	if f.Line == 0 {
		return f.Err.Error()
	}
	return fmt.Sprintf("line %d: %v", f.Line, f.Err)
}

// Decode reads a file into the variables of settings. It leaves alone those
// that the file does not mention. After a fault their values mean nothing.
func Decode(file []byte, settings []Setting) *Fault { return subscriptionForm.decode(file, settings) }

// DecodeDefaults is [Decode] for defaults.xml. It knows only the settings that have
// a meaning for all feeds, which are named.
func DecodeDefaults(file []byte, settings []Setting, names ...string) *Fault {
	return defaultsForm.decode(file, slices.DeleteFunc(settings, func(s Setting) bool { return !slices.Contains(names, s.name) }))
}

func (f form) decode(file []byte, settings []Setting) *Fault {
	doc, fault := f.parse(file)
	if fault != nil {
		return fault
	}
	seen := make([]bool, len(settings))
	for _, el := range doc.elements {
		i := slices.IndexFunc(settings, el.is)
		if i < 0 {
			return el.fault(unknownElement(el.name, settings))
		}
		repeats, err := settings[i].decode(el)
		if err != nil {
			return el.fault(err)
		}
		if seen[i] && !repeats {
			return el.fault(fmt.Errorf("<%s> is given twice", el.name))
		}
		seen[i] = true
	}
	return nil
}

func (s Setting) decode(raw rawElement) (repeats bool, _ error) {
	el, err := raw.element(s.attrs...)
	if err != nil {
		return false, err
	}
	return s.codec.read(s, el)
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
		for _, el := range s.codec.write(s) {
			if markup := s.markup(el); markup != "" {
				out = append(out, "  "+markup+"\n"...)
			}
		}
	}
	return append(out, "</subscription>\n"...)
}

// markup returns el as XML. Empty attributes are left out, as is an empty
// element that can have none.
func (s Setting) markup(el Element) string {
	if el.Text == "" && len(s.attrs) == 0 {
		return ""
	}
	tag := s.name
	for _, attr := range s.attrs {
		if value := el.Attrs[attr]; value != "" {
			tag += " " + attr + `="` + string(xmltext.AppendAttr(nil, value)) + `"`
		}
	}
	if el.Text == "" {
		return "<" + tag + "/>"
	}
	return "<" + tag + ">" + el.escaped() + "</" + s.name + ">"
}

func (el Element) escaped() string { return string(xmltext.AppendText(nil, el.Text)) }
