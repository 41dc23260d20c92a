package storefs

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestScans(t *testing.T) {
	const older, newer = "20250101T000000Z-aa000000-ebb", "20260101T000000Z-ab000000-flood"
	memory := fstest.MapFS{"store/notes.txt": {}, "store/.git/HEAD": {}, "store/air/feed.xml": {}}
	for _, file := range []string{
		newer + ".r1.xml", older + ".xml", older + ".r10.xml", older + ".r2.xml", ".rssd-tmp-1", "20270101T000000Z-ac000000-link-alone.xml",
	} {
		memory["store/sea/entries/"+file] = &fstest.MapFile{}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, memory); err != nil {
		t.Fatal(err)
	}
	for name, fsys := range map[string]fs.FS{"memory": memory, "disk": os.DirFS(dir)} {
		check := func(what string, want, got any, err error, opts ...cmp.Option) {
			if diff := cmp.Diff(want, got, append(opts, cmpopts.EquateEmpty())...); diff != "" || err != nil {
				t.Errorf("%s in %s: %v, -want +got:\n%s", what, name, err, diff)
			}
		}
		feeds, err := Feeds(fsys)
		check("Feeds", []string{"air", "sea"}, feeds, err)
		names, err := Scan(fsys, "sea")
		check("Scan", []Name{{older, 2}, {older, 10}, {newer, 1}}, names, err, cmpopts.SortSlices(func(a, b Name) bool { return a.Revision < b.Revision }))
		names, err = List(fsys, "sea")
		check("List", []Name{{older, 10}, {newer, 1}}, names, err)
		names, err = List(fsys, "air")
		check("List with no folder", []Name{}, names, err)
	}
	if feeds, err := Feeds(fstest.MapFS{}); feeds != nil || err != nil {
		t.Errorf("Feeds with no store: %v, %v", feeds, err)
	}
}
