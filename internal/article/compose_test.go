package article

import (
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd/semantic"
)

func TestBeyond(t *testing.T) {
	known, _ := semantic.FromHTML(`<h2>At the harbour</h2><p>The wall will be raised by 3.1 metres. The gate stays closed until the toll is 50.</p>
		<p>Work starts in May.</p><p>港の防潮堤は高くなる。工事は来年に始まる。</p>`, "")
	for summary, want := range map[string]string{
		"The wall will be raised by 3.1 metres.":                                 "",
		"At the harbour The wall will be raised by 3.1 metres. The ga […]":       "",
		"The wall will be raised by… <a href='https://a.example/'>Read more</a>": "",
		"At the… Continue reading “The wall” →":                                  "",
		"The gate stays closed until the toll is 50.Work starts":                 "",
		"港の防潮堤は高くなる。工事は…":                                                        "",
		"Closed.":                                                                 "<p>Closed.</p>",
		"The wall will be raised by 31 metres.":                                   "<p>The wall will be raised by 31 metres.</p>",
		"The gate stays closed until the toll is 5":                               "<p>The gate stays closed until the toll is 5</p>",
		"Retracted. The wall will be raised by…":                                  "<p>Retracted.</p>",
		"The wall will be raised by… Retracted":                                   "<p>Retracted</p>",
		"<p>It was <em>wrong</em>.</p><p>The wall will be raised by 3.1 metr</p>": "<p>It was <em>wrong</em>.</p>",
	} {
		body, _ := semantic.FromHTML(summary, "")
		if got := strings.TrimSpace(beyond(body, known).HTML()); got != want {
			t.Errorf("%s: got %q, want %q", summary, got, want)
		}
	}
}

func TestHeadline(t *testing.T) {
	for page, want := range map[string]string{
		"<title>Wall goes higher | Tides</title><h1>Tides</h1><h1>The wall goes higher</h1>":                                                      "The wall goes higher",
		"<title>Wall goes higher | Tides</title><h1>Tides</h1><h2>The wall</h2>":                                                                  "Wall goes higher",
		"<title>Harbour news</title><h1>Tides</h1><main><h1>A metre\n more</h1></main>":                                                           "A metre more",
		"<title>Wall goes higher</title><article><h1>Bread</h1></article><article><h1>Wall goes up</h1>":                                          "Wall goes up",
		`<title>Walls - The Daily Tides</title><meta property="og:site_name" content="The Daily Tides"><h1><img></h1>`:                            "Walls",
		"<svg><title>Logo</title></svg><p>No headline":                                                                                            "",
		`<title>Bridge falls | The Evening Gazette</title><a href="/">The Evening Gazette</a>`:                                                    "Bridge falls",
		`<title>Bridge falls | The Evening Gazette</title><h1><a href="https://gazette.example">The Evening Gazette</a></h1><h1>Bridge down</h1>`: "Bridge down",
		`<title>Bridge falls | The Evening Gazette</title><h1>Bridge falls</h1>`:                                                                  "Bridge falls",
		`<title>(3) Bridge falls - News</title>`:                                                                                                  "Bridge falls",
		`<h1>Bridge falls <a href="#talk">(1,204 comments)</a></h1>`:                                                                              "Bridge falls",
		`<h1>(1984) Bridge falls on 12</h1>`:                                                                                                      "(1984) Bridge falls on 12",
		"<h1>" + strings.Repeat("é", 1000):                                                                                                        strings.Repeat("é", 254) + "…",
	} {
		doc, _ := html.Parse(strings.NewReader(page))
		if got := headlineOf(doc); got != want {
			t.Errorf("%.99s: got %q, want %q", page, got, want)
		}
	}
}

func TestALongBaseIsNotRepeatedInEveryLink(t *testing.T) {
	page := `<base href="/` + strings.Repeat("a", 100_000) + `/"><p>` + strings.Repeat(`The wall <a href="x">goes</a> up. `, 100)
	if _, err := Extract([]byte(page), "text/html", "https://site.example/"); err != errTooComplex {
		t.Errorf("got %v, want %v", err, errTooComplex)
	}
}
