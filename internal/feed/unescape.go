package feed

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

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
			if done = t.end; t.kind == cdata {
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

// unescape decodes the entities of XML and HTML. Unlike html.UnescapeString it
// wants the semicolon, and so leaves "?a=1&copy=2" alone.
func unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for {
		at := strings.IndexByte(s, '&')
		if at < 0 {
			out.WriteString(s)
			return out.String()
		}
		char, size := entity(s[at:])
		out.WriteString(s[:at])
		out.WriteString(char)
		s = s[at+size:]
	}
}

// entity decodes the entity that s starts with, or else the bare "&".
func entity(s string) (char string, size int) {
	end := 1
	for end < len(s) && (isNameByte(s[end], false) || s[end] == '#') {
		end++
	}
	if end == len(s) || s[end] != ';' {
		return "&", 1
	}
	whole := s
	switch s = s[:end+1]; s {
	case "&lt;":
		return "<", len(s)
	case "&gt;":
		return ">", len(s)
	case "&amp;":
		return "&", len(s)
	case "&quot;":
		return `"`, len(s)
	}
	// A semicolon is left over if only the start is known, as in "&notes;".
	if char = html.UnescapeString(s); char != ";" && strings.HasSuffix(char, ";") {
		return "&", 1
	}
	if char == "\uFFFD" {
		if strings.Trim(s, "&#x0;") == "" {
			return "", len(s) // NUL goes, like any control character
		}
		if m := twoReferences.FindStringSubmatch(whole); m != nil {
			if r := utf16.DecodeRune(codeOf(m[1]), codeOf(m[2])); r != unicode.ReplacementChar {
				return string(r), len(m[0])
			}
		}
	}
	return char, len(s)
}

// Programs whose strings are UTF-16 escape an emoji as its two halves.
var twoReferences = regexp.MustCompile(`^&#(x[[:xdigit:]]{4}|\d{5});&#(x[[:xdigit:]]{4}|\d{5});`)

func codeOf(reference string) rune {
	if digits, isHex := strings.CutPrefix(reference, "x"); isHex {
		n, _ := strconv.ParseUint(digits, 16, 16)
		return rune(n)
	}
	return rune(number(reference))
}
