package feedsd

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/internal/transcode"
)

// Edit changes a valid file, which says what the table before does, so that it
// says what after does. It touches only the elements that differ, and keeps
// every comment, the layout and the encoding.
func Edit(file []byte, before, after []Setting) ([]byte, *Fault) {
	doc, fault := subscriptionForm.parse(file)
	if fault != nil {
		return nil, fault
	}
	if len(doc.elements) == 0 {
		return nil, &Fault{Err: errors.New("the file has no element to change")}
	}
	e := editor{text: doc.text, bare: replaceComments(doc.text, blank)}
	var last *rawElement // in the file, of the settings so far
	for i, s := range after {
		var typed []rawElement
		for _, el := range doc.elements {
			if el.is(s) {
				typed = append(typed, el)
				last = &el
			}
		}
		if bytes.Equal(Encode(before[i:i+1]), Encode(after[i:i+1])) {
			continue
		}
		for _, el := range e.align(s, typed) {
			e.insertAfter(*cmp.Or(last, &doc.elements[0]), s.markup(el))
		}
	}
	if len(e.splices) == 0 {
		return file, nil
	}

	if again, _ := transcode.Encode(doc.text, file, doc.label); !bytes.Equal(again, file) {
		return nil, &Fault{Err: errors.New("the file is not valid in the encoding that it states, and a change would damage it")}
	}
	edited, err := transcode.Encode(e.apply(), file, doc.label)
	if err != nil {
		return nil, &Fault{Err: err}
	}
	_, fault = subscriptionForm.parse(edited) // it may have grown too large
	return edited, fault
}

// An editor collects changes to a text, and then makes them all at once.
type editor struct {
	text    string
	bare    string // text, with spaces for its comments
	splices []splice
}

// A splice puts text in the place of a span.
type splice struct {
	span
	text string
}

// align turns the typed elements of a setting into those that it has now, in
// their order, and returns the ones that must be added after them.
func (e *editor) align(s Setting, typed []rawElement) (rest []Element) {
	wanted := s.codec.write(s)
	markups := make([]string, len(wanted))
	for i, el := range wanted {
		markups[i] = s.markup(el)
	}
	var stale []rawElement // since the last one that stays
	for _, raw := range typed {
		el, _ := raw.element(s.attrs...)
		at := slices.Index(markups, s.markup(s.codec.respell(el)))
		if at < 0 {
			stale = append(stale, raw)
			continue
		}
		for _, el := range e.reuse(s, stale, wanted[:at]) {
			e.insertBefore(raw, s.markup(el))
		}
		stale, wanted, markups = nil, wanted[at+1:], markups[at+1:]
	}
	return e.reuse(s, stale, wanted)
}

// reuse puts wanted elements in the places of stale ones. It removes the stale
// ones that are left over, or returns the wanted ones that are.
func (e *editor) reuse(s Setting, stale []rawElement, wanted []Element) (rest []Element) {
	for _, raw := range stale {
		if len(wanted) == 0 {
			e.remove(raw)
			continue
		}
		selfClosing := raw.inner.to == raw.outer.to
		if selfClosing || len(s.attrs) > 0 {
			e.replace(raw.outer, s.markup(wanted[0]))
		} else {
			e.replace(e.unpadded(raw.inner), wanted[0].escaped())
		}
		wanted = wanted[1:]
	}
	return wanted
}

// unpadded returns a span without the space and the comments at its ends.
func (e *editor) unpadded(at span) span {
	at.from = at.to - len(strings.TrimLeftFunc(e.bare[at.from:at.to], unicode.IsSpace))
	at.to = at.from + len(strings.TrimSpace(e.bare[at.from:at.to]))
	return at
}

// replace puts text in the place of a span, and after it the comments that were there.
func (e *editor) replace(at span, text string) {
	for _, match := range commentOrCDATA.FindAllString(e.text[at.from:at.to], -1) {
		if isComment(match) {
			text += match
		}
	}
	e.splices = append(e.splices, splice{at, text})
}

// remove takes out an element, and its line if nothing else is on it.
func (e *editor) remove(el rawElement) {
	at, indent := el.outer, e.indent(el)
	following := strings.TrimLeft(e.text[at.to:], blanks)
	switch {
	case e.text[at.from:at.to] != e.bare[at.from:at.to]: // its comments take its place
	case startsWithBreak(following):
		at = span{at.from - len(indent), len(e.text) - len(following)}
	default:
		at.to = len(e.text) - len(following)
	}
	e.replace(at, "")
}

func (e *editor) insertBefore(el rawElement, markup string) {
	e.replace(span{el.outer.from, el.outer.from}, markup+e.indent(el))
}

// insertAfter leaves a comment at the end of el's line with el.
func (e *editor) insertAfter(el rawElement, markup string) {
	at := el.outer.to
	if following := strings.TrimLeft(e.bare[at:], blanks); startsWithBreak(following) {
		at = len(e.bare) - len(following)
	}
	e.replace(span{at, at}, e.indent(el)+markup)
}

const blanks = " \t"

func startsWithBreak(text string) bool {
	return strings.HasPrefix(text, "\n") || strings.HasPrefix(text, "\r")
}

// indent returns the blanks before an element, and if it starts a line, the line
// break before those.
func (e *editor) indent(el rawElement) string {
	preceding := strings.TrimRight(e.text[:el.outer.from], blanks)
	preceding = strings.TrimSuffix(strings.TrimSuffix(preceding, "\n"), "\r")
	return e.text[len(preceding):el.outer.from]
}

// apply returns the changed text. Two splices may share the space between elements.
func (e *editor) apply() string {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var out strings.Builder
	done := 0
	for _, s := range e.splices {
		out.WriteString(e.text[done:max(done, s.from)] + s.text)
		done = max(done, s.to)
	}
	return out.String() + e.text[done:]
}
