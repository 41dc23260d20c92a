package article

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// paragraphs returns n of them, each of which starts with #mark.
func paragraphs(mark string, n int) string {
	return strings.Repeat("<p>#"+mark+" "+strings.Repeat("The tide came in, and then it went out again. ", 4)+"</p>", n)
}

func row(text, side string) string {
	return fmt.Sprintf(`<div class="row"><div class="col"><div class="article-text">%s</div></div><div class="col"><div class="box">%s</div></div></div>`, text, side)
}

func extract(t *testing.T, story string) Article {
	t.Helper()
	found, err := Extract([]byte(`<title>Tides</title><main><h1>Tides</h1>`+story+`</main>`), "text/html", address)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAnArticleInSeveralBoxes(t *testing.T) {
	side := "<p>#x Our sister paper has all the news from the coast each week and is free to all who ask for it.</p>"
	main := row(paragraphs("a", 9), side)
	for name, c := range map[string]struct{ story, want string }{
		"a box after":      {main + row(paragraphs("b", 4), side), "aaaaaaaaabbbb"},
		"a box before":     {row(paragraphs("b", 1), side) + main, "baaaaaaaaa"},
		"a named lead":     {`<div class="intro">` + paragraphs("b", 1) + `</div>` + main, "baaaaaaaaa"},
		"a first sentence": {`<div><div>` + paragraphs("b", 1) + `</div></div>` + main, "baaaaaaaaa"},
		"a short end":      {main + row("<p>#b The end.</p>", side), "aaaaaaaaab"},
		"a subheading":     {main + `<div><h2>#h Later</h2></div>` + row(paragraphs("b", 1), side), "aaaaaaaaahb"},
		"bare text":        {main + row(strings.ReplaceAll(paragraphs("b", 1), "p>", "br>"), side), "aaaaaaaaab"},
		"headed comments":  {main + row("<h2>3 comments</h2>"+side, ""), "aaaaaaaaa"},
		"an aside":         {`<aside>` + side + `</aside>` + main, "aaaaaaaaa"},
		"comments":         {main + `<div id="comments">` + row(side, "") + `</div>`, "aaaaaaaaa"},
		"a teaser":         {main + row(`<h3><a href="/next">Next</a></h3>`+side, ""), "aaaaaaaaa"},
	} {
		marks := regexp.MustCompile(`#\w`).FindAllString(extract(t, c.story).Body.PlainText(), -1)
		if got := strings.ReplaceAll(strings.Join(marks, ""), "#", ""); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAFullerReadingIsNoEdit(t *testing.T) {
	main, more := row(paragraphs("a", 9), "Side"), row(paragraphs("b", 2), "Side")
	for name, c := range map[string]struct {
		record entry.Placement
		story  string
		want   entry.Reason
	}{
		"stored by 0.2.0":   {"", main + more, entry.MinorUpgrade},
		"and edited":        {"", strings.Replace(main, "came in", "rose", 1) + more, ""},
		"a box that is new": {entry.WordsAside, main + more, ""},
	} {
		e := entry.Entry{FullText: entry.FullText{FeedWords: c.record}}
		e.Origin, e.Body = Origin, extract(t, main).Body
		if changed := Revise(&e, extract(t, c.story), ""); !changed || e.Minor != c.want {
			t.Errorf("%s: changed is %v and minor %q, want %q", name, changed, e.Minor, c.want)
		}
	}
}

func TestTheFeedsPicturesAreKeptOnce(t *testing.T) {
	for _, c := range []struct {
		inFeed, onPage string
		want           int
	}{
		{"/comic.png", "/logo.png", 2},
		{"/a/cover.jpg", "/b/cover.jpg", 2},
		{"/comic.php?id=7", "/comic.php?id=8", 2},
		{"/up/wall-300x200.jpg", "/up/wall-scaled.webp", 1},
		{"/up/wall.jpg?w=140", "https://cdn.example/fit?url=%2Fup%2Fwall.jpg&w=900", 1},
	} {
		e := entry.Entry{ID: "a", Revision: 1}
		e.Body, _ = semantic.FromHTML(`<img alt="A wall" src="`+c.inFeed+`">`, address)
		story := paragraphs("a", 4) + `<p><img src="` + c.onPage + `"></p>`
		Compose(&e, &entry.Entry{}, extract(t, story))
		e, err := entry.Parse(e.XML())
		if err != nil || Revise(&e, extract(t, story), "") || !Revise(&e, extract(t, story+paragraphs("b", 1)), "") {
			t.Errorf("%s: only a changed page is a revision; %v", c.inFeed, err)
		}
		if got := len(picturesIn(e.Body)); got != c.want {
			t.Errorf("%s: got %d pictures, want %d", c.inFeed, got, c.want)
		}
	}
}
