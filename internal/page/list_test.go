package page

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

const town = "https://town.example"

var notices = []string{1: "The footbridge reopens", "Library hours for summer", "Market moves to the square", "Lantern walk in November"}

// each repeats markup for the given notices, with # as the number and @ as the title.
func each(markup string, numbers ...int) (all string) {
	for _, n := range numbers {
		all += strings.NewReplacer("#", fmt.Sprint(n), "@", notices[n]).Replace(markup)
	}
	return all
}

func townPage(main string) []byte {
	menu := "<ul>"
	for word := range strings.FieldsSeq("home about contact council services parking waste jobs") {
		menu += `<li><a href="/` + word + `">` + word + ` and more</a></li>`
	}
	return []byte("<title>Town news</title><nav>" + menu + "</ul></nav><div>" + menu + "</ul></div><main>" + main + "</main><footer>" + menu + "</ul></footer>")
}

func listOf(main string, o Options) ([]string, error) {
	p, err := List(townPage(main), "text/html", town+"/news", o)
	var lines []string
	for _, it := range p.Items {
		lines = append(lines, lineOf(it))
	}
	return lines, err
}

func lineOf(it entry.Item) string {
	day := ""
	if !it.Published.IsZero() {
		day = it.Published.Format(time.DateOnly)
	}
	text := strings.Join(strings.Fields(it.Body.PlainText()), " ")
	return strings.ReplaceAll(strings.Join([]string{it.Title, it.Link, day, text, it.Image}, "|"), town, "")
}

const card = `<div class="card"><h2><a href="/news/#">@</a></h2><time datetime="2025-03-0#"># March</time><p>Notice number #.</p></div>`

