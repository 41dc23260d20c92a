package rssd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func (tree markedTree) ok(err error) {
	tree.Helper()
	if err != nil {
		tree.Fatal(err)
	}
}

// byHand writes a file of the marks folder, and returns its path.
func (tree markedTree) byHand(name, text string) string {
	dir, _ := DefaultMarksDir()
	path := filepath.Join(dir, name)
	tree.ok(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	_, err := tree.Refresh()
	tree.ok(err)
	return path
}

func (tree markedTree) wantSaved(searches []SavedSearch, mutes []Mute) {
	tree.Helper()
	if diff := cmp.Diff(searches, tree.SavedSearches()) + cmp.Diff(mutes, tree.Mutes()); diff != "" {
		tree.Error(diff)
	}
}

func TestSavedFilesAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{"bees OR é", "\uFEFFbees OR é\r\n", "\n  bees\tOR\u00a0é \r\r", "\xff\xfeb\x00e\x00e\x00s\x00 \x00O\x00R\x00 \x00\xe9\x00"} {
		tree := newMarkedTree(t)
		tree.byHand("searches/hive.txt", text)
		tree.byHand("searches/hive.txt~", "older")
		tree.byHand("mutes/mine", text)
		tree.wantSaved([]SavedSearch{{"hive", "bees OR é"}}, []Mute{{Query: "bees OR é"}})
		tree.ok(tree.CheckSaved())
	}
}

func TestABrokenMuteIsNamedAndHidesNothing(t *testing.T) {
	for name, text := range map[string]string{
		"lines.txt": "bees\nwasps", "end.txt": "bees\nuntil soon", "latin.txt": "bees -\xe9", "query.txt": "is:unraed", "blank.txt": `""`,
		"gone.txt": "-@gone", "git.txt": "<<<<<<< HEAD\nbees\n=======\n>>>>>>> other\n",
		"a.sync-conflict-20260101-120000-ABCDEFG.txt": "bees", "a (conflicted copy 2026-01-01).txt": "bees",
	} {
		tree := newMarkedTree(t)
		tree.put("blog", "aa", "bees", "1")
		path := tree.byHand("mutes/"+name, text)
		tree.wantSaved(nil, nil)
		tree.want(Query{Unread: true}, "bees")
		if fault, ok := errors.AsType[*FileError](tree.CheckSaved()); !ok || fault.Path != path {
			t.Errorf("%s: the fault is %v", name, fault)
		}
	}
}

func TestNamesOfSearches(t *testing.T) {
	tree := newMarkedTree(t)
	for _, name := range []string{"", "../x", "a/b", ".x", "a.b", "two words", "-x", "a:2", strings.Repeat("x", 61)} {
		if _, invalid := errors.AsType[*QueryError](tree.SaveSearch(name, "bees")); !invalid {
			t.Errorf("%q is not refused", name)
		}
	}
	tree.byHand("searches/Caf\u00e9.txt", "one") // as from two machines
	tree.byHand("searches/cafe\u0301.txt", "two")
	if tree.CheckSaved() == nil {
		t.Error("the second file is passed over in silence")
	}
	tree.ok(tree.SaveSearch("@CAFÉ", "three"))
	tree.wantSaved([]SavedSearch{{"Café", "three"}}, nil)
	tree.ok(errors.Join(tree.CheckSaved(), tree.RemoveSearch("café")))
	tree.wantSaved(nil, nil)
}

func TestASearchThatOthersNeedStays(t *testing.T) {
	tree := newMarkedTree(t)
	tree.ok(errors.Join(tree.SaveSearch("a", "bees"), tree.SaveSearch("b", "@A -wasps")))
	if tree.RemoveSearch("a") == nil || tree.SaveSearch("a", "@b") == nil {
		t.Error("@b could be broken")
	}
	tree.ok(errors.Join(tree.RemoveSearch("b"), tree.RemoveSearch("a")))
}

func TestARemovalIsTheNewerFile(t *testing.T) {
	tree := newMarkedTree(t)
	path, ahead := tree.byHand("searches/hive.txt", "bees"), time.Now().Add(time.Hour)
	tree.ok(errors.Join(os.Chtimes(path, ahead, ahead), tree.RemoveSearch("hive")))
	info, err := os.Stat(path)
	tree.ok(err)
	if info.Size() != 0 || info.ModTime().Unix() <= ahead.Unix() {
		t.Errorf("the file has %d bytes and is of %v", info.Size(), info.ModTime())
	}
}

// The marks folder is not on the disk of TestPowerLoss, so this lays out what a
// crash can leave there: a temp file with any part of the new text.
func TestACutOffSaveChangesNothing(t *testing.T) {
	for _, written := range []string{"", "wasp", "wasps\n"} {
		tree := newMarkedTree(t)
		tree.ok(errors.Join(tree.SaveSearch("hive", "bees"), tree.Mute("bees", time.Time{})))
		dir, _ := DefaultMarksDir()
		saved, _ := filepath.Glob(filepath.Join(dir, "*", "*.txt"))
		for _, path := range saved {
			tree.byHand(filepath.Join(filepath.Base(filepath.Dir(path)), "."+filepath.Base(path)+".tmp"), written)
		}
		tree.wantSaved([]SavedSearch{{"hive", "bees"}}, []Mute{{Query: "bees"}})

		tree.ok(errors.Join(tree.SaveSearch("hive", "wasps"), tree.Unmute("bees")))
		tree.wantSaved([]SavedSearch{{"hive", "wasps"}}, nil)
		if left, _ := filepath.Glob(filepath.Join(dir, "*", "*")); len(saved) != 2 || !cmp.Equal(left, saved) {
			t.Errorf("the files were %v, and are %v", saved, left)
		}
	}
}

func TestAMuteEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tree, end := newMarkedTree(t), time.Now().Add(time.Hour)
		other := tree.another()
		other.wantSaved(nil, nil)
		tree.ok(errors.Join(tree.Mute("bees", time.Time{}), tree.Mute(" Bees ", end)))
		if changed, _ := other.Refresh(); !changed {
			t.Error("the mute is no change")
		}
		other.wantSaved(nil, []Mute{{"Bees", end}})
		before := other.Version()
		time.Sleep(time.Hour)
		other.wantSaved(nil, nil)
		if other.Version() <= before {
			t.Error("its end is no change")
		}
	})
}
