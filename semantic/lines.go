package semantic

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

// This file tells the line ends that an author meant from those that only wrap
// the source.

// hasPlainLines reports whether some HTML has several lines, and no tag that
// would make one. A line that ends inside an element shows that they mean nothing.
func hasPlainLines(src string) bool {
	if !strings.Contains(strings.TrimSpace(src), "\n") {
		return false
	}
	var previous tag
	for t := range tags(src) {
		endsElement := t.closes && !previous.closes && t.name == previous.name && t.name != ""
		if t.atom == atom.Br || isBlock(t.atom) || endsElement && strings.Contains(src[previous.end:t.start], "\n") {
			return false
		}
		if t.atom != atom.Img {
			previous = t
		}
	}
	return true
}

// keepLooseLines marks the plain lines that stand outside the blocks of some HTML,
// such as show notes above a host's footer, so that they are kept.
func keepLooseLines(src string) string {
	if !strings.Contains(src, "\n") {
		return src
	}
	var out strings.Builder
	copied, start, depth := 0, 0, 0
	flush := func(end int) {
		loose := src[start:end]
		if strings.TrimSpace(loose) == "" {
			return
		}
		lines, footer := loose, ""
		if at := breakTag.FindStringIndex(loose); at != nil {
			lines, footer = loose[:at[0]], loose[at[0]:]
		}
		// An author who ends lines with br means nothing by other line ends.
		rest := strings.TrimSpace(breakTag.ReplaceAllString(footer, ""))
		isFooter := rest == "" || !strings.Contains(rest, "\n") && strings.Count(strings.TrimSpace(lines), "\n") > 1
		if isFooter && hasPlainLines(lines) && isBalanced(loose) {
			out.WriteString(src[copied:start] + `<div style="white-space:pre-line">` + unwrapLines(lines) + "</div>")
			copied = start + len(lines)
		}
	}
	for t := range tags(src) {
		if !isBlock(t.atom) {
			continue
		}
		if depth == 0 {
			flush(t.start)
		}
		if t.closes {
			depth = max(0, depth-1)
		} else if t.atom != atom.Hr && !t.isEmpty {
			depth++
		}
		start = t.end
	}
	if depth == 0 {
		flush(len(src))
	}
	return out.String() + src[copied:]
}

var breakTag = regexp.MustCompile(`(?i)<br\s*/?>`)

// isBalanced reports whether a piece of HTML closes as much as it opens.
func isBalanced(src string) bool {
	open := strings.Count(src, "<!--") - strings.Count(src, "-->")
	for t := range tags(src) {
		switch {
		case t.atom == 0 || t.isEmpty || t.atom == atom.Img || t.atom == atom.Br:
		case t.closes:
			open--
		default:
			open++
		}
	}
	return open == 0
}

// lines adds a text whose line ends count: a blank line ends a paragraph.
func (m *mapper) lines(text string) {
	isFirst := true
	for line := range strings.Lines(text) {
		m.out.text(line)
		if strings.HasSuffix(line, "\n") {
			isBlank := !isFirst && strings.TrimSpace(line) == ""
			m.out.plainLineEnd(isBlank && m.out.lineKind == entry.Paragraph)
		}
		isFirst = false
	}
}

const (
	// Prose is wrapped at a width between these.
	narrowestWrap, widestWrap = 50, 120
	// A line counts as full if the next word would come this near to the width,
	// since a person who wraps by hand is not exact.
	wrapSlack = 12
)

// unwrapLines returns text, which may have tags, with a space for each line end
// that only wraps it.
func unwrapLines(text string) string {
	text = withLineFeeds(text)
	if count := strings.Count(text, "\n"); count == 0 || count > maxLines {
		return text
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	width := wrapWidth(lines)
	if !isWrappedProse(lines, width) {
		return text
	}
	var out strings.Builder
	for i, line := range lines[:len(lines)-1] {
		end := "\n"
		if next := lines[i+1]; mayWrap(line, next) && wraps(line, next, width, i == 0) {
			end = " "
		}
		out.WriteString(line + end)
	}
	return out.String() + lines[len(lines)-1]
}

// wrapWidth returns the width that lines may have been wrapped at, or 0. A tag
// or an address can make a line longer than that.
func wrapWidth(lines []string) (width int) {
	for _, line := range lines {
		length := utf8.RuneCountInString(line)
		if strings.Contains(line, "<") || strings.Contains(line, "://") {
			length = min(length, 72)
		}
		width = max(width, length)
	}
	if width < narrowestWrap || width > widestWrap {
		return 0
	}
	return width
}

// isWrappedProse reports whether lines break in the middle of sentences, and at
// least half of those that could wrap do. Lists and verse do not look so.
func isWrappedProse(lines []string, width int) bool {
	var ends, wrapped, midSentence int
	hasSentences := endsSentence(lines[len(lines)-1])
	for i, line := range lines[:len(lines)-1] {
		next := lines[i+1]
		hasSentences = hasSentences || endsSentence(line) || strings.Contains(line, ". ")
		if !mayWrap(line, next) {
			continue
		}
		ends++
		if wraps(line, next, width, i == 0) {
			wrapped++
			if !endsSentence(line) && (continuesSentence(next) || openSentence.MatchString(line)) {
				midSentence++
			}
		}
	}
	return (midSentence > 0 && hasSentences || midSentence > 2) && 2*wrapped >= ends
}

// openSentence matches a line whose sentence goes on even if a capital follows,
// as a name or a German noun does: it has begun within the line, or ends on a
// comma or on a word that needs another.
var openSentence = regexp.MustCompile(`\p{Ll}{3}[.!?] +\p{Lu}|,$| (a|an|the|of|to|in|on|at|by|for|from|with|and|or|that)$`)

// itemStart matches what starts a line of a list: a bullet, a number, a time, a
// label or an address.
var itemStart = regexp.MustCompile(`^(?:[-*+–—•>|#\p{So}]|\d{1,3}[.)]\s|[(\[]?\d+:\d\d|\[\w+\]\s|[\pL\pN-]+:(?:\s|//)|www\.)`)

func mayWrap(line, next string) bool {
	isLabel := strings.HasSuffix(line, ":") && !continuesSentence(next)
	return line != "" && next != "" && !isLabel && !itemStart.MatchString(next)
}

// wraps reports whether a line of prose ends only for want of room, or to set a
// tag on a line of its own. The first line has shared its room with the feed's tag.
func wraps(line, next string, width int, isFirst bool) bool {
	word, _, _ := strings.Cut(next, " ")
	length := utf8.RuneCountInString(line) + 1 + utf8.RuneCountInString(word)
	length += strings.Count(line, "<") * len("lt;gt;") // it was escaped when it was wrapped
	if isFirst && continuesSentence(next) {
		length += len("<description>")
	}
	isFull := width > 0 && length > width-wrapSlack && strings.Contains(line, " ")
	return isFull || strings.HasSuffix(line, ">") && continuesSentence(next) || next[0] == '<' && unicode.IsLower(lastRune(line))
}

func endsSentence(line string) bool { return strings.ContainsRune(".!?…”\"]؟", lastRune(line)) }

// continuesSentence reports whether text cannot be the start of a sentence, or
// is in a script that would not show it.
func continuesSentence(text string) bool {
	first := firstRune(text)
	return unicode.In(first, unicode.Ll, unicode.Arabic, unicode.Hebrew) || strings.ContainsRune(".,;", first)
}
