package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/internal/when"
)

// savedSearches are rows of the feeds pane. They are counted apart from the feeds,
// since a search can take long, and no key waits for that.
type savedSearches struct {
	all      []rssd.SavedSearch
	counts   map[string]map[string]rssd.Count // by name, and as [rssd.Overview.Count] gives them
	trouble  map[string]error                 // of those that cannot be counted
	due      int                              // how many are to be counted again, in turn
	counting bool
	turn     int // the search that was counted last
}

func newSavedSearches(all []rssd.SavedSearch) savedSearches {
	return savedSearches{all: all, counts: map[string]map[string]rssd.Count{}, trouble: map[string]error{}, turn: -1}
}

// find takes a name, or the start of one, with its sign.
func (s savedSearches) find(typed string) (scope, error) {
	var names []string
	for _, search := range s.all { // sorted, so a whole name comes first
		if strings.HasPrefix(strings.ToLower(savedSign+search.Name), strings.ToLower(typed)) {
			return scope{saved: search.Name}, nil
		}
		names = append(names, savedSign+search.Name)
	}
	return scope{}, fmt.Errorf("there is no saved search %s%s", typed, cli.Suggest(typed, names))
}

// count returns that of any row.
func (m *model) count(s scope) (_ rssd.Count, known bool) {
	if s.saved != "" {
		return m.saved.counts[s.saved][""], m.saved.counts[s.saved] != nil
	}
	return m.counts[s], m.counts != nil
}

// A countedMsg brings the counts of a saved search, or else why there are none.
type countedMsg struct {
	name   string
	counts map[string]rssd.Count
	err    error
}

// countSaved counts the next saved search that is due. They take turns, so that
// each count appears when it is ready.
func (m *model) countSaved() tea.Cmd {
	s := &m.saved
	if s.counting || s.due == 0 || len(s.all) == 0 {
		return nil
	}
	s.turn, s.due, s.counting = (s.turn+1)%len(s.all), s.due-1, true
	name, overview := s.all[s.turn].Name, m.marks.Overview()
	return func() tea.Msg {
		counts, err := overview.Count(savedSign + name)
		if counts == nil {
			return countedMsg{name: name, err: err}
		}
		return countedMsg{name: name, counts: counts}
	}
}

func (m *model) takeCounted(msg countedMsg) tea.Cmd {
	m.saved.counts[msg.name], m.saved.trouble[msg.name], m.saved.counting = msg.counts, msg.err, false
	return tea.Batch(m.goToScope(m.scope()), m.countSaved())
}

// noteSearches takes in the searches that were saved or removed, here or elsewhere.
func (m *model) noteSearches() tea.Cmd {
	all := m.marks.SavedSearches()
	if slices.Equal(all, m.saved.all) {
		return nil
	}
	m.saved.all = all
	if len(m.source().searches()) > 0 { // they may name one of them
		return tea.Batch(m.goToScope(m.scope()), m.relistNearby())
	}
	return m.goToScope(m.scope())
}

// changeQueries saves a search or a mute, and then says what was done.
func (m *model) changeQueries(change func(*rssd.Marks) (done string, _ error)) tea.Cmd {
	var done string
	return m.enqueue(markJob{
		do: func(k *marker) (_ marking, err error) {
			done, err = change(k.marks)
			return marking{}, err
		},
		then: func() tea.Cmd {
			m.say("%s", done)
			return m.relistNearby()
		},
	})
}

// save gives a name to all that selects the list.
func (m *model) save(name string) (tea.Cmd, error) {
	name = strings.TrimPrefix(name, savedSign)
	c, verb := m.source().choice, "Saved"
	var parts []string
	switch {
	case c.feed != "":
		parts = []string{"feed:" + quoted(c.feed)}
	case c.tag != "":
		parts = []string{"tag:" + quoted(c.tag)}
	case c.saved != "":
		parts = []string{savedSign + c.saved}
	}
	for _, old := range m.saved.all {
		if strings.EqualFold(old.Name, name) {
			if verb = "Replaced"; old.Name == c.saved { // it cannot name itself
				parts = []string{old.Query}
			}
		}
	}
	if c.only != settings.All {
		parts = append(parts, "is:"+string(c.only))
	}
	if c.filter != "" {
		parts = append(parts, c.filter)
	}
	query := allOf(parts)
	switch {
	case name == "":
		return nil, errors.New(":save takes a name")
	case query == "":
		return nil, errors.New("there is nothing to save: narrow the list with :filter first")
	}
	return m.changeQueries(func(marks *rssd.Marks) (string, error) {
		return fmt.Sprintf("%s %s%s: %s", verb, savedSign, name, query), marks.SaveSearch(name, query)
	}), nil
}

// allOf writes several searches as one.
func allOf(searches []string) string {
	if len(searches) == 1 {
		return searches[0]
	}
	var parts []string
	for _, text := range searches {
		if strings.Count(text, `"`)%2 == 1 && strings.Contains(" "+text, ` "`) { // a phrase that ran to the end
			text += `"`
		}
		if strings.Contains(text, "OR") {
			text = "(" + text + ")"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

func quoted(value string) string {
	if strings.ContainsAny(value, " \t()") {
		return `"` + value + `"`
	}
	return value
}

// mute lists the mutes if it is given no query.
func (m *model) mute(typed string) (tea.Cmd, error) {
	if typed == "" {
		var queries []string
		for _, mute := range m.marks.Mutes() {
			queries = append(queries, mute.Query)
		}
		m.say("Muted: %s", cmp.Or(strings.Join(queries, " · "), "nothing"))
		return nil, nil
	}
	query, until, ending := typed, time.Time{}, ""
	if before, span, found := strings.Cut(" "+typed, " --for"); found {
		var err error
		if until, err = when.MuteEnd(strings.Trim(span, "= "), m.now()); err != nil {
			return nil, fmt.Errorf("--for%s: %w, after the query", span, err)
		}
		query, ending = strings.TrimSpace(before), " until "+m.look(0).FullDate(until)
	}
	if err := m.check(query); err != nil {
		return nil, err
	}
	m.say("Muting…")
	return m.changeQueries(func(marks *rssd.Marks) (string, error) {
		if err := marks.Mute(query, until); err != nil {
			return "", err
		}
		hidden, _ := marks.CountMuted(rssd.Mute{Query: query}) // the counts tell of errors
		return fmt.Sprintf("Muted %s%s. That hides %s.", query, ending, cli.Count(hidden, "unread entry", "unread entries")), nil
	}), nil
}

func (m *model) unmute(typed string) (tea.Cmd, error) {
	if typed == "" {
		return nil, errors.New(":unmute takes the query of a mute; :mute lists them")
	}
	return m.changeQueries(func(marks *rssd.Marks) (string, error) { return "Unmuted " + typed, marks.Unmute(typed) }), nil
}
