package watch

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestARequestKeepsItsLines(t *testing.T) {
	root, lines := t.TempDir(), []string{"store/renamed by hand/entries/a.xml", "store/blog/entries/b.xml"}
	if _, err := Keep.Request(root, "name", lines...); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string][]string{"name": lines}, Keep.Take(root)); diff != "" {
		t.Error(diff)
	}
}
