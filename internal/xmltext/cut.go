package xmltext

import "strings"

// Cut returns text if it has no more than limit bytes, and else as much of its
// start as fits with an ellipsis.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}
