package tui

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func TestTriage(t *testing.T) {
	for keys, want := range map[string][]string{
		"<Space>":                             {" reader ", "› +Foxes", "4 unread"},
		"ljj<Space>":                          {" reader ", "› +✎ Prices", "4 unread"},
		"lmm<Space><Space>":                   {"› +Straße", "1 unread"},
		"G" + strings.Repeat("<Space>", 3):    {"›The Blog +2", "› +Foxes"},
		strings.Repeat("<Space>", 6):          {"Nothing is unread", "!●"},
		"<Space>m":                            {" reader ", "● +Foxes", "›● +Episode"},
		"<Space>m<Space>":                     {"› +✎ Prices", "3 unread"},
		"<Space>q":                            {" entries "},
		"lmm":                                 {"3 unread", "3/5"},
		"lmmu":                                {"Undid marking 1 entry as read", "›● +Episode", "All feeds +4"},
		"lmsuuu":                              {"nothing to undo", "!★", "All feeds +5"},
		"lmA":                                 {"Marked 4 entries as read; u undoes that", "!●"},
		"lmAu":                                {"All feeds +4", `│ +Foxes`},
		"lm:catchup<Enter>Au":                 {"All feeds +4"},
		"lGmmk<S-Tab>":                        {"3/5"},
		"4jm":                                 {"Marked 3 entries as read", "›Town News +2", "The Blog +│", "#Go +│"},
		"4jmkm":                               {"Marked 3 entries as unread", "All feeds +5"},
		"mkm":                                 {"Nothing here is unread", "!●"},
		"j":                                   {"#Go · 3 unread", "Foxes", "!Episode"},
		":tag go<Enter>":                      {`\A›#Go +3 .*\n The Blog`, "!Town News", "!#work", "!Episode"},
		":tag go<Enter>:tag<Enter>":           {"›All feeds", "Episode"},
		":tag go<Enter><Esc>":                 {"All feeds", "›#Go", "Town News"},
		":tag go<Enter>:e news<Enter>":        {"All feeds", "›Town News"},
		`:tag "work"<Enter>`:                  {"#work · 3 unread"},
		":tag #work<Enter>":                   {"#work · 3 unread"},
		":only Unread<Enter>":                 {"only unread"},
		":tag wrok<Enter>":                    {`no feed has the tag "wrok" \(did you mean "work"\?\)`},
		":e town<Enter>":                      {"›Town News"},
		"/town<Enter>":                        {"›Town News"},
		":filter costs<Enter>":                {"filter costs", "1/2", "!Episode"},
		":filter costs<Enter>j<Esc>":          {"!filter", "3/5", "›● ✎ Prices"},
		":filter costs<Enter>A<Esc>":          {"3 unread"},
		":filter costs<Enter>/r&d<Enter>":     {"no match"},
		":filter wolf<Enter>":                 {"No entry here matches wolf. Esc ends"},
		":only unread<Enter>":                 {"!Down", "Town News"},
		":only unread<Enter>3jm":              {"!The Blog +[0-9]* │", "!#Go", "›Town News"},
		":only unread<Enter>G:catchup<Enter>": {"›Town News +│"},
		":only unread<Enter>Aru":              {"All feeds +5", "● +Episode", "5 entries"},
		":only unread<Enter>3jmkm":            {"Marked 2 entries as read", "!as unread"},
		"l/euros<Enter><Space>":               {" reader ", "nine euros"},
		":set only=starred<Enter>":            {"No entry here is starred"},
	} {
		t.Run(keys, func(t *testing.T) {
			atOnce := newDriver(t).start(90, 24)
			atOnce.slow = true
			atOnce.press(keys).finish()
			if d := newDriver(t).start(90, 24).press(keys).see(want...); d.frame() != atOnce.frame() {
				t.Errorf("typed at once, the keys give:\n%s", atOnce.frame())
			}
		})
	}
}

func TestSpacePagesThroughALongEntry(t *testing.T) {
	d := newDriver(t)
	d.tree.Put(d.tree.Post("blog", 9, "Long", strings.Repeat("<p>More.</p>", 12)+"<p>The end.</p>"))
	d.start(80, 24).press("<Space>").see(" 0%", "!The end")
	d.press("<Space>").see("100%", "The end", "5 unread")
	d.press("<Space>").see("Findings", "4 unread")
}