func TestListFindsPosts(t *testing.T) {
	const dated, bare = "@|/news/#|2025-03-0#|Notice number #.|", "@|/news/#|2025-03-0#||"
	all := func(markup string) string { return each(markup, 4, 3, 2, 1) }
	for name, c := range map[string]struct{ main, want string }{
		"cards":           {all(card), dated},
		"table":           {"<table><tr><th>Date<th>Notice" + all(`<tr><td># March 2025<td><a href="/news/#">@</a><td><a href="/by/clerk">The clerk</a>`) + "</table>", bare},
		"dates above":     {"<dl>" + all(`<dt>#. März 2025</dt><dd><a href="/news/#">@</a></dd>`) + "</dl>", bare},
		"date in link":    {all(`<a href="/news/#"><span>@</span> - <span>2025年3月#日</span></a>`), bare},
		"no wrappers":     {all(`<h3><a href="/news/#">@</a></h3><p>March #, 2025</p><p>Notice number #.</p>`), dated},
		"never closed":    {all(`<div>` + card), dated},
		"lead story":      {each(`<section><h1><a href="/news/#">@</a></h1><p>Notice number #.</p><i>#.3.2025</i></section>`, 4) + "<div>" + each(card, 3, 2, 1) + "</div>", dated},
		"split in two":    {"<div>" + each(card, 4, 3) + "</div><p>Advertisement</p><section><div>" + each(card, 2, 1) + "</div></section>", dated},
		"section title":   {`<h2><a href="/news/all">All the news of the town</a></h2><div>` + all(card) + "</div>", dated},
		"sidebar":         {all(card) + "<aside>" + each(strings.ReplaceAll(card, "/news/", "/news/9"), 1, 2, 3) + "</aside>", dated},
		"in a header":     {"<header>" + all(card) + "</header>", dated},
		"under days":      {all(`<h2>Sunday, March #, 2025</h2><div><h3><a href="/news/#">@</a></h3><p>Notice number #, which tells of all that there is to know about it, and then some more.</p></div>`), "@|/news/#|2025-03-0#|Notice number #, which tells of all that there is to know about it, and then some more.|"},
		"read more":       {all(`<article><h2>@</h2><p>Notice number #.</p><time>2025-03-0#</time><a href="/news/#">Read more</a></article>`), dated},
		"only a button":   {all(`<div><p>@</p><p>March #, 2025</p><a href="/news/#">Read more</a></div>`), bare},
		"button heading":  {all(`<div><p>@</p><p>March #, 2025</p><h5><a href="/news/#">Weiterlesen »</a></h5></div>`), bare},
		"file sizes":      {"<table>" + all(`<tr><td>#<td>@<td>2025-03-0#<td><a href="/news/#">PDF (1# KB)</a>`) + "</table>", bare},
		"author in link":  {all(`<a href="/news/#"><div>Ann of the town hall</div><div>March #, 2025</div><div>@</div></a>`), "@|/news/#|2025-03-0#||"},
		"date headings":   {all(`<h3>March #, 2025</h3><ul><li><a href="/news/#">@</a></ul>`), bare},
		"bold lines":      {all(`<div><p><strong>@</strong></p><p>March #, 2025</p><p>Notice number #, which has no page of its own and so is printed here in full.</p></div>`), "@||2025-03-0#|March #, 2025 Notice number #, which has no page of its own and so is printed here in full.|"},
		"short title":     {all(`<a href="/news/#"><div>Week #</div><p>@, and a good deal more has happened in the town since the week before.</p><time>2025-03-0#</time></a>`), "Week #|/news/#|2025-03-0#|@, and a good deal more has happened in the town since the week before.|"},
		"time to read":    {all(`<a href="/news/#"><div>1# minute read</div><div>@</div><div>March #, 2025</div></a>`), bare},
		"label in link":   {all(`<div><a href="/news/#"><span>Announcements</span><span>@</span><span>March #, 2025</span></a></div>`), bare},
		"two links":       {all(`<li>[<a href="/topic/#">Sport</a>] <a href="/news/#">@</a> (2025-03-0#)</li>`), bare},
		"one title":       {all(`<article><h2>Update</h2><time datetime="2025-03-0#"></time><p>@</p></article>`), "Update||2025-03-0#|@|"},
		"months":          {all(`<h2>March 202#</h2><p>@, and a good deal more has changed since the month before this one, as you will see.</p>`), "March 202#|||@, and a good deal more has changed since the month before this one, as you will see.|"},
		"articles":        {all(`<article><h2>@</h2><p>Notice number #, which has no page of its own and so is printed here from its first word to its last.</p></article>`), "@|||Notice number #, which has no page of its own and so is printed here from its first word to its last.|"},
		"headings within": {all(`<article><h1><a href="/news/#">@</a></h1><time>2025-03-0#</time><div><h2>Notice number #, and what it means.</h2></div></article>`), "@|/news/#|2025-03-0#|Notice number #, and what it means.|"},
		"plain links":     {all(`<p><a href="/news/#">@</a></p>`), "@|/news/#|||"},
		"linked cards": {all(`<a class="x#f" href="/news/#"><img width="16" src="/icon.png"><img src="data:," data-src="/#.jpg"><div>News</div><div>@</div><p>Notice number #.</p></a>`),
			"@|/news/#||Notice number #.|/#.jpg"},
		"ticking": {all(`<article><h2><a href="/news/#">@ (# comments)</a> <small># hours ago</small></h2><p>By Ann, # hours ago, with 1# comments so far</p><p>Notice number #. · vor # Stunden</p></article>`),
			"@|/news/#||Notice number #.|"},
		"changelog": {"<h1>Changes</h1>" + all(`<h2>Version 1.# <a href="">¶</a></h2><p># March 2025</p><h3>Fixed</h3><ul><li>@, <a href="/bug/#">bug #</a></ul><p># days ago</p>`),
			"Version 1.#||2025-03-0#|# March 2025 Fixed @, bug #|"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := listOf(c.main, Options{})
			if diff := cmp.Diff(all(c.want+"\n"), strings.Join(got, "\n")+"\n"); diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestListOfTwo(t *testing.T) {
	page := each(`<div><h2><a href="/news/#">@</a></h2><p>Notice number #.</p></div>`, 2, 1)
	for _, page := range []string{page, page + "<hr><footer>" + strings.Repeat("Small print. ", 20)} {
		if p, err := List([]byte(page), "text/html", town, Options{}); len(p.Items) != 2 {
			t.Errorf("got %+v, %v", p.Items, err)
		}
	}
}

func TestListOfShortTitles(t *testing.T) {
	page := each(`<p><a href="/essays/#">On the number #</a><br>and why it is so odd</p>`, 4, 3, 2, 1)
	if p, err := List([]byte(page), "text/html", town, Options{}); len(p.Items) != 4 {
		t.Errorf("got %+v, %v", p.Items, err)
	}
}

func TestListLeavesOutRecentPosts(t *testing.T) {
	posts := each(`<div><p class="title"><a href="/news/#">@</a></p><time>2025-03-0#</time><p>`+strings.Repeat("Some words. ", 80)+`</p></div>`, 3, 2, 1)
	recent := `<ul><li><time>2025-04-01</time> <b class="title"><a href="/news/9">A later notice, with a long title</a></b></ul>`
	if got, err := listOf("<section>"+posts+"</section>"+recent, Options{}); len(got) != 3 {
		t.Errorf("got %.60q, %v", got, err)
	}
}

func TestListIsNoBlogroll(t *testing.T) {
	var roll string
	for i := range 8 {
		links := each(fmt.Sprintf(`<li><a href="https://blog%d.example/#">@, and why it matters</a>`, i), 1, 2, 3)
		roll += fmt.Sprintf(`<div><h3><a href="https://blog%d.example/">The blog of our neighbour %[1]d</a></h3><ul>%s</ul></div>`, i, links)
	}
	got, err := listOf("<section>"+each(card, 4, 3, 2, 1)+"</section>"+roll, Options{})
	if diff := cmp.Diff(each("@|/news/#|2025-03-0#|Notice number #.|", 4, 3, 2, 1), strings.Join(got, "")); diff != "" {
		t.Error(err, diff)
	}
}

func TestListStoresNoMenu(t *testing.T) {
	prose := "<p>" + strings.Repeat("These terms apply to everyone who uses the service. ", 9) + "</p>"
	for _, main := range []string{
		"<p>We are down for repairs.</p>",
		each(`<div><time>2025-03-0#</time> <h2><a href="/news/#">Read more</a></h2></div>`, 1, 2, 3, 4),
		"<h1>Terms</h1><p>1 March 2025</p>" + each("<h2>#. @</h2>"+prose, 1, 2, 3, 4),
		"<h2>What the council does for you</h2><p>1 March 2025</p>" + prose + each("<h2>More on what @ means</h2><div>#</div>"+prose, 1, 2),
		each(`<p>You may also want to read <a href="/news/#">@</a> before you come.</p>`, 1, 2, 3, 4),
	} {
		if got, err := listOf(main, Options{}); !errors.Is(err, ErrNoList) {
			t.Errorf("%.40s: got %q, %v", main, got, err)
		}
	}
	if _, err := List([]byte(`<div id="app"></div><script src="/app.js"></script>`), "", town, Options{}); !errors.Is(err, ErrNeedsScript) {
		t.Errorf("an empty page: got %v", err)
	}
}

func TestListPrefersWhatIsStored(t *testing.T) {
	main := "<div>" + each(strings.ReplaceAll(card, "/news/", "/events/"), 4, 3, 2, 1) + "</div><ol>" + each(`<li><a href="/news/#">@</a>`, 4, 3, 2) + "</ol>"
	got, err := listOf(main, Options{Known: func(link string) bool { return link == town+"/news/3" || link == town+"/news/2" }})
	if diff := cmp.Diff(each("@|/news/#|||", 4, 3, 2), strings.Join(got, "")); diff != "" {
		t.Error(err, diff)
	}
}

func TestListWithASelector(t *testing.T) {
	main := each(card, 3, 2, 1)
	for _, css := range []string{".card", "main h2", ".card a", "main"} {
		got, err := listOf(main, Options{Select: css})
		if diff := cmp.Diff(each("@|/news/#|2025-03-0#|Notice number #.|", 3, 2, 1), strings.Join(got, "")); diff != "" {
			t.Error(css, err, diff)
		}
	}
	if got, err := listOf(main, Options{Select: "nav li"}); len(got) != 8 {
		t.Errorf("a menu that was asked for: got %q, %v", got, err)
	}
	if _, err := listOf(main, Options{Select: ".post"}); !errors.Is(err, ErrNoMatch) || !strings.Contains(err.Error(), notices[3]) {
		t.Errorf("no match: got %v", err)
	}
	if err := CheckSelector("div["); err == nil || !strings.Contains(err.Error(), "div[") {
		t.Errorf("a broken selector: got %v", err)
	}
}

func TestDays(t *testing.T) {
	for texts, want := range map[string]string{
		"Tue, 4th of March 2025; Mar. 4, 2025; 04-Mar-2025; 2025/3/4; 4.3.2025 10:30": "0304 0304 0304 0304 0304",
		"4 de marzo de 2025; 1er août 2025; 4 марта 2025 г.; 2025년 3월 4일; 2025年3月4日":  "0304 0801 0304 0304 0304",
		"4. března 2025; 2025. március 4.; 4 Μαρτίου 2025; 4 juil. 2025; ٤ مارس ٢٠٢٥": "0304 0304 0304 0704 0304",
		"mardi 4 février 2025; mar, 4 feb 2025; Mar 4 Feb 2025; 10:30 4 March 2025":   "0204 0204 0204 0304",
		"03/04/2025; 05/05/2025":             "- 0505",
		"03/04/2025; 13/04/2025":             "0403 0413",
		"03/04/2025; 04/13/2025":             "0304 0413",
		"03/04/2025; 13/04/2025; 04/13/2025": "- 0413 0413",
		"31 February 2025; March 2025; 4 March; 3 hours ago; 1.2.3; 10:30 March 2025": "- - - - - -",
	} {
		var stamps []*stamp
		for text := range strings.SplitSeq(texts, "; ") {
			stamps = append(stamps, stampIn(text))
		}
		var got []string
		for _, day := range days(stamps) {
			got = append(got, strings.TrimPrefix(strings.Replace(day.Format("20060102"), "00010101", "-", 1), "2025"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", texts, got, want)
		}
	}
}

func TestWithoutTicking(t *testing.T) {
	for line, want := range map[string]string{
		"Weir (12 comments)":             "Weir",
		"2 days ago | Weir | 1 reply":    "Weir",
		"Wehr – vor 3 Stunden":           "Wehr",
		"3小时前":                           "",
		"Комментарии (4)":                "",
		"The weir was built 9 years ago": "The weir was built 9 years ago",
		"Weir (part 2) - a history":      "Weir (part 2) - a history",
	} {
		if got := withoutTicking(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

// The bytes per second should not fall as a page grows.
func BenchmarkList(b *testing.B) {
	post := `<article class="post"><a href="/news/#"><img src="/#.jpg"></a><h2><a href="/news/#">Notice # of the council</a></h2><span>4 March 2025</span> <a href="/by/clerk">The clerk</a><p>` +
		strings.Repeat("The footbridge reopens after a long winter. ", 6) + "</p></article>"
	for name, markup := range map[string]string{
		"cards":  post,
		"nested": strings.Repeat("<div><a href=/#/more>More of #</a>", 200) + post + strings.Repeat("</div>", 200),
		"varied": `<div class="c#x"><h2 class="h#x">Version 1.#</h2>` + post + post + "</div>",
	} {
		for _, size := range []int{300 << 10, 3000 << 10} {
			var main strings.Builder
			for i := 0; main.Len() < size; i++ {
				main.WriteString(strings.ReplaceAll(markup, "#", fmt.Sprint(i)))
			}
			body := townPage(main.String())
			b.Run(fmt.Sprintf("%s/%dKB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					if _, err := List(body, "text/html", town, Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
