package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
)

func load(t *testing.T, content string) (*Config, error) {
	root := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("RSS_CONFIG", "")
	t.Setenv("BROWSER", "")
	t.Setenv("RSS_MARKS", "/synced")
	if err := os.WriteFile(filepath.Join(root, "rss.toml"), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(root)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "width = 100\nsort = \"oldest\"\ndate_format = \"iso\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := Settings{Width: 100, Sort: Oldest, DateFormat: "iso", Number: 50, Marks: "/synced", Player: "mpv", Only: All}
	for name, content := range map[string]string{
		"clean":                clean,
		"BOM":                  "\uFEFF" + clean,
		"UTF-16":               utf16,
		"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
		"a comment in Latin-1": "# gr\xf6\xdfer\n" + clean,
		"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
		"pasted":               "width\u00a0= 100\nsort = “oldest”\ndate_format = “iso”",
		"a blank browser":      clean + `browser = ""`,
		"loosely typed":        "  Width='100' # wide\n\nSORT = ' Oldest '\ndate-format = 'ISO'",
	} {
		if c, err := load(t, content); err != nil || c.Settings != want || c.Warnings != nil {
			t.Errorf("%s: got %+v, %v", name, c, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"width = -1":               `rss.toml: width cannot be "-1": want a number of columns`,
		"width = 80.5":             `width cannot be "80.5"`,
		"number = true":            `number cannot be`,
		`sort = "title"`:           "want newest or oldest",
		`date_format = "%Q"`:       "%Q is no part of a date",
		`date_format = "dd.mm"`:    "want relative, iso, or a pattern",
		"\nsort = oldest":          "rss.toml:2: ",
		"width = 1\nWidth = 2":     "width is set twice",
		strings.Repeat("#", 70000): "64 KiB at most",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", content, err, want)
		}
	}
}

func TestATableIsNotPassedOverInSilence(t *testing.T) {
	if c, err := load(t, "[rss]\nwidth = 100"); err != nil || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0].Error(), "[rss] is ignored") {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestOnlyWebAndMailAddressesOpen(t *testing.T) {
	for address, want := range map[string]bool{
		"HTTPS://example.org/": true, "mailto:team@example.org": true, "file:///tmp/note": false, "--help": false, "notes.txt": false,
	} {
		if _, err := Browser("true").Command(address); (err == nil) != want {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestABrowserInTheHomeFolder(t *testing.T) {
	t.Setenv("HOME", "/home/team")
	if cmd, err := Browser("~/bin/browse -x").Command("https://example.org/"); err != nil || cmd.Path != "/home/team/bin/browse" {
		t.Errorf("got %v, %v", cmd, err)
	}
}

func TestAnAddressIsNoCommand(t *testing.T) {
	const plain, sly = "https://example.org/a?b=c%20d#e", "https://example.org/?a&date"
	for _, c := range []struct {
		line, address string
		opens         bool
	}{
		{`sh -c "w3m %s"`, plain, true},
		{`sh -c "w3m %s"`, sly, false},
		{`sh -c 'mpv "%u"'`, "https://example.org/$(date)", false},
		{`sh -c 'mpv "$0"' %u`, sly, true},
		{`true --url=%u`, sly, true},
	} {
		if _, err := Player(c.line).Command(Recording{Address: c.address}); (err == nil) != c.opens {
			t.Errorf("%s with %s: got %v", c.line, c.address, err)
		}
	}
}

func TestInTerminal(t *testing.T) {
	for browser, want := range map[Browser]bool{"/usr/bin/w3m -N": true, "firefox": false, "": false} {
		if got := browser.InTerminal(); got != want {
			t.Errorf("%q: got %t", browser, got)
		}
	}
}

func TestKeysAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"n": "n", "N": "N", "ö": "ö", " ": "space", "SPACE": "space", "<CR>": "enter", "NPAGE": "pgdown",
		"^R": "ctrl+r", "C-r": "ctrl+r", "Ctrl+R": "ctrl+r", "^I": "tab", "<": "<", "F5": "f5",
	} {
		if got, err := parseKey(typed); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestFaultsOfKeysAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`5 = "quit"`:                   "digits are kept for counts",
		`"^C" = "none"`:                "it always quits",
		`next = "quit"`:                "it is no key",
		`width = 100`:                  "move it above [keys]",
		`n = 3`:                        "want an action in quotes",
		`b = "run"`:                    "want a program after run",
		`b = "run %u"`:                 "want a program after run",
		`b = "run sh -c 'echo %t'"`:    "%t cannot share quotes",
		`b = "run echo %u >> notes"`:   "run starts no shell",
		"' ' = 'quit'\nspace = 'undo'": "binds space twice",
	} {
		c := Config{Keys: map[string]Binding{}}
		var keys map[string]any
		if err := toml.Unmarshal([]byte(line), &keys); err != nil {
			t.Fatal(err)
		}
		if err := c.applyKeys(keys, "rss.toml", true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestARootNamesNoProgram(t *testing.T) {
	c, err := load(t, "player = 'false'\n[keys]\nb = 'run false'\nn = 'Next_Unread'")
	if err != nil || len(c.Warnings) != 2 || c.Settings.Player != defaultPlayer || len(c.Keys) != 1 || c.Keys["n"].Action != "next-unread" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestATitleIsNoFlag(t *testing.T) {
	cmd, err := Program("true --title=%t %t").Command(Subject{Title: "-rf"})
	if want := []string{"true", "--title=-rf", " -rf"}; err != nil || !slices.Equal(cmd.Args, want) {
		t.Errorf("got %v, %v", cmd, err)
	}
}
