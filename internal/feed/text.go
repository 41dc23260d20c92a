package feed

import (
	"cmp"
	"encoding/base64"
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/semantic"
)

// A text is the value of a field, not yet unescaped or mapped.
type text struct {
	src    string
	isXML  bool // src is the content of an element, as written
	format format
	base   string // xml:base, if any

	isLinkText  bool // an Atom link without href, which the source hash takes for a relative one
	isShowNotes bool // an itunes:summary
}

// A format is what a feed declares a text to be.
type format int

const (
	undeclared format = iota // as in RSS, where it may or may not be HTML
	plainFormat
	escapedFormat // plain, but entities such as "&nbsp;" are left over from HTML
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
		return semantic.FromProse(src), false
	case format == undeclared, format == htmlFormat && mayBeEscaped(src):
		return semantic.FromDescription(src, cmp.Or(t.base, base))
	default:
		return semantic.FromHTML(src, cmp.Or(t.base, base))
	}
}

var escapedBreak = regexp.MustCompile(`(?i)&lt;(p|br)\b`)

// mayBeEscaped reports whether some HTML has no tag, and starts with an entity or has an escaped p or br.
func mayBeEscaped(src string) bool {
	return !strings.Contains(src, "<") && (strings.HasPrefix(strings.TrimSpace(src), "&") || escapedBreak.MatchString(src))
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
	if t.format == escapedFormat {
		return unescape(fromXML(t.src, plainFormat)), plainFormat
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
		t.src, _ = t.fromBase64()
		t.isXML = false
	}
	return t
}

func (t text) fromBase64() (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(t.value()), ""))
	return string(decoded), err
}

// unpacked returns what Atom content of an unknown type holds in base64, if
// that is text.
func (t text) unpacked() text {
	src, err := t.fromBase64()
	if err != nil || src != xmltext.Clean(src) {
		return text{}
	}
	return text{src: src, base: t.base}
}

// hasInlineHTML reports whether content holds HTML as elements, as XHTML and
// careless templates do. It has to open before any escaped HTML, and to close,
// since a lone "<T>" is text that somebody forgot to escape.
func hasInlineHTML(content string) bool {
	opened := false
	for t := range tokens(content) {
		switch {
		case t.kind == comment:
		case !opened && (t.kind == cdata || strings.Contains(content[:t.start], "&lt;")):
			return false
		case t.kind == startTag:
			opened = true
		default:
			return opened || t.kind == emptyTag && !strings.Contains(content, "&lt;")
		}
	}
	return false
}

// fromXML returns the text that an element's content stands for. Tags should
// not be there, and stay as they are, but plain text loses stray end tags.
func fromXML(content string, f format) string {
	if !strings.Contains(content, "<") {
		return unescape(content)
	}
	var out strings.Builder
	out.Grow(len(content))
	done := 0
	for t := range tokens(content) {
		if t.kind == cdata || t.kind == comment || t.kind == endTag && f == plainFormat {
			out.WriteString(unescape(content[done:t.start]))
			done = t.end
			if t.kind == cdata {
				out.WriteString(cdataText(content[t.start:t.end]))
			}
		}
	}
	out.WriteString(unescape(content[done:]))
	return out.String()
}

// fromXHTML returns as HTML an element's content that is XHTML.
func fromXHTML(content string) string {
	var out strings.Builder
	out.Grow(len(content))
	done := 0
	for t := range tokens(content) {
		out.WriteString(content[done:t.start])
		done = t.end
		switch prefix, name := splitName(t.name); {
		case t.kind == cdata:
			out.WriteString(html.EscapeString(cdataText(content[t.start:t.end])))
		case t.kind == emptyTag && !isVoid(strings.ToLower(name)):
			out.WriteString("<" + name + string(t.attrs) + "></" + name + ">")
		case prefix != "":
			out.WriteString(strings.Replace(content[t.start:t.end], prefix+":", "", 1))
		default:
			out.WriteString(content[t.start:t.end])
		}
	}
	out.WriteString(content[done:])
	return out.String()
}

func cdataText(section string) string {
	return strings.TrimSuffix(section[len(cdataOpen):], cdataClose)
}

// unescape decodes the entities of a feed's text.
func unescape(s string) string {
	decoded := xmltext.Unescape(s)
	if !strings.Contains(decoded, "\uFFFD") {
		return decoded
	}
	return xmltext.Unescape(illegalReferences.ReplaceAllStringFunc(s, mendReferences))
}

// illegalReferences matches a reference to NUL, and a run of those in the
// region of UTF-16's surrogates.
var illegalReferences = regexp.MustCompile(`&#x?0+;|(?:&#(?:x[dD][[:xdigit:]]{3}|5[5-7]\d{3});)+`)

// mendReferences drops NUL, like any control character, and joins the halves of
// an emoji, which programs whose strings are UTF-16 escape one by one.
func mendReferences(run string) string {
	var units []uint16
	for reference := range strings.SplitSeq(run, ";") {
		digits, base := strings.TrimPrefix(reference, "&#"), 10
		if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
			digits, base = hex, 16
		}
		if unit, _ := strconv.ParseUint(digits, base, 16); unit != 0 {
			units = append(units, uint16(unit))
		}
	}
	return string(utf16.Decode(units))
}
