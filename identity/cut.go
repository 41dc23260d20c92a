package identity

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rssd-dev/rssd/entry"
)

// A cut is the way in which one text is the start of another.
type cut int

const (
	noCut         cut = iota // neither is the start of the other
	equal                    // they are equal
	atEllipsis               // the old one says that it was cut, or a shorter new one that it is
	inSentence               // the shorter stops within a sentence
	afterSentence            // the shorter ends as a whole text might
)

// markCuts marks, in a poll that changed most of a feed, the changes that leave
// the words alone or only cut them at another length. A change is repeated if
// another gains and loses the same words.
func markCuts(changes []*change, repeated map[*change]bool) {
	const enough = 3 // fewer posts that gain or lose their last sentences were edited
	common := boilerplateOf(changes)
	var longer, shorter []*change
	for _, c := range changes {
		if c.reason != "" || !keepsTitle(c) || changedDetails(c.from, c.to) != "" {
			continue
		}
		how := common.cutOf(c)
		if how == noCut || how == afterSentence && repeated[c] {
			continue
		}
		if how != afterSentence {
			c.reason = entry.MinorSitewide
		}
		switch {
		case how == equal || how == atEllipsis:
		case len(c.to.body()) > len(c.from.body()):
			longer = append(longer, c)
		default:
			shorter = append(shorter, c)
		}
	}
	for _, alike := range [][]*change{longer, shorter} {
		if len(alike) >= enough {
			for _, c := range alike {
				c.reason = entry.MinorSitewide
			}
		}
	}
}

// keepsTitle allows a cut only in a title that shows it, or that is the start of
// its body. Any other headline that grows has something to say.
func keepsTitle(c *change) bool {
	how := cutBetween(c.from.title, c.to.title, func(string) bool { return false })
	opensBody := strings.HasPrefix(c.from.body(), c.from.title) && strings.HasPrefix(c.to.body(), c.to.title)
	return how == equal || how == atEllipsis || how != noCut && opensBody
}

// A boilerplate counts the items that have something after their own words.
type boilerplate struct {
	footers map[string]int // by line
	tails   map[string]int // what follows an ellipsis, by [tailKey]
}

func boilerplateOf(changes []*change) boilerplate {
	b := boilerplate{map[string]int{}, map[string]int{}}
	for _, c := range changes {
		lines := c.from.pieces()
		for _, line := range lines[len(lines)-sharedEnd(lines, c.to.pieces()):] {
			b.footers[c.from.untitled(line)]++
		}
	}
	for _, c := range changes {
		from, to := b.withoutFooter(c)
		_, fromTail, _ := cutEllipsis(from)
		_, toTail, _ := cutEllipsis(to)
		b.tails[tailKey(fromTail)]++
		if tailKey(toTail) != tailKey(fromTail) {
			b.tails[tailKey(toTail)]++
		}
	}
	return b
}

// pieces returns the lines, with a link at the very end as a line of its own.
func (w wording) pieces() []string {
	last := len(w.lines) - 1
	if last >= 0 {
		if text, endsInLink := strings.CutSuffix(w.lines[last], " "+w.lastLink); endsInLink {
			return append(slices.Clone(w.lines[:last]), text, w.lastLink)
		}
	}
	return w.lines
}

// withoutFooter returns the two bodies of a change, less the last lines that both
// have, and other items too.
func (b boilerplate) withoutFooter(c *change) (string, string) {
	const enough = 3
	from, to := c.from.pieces(), c.to.pieces()
	for range sharedEnd(from, to) {
		if b.footers[c.from.untitled(from[len(from)-1])] < enough {
			break
		}
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return strings.Join(from, "\n"), strings.Join(to, "\n")
}

func (b boilerplate) cutOf(c *change) cut {
	from, to := b.withoutFooter(c)
	return cutBetween(from, to, func(tail string) bool {
		return b.tails[tailKey(tail)] > 1 || strings.HasSuffix(from, ellipsis+tail) && strings.HasSuffix(to, ellipsis+tail)
	})
}

// tailKey keeps the "Continue reading" of a tail, which may go on to name its post.
func tailKey(tail string) string {
	words := strings.FieldsFunc(tail, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(words[:min(len(words), 2)], " ")
}

// cutBetween compares two texts. Words after an ellipsis are part of the text,
// unless isBoilerplate says otherwise.
func cutBetween(from, to string, isBoilerplate func(tail string) bool) cut {
	if inOneLine(from) == inOneLine(to) {
		return equal
	}
	opening := func(text string) (_ string, isCut bool) {
		before, tail, found := cutEllipsis(text)
		if found && (tailKey(tail) == "" || isBoilerplate(tail)) {
			return before, true
		}
		return text, false
	}
	short, wasCut := opening(from)
	long, isCut := opening(to)
	shrank := len(short) >= len(long)
	if shrank {
		short, long = long, short
	}
	rest := long[len(short):]
	last, _ := utf8.DecodeLastRuneInString(short)
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, " "))
	switch {
	case !strings.HasPrefix(inOneLine(long), inOneLine(short)), rest == "" && wasCut && isCut:
		return noCut
	case wasCut, isCut && shrank:
		return atEllipsis
	case (unicode.IsLetter(last) || last == ',') && unicode.IsLetter(next):
		return inSentence
	}
	return afterSentence
}

func inOneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }

// ellipsis is one as [words] writes it.
const ellipsis = ". . ."

// cutEllipsis splits a text at its last ellipsis, if that is near its end.
func cutEllipsis(text string) (before, tail string, found bool) {
	const longestTail = 500
	at := strings.LastIndex(text, ellipsis)
	if at < 0 || len(text)-at > longestTail {
		return text, "", false
	}
	return strings.TrimRight(text[:at], " \n.[("), text[at+len(ellipsis):], true
}
