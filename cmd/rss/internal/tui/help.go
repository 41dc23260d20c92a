package tui

import (
	"strings"

	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// helpLines is made from the tables of keys and commands, so it tells the truth.
func helpLines(look view.Look) []string {
	const keyColumn, commandColumn = 7, 16
	lines := look.Pack("   ",
		strings.TrimSpace(look.Signs(0, 1))+" unread",
		strings.TrimSpace(look.Signs(marks.Read|marks.Starred, 1))+" starred",
		strings.TrimSpace(look.Signs(marks.Read, 2))+" edited",
		look.Paint(view.Red, failingSign)+" failing")
	lines = append(lines, "")
	for _, b := range bindings() {
		if b.name != "" {
			lines = append(lines, look.Hang(view.Fit(look.Paint(view.Cyan, b.name), keyColumn), b.help)...)
		}
	}
	lines = append(lines, "")
	for _, c := range exCommands() {
		if usage := ":" + strings.Fields(c.names)[0] + " " + c.arg; c.help != "" {
			lines = append(lines, look.Hang(view.Fit(look.Paint(view.Cyan, usage), commandColumn), c.help)...)
		}
	}
	return lines
}
