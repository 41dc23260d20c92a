package tui

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
)

// script puts a program in $PATH that records its arguments, and then runs more.
func script(t *testing.T, name, more string) (recorded func() string) {
	dir := t.TempDir()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nprintf '[%s]' \"$@\" >> \"$0.log\"\n"+more), 0o777); err != nil {
		t.Fatal(err)
	}
	return func() string {
		log, _ := os.ReadFile(filepath.Join(dir, name+".log"))
		return string(log)
	}
}

func TestPlay(t *testing.T) {
	d, played := newDriver(t), script(t, "mpv", "")
	post := d.tree.Post("blog", 9, "With a cover", "")
	post.Enclosures = []entry.Enclosure{{URL: "https://example.org/9.jpg", Type: "image/jpeg"}, {URL: "https://example.org/9.ogg"}}
	d.tree.Put(post)
	d.start(80, 24).press("lpjp2pj:set player=mpv %u --quiet &<Enter>p").see("Playing https://example.org/4.mp3")
	if want := "[https://example.org/9.ogg][https://example.org/blog/5][https://example.org/two][https://example.org/4.mp3][--quiet]"; played() != want {
		t.Errorf("played %s", played())
	}
	if want := slices.Repeat([]string{"terminal to mpv"}, 3); !slices.Equal(d.sent, want) {
		t.Errorf("sent %q", d.sent)
	}
	d.press(":set player=no-such-player<Enter>p").see("cannot find no-such-player: .* setting player")
}

func TestAProgramOnAKey(t *testing.T) {
	d, recorded := newDriver(t), script(t, "bookmark", "")
	d.tree.Put(d.tree.Post("blog", 9, `It's $(id); "%u"`, ""))
	d.opts.Keys = map[string]settings.Binding{"b": {Run: "bookmark %u %t %T"}, "f": {Run: "false"}}
	d.start(80, 24).press("b").see("Ran bookmark").press("f").see("the program false failed: exit status 1")
	if want := `[https://example.org/blog/9][It's $(id); "%u"][The Blog]`; recorded() != want {
		t.Errorf("got %s", recorded())
	}
}

func TestAFeedsTitleIsPassedAsItIs(t *testing.T) {
	d, recorded := newDriver(t), script(t, "bookmark", "")
	d.tree.Feed(entry.Feed{Name: "news", Title: "The Blog"}, 2, nil)
	d.opts.Keys = map[string]settings.Binding{"b": {Run: "bookmark %T"}}
	d.start(160, 24).press("b").see(`The Blog \(blog\)`)
	if recorded() != "[The Blog]" {
		t.Errorf("got %s", recorded())
	}
}

func TestKeysWaitForAProgramThatHasTheTerminal(t *testing.T) {
	d := newDriver(t).start(80, 24)
	d.slow = true
	d.press("l|head -3<Enter>q")
	d.finish().see(" entries ", "Findings")
	if want := []string{"terminal to sh"}; !slices.Equal(d.sent, want) {
		t.Errorf("sent %q", d.sent)
	}
}

func TestAProgramApartStartsBeforeTheNextKey(t *testing.T) {
	d, cmd := newDriver(t).start(80, 24), exec.Command("true")
	wait := d.m.launch("the browser", cmd, false)
	if cmd.Process == nil {
		t.Error("it has not started")
	}
	wait()
}

func TestProgressCountsFeedsThatWereNeverPolled(t *testing.T) {
	d := newDriver(t).start(80, 24)
	before := countFeedsToPoll(d.tree.Root, d.m.directory)().(feedsToPollMsg)
	d.tree.Write("feeds.d/new.xml", []byte("<subscription><url>https://example.org/new</url></subscription>"))
	d.tree.Write("feeds.d/later.xml", []byte("<subscription><url>https://example.org/later</url><paused>true</paused></subscription>"))
	if got := countFeedsToPoll(d.tree.Root, d.m.directory)(); got != before+1 {
		t.Errorf("got %d, want %d", got, before+1)
	}
}

func TestPipe(t *testing.T) {
	for line, want := range map[string][]string{
		"grep -c fox":              {`^1$`},
		"head -1 | tr a-z A-Z":     {`^FOXES$`},
		"cat > /dev/null":          {"^Piped$"},
		"grep ^\\\\[":              {" output ", `\[1\] https://example.org/one`, "!Findings"},
		"echo Refused >&2; exit 3": {`^Refused \(exit status 3\)`},
		"yes " + "yesyesyesyesyes": {"the command failed", "│ yesyes"},
	} {
		t.Run(line, func(t *testing.T) {
			newDriver(t).start(80, 24).press("l|"+line+"<Enter>").see(want...).press("<Esc>").see("Findings", " entries ")
		})
	}
}

func TestAPagerKeepsTheScreen(t *testing.T) {
	for line, want := range map[string]bool{"less -R": true, "fmt | /usr/bin/less": true, "less | wc": false, "grep more": false, "wc |": false} {
		if got := drawsScreen(line); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}

func TestRefresh(t *testing.T) {
	d, recorded := newDriver(t), script(t, "rssd", "echo 'blog: 1 new'; echo '3 feeds: 1 new, 1 failed'; echo 'rssd: down: 404' >&2; exit 1")
	d.start(80, 24).slow = true
	d.press("RRlj").see("Refreshing…", "2/5")
	d.send(feedsToPollMsg(3)).see("Refreshing 0/3")
	d.send(changedMsg{polled: 2}).see("Refreshing 2/3").finish().see("^3 feeds: 1 new, 1 failed$")
	if want := "[poll][--all][--root][" + d.tree.Root + "]"; recorded() != want {
		t.Errorf("got %s", recorded())
	}

	script(t, "rssd", "echo 'rssd: read-only file system' >&2; exit 1")
	d.press("R").see("cannot refresh: rssd: read-only file system")
	t.Setenv("PATH", "")
	d.press("R").see("rssd is neither in")
}
