package view

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/charmbracelet/x/ansi"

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
				if line = strings.TrimRight("  "+line, " \n"); l.Width > 0 {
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
