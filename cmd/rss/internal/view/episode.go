package view

import "github.com/rssd-dev/rssd/entry"

// PlayingTime returns what follows the label of an episode in a list, or "" if the feed gives no duration.
func (l Look) PlayingTime(e *entry.Entry) string {
	if length := e.PlayingTime(); length != "" {
		return " " + l.Paint(Faint, length)
	}
	return ""
}
