package identity

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// A history holds the revisions of each entry, by its id. A poll of it gives
// each item as "title|author|body", or as a body alone.
type history struct {
	revisions map[string][]entry.Entry
	rules     Rules
	now       time.Time
	files     []entry.Enclosure // of every item
	source    string            // the source hash of every item
}

func newHistory(rules Rules, items ...string) *history {
	h := &history{revisions: map[string][]entry.Entry{}, rules: rules, now: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)}
	h.poll(items...)
	return h
}

func (h *history) Head(e *entry.Entry, revision int) (entry.Entry, bool) { return h.Whole(e, revision) }

func (h *history) Whole(e *entry.Entry, revision int) (entry.Entry, bool) {
	return h.revisions[e.ID][revision-1], true
}

// poll returns what became of each item: a reason, "edit", "waits" or "suppressed",
// or "-" if it is new or unchanged.
func (h *history) poll(items ...string) string {
	var plan Plan
	verdicts := make([]string, len(items))
	for i, text := range items {
		parts := strings.Split("Title||"+text, "|")
		parts = parts[len(parts)-3:]
		e := entry.Entry{ID: fmt.Sprint(i), ContentHash: text, Updated: h.now}
		e.Title, e.Authors = parts[0], strings.Fields(parts[1])
		e.Enclosures, e.SourceHash = h.files, h.source
		e.ContentHash += fmt.Sprint(h.files)
		e.Body, _ = semantic.FromHTML(parts[2], "https://site.example/")
		stored := h.revisions[e.ID]
		e.Revision, verdicts[i] = len(stored)+1, "-"
		if len(stored) > 0 {
			plan.Known = append(plan.Known, &stored[len(stored)-1])
		}
		if len(stored) == 0 || stored[len(stored)-1].ContentHash != e.ContentHash {
			plan.Writes = append(plan.Writes, e)
		}
	}
	Judge(&plan, h, h.rules, h.now)
	note := func(e entry.Entry, verdict string) {
		var i int
		fmt.Sscan(e.ID, &i)
		verdicts[i] = verdict
	}
	for _, e := range plan.Writes {
		h.revisions[e.ID] = append(h.revisions[e.ID], e)
		if e.Revision > 1 {
			note(e, cmp.Or(string(e.Minor), "edit"))
		}
	}
	for _, e := range plan.Paced {
		note(e, "waits")
	}
	for _, e := range plan.Suppressed {
		note(e, "suppressed")
	}
	return strings.Join(verdicts, " ")
}

