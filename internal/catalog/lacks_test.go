package catalog

import (
	"testing"

	"github.com/rssd-dev/rssd/internal/stemkey"
	"github.com/rssd-dev/rssd/storefs"
)

func TestAFeedLacksAKeyOnlyByARememberedListing(t *testing.T) {
	facts := Facts{Name: storefs.Name{Stem: "20250101T000000Z-0123abcd-post", Revision: 1}}
	f := &Feed{memo: new(listing)}
	its := func(k stemkey.Key) bool { return k == facts.Key() }
	another := func(k stemkey.Key) bool { return k != facts.Key() }
	if f.Lacks(its) {
		t.Error("a feed that was never listed is said to lack an entry")
	}
	f.memo.entries = []Facts{facts}
	if f.Lacks(its) || !f.Lacks(another) {
		t.Errorf("it lacks its own entry: %v; another: %v", f.Lacks(its), f.Lacks(another))
	}
}
