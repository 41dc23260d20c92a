package view

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd/entry"
)

// Patch returns the unified diff of two revisions, with a paragraph a line. It
// is empty if their text is the same.
func (l Look) Patch(from, to *entry.Entry) string {
	return entry.Compare(from, to).Patch(l.revisionName(from, "\t"), l.revisionName(to, "\t"))
}

func (l Look) revisionName(e *entry.Entry, gap string) string {
	return fmt.Sprintf("%s r%d%s%s", ShortID(e), e.Revision, gap, l.FullDate(e.Stored())) + MinorNote(e)
}

const noChange = "The two revisions read the same."

// Diff returns the lines of [Look.Patch] for a person: wrapped, with the changed
// words standing out, and with no more than a line of each unchanged paragraph.
func (l Look) Diff(from, to *entry.Entry) []string {
	diff := entry.Compare(from, to)
	lines := append(l.Wrap(l.Paint(Bold, Label(to))),
		l.Paint(Red, "--- "+l.revisionName(from, "  ")),
		l.Paint(Green, "+++ "+l.revisionName(to, "  ")))
	if len(diff) == 0 {
		return append(append(lines, ""), l.Wrap(noChange)...)
	}
	for _, hunk := range diff {
		lines = append(lines, l.Paint(Cyan, fmt.Sprintf("@@ line %d @@", hunk.ToLine)))
		for _, p := range hunk.Passages {
			if p.Before == p.After {
				lines = append(lines, l.unchanged(p.Before)...)
				continue
			}
			removed, added := changedSpans(p)
			lines = append(lines, l.side(p.Before, removed, "-", Red)...)
			lines = append(lines, l.side(p.After, added, "+", Green)...)
		}
	}
	return lines
}

func (l Look) unchanged(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight("  "+line, " \n")
		if l.Width > 0 {
			line = ansi.Truncate(line, l.Width, "…")
		}
		lines = append(lines, l.Paint(Faint, line))
	}
	return lines
}

// side returns the lines that were removed, or those that were added. Without
// colour, the changed words stand in brackets: [-five-] and [+nine+].
func (l Look) side(text string, changed [][2]int, sign string, style Style) (lines []string) {
	start := 0
	for line := range strings.Lines(text) {
		var out strings.Builder
		at, end := start, start+len(line)-len("\n")
		for len(changed) > 0 && changed[0][1] <= start {
			changed = changed[1:]
		}
		for _, span := range changed {
			if span[0] >= end {
				break
			}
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

// changedSpans returns the spans, in bytes, that stand out on each side of a
// passage.
func changedSpans(p entry.Passage) (removed, added [][2]int) {
	before, after := 0, 0
	for _, piece := range p.Pieces {
		if piece.Before != piece.After {
			removed = appendSpan(removed, p.Before, before, before+len(piece.Before))
			added = appendSpan(added, p.After, after, after+len(piece.After))
		}
		before += len(piece.Before)
		after += len(piece.After)
	}
	return removed, added
}

// appendSpan appends a span of text. It joins the last one if only space parts
// them, so that a changed phrase stands out as one.
func appendSpan(spans [][2]int, text string, from, to int) [][2]int {
	if from == to {
		return spans
	}
	if last := len(spans) - 1; last >= 0 && strings.TrimSpace(text[spans[last][1]:from]) == "" {
		spans[last][1] = to
		return spans
	}
	return append(spans, [2]int{from, to})
}
