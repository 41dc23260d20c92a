package tui

import "testing"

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
