package tui

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the same cases in each run, unless the command line says otherwise
	m.Run()
}

// A driver stands in for Bubble Tea: keys go in, and frames come out.
type driver struct {
	testing.TB
	tree treetest.Tree
	opts Options
	m    *model

	slow    bool // commands wait for finish
	pending []tea.Cmd
	sent    []string // messages meant for Bubble Tea itself
}

// newDriver returns a driver of the sample tree that has not started yet.
func newDriver(t testing.TB) *driver {
	tree := treetest.Sample(t, t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	opts := Options{Root: tree.Root, Reader: tree.Reader(), Settings: settings.Default()}
	opts.Settings.Marks = filepath.Join(t.TempDir(), "marks.d")
	return &driver{TB: t, tree: tree, opts: opts}
}

func (d *driver) start(width, height int) *driver {
	d.opts.Marks = rssd.NewMarks(d.opts.Reader, d.opts.Settings.Marks)
	var err error
	if d.m, err = newModel(d.opts, func() time.Time { return treetest.Day(11) }); err != nil {
		d.Fatal(err)
	}
	d.m.handOver = func(cmd *exec.Cmd, then tea.ExecCallback) tea.Cmd {
		d.sent = append(d.sent, "terminal to "+filepath.Base(cmd.Path))
		return func() tea.Msg { return then(cmd.Run()) }
	}
	d.pending = append(d.pending, d.m.firstSurvey()) // Init, without its clock
	return d.send(tea.WindowSizeMsg{Width: width, Height: height})
}

func (d *driver) send(msg tea.Msg) *driver {
	_, cmd := d.m.Update(msg)
	if d.pending = append(d.pending, cmd); !d.slow {
		d.finish()
	}
	return d
}

// finish runs the commands that wait, and those that follow from them.
func (d *driver) finish() *driver {
	for d.slow = false; len(d.pending) > 0; {
		cmd := d.pending[0]
		if d.pending = d.pending[1:]; cmd == nil {
			continue
		}
		switch msg := cmd().(type) {
		case nil:
		case tea.BatchMsg:
			d.pending = append(d.pending, msg...)
		case surveyMsg, countedMsg, listedMsg, savedMsg, foundMsg, returnedMsg, feedsToPollMsg, refreshedMsg, error:
			d.send(msg)
		default:
			d.sent = append(d.sent, fmt.Sprintf("%T %v", msg, msg))
		}
	}
	return d
}

var keyPattern = regexp.MustCompile(`<[\w-]+>|.`)

// press types keys as vim writes them: "3j<Enter><C-d>".
func (d *driver) press(keys string) *driver {
	named := map[string]rune{"<Enter>": tea.KeyEnter, "<Esc>": tea.KeyEscape, "<Tab>": tea.KeyTab, "<BS>": tea.KeyBackspace, "<Space>": tea.KeySpace, "<Up>": tea.KeyUp}
	for _, key := range keyPattern.FindAllString(keys, -1) {
		switch {
		case named[key] != 0:
			d.send(tea.KeyPressMsg{Code: named[key]})
		case key == "<S-Tab>":
			d.send(tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift})
		case strings.HasPrefix(key, "<C-"):
			d.send(tea.KeyPressMsg{Code: rune(key[3]), Mod: tea.ModCtrl})
		default:
			d.send(tea.KeyPressMsg{Code: []rune(key)[0], Text: key})
		}
	}
	return d
}

var trailingSpace = regexp.MustCompile(`(?m) +$`)

func (d *driver) frame() string {
	return trailingSpace.ReplaceAllString(ansi.Strip(d.m.View().Content), "") + "\n"
}

// see checks that the frame matches each pattern, or with "!" before it does not.
func (d *driver) see(patterns ...string) *driver {
	d.Helper()
	for _, pattern := range patterns {
		if bare, negated := strings.CutPrefix(pattern, "!"); regexp.MustCompile("(?m)"+bare).MatchString(d.frame()) == negated {
			d.Errorf("want %s in:\n%s", pattern, d.frame())
		}
	}
	return d
}

// addPosts adds a feed whose entries, from the top, are Post 1 to Post n.
func (d *driver) addPosts(feed string, n int) *driver {
	for i := 1; i <= n; i++ {
		d.tree.Put(d.tree.Post(feed, -i, fmt.Sprint("Post ", i), "<p>Text.</p>"))
	}
	return d
}
