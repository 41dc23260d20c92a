package entry

import (
	"bytes"
	"iter"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/rivo/uniseg"
)

const tabWidth = 4

func (t *typesetter) wrap(r run, width int) (lines []string) {
	for _, line := range r.lines(width) {
		lines = append(lines, t.paintRun(line))
	}
	return lines
}

// lines breaks a run into lines of at most width columns. A word that is wider
// than that is cut.
func (r run) lines(width int) (lines []run) {
	start, used := 0, 0
	endLine := func(end int) {
		line := r.slice(start, end)
		lines = append(lines, line.slice(0, len(bytes.TrimRight(line.text, " \n"))))
		start, used = end, 0
	}
	for at, word := range r.words() {
		ink := strings.TrimRight(word, " \n")
		size := displaywidth.String(ink)
		if used > 0 && used+size > width {
			endLine(at)
		}
		for rest := ink; size > width; {
			cut := fit(rest, width)
			if cut == len(rest) {
				break
			}
			size -= displaywidth.String(rest[:cut])
			rest = rest[cut:]
			endLine(at + len(ink) - len(rest))
		}
		if used += size + len(word) - len(ink); strings.HasSuffix(word, "\n") {
			endLine(at + len(word))
		}
	}
	if start < len(r.text) {
		endLine(len(r.text))
	}
	return lines
}

// words yields the pieces between which a line may break, each with its offset
// and the white space after it. The rules are Unicode's, except that a
// reference stays with what it follows, and that ASCII breaks only at spaces:
// an address, a date or a --flag is of no use in two halves.
func (r run) words() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text := string(r.text)
		for start, rest, state := 0, text, -1; rest != ""; {
			_, rest, _, state = uniseg.FirstLineSegmentInString(rest, state)
			end := len(text) - len(rest)
			if rest != "" && text[end-1] != '\n' && (r.styles[end] == StyleMarkup || isASCIIInk(text[end-1]) && isASCIIInk(text[end])) {
				continue
			}
			if !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}

func isASCIIInk(b byte) bool { return ' ' < b && b <= '~' }

// fit returns how many bytes of text fit in width columns: at least those of
// one character.
func fit(text string, width int) (size int) {
	for g := displaywidth.StringGraphemes(text); g.Next(); size += len(g.Value()) {
		if width -= g.Width(); width < 0 && size > 0 {
			break
		}
	}
	return size
}

// expandTabs returns a line of code with spaces up to each tab stop.
func expandTabs(line string) string {
	var out strings.Builder
	for piece := range strings.SplitSeq(line, "\t") {
		piece = inLine(piece)
		out.WriteString(piece + strings.Repeat(" ", tabWidth-displaywidth.String(piece)%tabWidth))
	}
	return strings.TrimRight(out.String(), " ")
}
