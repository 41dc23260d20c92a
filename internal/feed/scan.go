package feed

import (
	"iter"
	"slices"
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
			at = t.end
			if !yield(t) {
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

// attrs are the attributes of a tag, as written.
type attrs string

// all yields each attribute's name in lower case, and its trimmed value.
func (a attrs) all(yield func(name, value string) bool) {
	const space = " \t\r\n"
	for rest := string(a); ; {
		name, value, found := strings.Cut(rest, "=")
		value = strings.TrimLeft(value, space)
		if !found || value == "" {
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

// An element is a child that [elements] found.
type element struct {
	name    string // in lower case
	role    role
	attrs   attrs
	content string // as written

	start, from, to int  // where its tag starts, and its content starts and ends
	closed          bool // it has its end tag
}

// elements returns the children of an element that has the given content and
// depth. It repairs what it must:
//
//   - An end tag that closes nothing is passed over.
//   - An element that lacks its end tag reaches to such a stray one, or else
//     to the next element with a role. An item reaches to the next item.
//   - Items count whatever they are wrapped in, unless that is another item.
//   - <channel> is taken to be empty, so that its children are the root's.
func elements(content string, depth int) ([]element, error) {
	o := outline{found: make([]element, 0, 8), open: make([]openTag, 0, 2), innermost: map[string]int{}}
	for t := range tokens(content) {
		switch name := strings.ToLower(t.name); t.kind {
		case startTag, emptyTag:
			if depth+len(o.open) >= maxDepth {
				return nil, errTooDeep
			}
			o.start(name, t)
			if len(o.found) > maxItems+2*maxFields {
				return nil, o.overflow()
			}
		case endTag:
			o.end(name, t)
		}
	}
	return o.finish(content), nil
}

// An outline is the state of a scan for elements.
type outline struct {
	found     []element
	open      []openTag
	innermost map[string]int // by name, the height of open up to that tag
}

type openTag struct {
	name   string
	role   role
	found  int  // how many were found before it
	isKept bool // it is the next of those
	outer  int  // what innermost had for its name
}

func (o *outline) start(name string, t token) {
	role := roleOf(name)
	isEmpty := t.kind == emptyTag || role == channelRole || isVoid(name) || hasOptionalEnd(name)
	isKept := role != noRole || len(o.found) < maxFields // unescaped HTML must not fill the memory
	if !isEmpty {
		o.open = append(o.open, openTag{name, role, len(o.found), isKept, o.innermost[name]})
		o.innermost[name] = len(o.open)
	}
	if isKept {
		o.found = append(o.found, element{name: name, role: role, attrs: t.attrs, start: t.start, from: t.end})
		if e := &o.found[len(o.found)-1]; isEmpty {
			e.to, e.closed = t.end, true
		}
	}
}

func (o *outline) end(name string, t token) {
	height := o.innermost[name]
	if height == 0 {
		if n := len(o.open); n > 0 && o.open[n-1].role == fieldRole && !hasOptionalEnd(name) {
			o.found[o.open[n-1].found].to = t.start
		}
		return
	}
	tag := o.open[height-1]
	for _, inner := range slices.Backward(o.open[height-1:]) {
		o.innermost[inner.name] = inner.outer
		if inner.outer == 0 {
			delete(o.innermost, inner.name)
		}
	}
	o.open = o.open[:height-1]

	first := tag.found // of the elements inside
	if tag.isKept {
		o.found[first].to, o.found[first].closed = t.start, true
		first++
	}
	items := slices.DeleteFunc(o.found[first:], func(e element) bool {
		return tag.role == itemRole || e.role != itemRole || !e.closed
	})
	o.found = o.found[:first+len(items)]
}

func (o *outline) overflow() error {
	fields := slices.DeleteFunc(o.found, func(e element) bool { return e.role != fieldRole })
	if len(fields) > maxFields {
		return errTooManyFields
	}
	return errTooManyItems
}

// finish gives each element its content.
func (o *outline) finish(content string) []element {
	found := o.found[:0]
	for _, e := range o.found {
		if n := len(found); n > 0 && !found[n-1].closed {
			last := &found[n-1]
			if e.role == noRole || last.role == itemRole && e.role != itemRole {
				continue
			}
			last.to = min(last.to, e.start)
		}
		if e.to == 0 {
			e.to = len(content)
		}
		found = append(found, e)
	}
	for i, e := range found {
		found[i].content = content[e.from:e.to]
	}
	return found
}

// A role says what an element means for mending. One with none can be read as
// a field too, but its tag does not end a field that was left open.
type role int

const (
	noRole role = iota
	channelRole
	itemRole
	fieldRole
)

// roleOf returns the role of an element, by its name in lower case.
func roleOf(name string) role {
	switch _, local := splitName(name); local {
	case "channel":
		return channelRole
	case "item", "entry":
		return itemRole
	case "id", "guid", "link", "enclosure", "group", "source", "language", "ttl",
		"author", "creator", "name", "email", "category", "subject",
		"pubdate", "published", "issued", "created", "date", "updated", "modified",
		"title", "subtitle", "tagline", "description", "summary", "content", "encoded":
		return fieldRole
	}
	return noRole
}

// isVoid reports whether an HTML element never has an end tag. Like those that
// need none, it adds no depth when a feed leaves its HTML unescaped.
func isVoid(name string) bool {
	switch name {
	case "br", "hr", "img", "wbr", "input", "meta", "col", "area", "embed", "param", "track":
		return true
	}
	return false
}

func hasOptionalEnd(name string) bool {
	switch name {
	case "p", "li", "dt", "dd", "tr", "td", "th", "option":
		return true
	}
	return false
}
