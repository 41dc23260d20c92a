package cli

import (
	"fmt"
	"strings"
	"unicode"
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

// Shorten cuts a text after so many characters, and shows that it did.
func Shorten(text string, most int) string {
	if start := fmt.Sprintf("%.*s", most, text); start != text {
		return start + "…"
	}
	return text
}

// Count returns a number with the form of a noun that fits it.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Suggest returns a hint to append to a message, ` (did you mean "ls"?)`, or
// "" if no name is near to what was typed.
func Suggest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	bare := strings.TrimLeft(typed, "-")
	tolerance := min(1+len(bare)/5, 3)
	nearest, least := "", tolerance+1
	for _, name := range names {
		d := distance([]rune(typed), []rune(strings.ToLower(name)))
		if len(bare) >= 3 && strings.Contains(strings.ToLower(name), bare) {
			d = min(d, tolerance)
		}
		if d < least {
			nearest, least = name, d
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", nearest)
}

// distance counts the slips between two words: a character added, dropped,
// changed, or swapped with the next.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}

// ShellQuote returns a word as it must be typed in a shell.
func ShellQuote(word string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_./:@+-", r)
	}
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
