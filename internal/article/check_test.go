package article

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/semantic"
)

func TestCheck(t *testing.T) {
	const (
		title    = "Council votes for a higher harbour wall"
		teaser   = "The harbour wall will be raised by a metre, after two winters of floods in the old town."
		story    = teaser + "\n\nEngineers expect the work to take three summers. The ferry keeps its berth, and the market moves uphill.\n\n"
		other    = "Knead the dough until it is smooth, then leave it somewhere warm to double in size before baking.\n\n"
		consent  = "We use cookies and similar means to show you advertising and to measure our audience.\n\nAccept all, or manage your privacy settings."
		counters = "Article URL: https://example.org/2026/a-long-address\n\nPoints: 12\n\n# Comments: 3"
		japanese = "港の防潮堤は来年から一メートル高くなる。旧市街では二年続けて冬の浸水被害が発生していた。"
	)
	for name, c := range map[string]struct {
		title, summary, earlier string
		isLinkPost              bool
		heads, page             string
		want                    error
	}{
		"the article":             {title: title, summary: teaser, page: story},
		"known by its head":       {title: title, summary: other, heads: title, page: "Work starts in May. " + strings.Repeat("It takes three summers. ", 5)},
		"a short teaser":          {title: "Wow", summary: "You will not believe this.", page: story},
		"nothing to judge by":     {page: story},
		"counters":                {title: "Dikes", summary: counters, page: story},
		"a feed with a footer":    {summary: story + "This post first appeared on Tides.", page: story},
		"a notice beside it":      {title: title, summary: teaser, page: story + consent + consent},
		"an article about walls":  {title: "Why we use cookies", summary: counters, page: "We use cookies for one thing only, which is to keep you logged in."},
		"a link post":             {title: "Worth reading", summary: teaser, isLinkPost: true, page: strings.Repeat(other, 30)},
		"Japanese":                {summary: japanese, page: "市議会は防潮堤を一メートル高くすると決めた。旧市街の浸水被害は二年続けて発生しており、工事は来年に始まる予定だ。"},
		"consent":                 {title: title, summary: teaser, page: consent, want: errWall},
		"consent, with the head":  {title: title, heads: title, page: consent, want: errWall},
		"a check for robots":      {summary: counters, page: "Verify you are human to go on to the site.", want: errWall},
		"a wall in Swedish":       {title: title, summary: teaser, heads: title, page: strings.Repeat("Vi använder cookies på webbplatsen. ", 4), want: errUnrelated},
		"another article":         {title: title, summary: teaser, page: strings.Repeat(other, 30), want: errUnrelated},
		"another, by the title":   {title: title, page: other, want: errUnrelated},
		"another, in Japanese":    {summary: japanese, page: strings.Repeat("生地をよくこねてから、暖かい場所で二倍になるまで休ませる。", 3), want: errUnrelated},
		"a link post's dead link": {summary: teaser, isLinkPost: true, page: other + other, want: errUnrelated},
		"only the start":          {title: title, summary: story, page: teaser, want: ErrSaysLess},

		"shortened":             {earlier: story + other, page: teaser},
		"retracted":             {title: title, summary: teaser, earlier: story, page: "This story fell short of our standards, and has been withdrawn."},
		"written anew":          {title: title, earlier: story, heads: title, page: other},
		"behind a wall":         {title: title, earlier: story, page: consent, want: errWall},
		"behind a paywall":      {title: title, earlier: story + other, heads: title, page: teaser + "\n\nSubscribe to continue.", want: errWall},
		"replaced by any other": {title: title, earlier: story, page: other, want: errUnrelated},
	} {
		want := Expectation{c.title, semantic.FromText(c.summary), semantic.FromText(c.earlier), c.isLinkPost}
		if err := (Article{Body: semantic.FromText(c.page), heads: c.heads}).Check(want); err != c.want {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
