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
)

// A form is a kind of file.
type form struct {
	top     string // the name of its outermost element
	example string
}

var (
	subscriptionForm = form{"subscription", "<subscription><url>…</url></subscription>"}
	defaultsForm     = form{"defaults", "<defaults><interval>1h</interval></defaults>"}
)

// A document is a file as it was typed.
type document struct {
	text     string // in UTF-8
	label    string // of the encoding that it declares
	elements []rawElement
}

// A span is a part of a document's text, in bytes.
type span struct{ from, to int }

// A rawElement is one child of the top element, as it was typed.
type rawElement struct {
	name  string
	attrs []xml.Attr
	text  string
	line  int

	outer, inner span // with and without its tags
}

func (el rawElement) is(s Setting) bool { return strings.ToLower(el.name) == s.name }

func (el rawElement) fault(err error) *Fault { return &Fault{strings.ToLower(el.name), el.line, err} }

// element trims the values, and refuses attributes other than the known ones.
func (el rawElement) element(known ...string) (Element, error) {
	values := map[string]string{}
	for _, attr := range el.attrs {
		name := strings.ToLower(attr.Name.Local)
		if name == "xmlns" || attr.Name.Space == "xmlns" || attr.Name.Space == "xsi" {
			continue
		}
		if !slices.Contains(known, name) {
			return Element{}, fmt.Errorf("<%s> has the unknown attribute %q", el.name, attr.Name.Local)
		}
		if _, twice := values[name]; twice {
			return Element{}, fmt.Errorf("<%s> has the attribute %q twice", el.name, name)
		}
		values[name] = strings.TrimSpace(attr.Value)
	}
	return Element{Name: el.name, Text: strings.TrimSpace(el.text), Attrs: values}, nil
}

var errNotText = errors.New("the file is not valid UTF-8 text: save it as UTF-8, or declare its encoding")

// parse finds the children of a file's top element. No message quotes text
// from the file, which may hold secrets.
func (f form) parse(file []byte) (document, *Fault) {
	if len(file) > MaxSize {
		return document{}, &Fault{Err: fmt.Errorf("too large: the file may have %d KiB at most; a list of feeds is for rssd import", MaxSize>>10)}
	}
	var label string
	if bytes.Contains(file, []byte("<?")) {
		label = transcode.XMLLabel([]byte(replaceComments(string(file), blank)))
	}
	text := transcode.Unrepaired(file, label)
	if strings.Contains(text, "\x00") {
		return document{}, &Fault{Err: errNotText}
	}
	elements, fault := f.readElements(newTypedDecoder(text, text != string(file)))
	return document{text, label, elements}, fault
}

func (f form) readElements(d *xml.Decoder) ([]rawElement, *Fault) {
	var (
		elements []rawElement
		open     []string // the names of the elements that are not closed yet
		started  bool
	)
	for {
		line, _ := d.InputPos()
		from := int(d.InputOffset())
		// Token would not let </url> close <URL>, so the tags are paired here.
		token, err := d.RawToken()
		to := int(d.InputOffset())
		switch {
		case err == io.EOF && len(open) > 0:
			line, err = 0, fmt.Errorf("the file ends before </%s>", open[len(open)-1])
		case err == io.EOF && !started:
			line, err = 0, errors.New("the file is empty: it needs "+f.example)
		case err == io.EOF:
			return elements, nil
		case err != nil:
			line, err = explainXML(err)
		}

		switch t := token.(type) {
		case xml.StartElement:
			switch {
			case len(open) == 0:
				err = f.checkTop(t, started)
			case len(open) == 1:
				elements = append(elements, rawElement{name: t.Name.Local, attrs: t.Attr, line: line, outer: span{from: from}, inner: span{from: to}})
			default:
				line = elements[len(elements)-1].line
				err = fmt.Errorf("<%s> is not closed, or holds a < that should be &lt;", open[1])
			}
			open, started = append(open, t.Name.Local), true
		case xml.EndElement:
			switch {
			case len(open) == 0:
				err = fmt.Errorf("</%s> closes nothing", t.Name.Local)
			case !strings.EqualFold(open[len(open)-1], t.Name.Local):
				err = fmt.Errorf("expected </%s>", open[len(open)-1])
			case len(open) == 2:
				el := &elements[len(elements)-1]
				el.inner.to, el.outer.to = from, to
				fallthrough
			default:
				open = open[:len(open)-1]
			}
		case xml.CharData:
			if len(open) == 2 {
				elements[len(elements)-1].text += string(t)
			} else if text := bytes.TrimSpace(t); len(text) > 0 {
				line += bytes.Count(t[:bytes.Index(t, text)], []byte("\n"))
				err = errors.New("stray text: a value belongs in an element, as in " + f.example)
			}
		}
		if err != nil {
			fault := &Fault{Line: line, Err: err}
			if len(open) > 1 {
				fault.Element = strings.ToLower(open[1])
			}
			return nil, fault
		}
	}
}

func (f form) checkTop(top xml.StartElement, second bool) error {
	switch name := strings.ToLower(top.Name.Local); {
	case second:
		return fmt.Errorf("<%s> stands after </%s>: a file holds one %[2]s element", top.Name.Local, f.top)
	case f == subscriptionForm && name == "opml":
		return errors.New("this is an OPML list, not a subscription: move it out of feeds.d and give it to rssd import")
	case f == subscriptionForm && (name == "rss" || name == "feed" || name == "rdf"):
		return errors.New("this is a feed, not a subscription: give its address to rssd add")
	case name != f.top:
		return fmt.Errorf("the file starts with <%s>, not <%s>", top.Name.Local, f.top)
	}
	_, err := rawElement{name: top.Name.Local, attrs: top.Attr}.element()
	return err
}

// newTypedDecoder returns a decoder for XML that a person typed: a bare & is
// text, HTML's entities are known, and a comment may hold "--". Its offsets are
// those of text. If that is transcoded already, it may declare any encoding.
func newTypedDecoder(text string, transcoded bool) *xml.Decoder {
	text = replaceComments(text, func(comment string) string {
		lines := strings.Count(comment, "\n")
		return "<!--" + strings.Repeat("\n", lines) + blank(comment[len("<!---->")+lines:]) + "-->"
	})
	d := xml.NewDecoder(strings.NewReader(text))
	d.Strict, d.Entity = false, xml.HTMLEntity
	d.CharsetReader = func(label string, rest io.Reader) (io.Reader, error) {
		if !transcode.IsKnown(label) && !transcoded {
			return nil, fmt.Errorf("unsupported charset: %q", label)
		}
		return rest, nil
	}
	return d
}

var commentOrCDATA = regexp.MustCompile(`(?s)<!--.*?-->|<!\[CDATA\[.*?]]>`)

func isComment(markup string) bool { return strings.HasPrefix(markup, "<!--") }

func replaceComments(text string, replace func(comment string) string) string {
	return commentOrCDATA.ReplaceAllStringFunc(text, func(match string) string {
		if !isComment(match) {
			return match
		}
		return replace(match)
	})
}

// blank returns a space for each byte of text.
func blank(text string) string { return strings.Repeat(" ", len(text)) }

func explainXML(err error) (line int, plain error) {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case !ok:
		return 0, err
	case syntax.Msg == "invalid UTF-8":
		return syntax.Line, errNotText
	case strings.HasPrefix(syntax.Msg, "invalid XML name"): // it goes on to quote the file
		return syntax.Line, errors.New("not well-formed XML: a tag is malformed; use straight quotes, and in a value write < as &lt;")
	}
	return syntax.Line, errors.New("not well-formed XML: " + syntax.Msg)
}
