package identity

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rssd-dev/rssd/entry"
)

// markSitewide finds, in a poll that changed most of a feed, the changes that
// came from the site's software and not from an author.
func markSitewide(changes []*change, changed int) {
	differences := make([]string, len(changes))
	uses := map[string]int{}
	for i, c := range changes {
		differences[i] = difference(c.from, c.to)
		uses[differences[i]]++
	}
	var longer, shorter []*change // at the end of a sentence, and by words of their own
	for i, c := range changes {
		title, body := cutBetween(c.from.title, c.to.title), cutBetween(c.from.body(), c.to.body())
		switch {
		case !showsTheSame(c.from, c.to):
		case differences[i] != "" && 2*uses[differences[i]] > changed:
			c.reason = entry.MinorSitewide
		case title != equal && title != visibleCut:
		case body == equal || body == visibleCut:
			c.reason = entry.MinorSitewide
		case body == noCut || uses[differences[i]] > 1 && differences[i] != "":
		case len(c.to.body()) > len(c.from.body()):
			longer = append(longer, c)
		default:
			shorter = append(shorter, c)
		}
	}
	// One post alone that gains or loses its last sentences was edited.
	for _, alike := range [][]*change{longer, shorter} {
		for _, c := range alike {
			if len(alike) > 1 {
				c.reason = entry.MinorSitewide
			}
		}
	}
}

// difference names the words that a change gains and loses in the title and the
// body. It is "" if that is not all, as when words change places.
func difference(from, to wording) string {
	// A footer may quote the title of its post.
	quoting := func(w wording) string {
		if w.title == "" {
			return w.body()
		}
		return strings.ReplaceAll(w.body()+" ", " "+w.title+" ", " \x02 ")
	}
	title, titleOK := wordsExchanged(from.title, to.title)
	body, bodyOK := wordsExchanged(quoting(from), quoting(to))
	if !titleOK || !bodyOK {
		return ""
	}
	return title + "\n" + body
}

// wordsExchanged lists the words that one text has more often than the other,
// and reports whether all other words stand in the same order in both.
func wordsExchanged(from, to string) (list string, inOrder bool) {
	before, after := strings.Fields(from), strings.Fields(to)
	gained := map[string]int{}
	for _, word := range before {
		gained[word]--
	}
	for _, word := range after {
		gained[word]++
	}
	maps.DeleteFunc(gained, func(_ string, n int) bool { return n == 0 })
	var listed strings.Builder
	for _, word := range slices.Sorted(maps.Keys(gained)) {
		listed.WriteString(word + " " + strconv.Itoa(gained[word]) + " ")
	}
	exchanged := func(word string) bool { return gained[word] != 0 }
	return listed.String(), slices.Equal(slices.DeleteFunc(before, exchanged), slices.DeleteFunc(after, exchanged))
}

// A cut is the way in which one text is the start of another.
type cut int

const (
	noCut       cut = iota // neither is the start of the other
	equal                  // they are equal
	visibleCut             // the shorter ends in an ellipsis, or within a sentence
	possibleCut            // the shorter ends as a whole text might
)

func cutBetween(a, b string) cut {
	if a == b {
		return equal
	}
	short, marked := opening(a)
	long, otherMarked := opening(b)
	if len(short) > len(long) {
		short, long, marked, otherMarked = long, short, otherMarked, marked
	}
	rest, ok := strings.CutPrefix(long, short)
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, " "))
	last, _ := utf8.DecodeLastRuneInString(short)
	switch {
	case !ok || rest == "" && marked && otherMarked:
		return noCut
	case marked || unicode.IsLetter(last) && unicode.IsLower(next):
		return visibleCut
	}
	return possibleCut
}

// opening returns a summary up to its ellipsis, without the "Read more" that
// may follow, and whether it has one.
func opening(text string) (string, bool) {
	const longestTail = 200
	end := strings.LastIndex(text, " . . .")
	if end < 0 || len(text)-end > longestTail {
		return text, false
	}
	return strings.TrimRight(text[:end], " .[("), true
}
