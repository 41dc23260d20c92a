package identity_test

import (
	"testing"

	"github.com/rssd-dev/rssd/identity"
)

func TestPruningKeepsOutItsItemsAndNoOthers(t *testing.T) {
	for name, c := range map[string]struct {
		pruned, listed string
		wantNew        int
	}{
		"the same item":          {"a - Backup OK", "a - Backup OK", 0},
		"an edit":                {"a - Backup OK 1", "a - Backup Failed 1", 0},
		"a new id":               {"a - Backup OK", "b - Backup OK", 0},
		"an id used for news":    {"a - Backup OK 1", "a - Disks Full 2", 1},
		"a repeat with no dates": {"a /1 Backup OK", "c /3 Backup OK|b /2 Backup OK|a /1 Backup OK", 2},
	} {
		traces := identity.Traces(&newFeed().poll(c.pruned).Writes[0])
		f := newFeed()
		f.traces = traces
		if got := len(f.poll(c.listed).Writes); got != c.wantNew {
			t.Errorf("%s: %d new entries, want %d", name, got, c.wantNew)
		}
	}
}
