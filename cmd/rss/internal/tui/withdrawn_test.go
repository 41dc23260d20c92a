package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestAWithdrawalShowsWithoutAReload(t *testing.T) {
	d := newDriver(t).start(120, 30).press("<Enter>:filter title:prices<Enter>")
	if err := d.tree.Withdraw("blog:2", 11); err != nil {
		t.Fatal(err)
	}
	frame := ansi.Strip(d.send(changedMsg{feeds: feedSet{"blog": true}}).m.View().Content)
	if !strings.Contains(frame, "⊘ Prices") || !strings.Contains(frame, "⊘ withdrawn, as seen") {
		t.Errorf("want a sign in the list and a line in the article:\n%s", frame)
	}
}
