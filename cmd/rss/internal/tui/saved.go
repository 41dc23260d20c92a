package tui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
)

// savedSearches are rows of the feeds pane. They are counted apart from the feeds,
// since a search can take long, and no key waits for that.
type savedSearches struct {
	all      []rssd.SavedSearch
	counts   map[string]map[string]rssd.Count // by name, and as [rssd.Reader.Count] gives them
	trouble  map[string]error                 // of those that cannot be counted
	counting bool
	waiting  feedSet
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

// A countedMsg brings the counts of the saved searches.
type countedMsg struct {
	counts  map[string]map[string]rssd.Count
	trouble map[string]error
}

// countSaved counts the saved searches again in some feeds.
func (m *model) countSaved(feeds feedSet) tea.Cmd {
	s := &m.saved
	s.waiting = s.waiting.union(feeds)
	if s.counting || len(s.waiting) == 0 || len(s.all) == 0 {
		return nil
	}
	feeds, s.waiting, s.counting = s.waiting, nil, true
	reader, marks, names, all, known := m.reader, m.marks, m.directory.namesIn(feeds), s.all, s.counts
	return func() tea.Msg {
		msg := countedMsg{map[string]map[string]rssd.Count{}, map[string]error{}}
		for _, search := range all {
			q, before := scope{saved: search.Name}.query(), known[search.Name]
			if q.Marks = marks; before != nil {
				q.Feeds = names
			}
			if counts, err := reader.Count(q); counts == nil {
				msg.trouble[search.Name] = err
			} else {
				msg.counts[search.Name] = updated(before, counts, feeds)
			}
		}
		return msg
	}
}

// updated returns counts by feed in which those of some feeds are fresh.
func updated(before, fresh map[string]rssd.Count, feeds feedSet) map[string]rssd.Count {
	counts := maps.Clone(fresh)
	for feed, c := range before {
		if feed != "" && !feeds.has(feed) {
			counts[feed], counts[""] = c, plus(counts[""], c)
		}
	}
	return counts
}

func (m *model) takeCounted(msg countedMsg) tea.Cmd {
	m.saved.counts, m.saved.trouble, m.saved.counting = msg.counts, msg.trouble, false
	return tea.Batch(m.goToScope(m.scope()), m.countSaved(nil))
}

// noteSearches takes in the searches that were saved or removed, here or elsewhere.
func (m *model) noteSearches() tea.Cmd {
	all := m.marks.Searches()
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
func (m *model) changeQueries(change func(*rssd.Marks) error, done string) tea.Cmd {
	return m.enqueue(markJob{
		do: func(k *marker) (marking, error) { return marking{feeds: everyFeed()}, change(k.marks) },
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
	return m.changeQueries(func(marks *rssd.Marks) error { return marks.SaveSearch(name, query) },
		fmt.Sprintf("%s %s%s: %s", verb, savedSign, name, query)), nil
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
	query, until, ending := typed, time.Time{}, ":unmute ends that"
	if before, span, found := strings.Cut(" "+typed, " --for"); found {
		length, err := rssd.ParseInterval(strings.Trim(span, "= "))
		if err != nil || length <= 0 {
			return nil, fmt.Errorf("--for%s: want a time such as 12h, 7d or 2w, after the query", span)
		}
		until = m.now().Add(length)
		query, ending = strings.TrimSpace(before), "that ends "+m.look(0).FullDate(until)
	}
	if err := m.check(query); err != nil {
		return nil, err
	}
	return m.changeQueries(func(marks *rssd.Marks) error { return marks.Mute(query, until) }, "Muted "+query+"; "+ending), nil
}

func (m *model) unmute(typed string) (tea.Cmd, error) {
	if typed == "" {
		return nil, errors.New(":unmute takes the query of a mute; :mute lists them")
	}
	return m.changeQueries(func(marks *rssd.Marks) error { return marks.Unmute(typed) }, "Unmuted "+typed), nil
}