func TestQQuitsFromTheLists(t *testing.T) {
	for keys, quits := range map[string]bool{"q": true, "lq": true, "llq": false, "llqq": true, "ll?qq": false, "ll?:q<Enter>": true} {
		if d := newDriver(t).start(80, 24).press(keys); (len(d.sent) > 0) != quits {
			t.Errorf("%s: sent %q", keys, d.sent)
		}
	}
}

func TestKeysAfterQuittingLoseNoMark(t *testing.T) {
	d := newDriver(t).start(80, 24)
	d.slow = true
	d.press("lmmqqA").see("Saving the marks")
	for _, cmd := range d.pending[len(d.pending)-3:] {
		if cmd != nil {
			t.Fatalf("before the marks are saved, got %T", cmd())
		}
	}
	d.finish().start(80, 24).see("3 unread")
}

func TestLeaveEndsAFilterFirst(t *testing.T) {
	d := newDriver(t)
	d.opts.Keys = map[string]settings.Binding{"q": {Action: "leave"}}
	d.start(80, 24).press(":filter costs<Enter><Enter>q").see("filter costs", " entries ")
	d.press("q").see("!filter", "1/5").press("q").see(" feeds ")
}

func TestAStarFromElsewhereJoinsTheList(t *testing.T) {
	d := newDriver(t).start(80, 24)
	first := d.m.current()
	d.press(":only starred<Enter>")
	if _, _, err := rssd.NewMarks(d.opts.Reader, d.opts.Settings.Marks).SetAll(rssd.MarkStar, listOf(first)); err != nil {
		t.Fatal(err)
	}
	d.pending = append(d.pending, d.m.refreshMarks())
	d.finish().see("★ +Foxes")
}

func TestRetiredFeeds(t *testing.T) {
	d := newDriver(t).addPosts("abandoned", 2)
	retired := entry.Feed{Name: "abandoned", Title: "Abandoned", Tags: []string{"go", "old"}, State: entry.Retired}
	d.tree.Write(storefs.FeedFile("abandoned"), retired.XML())
	d.start(80, 24).see("All feeds +5", "(?i)#go +3", "!#old", `Town News +2 .*\n Abandoned +2`, "Post 1")
	d.press(strings.Repeat("<Space>", 6)).see("Nothing is unread", "Abandoned +2")
	d.press(":only unread<Enter>").see("No entry here is unread")
	d.press("hG<Space>").see("Abandoned · retired", "› +Post 1")
}

func TestFeedsWithOneTitleAreToldApart(t *testing.T) {
	d := newDriver(t)
	d.tree.Feed(entry.Feed{Name: "news", Title: "The Blog"}, 2, nil)
	d.start(160, 24).see(`The Blog \(blog\) +3`, `The Blog \(news\) +2`)
}

func TestStartingNarrowed(t *testing.T) {
	d := newDriver(t).start(80, 24).press("lm")
	d.opts.Tag, d.opts.Settings.Only = "WORK", settings.Unread
	d.start(80, 24).see("#work · only unread · 2 unread", "!Foxes", "!Town News")
}

func TestWhatWasReadStaysListedWhenNewsArrives(t *testing.T) {
	d := newDriver(t).start(80, 24).press(":only unread<Enter>lmm")
	d.tree.Put(d.tree.Post("blog", 9, "Just in", ""))
	d.send(changedMsg{feeds: feedSet{"blog": true}}).see("Just in", "Foxes", "4/6")
	d.press("r").see("!Foxes", "2/4")
}

func TestEscAbandonsASlowFilter(t *testing.T) {
	d := newDriver(t).start(80, 24)
	d.slow = true
	d.press(":filter costs<Enter>").see("Searching for costs").press("<Esc>").finish().see("1/5")
	d.slow = true
	d.press(":filter costs<Enter>A<Esc>").see("Searching for costs").press("<Esc>").finish().see("1/5", "5 unread")
}

func TestOnlyChangedOpensNoFileBesideTheKeys(t *testing.T) {
	d := newDriver(t)
	tree := watchedTree{os.DirFS(d.tree.Root), map[string]bool{}}
	d.opts.Reader = rssd.NewReader(tree)
	d.start(80, 24).press("A")
	clear(tree.opened)
	d.slow = true
	d.press(":only changed<Enter>")
	if len(tree.opened) > 0 {
		t.Errorf("opened %v", tree.opened)
	}
}

