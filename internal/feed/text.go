package feed

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// A text is the value of a field, not yet unescaped or mapped.
type text struct {
	src    string
	isXML  bool // src is the content of an element, as written
	format format
	base   string // xml:base, if any
}

// A format is what a feed declares a text to be.
type format int

const (
	undeclared format = iota // as in RSS, where it may or may not be HTML
	plainFormat
	htmlFormat
	xhtmlFormat
)

func plain(src string) text { return text{src: src, format: plainFormat} }

// line returns the text as one line of plain text, which does not keep the
// document in memory.
func (t text) line() string {
	src, format := t.decode()
	switch format {
	case undeclared:
		src = semantic.Title(src)
	case htmlFormat, xhtmlFormat:
		src = semantic.TitleFromHTML(src)
	case plainFormat:
		// Whatever the feed declares, "&#8217;" was escaped once too often.
		src = numericEntity.ReplaceAllStringFunc(src, unescape)
	}
	return strings.Clone(semantic.Line(src))
}

var numericEntity = regexp.MustCompile(`&#[xX]?[[:xdigit:]]+;`)

// body maps the text. Its addresses are resolved against xml:base, else base.
func (t text) body(base string) (body entry.Body, degraded bool) {
	switch src, format := t.decode(); {
	case src == "":
		return nil, false
	case format == plainFormat:
		return semantic.FromText(src), false
	case format == undeclared:
		return semantic.FromDescription(src, cmp.Or(t.base, base))
	default:
		return semantic.FromHTML(src, cmp.Or(t.base, base))
	}
}

// value returns the text as an id or an address.
func (t text) value() string {
	if t.isXML {
		return strings.TrimSpace(fromXML(t.src, plainFormat))
	}
	return strings.TrimSpace(t.src)
}

// url returns the text as an address, resolved against xml:base, else base.
func (t text) url(base string) string { return semantic.URL(t.value(), cmp.Or(t.base, base)) }

// decode returns the text without XML's escapes, and the format that it is in.
func (t text) decode() (string, format) {
	if !t.isXML {
		return t.src, t.format
	}
	// In XHTML a CDATA section is text. Elsewhere it is HTML, even beside elements.
	if hasInlineHTML(t.src) && (t.format == xhtmlFormat || !strings.Contains(t.src, cdataOpen)) {
		return fromXHTML(t.src), htmlFormat
	}
	if t.format == plainFormat {
		return fromXML(t.src, plainFormat), plainFormat
	}
	src := fromXML(t.src, htmlFormat)
	// Some generators wrap in CDATA what a template has wrapped already.
	if inner, found := strings.CutPrefix(strings.TrimSpace(src), cdataOpen); found {
		src = strings.TrimSuffix(inner, cdataClose)
	}
	return src, t.format
}

// declared returns t in the format that its element's attributes declare. It
// is empty if that is no text at all, such as an image.
func (t text) declared(a attrs, isPlainByDefault bool) text {
	switch kind, _, _ := strings.Cut(strings.ToLower(a.get("type")), ";"); {
	case strings.Contains(kind, "xhtml"):
		t.format = xhtmlFormat
	case strings.Contains(kind, "html"):
		t.format = htmlFormat
	case strings.Contains(kind, "/") && !strings.HasPrefix(kind, "text/"):
		return text{}
	case isPlainByDefault:
		t.format = plainFormat
	}
	if a.get("mode") == "base64" { // Atom 0.3
		decoded, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(t.value()), ""))
		t.src, t.isXML = string(decoded), false
	}
	return t
}