func TestOneChange(t *testing.T) {
	ignore := []*regexp.Regexp{regexp.MustCompile(`Sponsor: \w+`), regexp.MustCompile(`\(\d+ new\)`), regexp.MustCompile(`^Ad: .*\.$`)}
	for _, c := range []struct{ before, after, want string }{
		{`It's "so"...||Wait -- no`, "It’s “so”…||Wait—no", "form"},
		{"<p>Mind the gap.</p>", "<h2>Mind</h2><ul><li>the <b>g</b>ap .</li></ul>", "form"},
		{"Caf\u00e9 co\u00adop", "Cafe\u0301\u00a0coop", "form"},
		{"雨が降る", "雨が<br>降る", "form"},
		{`<a href="/a">See</a> http://www.site.example/a`, `<a href="/b">See</a> https://site.example/a`, "form"},
		{`<img src="a.jpg" alt="Old">Rain`, `<img src="b.jpg" alt="New">Rain`, "form"},
		{"Call f(x)", "Call <code>f(x)</code>", "form"},
		{"It went on [...]", "It went on…", "form"},
		{"It went on (…)", "It went on […]", "form"},
		{"他说……", "他说...", "form"},
		{"It's", "Itʼs", "form"},
		{"<h2>Rain</h2><p>All day<br>long</p>", "RainAll daylong", "form"},
		{"<h2>Rain</h2><p>All day</p>", "RainAllday", "edit"},
		{"<p>1</p><p>2</p>", "12", "edit"},
		{"The 1st", "The 1<sup>st</sup>", "form"},
		{`<img src="/a.png">`, `<img src="https://cdn.example/site/a.png?v=2">`, "form"},
		{`<img src="/a.png">`, `<img src="/b.png">`, "edit"},
		{`<img src="/a.png" title="Ha">`, `<img src="/a.png" title="Ho">`, "edit"},
		{`<img src="a.jpg" alt="Holt">Rain`, `<img src="//cdn.example/a.jpg?w=9" alt="Holte">Rain`, "edit"},
		{`<img src="a.jpg" title="Holt">Rain`, `<img src="a.jpg" title="Holte">Rain`, "edit"},
		{`<img src="a.jpg" alt="It's">Rain`, `<img src="a.jpg" alt="It’s" title="New">Rain`, "form"},
		{`<img src="a.jpg" alt="Sponsor: Acme">Rain`, `<img src="a.jpg" alt="Sponsor: Bolt">Rain`, "ignored"},
		{"<table><tr><td>a<td>b<td>c<tr><td>7<td>X<td></table>", "<table><tr><td>a<td>b<td>c<tr><td>7<td><td>X</table>", "edit"},
		{"<table><tr><td>X<td><tr><td><td>X</table>", "<table><tr><td><td>X<tr><td>X<td></table>", "edit"},
		{"<table><tr><td>a b<td>c<tr><td>d<td>e</table>", "<table><tr><td>a<td>b c<tr><td>d<td>e</table>", "edit"},
		{"<table><tr><td>a<td>b<tr><td>c<td>d</table>", "<table><tr><th>a<th>b<th><tr><td><b>c</b><td>d<td></table>", "form"},
		{"<table><tr><td>a<td>b<tr><td>c<td>d</table>", "<p>a b</p><p>c d</p>", "form"},
		{"6′ long", "6″ long", "edit"},
		{`6' long`, `6" long`, "edit"},
		{"f′(x)", "f″(x)", "edit"},
		{`'Tall', at 6'2", in the 90's`, "“Tall”, at 6′2″, in the 90’s", "form"},
		{"He was there", "He <del>was there</del>", "edit"},
		{"<s>He was</s> there", "He <s>was there</s>", "edit"},
		{"<pre>a\nb</pre>", "<pre>a\n  b</pre>", "edit"},
		{"<code>a - b</code>", "<code>a -b</code>", "edit"},
		{"102", "10<sup>2</sup>", "edit"},
		{"It is now here", "It is nowhere", "edit"},
		{"It was -5", "It was 5", "edit"},
		{"Let's eat, Gran", "Let's eat Gran", "edit"},
		{"The polish", "The Polish", "edit"},
		{"Dog bites man", "Man bites dog", "edit"},
		{"Title|Desk|Rain", "Title|Night|Rain", "edit"},
		{"Points: 12", "Points: 13", "edit"},
		{"Tea. Sponsor: Acme", "<b>Tea</b>. Sponsor: Bolt", "ignored"},
		{"<p>Tea.</p><p>Ad: Acme.</p><p>Cake.</p>", "<p>Tea.</p><p>Ad: Bolt.</p><p>Cake.</p>", "ignored"},
		{"<p>Bad Ad: Acme.</p>", "<p>Bad Ad: Bolt.</p>", "edit"},
		{"Forum (2 new)||Tea", "Forum||Tea", "ignored"},
		{"Tea. Sponsor: Acme", "Milk. Sponsor: Bolt", "edit"},
	} {
		if got := newHistory(Rules{Ignore: ignore}, c.before).poll(c.after); got != c.want {
			t.Errorf("%q to %q is %s, want %s", c.before, c.after, got, c.want)
		}
	}
}

// each fills a template's %s with the topic of each of n posts.
func each(n int, template string) []string {
	var items []string
	for _, topic := range strings.Fields("apples bridges candles drums engines ferries gardens harbours islands jackets kettles ladders")[:n] {
		items = append(items, strings.ReplaceAll(template, "%s", topic))
	}
	return items
}

// but replaces the first items.
func but(items []string, first ...string) []string { return append(first, items[len(first):]...) }

