// Package tui is the full-screen reader: three panes and a status line, driven
// by the keys of vim.
//
// It holds the names of all entries, and opens only the files that are on the
// screen. Whatever can take long runs as a command, beside the keys: a search,
// saving marks, and listing the feeds that changed.
package tui

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// Options say what to read, and how.
type Options struct {
	Reader   *rssd.Reader
	Marks    *rssd.Marks
	Settings settings.Settings
	Feed     string // to start in, or "" for all
	Warning  error  // to show at the start
}

// Run takes over the terminal until the user quits.
func Run(opts Options) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	// The place in the log comes before the listing, so that nothing falls between.
	// Without it, the log is followed from its start, which costs only time.
	last, _ := opts.Reader.LastEvent()
	m, err := newModel(opts, time.Now)
	if err != nil {
		return err
	}
	program := tea.NewProgram(m, environment())
	go follow(ctx, opts.Reader, last, program.Send)
	_, err = program.Run()
	return cmp.Or(err, m.saves.closeErr)
}

// environment spells NO_COLOR in the way that Bubble Tea knows. By convention any
// value counts, but it takes only those that read as true.
func environment() tea.ProgramOption {
	env := os.Environ()
	if os.Getenv("NO_COLOR") != "" {
		env = append(env, "NO_COLOR=1")
	}
	return tea.WithEnvironment(env)
}

type pane int

const (
	feedsPane pane = iota
	entriesPane
	readerPane
)

type model struct {
	reader   *rssd.Reader
	marks    *rssd.Marks
	settings settings.Settings
	now      func() time.Time

	archive      archive
	awaitArchive func() archiveMsg // waits for the whole archive, while there is only its start
	reloads      reloadQueue
	saves        markQueue
	counts       map[string]rssd.Count     // by feed, and under "" for all
	edited       map[rssd.Stub]bool        // of the revisions that were asked about
	sinceRead    map[rssd.Stub]rssd.Change // of the entries that were read again in this run

	width, height int
	focus         pane
	feeds         cursor // row 0 stands for all feeds
	entries       cursor
	list          []rssd.Stub // of the entries pane; replaced, never changed
	only          filter
	labels        map[rssd.Stub]string // of the rows on the screen
	page          page
	search        search

	prompt  textinput.Model // has the keys while it is focused
	repeat  int             // the count typed before a key
	afterG  bool            // a first g was typed
	message string          // painted; shown until the next key
}

// A tickMsg keeps relative dates true, and brings in marks made elsewhere.
type tickMsg struct{}

func nextTick() tea.Cmd {
	return tea.Tick(2*time.Second, func(time.Time) tea.Msg { return tickMsg{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	m.prepareScreen()
	return m, cmd
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg.(type) {
	case listedMsg, tea.KeyPressMsg, changedMsg:
		m.finishStart()
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		m.message = ""
		return m.takeKey(msg)
	case changedMsg:
		return m.noteChange(msg)
	case archiveMsg:
		return m.takeArchive(msg)
	case savedMsg:
		return m.takeSaved(msg)
	case foundMsg:
		return m.takeFound(msg)
	case tickMsg:
		return tea.Batch(m.refreshMarks(), nextTick())
	case error:
		m.fail(msg)
	default: // such as pasted text
		var cmd tea.Cmd
		m.prompt, cmd = m.prompt.Update(msg)
		return cmd
	}
	return nil
}

// prepareScreen scrolls the cursors into sight, and loads what the screen now shows.
func (m *model) prepareScreen() {
	l := m.layout()
	if l.feeds.height > 0 {
		m.feeds = m.feeds.scrolled(len(m.archive.feeds)+1, l.feeds.height)
	}
	if l.entries.height > 0 && !l.shortList { // so that the list comes back as it was
		m.entries = m.entries.scrolled(len(m.list), l.entries.height)
	}
	m.loadLabels(l.entries.height)
	m.loadPage(l.reader)
	m.prompt.SetWidth(max(1, m.width-2))
}

// look returns how to show things in a width. Bubble Tea takes the colours out
// again where the terminal or NO_COLOR wants none.
func (m *model) look(width int) view.Look {
	return view.Look{Color: true, Width: width, Dates: m.settings.DateFormat, Now: m.now()}
}

func (m *model) say(format string, args ...any) {
	m.message = cli.SafeLine(fmt.Sprintf(format, args...))
}

// fail shows an error, if there is one.
func (m *model) fail(err error) {
	if err != nil {
		m.message = m.look(0).Paint(view.Red, cli.SafeLine(err.Error()))
	}
}

// newModel returns as soon as it has what the first frame shows. Sorting and
// counting the rest of a large archive takes as long again.
func newModel(opts Options, now func() time.Time) (*model, error) {
	m := &model{reader: opts.Reader, marks: opts.Marks, settings: opts.Settings, now: now, only: showAll, prompt: newPrompt()}
	m.edited, m.sinceRead = map[rssd.Stub]bool{}, map[rssd.Stub]rssd.Change{}
	newest, whole := make(chan archive, 1), make(chan archiveMsg, 1)
	go func() {
		whole <- loadArchive(opts.Reader, func(a archive) {
			if opts.Feed == "" && opts.Settings.Sort == settings.Newest {
				newest <- a
			}
		})
	}()
	_, err := m.marks.Refresh()
	m.fail(opts.Warning)
	m.noteTrouble(err)

	select {
	case m.archive = <-newest:
		m.awaitArchive = sync.OnceValue(func() archiveMsg { return <-whole })
		m.relist()
	case msg := <-whole:
		if msg.err != nil {
			return nil, msg.err
		}
		m.takeArchive(msg)
	}
	if opts.Feed != "" {
		m.selectFeed(m.feedRow(opts.Feed))
		m.focus = entriesPane
	}
	return m, nil
}

// A listedMsg says that the whole archive has been listed.
type listedMsg struct{}

func (m *model) Init() tea.Cmd {
	await := m.awaitArchive
	if await == nil {
		return nextTick()
	}
	return tea.Batch(nextTick(), func() tea.Msg {
		await()
		return listedMsg{}
	})
}

// finishStart waits for the whole archive, so that no key acts on a part of it.
func (m *model) finishStart() {
	if await := m.awaitArchive; await != nil {
		m.awaitArchive = nil
		m.takeArchive(await())
	}
}
