package tui

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
)

// TestFrames holds whole screens. UPDATE=1 writes them anew.
func TestFrames(t *testing.T) {
	var got strings.Builder
	for _, c := range []struct {
		width, height int
		keys          string
	}{
		{80, 16, ""}, {80, 16, "3j"}, {80, 16, "l2j<Enter>sd"}, {80, 60, "?"},
		{200, 10, "l:links<Enter>"}, {36, 7, "l"}, {36, 7, "l<Enter>"},
	} {
		fmt.Fprintf(&got, "== %dx%d %q\n%s\n", c.width, c.height, c.keys, newDriver(t).start(c.width, c.height).press(c.keys).frame())
	}
	if os.Getenv("UPDATE") != "" {
		os.WriteFile("testdata/frames.txt", []byte(got.String()), 0o666)
	}
	want, _ := os.ReadFile("testdata/frames.txt")
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestKeys(t *testing.T) {
	for keys, want := range map[string][]string{
		"lG":                                   {"5/5", "›● +A note with"},
		"lGgg":                                 {"1/5"},
		"l99j2k":                               {"3/5"},
		"l4G":                                  {"4/5"},
		"l:2<Enter>":                           {"2/5"},
		"l3<Esc>j":                             {"2/5"},
		"l<C-d><C-d><C-u>":                     {"2/5"},
		"l<Enter>":                             {" reader ", "4 unread", "› +Foxes"},
		"l<Enter>hh":                           {" feeds "},
		"lmsmk":                                {"3 unread", "› ★ +Episode"},
		"lmkm":                                 {"5 unread"},
		"lJJK":                                 {" reader ", "3 unread", "› +Episode"},
		"ld":                                   {"has not been edited"},
		":only starred<Enter>d":                {"there is no entry here"},
		"l3Gdd":                                {" entries ", "!five"},
		"?<Esc>":                               {" feeds "},
		"<Tab>":                                {"1/5"},
		"ljmkk<Tab>":                           {"3/5", "4 unread"},
		"l<Enter><Tab>":                        {"› +Episode", "3 unread"},
		"4j:catchup<Enter>l<Tab>":              {"›Town News", "›● +Episode", "2 unread"},
		":catchup<Enter><Tab>":                 {"Nothing is unread"},
		":e ne<Enter>":                         {"Town News", "1/2", "!Foxes"},
		":e b<Tab>":                            {"^:e blog$"},
		":e news<Enter>:e<Enter>":              {"All feeds · 5 unread"},
		":e blgo<Enter>":                       {`no feed "blgo" \(did you mean "blog"\?\)`},
		":e down<Enter>sdoy<Enter>":            {"This feed is failing: 404"},
		":only edited<Enter>l":                 {"1/1", "only edited", "Prices"},
		":only starred<Enter>":                 {"No entry here is starred"},
		"lm:only unread<Enter>mkr":             {"1/4", "› +Episode"},
		"lj:set sort=oldest<Enter>0":           {"4/5", "›● +Episode"},
		":set width=20<Enter>":                 {"│ https://example.org/$", "^width=20$"},
		":set date_format=%d.%m.<Enter>":       {`Foxes +The Blog +05\.01\.`},
		":set width=wide<Enter>":               {`width cannot be "wide"`},
		":set<Enter>":                          {"^width=80 browser= sort=newest"},
		":lnks<Enter>":                         {`unknown command "lnks" \(did you mean "links"\?\)`},
		":open 3<Enter>":                       {"there is no link 3: the entry has 2 links"},
		":x<BS><BS>j":                          {"›#Go"},
		"/new<Enter>":                          {"›Town News"},
		"/euros<Enter>":                        {" entries ", "3/5"},
		"l/COSTS<Enter>":                       {"1/5"},
		"l/costs<Enter>n":                      {"3/5"},
		"l/costs<Enter>nn":                     {"›● +Foxes", "round the end"},
		"lG/costs<Enter>GN":                    {"3/5"},
		"l/costs -fox<Enter>":                  {"3/5"},
		`:filter fox<Enter>/"costs<Enter>`:     {"!no match"},
		`:filter "costs<Enter>/fox<Enter>`:     {"!no match"},
		"l/wolf<Enter>":                        {"no match for wolf"},
		"l<Enter>/euros<Enter>":                {" reader ", "nine euros", "3 unread"},
		":set sort=oldest<Enter>l/s<Enter>ggn": {"2/5"},
	} {
		t.Run(keys, func(t *testing.T) { newDriver(t).start(90, 13).press(keys).see(want...) })
	}
}

func TestEscAndAKeyAtOnce(t *testing.T) {
	escJ := tea.KeyPressMsg{Code: 'j', Mod: tea.ModAlt}
	escShiftG := tea.KeyPressMsg{Code: 'g', ShiftedCode: 'G', Mod: tea.ModAlt | tea.ModShift}
	d := newDriver(t).start(80, 24)
	d.press("l/fox").send(escJ).see(" entries ", "2/5")
	d.press("<Enter>").send(escShiftG).see(" entries ", "5/5")
	d.press("/red fox").send(tea.KeyPressMsg{Code: tea.KeyBackspace, Mod: tea.ModAlt}).see("^/red$")
}

func TestANarrowWindowStillSaysWhy(t *testing.T) {
	d := newDriver(t).start(40, 12).see(`^ feeds  5 unread +\? help$`)
	d.press("3j").see("^ feeds  404 Not Found")
	d.press("l").see("^ This feed is failing: 404 Not Found$", `^ \(since 2025-01-06 12:00\)$`)
	d.press(":e<Enter>:only starred<Enter>").see("No entry here is starred")
}

func TestALongTitleLeavesRoomInTheStatusLine(t *testing.T) {
	d := newDriver(t)
	d.tree.Feed(entry.Feed{Name: "news", Title: strings.Repeat("Town News ", 10)}, 2, nil)
	d.start(80, 24).press("G").see("Town News Town News Town … · 2 unread")
}

func TestSearchInALongEntry(t *testing.T) {
	d := newDriver(t)
	filler := strings.Repeat("<p>More.</p>", 20)
	d.tree.Put(d.tree.Post("blog", 9, "Long", filler+"<p>First owl.</p>"+filler+"<p>Second owl.</p>"+filler))
	d.start(80, 24).press("l/owl<Enter>").see("First owl").press("<Enter>n").see("Second owl", "!First").press("N").see("First owl")
	if !strings.Contains(d.m.View().Content, "\x1b[7mowl") {
		t.Error("the match is not highlighted")
	}
	d.start(40, 10).press("l/owl<Enter>").see(" entries ", "!First").press("<Enter>").see("First owl")
}

func TestAnEntryThatWasDeletedSaysSo(t *testing.T) {
	d := newDriver(t).start(80, 24)
	if err := os.Remove(filepath.Join(d.tree.Root, d.m.list.stubs[1].Path())); err != nil {
		t.Fatal(err)
	}
	d.press("lj").see("This entry has been deleted. r looks")
}

func TestAMissingRevisionIsNoDeletedEntry(t *testing.T) {
	d := newDriver(t).start(200, 24).press("l3G")
	first := d.m.current()
	first.Revision = 1
	if err := os.Remove(filepath.Join(d.tree.Root, first.Path())); err != nil {
		t.Fatal(err)
	}
	d.press("d").see(`\.r1\.xml`, "!has been deleted")
}

func TestASearchBlocksNoKey(t *testing.T) {
	d := newDriver(t).start(80, 24)
	d.slow = true
	d.press("l/euros<Enter>").see("Searching for euros").press("j").see("2/5").finish().see("2/5")

	d.slow = true
	d.press("n<Enter>").see("!reader").finish().see(" reader ", "› +✎ Prices", "4 unread")
}

func TestOpenAndYank(t *testing.T) {
	d := newDriver(t)
	opened := filepath.Join(t.TempDir(), "opened")
	d.opts.Settings.Browser = settings.Browser(`sh -c 'echo "$1" >> "$0"' "` + opened + `"`)
	d.start(80, 24).press("lo:open 2<Enter>1y").see("Copied https://example.org/one")
	if got, _ := os.ReadFile(opened); string(got) != "https://example.org/blog/5\nhttps://example.org/two\n" {
		t.Errorf("opened %q", got)
	}
	if want := []string{"tea.setClipboardMsg https://example.org/one"}; !slices.Equal(d.sent, want) {
		t.Errorf("sent %q", d.sent)
	}
	d.press(":set browser=false<Enter>o").see("the browser false failed")
}

func TestQuittingWaitsForTheMarks(t *testing.T) {
	d := newDriver(t).start(80, 24)
	d.slow = true
	d.press("lmmsmkmq").finish()
	if len(d.sent) != 1 || !strings.HasPrefix(d.sent[0], "tea.QuitMsg") {
		t.Errorf("sent %q", d.sent)
	}
	d.start(80, 24).see("3 unread", "●★✎ Prices")
}

func TestMarksAreSavedTogetherAndUndoneOneByOne(t *testing.T) {
	d := newDriver(t).start(80, 24).press("l")
	d.slow, d.pending = true, nil
	d.press("m")
	d.m.saves.jobs = append(d.m.saves.jobs, markJob{how: rssd.MarkRead, entry: d.m.current()})
	saved := d.m.saves.start()().(savedMsg)
	if saved.jobs != 2 || saved.count != 2 {
		t.Errorf("one save did %d jobs, and marked %d entries", saved.jobs, saved.count)
	}
	d.slow, d.pending = false, nil
	d.send(saved).see("3 unread").press("u").see("All feeds +4", "›● +Episode 4").press("u").see("All feeds +5", "›● +Foxes")
}

func TestMarksAreSeenThatAnotherUserOfThemSets(t *testing.T) {
	d := newDriver(t).start(80, 24)
	d.opts.Marks.Set(rssd.MarkRead, d.m.current())
	d.pending = append(d.pending, d.m.refreshMarks())
	d.finish().see("4 unread")
}

func TestMarksOfAnotherProgramAreKept(t *testing.T) {
	d := newDriver(t).start(80, 24)
	other := *d
	other.start(80, 24).press("lGm")
	d.press("lm").see("3 unread")
	other.press("km")
	d.pending = append(d.pending, d.m.refreshMarks())
	d.finish().see("2 unread")
}

func TestReadingAnEditedEntryAgainIsRecorded(t *testing.T) {
	d := newDriver(t).start(80, 24).press("lG<Enter>")
	edited := d.tree.Edit(d.tree.Post("blog", 1, "", ""), 10, "<p>Corrected.</p>")
	for _, want := range []int{1, 2} {
		if got := d.start(80, 24).m.marks.Seen(edited); got != want {
			t.Errorf("revision %d was seen, want %d", got, want)
		}
		d.press("lG<Enter>")
	}
}

func TestUnreadableMarks(t *testing.T) {
	d := newDriver(t)
	os.WriteFile(d.opts.Settings.Marks, []byte("damaged"), 0o600)
	d.start(80, 24).see("cannot read the marks").press("l<Enter>").see("cannot read the marks", "›● +Foxes", "Findings")
}

func TestADamagedEntry(t *testing.T) {
	d := newDriver(t)
	d.tree.Write(d.tree.Put(d.tree.Post("blog", 9, "Torn", "")).Path(), []byte("<entry"))
	d.start(200, 24).press("l<Enter>").see(`\(damaged\) torn`, "torn.r1.xml: ", "Foxes").press("J").see("Findings")
}

func TestLiveUpdatesLeaveTheCursorOnItsEntry(t *testing.T) {
	d := newDriver(t).addPosts("posts", 40).start(80, 24).press(":e posts<Enter>20G")
	row := func() int { return strings.Count(strings.Split(d.frame(), "›●")[0], "\n") }
	before := row()
	d.tree.Put(d.tree.Post("posts", 9, "Just in", ""))
	d.tree.Put(d.tree.Post("added", 8, "A new feed", ""))
	d.tree.Edit(d.tree.Post("posts", -20, "Post 20", ""), 10, "<p>Corrected.</p>")
	d.send(changedMsg{feeds: feedSet{"posts": true, "added": true}}).see("›posts +41", " added +1", "›● ✎ Post 20", "21/41", "Corrected")
	if row() != before {
		t.Errorf("the cursor went from row %d to %d", before, row())
	}

	d.press(":e<Enter>").see(`›● +Just in.*\n.*A new feed.*\n.*Foxes`)
	os.RemoveAll(filepath.Join(d.tree.Root, "store/posts"))
	d.send(changedMsg{feeds: feedSet{"posts": true}}).see("!posts", "1/6")
}

func TestChangesDuringAReloadAreNotLost(t *testing.T) {
	d := newDriver(t).start(80, 24)
	_, reload := d.m.Update(changedMsg{feeds: feedSet{"blog": true}})
	stale := reload()
	for _, feed := range []string{"blog", "news"} {
		d.tree.Put(d.tree.Post(feed, 9, "Late in "+feed, ""))
		d.send(changedMsg{feeds: feedSet{feed: true}})
	}
	d.send(stale).see("Late in blog", "Late in news")
}

func TestFollowGathersEvents(t *testing.T) {
	for log, want := range map[string]changedMsg{
		`{"seq":1,"event":"entry.new","feed":"a"} {"seq":2,"event":"feed.unchanged","feed":"b"} {"seq":3,"event":"feed.poll-failed","feed":"c"}`: {feedSet{"a": true, "c": true}, 2},
		`{"seq":1,"event":"daemon.started"} {"seq":2,"event":"entry.new","feed":"a"}`:                                                            {everyFeed(), 0},
		`{"seq":1,"event":"entry.new","feed":"a"} {"seq":3,"event":"feed.unchanged","feed":"b"}`:                                                 {everyFeed(), 1},
	} {
		if diff := cmp.Diff([]tea.Msg{want}, followed(t, log), cmp.AllowUnexported(changedMsg{})); diff != "" {
			t.Error(diff)
		}
	}
}

// followed returns what follow makes of events that have spaces between them.
func followed(t *testing.T, log string) (got []tea.Msg) {
	synctest.Test(t, func(t *testing.T) {
		tree := fstest.MapFS{"var/events.jsonl": {Data: []byte(strings.ReplaceAll(log, " ", "\n") + "\n")}}
		ctx, cancel := context.WithTimeout(t.Context(), 10*settleTime)
		defer cancel()
		follow(ctx, rssd.NewReader(tree), rssd.Event{}, func(msg tea.Msg) { got = append(got, msg) })
	})
	return got
}

func TestAGapInTheLogReloadsEveryFeed(t *testing.T) {
	for seq, want := range map[int][]string{2: {"!Untold", "2 unread"}, 3: {"Untold", "3 unread"}} {
		d := newDriver(t).start(80, 24).press(":e news<Enter>")
		d.tree.Put(d.tree.Post("news", 9, "Untold", ""))
		for _, msg := range followed(t, fmt.Sprintf(`{"seq":1,"event":"entry.new","feed":"down"} {"seq":%d,"event":"feed.unchanged","feed":"blog"}`, seq)) {
			d.send(msg)
		}
		d.see(want...)
	}
}

// A watchedTree records which entries are opened.
type watchedTree struct {
	fs.FS
	opened map[string]bool
}

func (w watchedTree) Open(name string) (fs.File, error) {
	if strings.Contains(name, "/entries/") {
		w.opened[name] = true
	}
	return w.FS.Open(name)
}

func TestALargeArchiveOpensOnlyWhatIsShown(t *testing.T) {
	d := newDriver(t).addPosts("posts", 600)
	tree := watchedTree{os.DirFS(d.tree.Root), map[string]bool{}}
	d.opts.Reader = rssd.NewReader(tree)
	d.start(200, 11).see("Foxes", "Post 5")
	if len(tree.opened) != 10 {
		t.Errorf("opened %d entries for 10 rows", len(tree.opened))
	}
	d.press("lG").see("605/605", "605 unread", "›● +Post 600")
}

func TestStartingInAFeedOrInNothing(t *testing.T) {
	d := newDriver(t)
	d.opts.Feed = "news"
	d.start(80, 24).see(" entries +Town News", "!Foxes")
	d.opts.Feed, d.opts.Reader = "", rssd.NewReader(fstest.MapFS{"store": {Mode: fs.ModeDir}})
	d.start(80, 24).press("jlG<Enter><Tab>/a<Enter>nJ").see("Nothing is stored yet")
}

func TestAnyKeysAtAnySizeFillTheScreenAndNoMore(t *testing.T) {
	d := newDriver(t).addPosts("posts", 30)
	d.tree.Put(d.tree.Post("blog", 9, "日本語 \u009b31m\u202e 👩‍🔬", "<pre>a\tb\u009d</pre><p><a href='/"+strings.Repeat("long", 60)+"'>x</a></p>"))
	d.tree.Feed(entry.Feed{Name: "posts", Title: "日本 \u009b31m\u202e", Tags: []string{"a\tb\u009d"}}, 30, nil)
	keys := rapid.SampledFrom(strings.Fields(`j k h l G gg 7 <C-d> <C-b> <Enter> <Esc> <Tab> J K d m s ? n N r q : / A u <Space> <S-Tab>
		:tag␣go<Enter> :filter␣post<Enter>
		/o<Enter> :links<Enter> :only␣unread<Enter> :only<Enter> :e␣down<Enter> :set␣width=1<Enter> :set␣sort=oldest<Enter>`))
	rapid.Check(t, func(t *rapid.T) {
		d.start(80, 24)
		for range 12 {
			size := tea.WindowSizeMsg{Width: rapid.IntRange(1, 220).Draw(t, "width"), Height: rapid.IntRange(1, 40).Draw(t, "height")}
			d.send(size).press(strings.ReplaceAll(keys.Draw(t, "keys"), "␣", " "))
			lines := strings.Split(d.m.View().Content, "\n")
			tooWide := slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > size.Width })
			if len(lines) != size.Height || tooWide || strings.ContainsAny(d.m.View().Content, "\t\u009b\u009d\u202e") {
				t.Fatalf("at %v:\n%s", size, d.frame())
			}
		}
	})
}

