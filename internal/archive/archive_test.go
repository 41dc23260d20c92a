package archive

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/storefs"
)

func TestItemsAreThoseThatTheirEntriesTell(t *testing.T) {
	now := time.Date(2026, 7, 13, 0, 0, 0, 0, time.UTC)
	for name, change := range map[string]func(*entry.Entry){
		"as listed":         nil,
		"revised":           func(e *entry.Entry) { e.Revision, e.Updated = 2, now },
		"known by its link": func(e *entry.Entry) { e.Basis = entry.BasisLink },
		"dated by rssd":     func(e *entry.Entry) { e.DateOrigin, e.Claimed = entry.DateClamped, now },
	} {
		item := identity.Item{Item: entry.Item{GUID: "a", Title: "Tides", Published: now}, SourceHash: "sha256:1"}
		e := identity.Decide([]identity.Item{item}, Open(fstest.MapFS{}, "blog", now), identity.Matching{Feed: "blog"}, now).Writes[0]
		if change != nil {
			change(&e)
		}
		file := storefs.Name{Stem: storefs.NewStem(now, e.ID, e.Title), Revision: e.Revision}
		a := Open(fstest.MapFS{file.Path("blog"): {Data: e.XML()}}, "blog", now)
		if got := a.Items(1, entry.BasisGUID)["sha256:1"].Title; a.Len() != 1 || (got == "Tides") != (change == nil) {
			t.Errorf("%s: %d entries give the title %q", name, a.Len(), got)
		}
	}
}
