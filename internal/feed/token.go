package feed

import (
	"iter"
	"strings"
)

// A token is a piece of XML markup. What lies between two tokens is text.
type token struct {
	kind       tokenKind
	name       string // of a tag, as written
	attrs      attrs
	start, end int
}

type tokenKind int

const (
	noToken tokenKind = iota
	startTag
	emptyTag
	endTag
	cdata
	comment
)

const cdataOpen, cdataClose = "<![CDATA[", "]]>"

// tokens yields the markup of src, in linear time. It cannot fail: a "<" that
// starts nothing is text. So are declarations, whose entities stay unexpanded.
func tokens(src string) iter.Seq[token] {
	return func(yield func(token) bool) {
		commentsEnd := true // until one is found that does not
		for at := 0; ; {
			skip := strings.IndexByte(src[at:], '<')
			if skip < 0 {
				return
			}
			at += skip
			var t token
			switch rest := src[at:]; {
			case strings.HasPrefix(rest, cdataOpen):
				t = token{kind: cdata, end: cdataLen(rest)}
			case commentsEnd && strings.HasPrefix(rest, "<!--"):
				n := strings.Index(rest, "-->")
				if commentsEnd = n >= 0; commentsEnd {
					t = token{kind: comment, end: n + len("-->")}
				}
			default:
				t = readTag(rest)
			}
			if t.kind == noToken {
				at++
				continue
			}
			t.start, t.end = at, at+t.end
			if at = t.end; !yield(t) {
				return
			}
		}
	}
}

// cdataLen returns the length of the CDATA section that src starts with. One
// that lacks its end must not take that of a later item, so it stops short.
func cdataLen(src string) int {
	for at := len(cdataOpen); ; {
		// Brackets are rarer than "<", and so much faster to search for.
		section, _, more := strings.Cut(src[at:], "[CDATA[")
		if n := strings.Index(section, cdataClose); n >= 0 {
			return at + n + len(cdataClose)
		}
		if !more || strings.Contains(section, "</item>") || strings.Contains(section, "</entry>") {
			return at
		}
		at += len(section) + len("[CDATA[")
	}
}

// readTag reads the tag that src starts with, if it does. A tag never reaches
// past the next "<", so a missing quote or bracket costs that tag alone.
func readTag(src string) token {
	kind, from := startTag, len("<")
	if strings.HasPrefix(src, "</") {
		kind, from = endTag, len("</")
	}
	to := from
	for to < len(src) && isNameByte(src[to], to == from) {
		to++
	}
	if to == from || to == len(src) || src[to] > ' ' && src[to] != '>' && src[to] != '/' {
		return token{}
	}
	if src[to] == '>' {
		return token{kind: kind, name: src[from:to], end: to + 1}
	}
	rest, _, _ := strings.Cut(src[to:], "<")
	n := closingBracket(rest)
	switch {
	case n >= 0:
		written, isEmpty := strings.CutSuffix(rest[:n], "/")
		if isEmpty && kind == startTag {
			kind = emptyTag
		}
		return token{kind: kind, name: src[from:to], attrs: attrs(written), end: to + n + 1}
	case strings.Contains(rest, `="`):
		return token{kind: kind, name: src[from:to], attrs: attrs(rest), end: to + len(rest)}
	}
	return token{}
}

func isNameByte(c byte, isFirst bool) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' ||
		!isFirst && ('0' <= c && c <= ':' || c == '-' || c == '.' || c >= 0x80)
}

// closingBracket returns the index of the first ">" that is outside quotes,
// else of the first at all, else -1.
func closingBracket(s string) int {
	var quote byte
	for i := range len(s) {
		switch c := s[i]; {
		case quote == 0 && c == '>':
			return i
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		}
	}
	return strings.IndexByte(s, '>')
}

// attrs are the attributes of a tag, as written.
type attrs string

// all yields each attribute's name in lower case, and its trimmed value.
func (a attrs) all(yield func(name, value string) bool) {
	const space = " \t\r\n"
	for rest := string(a); ; {
		name, value, found := strings.Cut(rest, "=")
		if value = strings.TrimLeft(value, space); !found || value == "" {
			return
		}
		name = strings.TrimRight(name, space)
		name = name[strings.LastIndexAny(name, space)+1:]
		if quote := value[:1]; quote == `"` || quote == "'" {
			value, rest, _ = strings.Cut(value[1:], quote)
		} else {
			value, rest, _ = strings.Cut(value, " ")
		}
		if !yield(strings.ToLower(name), strings.TrimSpace(unescape(value))) {
			return
		}
	}
}

func (a attrs) get(name string) string {
	for n, value := range a.all {
		if n == name {
			return value
		}
	}
	return ""
}

// splitName returns the parts of a name such as "dc:creator".
func splitName(name string) (prefix, local string) {
	if prefix, local, found := strings.Cut(name, ":"); found {
		return prefix, local
	}
	return "", name
}
