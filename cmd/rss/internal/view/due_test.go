package view

import (
	"testing"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
)

func TestDue(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	active := entry.Feed{URL: "https://example.org/", State: entry.Active}
	in := func(wait time.Duration) rssd.FeedInfo { return rssd.FeedInfo{Feed: active, Due: now.Add(wait)} }
	for i, c := range []struct {
		feed rssd.FeedInfo
		want string
	}{
		{in(14 * time.Minute), "in 14m"}, {in(time.Hour - time.Second), "in 1h"}, {in(710 * time.Minute), "in 12h"}, {in(167 * time.Hour), "in 7d"},
		{in(time.Second), "now"}, {in(-5 * time.Minute), "now"}, {in(-2 * time.Hour), "overdue"},
		{rssd.FeedInfo{Feed: active}, "unknown"}, {rssd.FeedInfo{Feed: active, Unpolled: true}, "now"},
		{rssd.FeedInfo{Feed: entry.Feed{URL: active.URL, State: entry.Paused}, Unpolled: true}, ""},
		{rssd.FeedInfo{Feed: entry.Feed{URL: active.URL, State: entry.Retired}}, ""},
		{rssd.FeedInfo{Feed: active, Status: entry.Status{Health: entry.Gone}}, ""},
		{rssd.FeedInfo{Feed: entry.Feed{State: entry.Active}}, ""}, // a program puts its entries
	} {
		if got := (Look{Dates: settings.Relative, Now: now}).Due(&c.feed); got != c.want {
			t.Errorf("feed %d is due %q, want %q", i, got, c.want)
		}
	}
	if got := (Look{Dates: settings.ISO, Now: now}).Due(new(in(time.Hour))); got != "2026-01-01 01:00" {
		t.Errorf("as a date, it is due %q", got)
	}
}
