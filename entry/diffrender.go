package entry

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// Patch returns the diff in the unified format, with a paragraph a line, under
// a header that gives the two revisions these names. An empty diff gives
// nothing.
func (d Diff) Patch(fromName, toName string) string {
	if len(d) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", fromName, toName)
	write := func(sign, text string) {
		for line := range strings.Lines(text) {
			out.WriteString(sign + line)
		}
	}
	for _, hunk := range d {
		before, after := 0, 0
		for _, p := range hunk.Passages {
			before += strings.Count(p.Before, "\n")
			after += strings.Count(p.After, "\n")
		}
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(hunk.FromLine, before), lineRange(hunk.ToLine, after))
		for _, p := range hunk.Passages {
			if p.Before == p.After {
				write(" ", p.Before)
			} else {
				write("-", p.Before)
				write("+", p.After)
			}
		}
	}
	return out.String()
}

func lineRange(first, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d,%d", first, count)
}

// Text returns the diff for a person to read: each changed paragraph once, on a
// line, as in "It costs [-five-][+nine+] euros." Unchanged paragraphs are cut
// short, and a line of "…" stands between hunks. An empty diff gives nothing.
func (d Diff) Text() string {
	style := diffStyle{escape: terminalSafe, removed: "[-%s-]", added: "[+%s+]", line: "%s\n", gap: "…\n"}
	return style.render(d)
}

// HTML is like [Diff.Text], as a div element of the class "diff" that has a p
// for each line, del and ins around the changes, and hr between hunks. It has
// no other element, and all that comes from the entries is escaped, so it is
// safe to put in a page. An empty diff gives nothing.
func (d Diff) HTML() string {
	if len(d) == 0 {
		return ""
	}
	style := diffStyle{
		escape:  func(text string) string { return string(xmltext.AppendText(nil, printable(text))) },
		removed: "<del>%s</del>",
		added:   "<ins>%s</ins>",
		line:    "<p dir=\"auto\">%s</p>\n",
		gap:     "<hr>\n",
	}
	return "<div class=\"diff\">\n" + style.render(d) + "</div>\n"
}

// A diffStyle is a way to show both revisions in one text.
type diffStyle struct {
	escape               func(string) string
	removed, added, line string // formats of one argument
	gap                  string
}

func (s diffStyle) render(d Diff) string {
	var out strings.Builder
	for i, hunk := range d {
		if i > 0 {
			out.WriteString(s.gap)
		}
		for _, p := range hunk.Passages {
			for _, line := range s.lines(p) {
				if line != "" {
					fmt.Fprintf(&out, s.line, line)
				}
			}
		}
	}
	return out.String()
}

func (s diffStyle) lines(p Passage) (lines []string) {
	if p.Before == p.After {
		for line := range strings.SplitSeq(p.Before, "\n") {
			lines = append(lines, s.escape(displaywidth.TruncateString(line, labelWidth, "…")))
		}
		return lines
	}
	var text strings.Builder
	for _, piece := range p.phrases() {
		if piece.Before == piece.After {
			text.WriteString(s.mark("%s", piece.Before))
		} else {
			text.WriteString(s.mark(s.removed, visibleBreak(piece.Before)))
			text.WriteString(s.mark(s.added, visibleBreak(piece.After)))
		}
	}
	return strings.Split(text.String(), "\n")
}

// mark formats each line of text by itself, so that no mark spans two.
func (s diffStyle) mark(format, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = fmt.Sprintf(format, s.escape(line))
		}
	}
	return strings.Join(lines, "\n")
}

// visibleBreak gives a change of nothing but line breaks a sign to be seen by.
func visibleBreak(text string) string {
	if text != "" && strings.Trim(text, "\n") == "" {
		return "¶" + text
	}
	return text
}

// phrases returns the pieces of a changed passage, with changes that only
// spaces part joined, so that a phrase is replaced as one.
func (p Passage) phrases() (phrases []Piece) {
	if len(p.Pieces) == 0 {
		return []Piece{{p.Before, p.After}}
	}
	isSpace := func(piece Piece) bool { return strings.Trim(piece.Before, " ") == "" }
	for rest := p.Pieces; len(rest) > 0; {
		count := 1 // changed and unchanged pieces take turns
		for rest[0].Before != rest[0].After && count+1 < len(rest) && isSpace(rest[count]) {
			count += 2
		}
		var before, after strings.Builder
		for _, piece := range rest[:count] {
			before.WriteString(piece.Before)
			after.WriteString(piece.After)
		}
		phrases = append(phrases, Piece{before.String(), after.String()})
		rest = rest[count:]
	}
	return phrases
}
