package tui

import (
	"cmp"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd/cmd/rss/internal/settings"
)

// newModel returns as soon as it has what the first frame shows. Sorting and
// counting the rest of a large archive takes as long again.
func newModel(opts Options, now func() time.Time) (*model, error) {
	m := &model{reader: opts.Reader, settings: opts.Settings, now: now, only: showAll, prompt: newPrompt()}
	newest, whole := make(chan archive, 1), make(chan archiveMsg, 1)
	go func() {
		whole <- loadArchive(opts.Reader, func(a archive) {
			if opts.Feed == "" && opts.Settings.Sort == settings.Newest {
				newest <- a
			}
		})
	}()
	m.fail(cmp.Or(m.marks.open(opts.Marks), opts.Warning))

	select {
	case m.archive = <-newest:
		m.rest = sync.OnceValue(func() archiveMsg { return <-whole })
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
	rest := m.rest
	if rest == nil {
		return nextMinute()
	}
	return tea.Batch(nextMinute(), func() tea.Msg {
		rest()
		return listedMsg{}
	})
}

// finishStart waits for the whole archive, so that no key acts on a part of it.
func (m *model) finishStart() {
	if rest := m.rest; rest != nil {
		m.rest = nil
		m.takeArchive(rest())
	}
}