func TestASmallWindowIsAsGoodAsTheWholeList(t *testing.T) {
	const reach = 16
	whole := newDriver(t).addPosts("posts", 120)
	keys := rapid.SampledFrom(strings.Fields(`j k 9j 9k 40j 40k G gg 70G 30J m <Space> <Tab> <Esc> /110<Enter> /7<Enter> n N
		:set␣sort=oldest<Enter> :set␣sort=newest<Enter> A u`))
	rapid.Check(t, func(rt *rapid.T) {
		part := *whole
		for _, d := range []*driver{whole, &part} {
			d.opts.Settings.Marks = t.TempDir()
			d.start(160, 7).press("l")
		}
		part.m.reach = reach
		part.press("r")
		for _, key := range rapid.SliceOfN(keys, 6, 6).Draw(rt, "keys") {
			key = strings.ReplaceAll(key, "␣", " ")
			whole.press(key)
			part.press(key)
			if key == "u" && whole.m.current() != part.m.current() {
				return // the cursor goes back only to an entry in the window
			}
			state := func(m *model) string { return fmt.Sprint(m.current(), m.entryRow(), m.length(), m.counts, m.message) }
			if got, want := state(part.m), state(whole.m); got != want || len(part.m.list.stubs) > 3*reach {
				rt.Fatalf("after %s, with %d entries held:\n%s\nwant\n%s", key, len(part.m.list.stubs), got, want)
			}
		}
	})
}

func TestKeysAsTheyAreBound(t *testing.T) {
	d := newDriver(t)
	d.opts.Keys = map[string]settings.Binding{
		"n": {Action: "next-unread"}, "q": {Action: "leave"}, "g": {Action: "first"}, "A": {Action: "none"}, "U": {Action: "undo"},
		"u": {Action: "links"}, "J": {Action: "next-feed"}, "t": {Action: "tag"}, "ctrl+l": {Action: "only-unread"}, "b": {Run: "true %u"},
	}
	d.start(80, 70).press("?").see(`^ n Tab +next-unread`, `^ b +run +true %u$`, `^ g Home +first`, "!^ A ", "also bind next-entry, catchup, next-match", "q back")
	d.press("qlnn").see("3/5").press("g").see("1/5").press("A").see("5 unread")
	d.press(":catchup<Enter>").see("U undoes").press("U<Enter>J").see("›#Go", " entries ")
	d.press("tw<Tab><Enter>").see("#work · 2 unread").press("<C-l>").see("only unread", "1/2")
	d.press("<Enter>qq").see(" feeds ").press("q")
	if want := []string{fmt.Sprintf("%T {}", tea.QuitMsg{})}; !slices.Equal(d.sent, want) {
		t.Errorf("sent %q", d.sent)
	}
}

func TestAnUnknownAction(t *testing.T) {
	err := CheckKeys(map[string]settings.Binding{"n": {Action: "next-unraed", Source: "rss.toml"}})
	if want := `rss.toml: [keys] "n": there is no action "next-unraed" (did you mean "next-unread"?)`; fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestTheManualHasEveryAction(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/tui.md")
	for _, a := range actions() {
		if !strings.Contains(string(manual), "`"+a.name+"`") {
			t.Errorf("%s is missing (%v)", a.name, err)
		}
	}
}

func TestTheKeysForNewsboatCanBeBound(t *testing.T) {
	manual, _ := os.ReadFile("../../../../docs/newsboat.md")
	_, block, _ := strings.Cut(string(manual), "```toml")
	block, _, _ = strings.Cut(block, "```")
	d := newDriver(t)
	d.tree.Write("rss.toml", []byte(block))
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("RSS_CONFIG", "")
	config, err := settings.Load(d.tree.Root)
	if err != nil {
		t.Fatal(err)
	}
	d.opts.Keys = config.Keys
	d.start(80, 24).press("n<Enter>nqN").see("4 unread", "›● ✎ Prices", " entries ")
}

func TestAGapInTheEventsReloadsAllFeeds(t *testing.T) {
	before := rssd.Event{Seq: 7}
	for event, want := range map[*rssd.Event]changedMsg{
		{Seq: 8, Kind: rssd.EntryNew, Feed: "blog"}:      {feeds: feedSet{"blog": true}},
		{Seq: 8, Kind: rssd.FeedUnchanged, Feed: "blog"}: {polled: 1},
		{Seq: 9, Kind: rssd.FeedUnchanged, Feed: "blog"}: {feeds: everyFeed(), polled: 1},
	} {
		if got := changeOf(*event, before); !reflect.DeepEqual(got, want) {
			t.Errorf("%d %s: got %v, want %v", event.Seq, event.Kind, got, want)
		}
	}
}
