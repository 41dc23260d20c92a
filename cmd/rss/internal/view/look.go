// Package view turns feeds, entries and edits into text for a terminal, for
// the commands and the TUI alike. Whatever a feed said is made safe here.
package view

import (
	"io"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
)

// A Look says how things are to be shown.
type Look struct {
	Color bool
	Width int // 0 for no limit
	Dates settings.DateFormat
	Now   time.Time // its zone is that of all dates
}

// A Style is the parameters of an SGR sequence. Colours are of the terminal's
// own palette, so they suit a light theme as well as a dark one.
type Style string

// The styles of rss.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Faint     Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Reverse   Style = "7"
	Struck    Style = "9"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Blue      Style = "34"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

// With returns both styles at once.
func (s Style) With(other Style) Style { return Style(strings.Trim(string(s+";"+other), ";")) }

// Paint returns text in a style, if there is to be colour.
func (l Look) Paint(style Style, text string) string {
	if !l.Color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + ansi.ResetStyle
}

// Highlight paints the given spans of text in one style and the rest in
// another. Spans are in bytes and in order, as [rssd.Query.Matches] gives them.
func (l Look) Highlight(text string, spans [][2]int, rest, marked Style) string {
	var out strings.Builder
	end := 0
	for _, span := range spans {
		out.WriteString(l.Paint(rest, text[end:span[0]]) + l.Paint(marked, text[span[0]:span[1]]))
		end = span[1]
	}
	return out.String() + l.Paint(rest, text[end:])
}

// Wrap breaks painted text into lines that fit, each painted on its own.
func (l Look) Wrap(text string) []string {
	if l.Width > 0 {
		// ansi.Wrap breaks at every hyphen, in a date or an address too, so it
		// gets a noncharacter, which Unicode keeps for such uses.
		const hyphen = "\uFDD0"
		text = ansi.Wrap(strings.ReplaceAll(text, "-", hyphen), l.Width, "")
		text = strings.ReplaceAll(text, hyphen, "-")
	}
	var out strings.Builder
	restyler := lipgloss.NewWrapWriter(&out)
	io.WriteString(restyler, text)
	restyler.Close()
	return strings.Split(out.String(), "\n")
}

// Pack is like [Look.Wrap] for parts with a separator between them. A part that
// does not fit on a line starts the next.
func (l Look) Pack(separator string, parts ...string) (lines []string) {
	line := parts[0]
	for _, part := range parts[1:] {
		if joined := line + separator + part; l.Width == 0 || ansi.StringWidth(joined) <= l.Width {
			line = joined
		} else {
			lines, line = append(lines, l.Wrap(line)...), part
		}
	}
	return append(lines, l.Wrap(line)...)
}

// Hang wraps painted text beside a margin, which is blank but on the first line.
func (l Look) Hang(margin, text string) []string {
	indent := ansi.StringWidth(margin)
	if l.Width > 0 {
		l.Width = max(1, l.Width-indent)
	}
	lines := l.Wrap(text)
	for i := range lines {
		lines[i], margin = margin+lines[i], strings.Repeat(" ", indent)
	}
	return lines
}

// Fit cuts or pads painted text to a width.
func Fit(text string, width int) string {
	text = ansi.Truncate(text, max(0, width), "…")
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

func (l Look) textOptions() entry.TextOptions {
	opts := entry.TextOptions{Width: l.Width}
	if l.Color {
		opts.Paint = func(roles entry.Style, text string) string { return l.Paint(styleOf(roles), text) }
	}
	return opts
}

func styleOf(roles entry.Style) (style Style) {
	for _, s := range [...]struct {
		role  entry.Style
		style Style
	}{
		{entry.StyleEmphasis | entry.StyleCaption, Italic},
		{entry.StyleStrong | entry.StyleHeading, Bold},
		{entry.StyleStrike, Struck},
		{entry.StyleCode, Cyan},
		{entry.StyleLink, Underline},
		{entry.StyleMarkup, Faint},
	} {
		if roles&s.role != 0 {
			style = style.With(s.style)
		}
	}
	return style
}

// Date returns a time as a list shows it.
func (l Look) Date(t time.Time) string { return l.Dates.Format(t, l.Now) }

// FullDate is like [Look.Date], but never relative.
func (l Look) FullDate(t time.Time) string {
	if l.Dates == settings.Relative || l.Dates == "" {
		l.Dates = settings.ISO
	}
	return l.Date(t)
}