func TestAnyValueOfNoColorCounts(t *testing.T) {
	t.Setenv("TERM", "xterm")
	t.Setenv("TTY_FORCE", "1") // has Bubble Tea take a buffer for a terminal
	blue := regexp.MustCompile(`\x1b\[([0-9]+;)*34[;m]`)
	for value, want := range map[string]bool{"": true, "1": false, "yes": false, "0": false} {
		t.Setenv("NO_COLOR", value)
		var screen strings.Builder
		m := newDriver(t).start(80, 24).m
		_, err := tea.NewProgram(m, environment(), tea.WithInput(strings.NewReader("q")), tea.WithOutput(&screen), tea.WithWindowSize(80, 24)).Run()
		if err != nil || !strings.Contains(screen.String(), "Foxes") || blue.MatchString(screen.String()) != want {
			t.Errorf("NO_COLOR=%s: %v, %q", value, err, &screen)
		}
	}
}

func TestAmongManyFeedsTheEntriesComeFirst(t *testing.T) {
	d := newDriver(t)
	for n := range manyFeeds {
		if err := os.MkdirAll(filepath.Join(d.tree.Root, "store", fmt.Sprint("z", n), "entries"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	d.slow = true
	d.start(80, 24).press("jl").see("Foxes +blog", "!The Blog", "›All feeds")
	d.finish().see("Foxes +The Blog", "›#Go", " entries ")
}
