package view

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"github.com/rssd-dev/rssd/entry"
)

// Patch returns the unified diff of two revisions, with a paragraph a line. It
// is empty if their text is the same.
func (l Look) Patch(from, to *entry.Entry) string { return l.unified(from, to).String() }

func (l Look) unified(from, to *entry.Entry) udiff.UnifiedDiff {
	// Two lines of context are a blank one and the paragraph beyond it.
	const context = 2
	name := func(e *entry.Entry) string {
		return fmt.Sprintf("%s r%d\t%s", ShortID(e), e.Revision, l.FullDate(e.Stored()))
	}
	before, after := from.DiffText(), to.DiffText()
	// The only error is for edits that do not fit the text.
	diff, _ := udiff.ToUnifiedDiff(name(from), name(to), before, udiff.Lines(before, after), context)
	return diff
}

// Diff returns the lines of [Look.Patch] for a person: wrapped, with the changed
// words standing out, and with no more than a line of each unchanged paragraph.
func (l Look) Diff(from, to *entry.Entry) []string {
	diff := l.unified(from, to)
	lines := append(l.Wrap(l.Paint(Bold, Label(to))),
		l.Paint(Red, "--- "+strings.Replace(diff.From, "\t", "  ", 1)),
		l.Paint(Green, "+++ "+strings.Replace(diff.To, "\t", "  ", 1)))
	if len(diff.Hunks) == 0 {
		return append(append(lines, ""), l.Wrap("The two revisions read the same.")...)
	}
	for _, hunk := range diff.Hunks {
		lines = append(lines, l.Paint(Cyan, fmt.Sprintf("@@ line %d @@", hunk.ToLine)))
		for rest := hunk.Lines; len(rest) > 0; {
			var same, removed, added string
			same, rest = takeLines(rest, udiff.Equal)
			removed, rest = takeLines(rest, udiff.Delete)
			added, rest = takeLines(rest, udiff.Insert)
			for line := range strings.Lines(same) {
				line = strings.TrimRight("  "+line, " \n")
				if l.Width > 0 {
					line = ansi.Truncate(line, l.Width, "…")
				}
				lines = append(lines, l.Paint(Faint, line))
			}
			inRemoved, inAdded := changedWords(removed, added)
			lines = append(lines, l.side(removed, inRemoved, "-", Red)...)
			lines = append(lines, l.side(added, inAdded, "+", Green)...)
		}
	}
	return lines
}

// takeLines returns the text of the first lines, as far as they are of a kind.
func takeLines(lines []udiff.Line, kind udiff.OpKind) (string, []udiff.Line) {
	var text strings.Builder
	for ; len(lines) > 0 && lines[0].Kind == kind; lines = lines[1:] {
		text.WriteString(lines[0].Content)
	}
	return text.String(), lines
}

// side returns the lines that were removed, or those that were added. Without
// colour, the changed words stand in brackets: [-five-] and [+nine+].
func (l Look) side(text string, changed [][2]int, sign string, style Style) (lines []string) {
	start := 0
	for line := range strings.Lines(text) {
		var out strings.Builder
		at, end := start, start+len(line)-len("\n")
		for _, span := range changed {
			if from, to := max(span[0], at), min(span[1], end); from < to {
				words := l.Paint(style.With(Reverse), text[from:to])
				if !l.Color {
					words = "[" + sign + words + sign + "]"
				}
				out.WriteString(l.Paint(style, text[at:from]) + words)
				at = to
			}
		}
		out.WriteString(l.Paint(style, text[at:end]))
		lines = append(lines, l.Hang(l.Paint(style, sign)+" ", out.String())...)
		start += len(line)
	}
	return lines
}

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
