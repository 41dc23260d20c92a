package page

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

func wholeOf(markup string, o Options) (entry.Item, error) {
	p, err := Whole([]byte("<!DOCTYPE html><title>Shop</title>"+markup), "text/html", "https://shop.example/terms", o)
	if err != nil {
		return entry.Item{}, err
	}
	return p.Items[0], nil
}

func TestWholeKeepsTheContentAlone(t *testing.T) {
	const text = "<h1>Plans</h1><p>Tea costs 3 €.</p>"
	const want = "Plans Tea costs 3 €."
	for name, c := range map[string]struct{ markup, selector, want string }{
		"main":                 {"<p>Sale!</p><main>" + text + "</main><p>Call us</p>", "", want},
		"landmarks":            {`<header><a href="/">Home</a></header><nav>Up</nav>` + text + "<aside>Tip</aside><footer>2025</footer>", "", want},
		"names":                {`<div class="top-menu"><a href="/">Home</a></div>` + text + `<div id="footer">2025</div>`, "", want},
		"a bill of fare":       {text + `<ul class="menu"><li>Soup 4</li></ul>`, "", want + " Soup 4"},
		"a form":               {"<form>" + text + `<input type="hidden" value="x1"></form>`, "", want},
		"a card":               {"<main>" + text + "<div><header>Pro</header><footer>$9</footer></div><aside>No refunds</aside></main>", "", want + " Pro $9 No refunds"},
		"a button":             {"<main>" + text + "<div><button>Buy for $9</button></div><select><option>Large $12</select></main>", "", want + " Buy for $9 Large $12"},
		"a banner":             {text + "<div><p>We use cookies.</p><div><button>Accept cookies</button></div></div>", "", want},
		"a named banner":       {"<main>" + text + `<div class="cookie-banner">Kekse?</div></main>`, "", want},
		"a clause":             {text + `<div id="cookies"><p>We use cookies.</p></div>`, "", want + " We use cookies."},
		"counters":             {text + "<p>Besucher: <b>1.204</b></p><p>By Sales · 12 views</p><p>Page generated in 0.03 seconds.</p>", "", want + " By Sales"},
		"an allowance":         {text + "<ul><li>10,000 visits</li></ul>", "", want + " 10,000 visits"},
		"a plan":               {text + "<p>10,000 visits</p><p>312 visits</p>", "", want + " 10,000 visits"},
		"a selected form":      {text + "<form><p>Pie 5</p></form>", "form", "Pie 5"},
		"streamed":             {`<main><template id="B:0"></template></main><div hidden id="S:0">` + text + "</div>", "", want},
		"short, with a script": {"<script>count()</script><p>Sold out.</p>", "", "Sold out."},
		"a card with no main":  {text + `<div><header><a href="/buy">Buy</a> Pro $9</header><footer>or $90</footer></div>`, "", want + " Buy Pro $9 or $90"},
		"a linked head":        {text + `<div class="card-header"><a href="/a.pdf">Version 2</a></div>`, "", want + " Version 2"},
		"a bakery":             {text + `<div><p>Cookies $3</p><button>OK</button></div>`, "", want + " Cookies $3"},
		"a figure":             {text + "<b>500</b>", "b", "500"},
		"a selector":           {text + "<footer><b>9 <b>€</b></b> or <b>12 views</b></footer>", "footer b", "9 € 12 views"},
		"selected rows":        {"<table><tr><td>Tea<td>3<tr><td>Pie<td>5</table>", "tr", "Tea 3 Pie 5"},
		"a short page":         {"<p>This service has ended.</p>", "", "This service has ended."},
		"a policy":             {"<h1>Cookie policy</h1><p>We use cookies.</p>", "", "Cookie policy We use cookies."},
	} {
		t.Run(name, func(t *testing.T) {
			it, err := wholeOf(c.markup, Options{Select: c.selector})
			if err != nil {
				t.Fatal(err)
			}
			words := strings.FieldsFunc(it.Body.PlainText(), func(r rune) bool { return strings.ContainsRune(" \n\t|", r) })
			if diff := cmp.Diff(c.want, strings.Join(words, " ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWholeDropsTokens(t *testing.T) {
	it, err := wholeOf(`<p><a href="/a;jsessionid=1?sid=2&csrf_token=3&id=7&_=4">Order</a></p>`, Options{})
	if got := it.Body.HTML(); err != nil || !strings.Contains(got, `"https://shop.example/a?id=7"`) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWholeRefusesErrorsAndWalls(t *testing.T) {
	for _, markup := range []string{
		"<nav><a href=/>Home</a></nav><footer>2025</footer>",
		"<h1>404</h1><p>Try the search, or go back to where you came from.</p>",
		`<div id="root">One second</div><script src="a.js"></script>`,
		"<p>You should be redirected quickly.</p>",
		"<h1>Sorry</h1><p>The page you requested is not available.</p>",
		"<h1>Plans</h1><p>We are down for maintenance.</p><p>We'll be back soon.</p>",
		`<h1>Inloggen</h1><form><input type="password"></form>`,
		"<h1>Din integritet</h1><p>Vi använder cookies.</p><button>Godkänn alla</button>",
		"<h1>Ihre Privatsphäre</h1><div><p>Wir setzen Cookies ein.</p><button>Zustimmen</button></div>",
		"<p>We are down for repairs.</p>",
		"<h1>Plans</h1><p>Something went wrong. Please try again later.</p>",
		"<h1>Seite nicht gefunden</h1><p>Bitte prüfen Sie die Adresse, oder nutzen Sie die Suche.</p>",
		"<h1>Site en maintenance</h1><p>Merci de revenir dans quelques instants.</p>",
		"<p>ページが見つかりません</p>",
		"<h1>Before you continue</h1><p>We use cookies and data to deliver our services.</p><button>Accept all</button>",
		"<h1>Plans</h1><p>Utilizamos cookies propias y de terceros.</p><button>Aceptar todo</button>",
		"<div><p>Wir verwenden Cookies.</p><button>Zustimmen</button></div>",
		"<h1>shop.example</h1><p>Verify you are human by completing the action below.</p>",
	} {
		if it, err := wholeOf(markup, Options{Known: func(title string) bool { return title == "Plans" || title == "Shop" }}); err == nil {
			t.Errorf("%s gave %q", markup, it.Body.PlainText())
		}
	}
}

func TestAFamiliarPageMayTellOfAClosure(t *testing.T) {
	for _, text := range []string{"The slide is under maintenance.", "Sold out. Try again later.", "$9 a month. Already a subscriber?"} {
		it, err := wholeOf("<h1>Pool</h1><p>"+text, Options{Known: func(title string) bool { return title == "Pool" }})
		if err != nil || it.Title != "Pool" {
			t.Errorf("%s: got %q, %v", text, it.Title, err)
		}
	}
}
