// Package tui is the full-screen reader: three panes and a status line, driven
// by the keys of vim.
//
// Of the entries it holds only the names of those around the cursor, and opens
// only the files that are on the screen. Whatever can take long runs as a command,
// beside the keys: listing, counting, searching and saving marks.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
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
	Root     string // for rssd, which polls it on request
	Reader   *rssd.Reader
	Marks    *rssd.Marks
	Settings settings.Settings
	Keys     map[string]settings.Binding // outvote the built-in ones
	Feed     string                      // to start in, or "@name" for a saved search, or "" for all
	Tag      string                      // of the feeds to show, or "" for all
	Warning  error                       // to show at the start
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
	m.refresh.stop()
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
	root     string
	reader   *rssd.Reader
	marks    *rssd.Marks
	settings settings.Settings
	keymap   keymap
	now      func() time.Time
	handOver func(*exec.Cmd, tea.ExecCallback) tea.Cmd // gives a program the terminal

	directory directory
	counts    map[scope]rssd.Count // nil until all feeds are counted
	saved     savedSearches
	surveys   surveyQueue
	saves     markQueue
	refresh   refresh
	sinceRead map[rssd.Stub]rssd.Change // of the entries that were read again in this run

	width, height int
	focus         pane

	tag       string  // narrows the feeds pane
	scopes    []scope // the rows of the feeds pane
	nameWidth int     // of the longest
	feeds     cursor

	filter  string // a search that narrows the entries pane
	list    window
	listing listing
	reach   int // how many entries a window holds to each side of the cursor
	entries cursor
	labels  map[rssd.Stub]label // of the rows on the screen

	page   page
	search search

	prompt  textinput.Model   // has the keys while it is focused
	entered map[string]string // the last line at each prompt
	repeat  int               // the count typed before a key
	away    bool              // a program has the terminal
	afterG  bool              // a first g was typed
	held    []tea.Msg         // input that waits for what it is to act on
	message string            // painted; shown until the next key
}

// newModel returns as soon as it has what the first frame shows. The counts follow.
func newModel(opts Options, now func() time.Time) (*model, error) {
	keymap, err := newKeymap(opts.Keys)
	if err != nil {
		return nil, err
	}
	m := &model{
		root: opts.Root, reader: opts.Reader, marks: opts.Marks, settings: opts.Settings, keymap: keymap, now: now,
		handOver: tea.ExecProcess, reach: 1000, prompt: newPrompt(), entered: map[string]string{},
		saves: markQueue{marker: &marker{marks: opts.Marks}}, sinceRead: map[rssd.Stub]rssd.Change{},
	}
	marksRead := make(chan error, 1)
	go func() {
		_, err := m.marks.Refresh()
		marksRead <- err
	}()
	if !opts.canStartWithoutFeeds() {
		feeds, err := m.reader.Feeds()
		if err != nil {
			return nil, err
		}
		m.directory = newDirectory(feeds)
	}
	m.tag, err = m.directory.findTag(opts.Tag)
	if err != nil {
		return nil, err
	}
	m.saved = newSavedSearches(m.marks.SavedSearches())
	start := scope{tag: m.tag}
	if opts.Feed != "" {
		start, m.focus = scope{feed: opts.Feed}, entriesPane
	}
	if strings.HasPrefix(opts.Feed, savedSign) {
		if start, err = m.saved.find(opts.Feed); err != nil {
			return nil, err
		}
	}
	m.arrange(start)
	m.handle(m.relist()())
	m.fail(opts.Warning)
	m.noteTrouble(<-marksRead)
	m.saves.marker.version = m.marks.Version()
	return m, nil
}

// manyFeeds is how many take so long to read that the entries are shown first.
const manyFeeds = 2000

// canStartWithoutFeeds reports whether they are many, and the list does not depend on them.
func (opts Options) canStartWithoutFeeds() bool {
	if opts.Feed != "" || opts.Tag != "" || opts.Settings.Only == settings.Unread {
		return false
	}
	names, _ := opts.Reader.FeedNames()
	return len(names) >= manyFeeds
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.firstSurvey(), nextTick()) }

func (m *model) firstSurvey() tea.Cmd {
	if m.directory.isMissing() {
		return m.noteChange(changedMsg{feeds: everyFeed()})
	}
	return m.startSurvey(survey{count: true})
}

// A tickMsg keeps relative dates true, and brings in marks made elsewhere.
type tickMsg struct{}

func nextTick() tea.Cmd {
	return tea.Tick(2*time.Second, func(time.Time) tea.Msg { return tickMsg{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmds := []tea.Cmd{m.handle(msg)}
	m.prepareScreen()
	for len(m.held) > 0 && !m.isBusy() {
		input := m.held[0]
		m.held = m.held[1:]
		cmds = append(cmds, m.takeInput(input))
		m.prepareScreen()
	}
	return m, tea.Batch(append(cmds, m.keepListFresh())...)
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg, tea.PasteMsg:
		return m.takeOrHold(msg)
	case changedMsg:
		return m.noteChange(msg)
	case surveyMsg:
		return m.takeSurvey(msg)
	case countedMsg:
		return m.takeCounted(msg)
	case listedMsg:
		return m.takeListed(msg)
	case savedMsg:
		return m.takeSaved(msg)
	case foundMsg:
		return m.takeFound(msg)
	case returnedMsg:
		m.away = false
		msg.then(msg.err)
	case feedsToPollMsg:
		m.refresh.feeds = int(msg)
	case refreshedMsg:
		m.takeRefreshed(msg)
	case tickMsg:
		return tea.Batch(m.refreshMarks(), nextTick())
	case error:
		m.fail(msg)
	default: // the prompt's own
		return m.takeInput(msg)
	}
	return nil
}

// prepareScreen scrolls the cursors into sight, and loads what the screen now shows.
func (m *model) prepareScreen() {
	l := m.layout()
	if l.feeds.height > 0 {
		m.feeds = m.feeds.scrolled(len(m.scopes), l.feeds.height)
	}
	if l.entries.height > 0 && !l.shortList { // so that the list comes back as it was
		m.entries = m.entries.scrolled(len(m.list.stubs), l.entries.height)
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
		m.message = m.look(0).Paint(view.Red, explain(err))
	}
}

// explain returns an error as a line to show. That of a query is its cause alone,
// so that the choices fit.
func explain(err error) string {
	var mistake *rssd.QueryError
	if errors.As(err, &mistake) {
		err = mistake.Err
	}
	return cli.SafeLine(err.Error())
}