func TestChangesAmongOthers(t *testing.T) {
	const plain, votes = "<p>All about %s.</p>", "<p>All about %s.</p><p>1 vote, 999 views</p>"
	const footer = plain + "<p>Join us.</p>"
	const moreVotes = "<p>All about %s.</p><p>2 votes, 1,003 views</p>"
	const allSitewide, allButTheFirst = "sitewide sitewide sitewide sitewide sitewide", "edit sitewide sitewide sitewide sitewide"
	for name, c := range map[string]struct {
		before, after []string
		want          string
	}{
		"a figure in two entries":  {each(5, votes), but(each(5, votes), each(2, moreVotes)...), "edit edit - - -"},
		"a figure in three":        {each(5, votes), but(each(5, votes), each(3, moreVotes)...), "counter counter counter - -"},
		"a logo's caption":         {each(5, `%s<img src="a.png" alt="Logo">`), each(5, `%s<img src="a.png" alt="Our logo">`), allSitewide},
		"a footer and a caption":   {but(each(5, plain), `A.<img src="a.png" alt="Holt">`), but(each(5, footer), `A.<img src="a.png" alt="Holte"><p>Join us.</p>`), allButTheFirst},
		"too few for counters":     {each(3, votes), each(3, moreVotes), "edit edit edit"},
		"a figure beside them":     {but(each(4, votes), "<p>12 hurt.</p><p>1 vote, 9 views</p>"), but(each(4, moreVotes), "<p>21 hurt.</p><p>3 votes, 9 views</p>"), "edit counter counter counter"},
		"a figure in titles":       {each(4, "Part 1||%s"), each(4, "Part 2||%s"), "edit edit edit edit"},
		"one reply, two replies":   {each(4, "<p>%s</p><p>1 reply</p>"), each(4, "<p>%s</p><p>2 replies</p>"), "counter counter counter counter"},
		"a score below zero":       {each(4, "<p>%s</p><p>Score: 1</p>"), each(4, "<p>%s</p><p>Score: -2</p>"), "counter counter counter counter"},
		"bare figures":             {each(4, "<p>%s</p><p>1</p>"), each(4, "<p>%s</p><p>2</p>"), "edit edit edit edit"},
		"figures in a table":       {each(4, "<table><tr><td>%s<td>€1<tr><td>a<td>b</table>"), each(4, "<table><tr><td>%s<td>€2<tr><td>a<td>b</table>"), "edit edit edit edit"},
		"ten counters in a line":   {each(5, "<p>%s</p><p>Votes: 1 2 3 4 5 6 7 8 9 10 0</p>"), each(5, "<p>%s</p><p>Votes: 2 3 4 5 6 7 8 9 10 11 0</p>"), "counter counter counter counter counter"},
		"a row of data":            {each(5, "<p>%s</p><p>Tide: 1 2 3 4 5 6 7 8 9 10 11</p>"), each(5, "<p>%s</p><p>Tide: 2 3 4 5 6 7 8 9 10 11 12</p>"), "edit edit edit edit edit"},
		"an author among counters": {each(6, "Title|Desk|"+votes), but(each(6, "Title|Desk|"+moreVotes), each(1, "Title|Night|"+moreVotes)...), "edit counter counter counter counter counter"},

		"a renamed author":            {each(5, "Title|admin|%s"), but(each(5, "Title|Desk|%s"), "Title|Desk|pears"), allButTheFirst},
		"only four":                   {each(4, plain), each(4, footer), "edit edit edit edit"},
		"only half":                   {each(10, plain), but(each(10, plain), each(5, footer)...), "edit edit edit edit edit - - - - -"},
		"a footer":                    {each(5, plain), each(5, footer), allSitewide},
		"a footer is replaced":        {each(5, footer), each(5, "<p>Hello.</p>"+plain+"<p>Pay us.</p>"), allSitewide},
		"a footer with the title":     {each(5, "On %s||Text."), each(5, "On %s||Text. The post On %s is ours."), allSitewide},
		"a footer beside counters":    {each(5, votes), each(5, moreVotes+"<p>Join us.</p>"), allSitewide},
		"a suffix to titles":          {each(5, "%s||Text"), each(5, "%s - The Site||Text"), allSitewide},
		"a footer and a correction":   {each(5, plain), but(each(5, footer), "<p>All about apples.</p><p>We were wrong.</p><p>Join us.</p>"), allButTheFirst},
		"a tag line and a correction": {each(5, "On %s"), but(each(5, "On %s via us"), "On apples. We were wrong via us"), allButTheFirst},
		"a footer and a swap":         {each(5, plain), but(each(5, footer), "<p>about All apples.</p><p>Join us.</p>"), allButTheFirst},
		"summaries get shorter":       {each(5, "On %s and what they co… Read more"), each(5, "On %s and wh [...] Read more"), allSitewide},
		"summaries become whole":      {each(5, "First."), each(5, "<p>First.</p><p>Then %s.</p>"), allSitewide},
		"a cut and a correction":      {each(5, "On %s and more…"), but(each(5, "On %s and…"), "On pears and…"), allButTheFirst},
		"one note on a few, as the site moves": {
			each(5, `<a href="/a">%s.</a>`), but(each(5, `<a href="/b">%s.</a>`), each(2, `<a href="/b">%s.</a> It was a cable.`)...), "edit edit form form form",
		},
	} {
		if got := newHistory(Rules{}, c.before...).poll(c.after...); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// A site's software seldom changes one thing alone, and authors go on editing meanwhile.
func TestCutsAndFooters(t *testing.T) {
	const all = "sitewide sitewide sitewide sitewide sitewide"
	const credit = "<p>The post On %s appeared first on Our Site.</p>"
	longTitle := strings.Repeat("長い題名", 15) + "%s"
	for name, c := range map[string]struct{ before, after string }{
		"a credit is reworded":         {"On %s||<p>Why %s?</p>" + credit, "On %s||<p>Why %s?</p><p>The post On %s first appeared on Our Site.</p>"},
		"a credit opens the body":      {"On %s||<p>Why %s?</p>", "On %s||" + "<p>On %s is ours.</p><p>Why %s?</p>"},
		"a cut above a credit":         {"On %s||<p>Why %s? Ask %s.</p>" + credit, "On %s||<p>Why %s?</p>" + credit},
		"a cut above a link":           {"<p>Of %s and more %s</p><a href=/a>Continue reading...</a>", "<p>Of %s and</p><a href=/a>Continue reading...</a>"},
		"a cut above a long credit":    {longTitle + "||%sが降る[…]<p>投稿 " + longTitle + " は当サイトより。</p>", longTitle + "||%sが降るので傘を[…]<p>投稿 " + longTitle + " は当サイトより。</p>"},
		"a cut before a link":          {"Of %s and more %s <a href=/a>Read on</a>", "Of %s and <a href=/a>Read on</a>"},
		"a cut with no ellipsis":       {"%sが降る", "%sが降るので傘を"},
		"titles made from their posts": {"Of %s an||Of %s and %s.", "Of %s and %s||Of %s and %s."},
	} {
		if got := newHistory(Rules{}, each(5, c.before)...).poll(each(5, c.after)...); got != all {
			t.Errorf("%s: %s", name, got)
		}
	}

	type pair = [2]string
	for name, c := range map[string]struct {
		changes []pair
		want    string
	}{
		"a longer headline":        {[]pair{{"Man held||Text", "Man held and freed||Text"}}, "edit"},
		"words after an ellipsis":  {[]pair{{"We waited... and all died.", "We waited, and none died."}}, "edit"},
		"a postscript":             {[]pair{{"<p>It is safe</p>", "<p>It is safe</p><p>edit: it is not</p>"}}, "edit"},
		"a trailing thought":       {[]pair{{"It is safe.", "It is safe. Or so we thought..."}}, "edit"},
		"two updates":              {[]pair{{"Down.", "Down. Mended."}, {"Slow.", "Slow. We lost data."}}, "edit edit"},
		"a cut within a sentence":  {[]pair{{"It is a lo", "It is a long way"}}, "sitewide"},
		"a word after an ellipsis": {[]pair{{"Well... he is guilty.", "Well... he is free."}}, "edit"},
		"an update above a footer": {[]pair{{"<p>Up.</p><p>Join us.</p>", "<p>Up.</p><p>Down.</p><p>Join us.</p>"}}, "edit"},
		"two cuts with a link":     {[]pair{{"A lo… Read on", "A long way… Read on"}, {"Fa… Read on", "Far off… Read on"}}, "sitewide sitewide"},
		"a cut at a full stop":     {[]pair{{"Rain. Then su…", "Rain."}}, "sitewide"},
		"a full stop among cuts":   {[]pair{{"Rain.", "Rain. Sun"}, {"A lo", "A long"}, {"Fa", "Far"}}, "sitewide sitewide sitewide"},
	} {
		before, after := each(6, `<a href="/old">%s.</a>`), each(6, `<a href="/new">%s.</a>`)
		for i, change := range c.changes {
			before[i], after[i] = change[0], change[1]
		}
		got := newHistory(Rules{}, before...).poll(after...)
		if want := c.want + strings.Repeat(" form", 6-len(c.changes)); got != want {
			t.Errorf("%s, as the site moves: %s, want %s", name, got, want)
		}
	}
}

func TestAFooterThatComesBackIsNoEditOfLaterPosts(t *testing.T) {
	h := newHistory(Rules{}, each(5, "%s.")...)
	h.poll(each(5, "%s. Join us.")...)
	h.poll(each(6, "%s.")...)
	if got, want := h.poll(each(6, "%s. Join us.")...), "flap flap flap flap flap sitewide"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestAFewSitewideChangesDoNotWaitUntilTheyLookLikeEdits(t *testing.T) {
	h := newHistory(Rules{PaceMinor: true}, each(6, "%s.")...)
	h.poll(but(each(6, "%s."), "<b>apples.</b>")...)
	h.poll(each(6, "%s. Jion us.")...)
	for range 2 {
		if got := h.poll(each(6, "%s. Join us.")...); strings.Contains(got, "edit") {
			t.Error(got)
		}
	}
}

func BenchmarkJudgeMuchCode(b *testing.B) {
	body := strings.Repeat("<code>a+b</code>, ", 20_000) + strings.Repeat("<code>a +b</code>, ", 20_000)
	for b.Loop() {
		newHistory(Rules{}, body).poll(body + "<hr>")
	}
}

func TestChangesInTurn(t *testing.T) {
	type step struct {
		after      time.Duration
		text, want string
	}
	link := func(n int, text string) string { return fmt.Sprintf(`<a href="/%d">%s</a>`, n, text) }
	for name, steps := range map[string][]step{
		"flaps": {{0, "B", "edit"}, {0, "A", "edit"}, {0, "B", "flap"}, {0, "<b>A</b>", "flap"}, {0, "C", "edit"}, {day, "B", "edit"}},
		"flaps have an allowance of their own": {
			{0, "B", "edit"}, {0, "A", "edit"}, {0, "B", "flap"}, {0, "A", "flap"}, {0, "B", "flap"},
			{0, "A", "waits"}, {4 * time.Hour, "A", "flap"}, {16 * time.Hour, "B", "flap"}, {4*time.Hour - 1, "A", "waits"}, {1, "A", "flap"},
			{0, "B", "waits"}, {0, "C", "edit"},
		},
		"ever longer waits": {
			{0, link(1, "A"), "form"}, {0, link(2, "A"), "form"},
			{time.Hour - 1, link(3, "A"), "waits"}, {1, link(3, "A"), "form"},
			{4*time.Hour - 1, link(4, "A"), "waits"}, {1, link(4, "A"), "form"},
			{16 * time.Hour, link(5, "A"), "form"}, {64 * time.Hour, link(6, "A"), "form"},
			{7*day - 1, link(7, "A"), "waits"}, {1, link(7, "A"), "form"}, {7 * day, link(8, "A"), "form"},
			{0, link(9, "B"), "edit"},
		},
		"minor revisions leave room for edits": {
			{0, "B", "edit"}, {0, link(1, "B"), "form"}, {0, "C", "edit"}, {0, link(1, "C"), "form"}, {0, "D", "edit"},
			{day - 1, "E", "suppressed"}, {1, "E", "edit"},
		},
		"a clock that was ahead": {{0, link(1, "A"), "form"}, {0, link(2, "A"), "form"}, {-365 * day, link(3, "A"), "form"}},
	} {
		h := newHistory(Rules{MaxRevisions: 3, PaceMinor: true}, "A")
		for i, s := range steps {
			h.now = h.now.Add(s.after)
			if got := h.poll(s.text); got != s.want {
				t.Errorf("%s, step %d: %s, want %s", name, i+1, got, s.want)
			}
		}
	}
}

func TestACounterIsKnownFromEarlierPolls(t *testing.T) {
	items := each(5, "<p>%s</p><p>Score: 1</p>")
	h := newHistory(Rules{}, items...)
	for i, s := range []struct {
		after time.Duration
		item  int
		want  string
	}{
		{0, 0, "edit"}, {0, 0, "edit"}, {0, 0, "edit"}, {day, 1, "edit"}, {day, 2, "edit"}, // corrections, now and then
		{0, 3, "edit"}, {0, 4, "counter"}, {0, 3, "counter"}, {7 * day, 0, "counter"},
	} {
		h.now = h.now.Add(s.after)
		items[s.item] = strings.Replace(items[s.item], "Score: ", "Score: 1", 1)
		if got := strings.Fields(h.poll(items...))[s.item]; got != s.want {
			t.Errorf("step %d: %s, want %s", i+1, got, s.want)
		}
	}
}

func TestEnclosuresHaveAnAllowanceUnlessMostChange(t *testing.T) {
	for items, want := range map[int]string{1: "form form form form waits ", 5: "form form waits waits waits "} {
		h, got := newHistory(Rules{MaxRevisions: 4, PaceMinor: true}, each(items, "%s")...), ""
		for n := range 5 {
			h.files = []entry.Enclosure{{URL: fmt.Sprintf("https://site.example/%d.mp3", n)}}
			got += strings.Fields(h.poll(each(items, "%s")...))[0] + " "
		}
		if got != want {
			t.Errorf("%d items: %s, want %s", items, got, want)
		}
	}
}

func TestTheFirstPollAfterAnImport(t *testing.T) {
	for _, c := range []struct{ copy, item, want string }{
		{"It is safe.", "<b>It</b> is safe!", "import"},
		{"It is safe.", "<p>News.</p><p>It is safe. Go.</p>", "import"},
		{"<p>It is safe. Go.</p><p>Share</p>", "It is safe.", "import"},
		{"It is sa… <a href=/a>Read on</a>", "It is safe to go.", "import"},
		{"RainAll day", "<h2>Rain</h2>All day", "import"},
		{"Made up||Rain", "|Desk|Rain", "import"},
		{"12 were hurt.", "21 were hurt.", "edit"},
		{"Dog bites man", "Man bites dog", "edit"},
		{"Well... he is guilty.", "Well, he is free.", "edit"},
		{"It is safe.", "Retracted.", "edit"},
		{"Man held||Text", "Man held and freed||Text", "edit"},
	} {
		h := newHistory(Rules{Backfilled: true})
		h.source = backfillSource
		h.poll(c.copy)
		if got := h.poll(c.item); got != c.want {
			t.Errorf("%q to %q is %s, want %s", c.copy, c.item, got, c.want)
		}
	}
}

func TestOneSitewideChangeADayDoesNotWait(t *testing.T) {
	h := newHistory(Rules{PaceMinor: true}, each(5, "%s")...)
	var got []string
	for _, template := range []string{"<b>%s</b>", "<i>%s</i>", "Title|Desk|%s", "Title|Night|%s"} {
		got = append(got, strings.Fields(h.poll(each(5, template)...))[0])
	}
	if diff := gocmp.Diff([]string{"form", "form", "sitewide", "waits"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAMinorRevisionKnowsTheLastEdit(t *testing.T) {
	h := newHistory(Rules{}, "A")
	var got []entry.Edit
	start := h.now
	for i, text := range []string{"<b>A</b>", "B", "<b>B</b>", "<i>B</i>"} {
		h.now = start.Add(time.Duration(i) * time.Hour)
		h.poll(text)
		got = append(got, h.revisions["0"][i+1].LastEdit())
	}
	edit := entry.Edit{Revision: 3, Time: start.Add(time.Hour)}
	if diff := gocmp.Diff([]entry.Edit{{}, edit, edit, edit}, got); diff != "" {
		t.Error(diff)
	}
}

func TestARenameAcrossAPodcast(t *testing.T) {
	var before, after []string
	for n := range 7 {
		before, after = append(before, fmt.Sprintf("Episode %d||Bees.", n)), append(after, fmt.Sprintf("S1 Ep %d||Bees.", n))
	}
	for _, c := range []struct{ before, after, want string }{
		{"Episode 18||This is Episode 18 of ours.", "S1 Ep 18||This is Episode 18 of ours.", "sitewide"},
		{"Episode 18: Ants||In Episode 18, ants.", "S1 Ep 18: Ants||In S1 Ep 18, ants.", "sitewide"},
		{"Episode 18||Ants.", "S2 Ep 18||Ants.", "sitewide"},
		{"Episode 18: 1 ant||Ants.", "S1 Ep 18: 1 ant||Ants.", "sitewide"},
		{"Episode 18: 5 ants||Ants.", "S1 Ep 18: 6 ants||Ants.", "edit"},
		{"Episode 18||Ants.", "S1 Ep 18||Wasps.", "edit"},
	} {
		got := newHistory(Rules{}, append(before, c.before)...).poll(append(after, c.after)...)
		if want := strings.Repeat("sitewide ", 7) + c.want; got != want {
			t.Errorf("%q: got %q, want %q", c.after, got, want)
		}
	}
}
