package view

import (
	"fmt"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
)

// Due says when a feed is polled next, or "" if it never is.
func (l Look) Due(f *rssd.FeedInfo) string {
	const day = 24 * time.Hour
	switch wait := f.Due.Sub(l.Now).Round(time.Minute); {
	case f.URL == "" || f.State == entry.Retired || f.State == entry.Paused || f.Status.Health == entry.Gone:
		return ""
	case f.Unpolled:
		return "now"
	case f.Due.IsZero():
		return "unknown"
	case wait < -time.Hour: // nothing polls it
		return "overdue"
	case wait <= 0:
		return "now"
	case l.Dates != settings.Relative:
		return l.Date(f.Due)
	case wait < time.Hour:
		return fmt.Sprintf("in %dm", wait/time.Minute)
	case wait < 2*day:
		return fmt.Sprintf("in %dh", wait.Round(time.Hour)/time.Hour)
	default:
		return fmt.Sprintf("in %dd", wait.Round(day)/day)
	}
}
