package tui

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAMinorRevisionIsNoEdit(t *testing.T) {
	d := newDriver(t)
	d.tree.Revise("blog:1", 11, "sitewide", "<p>Cut short.</p>")
	d.tree.Revise("blog:2", 11, "form", "<h2>Kept.</h2><p>It costs nine euros.</p>")
	d.start(160, 24).press("l").see("● +Foxes", "● ✎ Prices", "!d diff")
	d.press("d").see(`\(minor: sitewide\)`, `\+ Cut short`)
	d.press("q:only edited<Enter>").see("!Foxes", "1/1", "d diff")
	d.press("d").see("- It costs five", `\+ It costs nine`, "!## Kept")
}

func TestTheDiffGoesBackToWhatWasRead(t *testing.T) {
	d := newDriver(t).start(160, 24).press("l:catchup<Enter>:only changed<Enter>").see("No entry here was edited after")
	d.tree.Revise("blog:1", 11, "sitewide", "<p>Cut short.</p>")
	d.tree.Revise("blog:2", 11, "", "<p>It costs ten euros.</p>")
	d.tree.Revise("blog:2", 12, "", "<p>It costs twelve euros.</p>")
	d.send(changedMsg{feeds: feedSet{"blog": true}}).see("Prices", "!Foxes")

	sinceRead := []string{"changed since you read it", "- It costs nine", `\+ It costs twelve`}
	d.press("d").see(sinceRead...)
	d.press("q<Enter>d").see(sinceRead...) // although Enter has marked it as read
	d.press("q:only changed<Enter>").see("!Prices")
	d.start(160, 24).press("l:only edited<Enter>d").see("!since you read", "- It costs ten")
}

func TestSteppingThroughRevisions(t *testing.T) {
	d := newDriver(t).start(100, 24).press("l[").see("only one revision").press("3G<Enter>")
	d.tree.Revise("blog:2", 11, "", "<p>It costs ten euros.</p>")
	d.tree.Revise("blog:2", 12, "", "<p>It costs twelve euros.</p>")
	d.send(changedMsg{feeds: feedSet{"blog": true}}).press("]").see("the newest revision")
	d.press("[").see("Revision 4 of 4", "- It costs ten", `\+ It costs twelve`, `\[ older  \] newer`)
	d.press("[").see("Revision 3 of 4", "- It costs nine", `\+ It costs ten`)
	d.press("9[").see("Revision 1 of 4", "│ It costs five").press("[").see("the first revision")
	d.press("]").see("Revision 2 of 4", "- It costs five").press("q").see(" reader ", "│ It costs twelve")

	d.press("d").see("since you read it").press("[").see("Revision 4 of 4")
	d.press("qd]").see("Revision 3 of 4")

	second := d.m.current()
	second.Revision = 2
	os.Remove(filepath.Join(d.tree.Root, second.Path()))
	d.press("[").see("Revision 2 of 4", "no such file").press("]").see("Revision 3 of 4", "│ It costs ten")
}
