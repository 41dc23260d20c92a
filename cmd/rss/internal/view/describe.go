package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
)

// Label returns the line that stands for an entry in a list.
func Label(e *entry.Entry) string { return cmp.Or(e.Label(), "(untitled)") }

// Title returns what a feed goes by on a terminal.
func Title(f *entry.Feed) string { return cmp.Or(cli.SafeLine(f.Title), cli.SafeLine(f.Name)) }

// ShortID returns the digits of an id that lists show.
func ShortID(e *entry.Entry) string { return cli.SafeLine(rssd.ShortID(e.ID)) }

// Edited reports whether an entry has an edit. A minor revision is none.
func Edited(e *entry.Entry) bool { return e.LastEdit().Revision > 0 }

// MinorNote returns " (minor: form)" or the like, or "" if the revision is not minor.
func MinorNote(e *entry.Entry) string {
	if e.Minor == "" {
		return ""
	}
	return " (minor: " + cli.SafeLine(string(e.Minor)) + ")"
}

// PlayingTime returns what follows the label of an episode in a list, or "" if the feed gives no duration.
func (l Look) PlayingTime(e *entry.Entry) string {
	if length := e.MainEnclosure().PlayingTime(); length != "" {
		return " " + l.Paint(Faint, length)
	}
	return ""
}

// Signs returns three columns: whether an entry is unread, starred, and withdrawn or else edited.
func (l Look) Signs(mark rssd.Mark, edited, withdrawn bool) string {
	sign := func(shown bool, style Style, text string) string {
		if !shown {
			return " "
		}
		return l.Paint(style, text)
	}
	fate := sign(edited, Magenta, "✎")
	if withdrawn {
		fate = l.Paint(Red, "⊘")
	}
	return sign(!mark.Read, Blue, "●") + sign(mark.Starred, Yellow, "★") + fate
}

// Seen says what was seen of a withdrawal, and nothing of why.
func (l Look) Seen(w *entry.Withdrawal) string {
	seen := cli.SafeLine(string(w.Reason))
	switch w.Reason {
	case entry.WithdrawnUnlisted:
		seen = "the feed listed older posts, but not this one"
	case entry.WithdrawnGone:
		seen = "its page answered 404 or 410 twice in a row"
	}
	if !w.LastListed.IsZero() {
		seen += "; last listed " + l.FullDate(w.LastListed)
	}
	return seen
}

// Article returns the lines of a whole entry. Addresses are never wrapped, so
// that they can be clicked.
func (l Look) Article(e *entry.Entry, feed *entry.Feed, withdrawal *entry.Withdrawal) []string {
	var lines []string
	if e.Title != "" {
		lines = l.Wrap(l.Paint(Bold, Label(e)))
	}
	byline := []string{Title(feed)}
	if authors := cli.SafeLine(strings.Join(e.Authors, ", ")); authors != "" && authors != byline[0] {
		byline = append(byline, authors)
	}
	for _, line := range l.Pack(" · ", append(byline, l.FullDate(e.Published))...) {
		lines = append(lines, l.Paint(Faint, line))
	}
	if edit := e.LastEdit(); edit.Revision > 0 {
		for _, line := range l.Pack(" ", "✎ edited "+l.FullDate(edit.Time), fmt.Sprintf("(revision %d)", edit.Revision)) {
			lines = append(lines, l.Paint(Magenta, line))
		}
	}
	if withdrawal != nil {
		for _, line := range l.Wrap("⊘ withdrawn, as seen " + l.FullDate(withdrawal.Since) + ": " + l.Seen(withdrawal)) {
			lines = append(lines, l.Paint(Red, line))
		}
	}
	if e.Link != "" {
		lines = append(lines, l.Paint(Faint, cli.SafeLine(e.Link)))
	}
	if len(e.Body) == 0 {
		lines = append(append(lines, ""), l.Wrap(l.Paint(Italic, "The feed gives no body for this entry."))...)
	}
	if text := e.Text(l.textOptions()); text != "" {
		lines = append(append(lines, ""), strings.Split(strings.TrimSuffix(text, "\n"), "\n")...)
	}
	return lines
}

// Links returns the references of an entry, each with its text above it.
func (l Look) Links(e *entry.Entry) (lines []string) {
	refs := e.References()
	margin := len(strconv.Itoa(len(refs))) + len("[] ")
	for _, ref := range refs {
		text := ref.Text
		if ref.Kind != "link" {
			text = strings.TrimSpace(text + " " + l.Paint(Faint, "("+ref.Kind+")"))
		}
		number := Fit(l.Paint(Yellow, fmt.Sprintf("[%d]", ref.Number)), margin)
		if text != "" && text != ref.URL {
			lines, number = append(lines, l.Hang(number, text)...), Fit("", margin)
		}
		lines = append(lines, number+l.Paint(Cyan, ref.URL))
	}
	return lines
}

// Address returns the entry's reference of that number, or for 0 its own link.
// An entry with no link, such as many an episode, has its enclosure instead.
func Address(e *entry.Entry, number int) (string, error) {
	if number == 0 {
		address := e.Link
		if address == "" && len(e.Enclosures) > 0 {
			address = cmp.Or(e.MainEnclosure().URL, e.Enclosures[0].URL)
		}
		address = cli.SafeLine(address)
		if address == "" {
			return "", fmt.Errorf("%q has no link", Label(e))
		}
		return address, nil
	}
	refs := e.References()
	if number < 1 || number > len(refs) {
		return "", fmt.Errorf("there is no link %d: the entry has %s", number, cli.Count(len(refs), "link", "links"))
	}
	return refs[number-1].URL, nil
}

// Condition returns one word for how a feed is doing, and its style.
func Condition(f *rssd.FeedInfo) (string, Style) {
	switch {
	case f.Err != nil:
		return "damaged", Red
	case f.State == entry.Retired || f.State == entry.Paused:
		return string(f.State), Faint
	case f.Unpolled:
		return "not yet polled", Faint
	case f.Status.Health == entry.Failing || f.Status.Health == entry.Gone:
		return string(f.Status.Health), Red
	case f.Status.Health == entry.OK:
		return string(entry.OK), Green
	}
	return "unknown", Faint
}

// Trouble returns why a feed fails and since when, or "" if it does not.
func (l Look) Trouble(f *rssd.FeedInfo) string {
	failure := f.Status.LastError
	switch {
	case f.Err != nil:
		return cli.SafeLine(f.Err.Error())
	case failure == nil || f.State == entry.Retired || f.State == entry.Paused:
		return ""
	case failure.Since.IsZero():
		return cli.SafeLine(cmp.Or(failure.Message, failure.Kind))
	}
	return cli.SafeLine(cmp.Or(failure.Message, failure.Kind)) + " (since " + l.FullDate(failure.Since) + ")"
}
