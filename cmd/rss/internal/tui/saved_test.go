package tui

import (
	"testing"

	"github.com/rssd-dev/rssd"
)

func TestQueriesSavedSearchesAndMutes(t *testing.T) {
	const saved = ":filter fox OR euros<Enter>:save x<Enter><Esc>"
	for keys, want := range map[string][]string{
		":filter fox OR euros<Enter>":                           {"1/2"},
		":filter fox OR euros<Enter>/episode<Enter>":            {"no match"},
		":filter fox<Enter>/euros OR episode<Enter>":            {"no match"},
		"l/was:five<Enter>":                                     {"3/5"},
		"/title:episode OR title:blog<Enter>":                   {"›All feeds", "2/5"},
		":filter fox<Enter>:filter is:unraed<Enter>":            {"unraed.*unread", "!Episode"},
		":filter is:edted<Enter>:<Up><BS><BS><BS>ited<Enter>":   {"1/1", "Prices"},
		"/is:unraed<Enter>":                                     {"(?s)unraed.*is:unread.*is:muted"},
		":filter is:unread<Enter>msu":                           {"Foxes"},
		saved:                                                   {"@x +2"},
		saved + "ggm":                                           {"@x +1"},
		saved + ":e @<Tab><Enter>":                              {"›@x", "1/2", "@x · 2 unread"},
		saved + "hjm":                                           {"All feeds +3", "@x +│"},
		saved + ":e @y<Enter>":                                  {"no saved search @y"},
		saved + ":e @x<Enter>:filter -fox<Enter>:save x<Enter>": {"Replaced @x", "@x +1"},
		":e news<Enter>:only unread<Enter>:save x<Enter>":       {"feed:news is:unread", "@x +2"},
		":tag go<Enter>:filter fox OR episode<Enter>:save x<Enter>:e @x<Enter><Esc>": {"@x +1", "1/1"},
		":save x<Enter>":                     {"nothing to save"},
		":filter fox<Enter>:save a/b<Enter>": {"cannot name a search"},
		":mute episode<Enter>":               {"All feeds +4", "Episode 4", "That hides 1 unread entry"},
		":filter feed:nope<Enter>":           {`feed "nope"`, "Foxes"},
		":filter fox<Enter>:save x<Enter>:filter @x a<Enter>:save x<Enter>": {"circle", "@x +1"},
		":mute episode<Enter>l<Tab>":                                        {"3/5"},
		":mute episode<Enter>l3G<S-Tab>":                                    {"1/5"},
		":mute fox<Enter><Space>":                                           {"› +Episode 4"},
		":mute feed:news<Enter>:e news<Enter><Tab>":                         {"›The Blog"},
		":only unread<Enter>l:mute fox<Enter>":                              {"!Foxes", "›● +Episode"},
		":only unread<Enter>:mute fox<Enter>:unm<Tab><Enter>":               {"Foxes", "All feeds +5"},
		":mute fox<Enter>:mute<Enter>":                                      {"^Muted: fox$"},
		":mute fox --for=7d<Enter>":                                         {"Muted fox until 2025-01-18"},
		":mute fox --for 3m<Enter>":                                         {"min for minutes", "All feeds +5"},
		":mute fox --for 7<Enter>":                                          {"want a time", "All feeds +5"},
		":mute fox --for soon<Enter>":                                       {"soon", "All feeds +5"},
		":mute is:unraed<Enter>":                                            {"(?s)unraed.*is:unread.*is:muted"},
	} {
		t.Run(keys, func(t *testing.T) { newDriver(t).start(100, 24).press(keys).see(want...) })
	}
}

func TestEveryStartOfAQueryCanBeEntered(t *testing.T) {
	const query = `-(title:"brown fox" OR is:read) since:7d @x`
	d := newDriver(t).start(100, 24)
	for end := range len(query) + 1 {
		d.press(":filter "+query[:end]+"<Enter>/"+query[:end]+"<Enter>n<Esc><Esc>:filter<Enter>").see("Foxes", "Prices")
	}
}

func TestWhatIsReadStaysInASearchForUnreadEntries(t *testing.T) {
	d := newDriver(t).start(100, 24).press(":filter is:unread<Enter>mm")
	d.tree.Put(d.tree.Post("blog", 9, "Just in", ""))
	d.send(changedMsg{feeds: feedSet{"blog": true}}).see("Just in", "Foxes", "Episode", "4/6").press("r").see("!Foxes", "2/4")
}

func TestSavedSearchesAreCountedAfterTheFirstFrame(t *testing.T) {
	d := newDriver(t)
	elsewhere := rssd.NewMarks(d.opts.Reader, d.opts.Settings.Marks)
	if err := elsewhere.SaveSearch("costs", "costs"); err != nil {
		t.Fatal(err)
	}
	d.slow = true
	d.start(100, 24).see("@costs +│").finish().see("@costs +2")
	d.tree.Put(d.tree.Post("news", 9, "It costs", ""))
	d.send(changedMsg{feeds: feedSet{"news": true}}).see("@costs +3")

	d.opts.Feed = "@costs"
	d.start(100, 24).see("›@costs", "1/3")
	elsewhere.SaveSearch("costs", "euros")
	d.pending = append(d.pending, d.m.refreshMarks())
	d.finish().see("@costs +1", "1/1")
	elsewhere.RemoveSearch("costs")
	d.pending = append(d.pending, d.m.refreshMarks())
	d.finish().see("!@costs", "›All feeds", "1/6")
}
