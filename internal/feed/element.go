package feed

import (
	"slices"
	"strings"
)

// An element is one that rssd has a use for.
type element struct {
	name    string // in lower case
	role    role
	attrs   attrs
	content string // as written

	start, from, to int  // where its tag starts, and its content starts and ends
	closed          bool // it has its end tag
}

// elements returns the children of an element that has the given content and
// depth. Only those with a role are returned. It repairs what it must:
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
			if o.start(name, t); len(o.found) > maxItems+maxFields {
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
	name  string
	role  role
	found int // how many were found before it
	outer int // what innermost had for its name
}

func (o *outline) start(name string, t token) {
	role := roleOf(name)
	isEmpty := t.kind == emptyTag || role == channelRole || isVoid(name) || hasOptionalEnd(name)
	if !isEmpty {
		o.open = append(o.open, openTag{name, role, len(o.found), o.innermost[name]})
		o.innermost[name] = len(o.open)
	}
	if role != noRole {
		o.found = append(o.found, element{name: name, role: role, attrs: t.attrs, start: t.start, from: t.end})
		if e := &o.found[len(o.found)-1]; isEmpty {
			e.to, e.closed = t.end, true
		}
	}
}

func (o *outline) end(name string, t token) {
	height := o.innermost[name]
	if height == 0 {
		if n := len(o.open); n > 0 && o.open[n-1].role > itemRole && !hasOptionalEnd(name) {
			o.found[o.open[n-1].found].to = t.start
		}
		return
	}
	tag := o.open[height-1]
	for _, inner := range slices.Backward(o.open[height-1:]) {
		if o.innermost[inner.name] = inner.outer; inner.outer == 0 {
			delete(o.innermost, inner.name)
		}
	}
	o.open = o.open[:height-1]

	first := tag.found // of the elements inside
	if tag.role != noRole {
		o.found[first].to, o.found[first].closed = t.start, true
		first++
	}
	items := slices.DeleteFunc(o.found[first:], func(e element) bool {
		return tag.role == itemRole || e.role != itemRole || !e.closed
	})
	o.found = o.found[:first+len(items)]
}

func (o *outline) overflow() error {
	if fields := slices.DeleteFunc(o.found, func(e element) bool { return e.role == itemRole }); len(fields) > maxFields {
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
			if last.role == itemRole && e.role != itemRole {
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
