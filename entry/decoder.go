package entry

import (
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strconv"
	"time"
)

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

func (d *decoder) result(e Entry) (Entry, error) {
	if d.err != nil {
		return Entry{}, explainEOF(d.err)
	}
	return e, nil
}

func explainEOF(err error) error {
	if err == io.EOF {
		return errors.New("the file holds no XML element")
	}
	return err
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
