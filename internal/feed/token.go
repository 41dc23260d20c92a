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

const (
	cdataOpen, cdataClose     = "<![CDATA[", "]]>"
	commentOpen, commentClose = "<!--", "-->"
)

// tokens yields the markup of src, in linear time. It cannot fail: a "<" that
// starts nothing is text. So are declarations, whose entities stay unexpanded.
func tokens(src string) iter.Seq[token] {
	return func(yield func(token) bool) {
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
			case strings.HasPrefix(rest, commentOpen):
				t = readComment(rest)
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
		if !more || endsItem(section) {
			return at
		}
		at += len(section) + len("[CDATA[")
	}
}

// readComment reads the comment that src starts with. One that has "--" in it
// and spans items has most likely lost its end, and is no comment.
func readComment(src string) token {
	rest, _, _ := strings.Cut(src[len(commentOpen):], commentOpen)
	inside, _, ends := strings.Cut(rest, commentClose)
	if !ends || strings.Contains(inside, "--") && endsItem(inside) {
		return token{}
	}
	return token{kind: comment, end: len(commentOpen) + len(inside) + len(commentClose)}
}

func endsItem(s string) bool {
	return strings.Contains(s, "</item>") || strings.Contains(s, "</entry>")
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

// splitName returns the parts of a name such as "dc:creator".
func splitName(name string) (prefix, local string) {
	if prefix, local, found := strings.Cut(name, ":"); found {
		return prefix, local
	}
	return "", name
}
