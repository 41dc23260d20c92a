package cli

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Safe drops what a terminal would obey rather than show: control characters
// but for tab and line end, and the codes that reorder text.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		reorders := '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
		if reorders || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r // a byte that is not UTF-8 comes out as U+FFFD
	}, text)
}

// SafeLine is [Safe] for text that must stay on one line.
func SafeLine(text string) string {
	return strings.Join(strings.Fields(Safe(text)), " ")
}

// Terminal reports whether w is a terminal, and its width in columns.
func Terminal(w io.Writer) (width int, ok bool) {
	if checked, ok := w.(*checkedWriter); ok {
		w = checked.w
	}
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0, false
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width, true
	}
	return 80, true
}

// Color reports whether what is written to w should have colour.
func Color(w io.Writer) bool {
	_, ok := Terminal(w)
	return ok && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
