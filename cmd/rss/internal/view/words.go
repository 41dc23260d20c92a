package view

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/rivo/uniseg"

	"github.com/rssd-dev/rssd/entry"
)

// changedWords returns the spans, in bytes, in which two texts differ. For
// texts that have little in common it returns none: all would stand out.
func changedWords(before, after string) (inBefore, inAfter [][2]int) {
	a, b := splitWords(before), splitWords(after)
	for _, d := range lcs.DiffLines(a.words, b.words) {
		inBefore = a.appendSpan(inBefore, d.Start, d.End)
		inAfter = b.appendSpan(inAfter, d.ReplStart, d.ReplEnd)
	}
	kept := len(before)
	for _, span := range inBefore {
		kept -= span[1] - span[0]
	}
	if kept <= min(len(before), len(after))/4 {
		return nil, nil
	}
	return inBefore, inAfter
}

// A wordList is a text cut into words and what stands between them.
type wordList struct {
	text   string
	words  []string
	starts []int // of each word, and then the end of the text
}

func splitWords(text string) wordList {
	list := wordList{text: text, starts: []int{0}}
	for word, rest, state := "", text, -1; rest != ""; {
		word, rest, state = uniseg.FirstWordInString(rest, state)
		list.words, list.starts = append(list.words, word), append(list.starts, len(text)-len(rest))
	}
	return list
}

// appendSpan appends a run of words. It joins the last span if only space
// parts them, so that a changed phrase stands out as one.
func (l wordList) appendSpan(spans [][2]int, first, end int) [][2]int {
	from, to := l.starts[first], l.starts[end]
	if from == to {
		return spans
	}
	if last := len(spans) - 1; last >= 0 && strings.TrimSpace(l.text[spans[last][1]:from]) == "" {
		spans[last][1] = to
		return spans
	}
	return append(spans, [2]int{from, to})
}

// WordCounts returns how many words an edit added and removed.
func WordCounts(from, to *entry.Entry) (added, removed int) {
	for _, d := range lcs.DiffLines(strings.Fields(from.DiffText()), strings.Fields(to.DiffText())) {
		added, removed = added+d.ReplEnd-d.ReplStart, removed+d.End-d.Start
	}
	return added, removed
}
