package identity_test

import "testing"

func TestACopyWithARelativeGUIDResolved(t *testing.T) {
	documents := map[bool]string{true: "https://feed/a https://site/a A x 1", false: "/a https://feed/a A y"}
	for _, copyFirst := range []bool{true, false} {
		f := newFeed()
		for _, f.rules.Backfill = range []bool{copyFirst, !copyFirst} {
			f.poll(documents[f.rules.Backfill])
		}
		if f.Len() != 1 {
			t.Errorf("copy first: %v: got %d entries, want 1", copyFirst, f.Len())
		}
	}
}
