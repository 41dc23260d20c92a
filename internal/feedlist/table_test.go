package feedlist

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// In the lists and results below, @ stands for https://a.example/.
func TestListsAsTyped(t *testing.T) {
	var (
		two    = []string{`@a.xml "" []`, `@b "" []`}
		titled = []string{`@a.xml "Town news" []`}
		tagged = []string{`@a.xml "Town news" ["slow news" "b"]`}
	)
	for list, want := range map[string][]string{
		"@a.xml, @b":         two,
		"@a.xml,@b":          two,
		"@a.xml; @b;":        two,
		"@a.xml , @b":        two,
		"@a.xml @b":          two,
		"@a.xml\t@b":         two,
		"\t@a.xml\n\t@b":     two,
		"@a.xml,\n@b":        two,
		`"@a.xml","@b"`:      two,
		"URL\n@a.xml\n@b":    two,
		"@a.xml @b, @c":      {two[0], two[1], `@c "" []`},
		"@a.xml x, @b y,z":   {`@a.xml "" ["x"]`, `@b "" ["y" "z"]`},
		"@b www.b.example/c": {two[1], `www.b.example/c "" []`},

		"@a.xml,Town news":                              titled,
		"@a.xml ,Town news":                             titled,
		"@a.xml, Town news":                             titled,
		"@a.xml;Town news;;":                            titled,
		"@a.xml\tTown news":                             titled,
		"Town news\t@a.xml":                             titled,
		"1,Town news,@a.xml":                            titled,
		`"@a.xml","Town news"`:                          titled,
		"“Town news”, @a.xml":                           titled,
		"@a.xml,Town news,Weekly":                       titled,
		`"Town: a, b",@b`:                               {`@b "Town: a, b" []`},
		"@b?id=1,BBC\n@a.xml,Town news":                 {`@b?id=1 "BBC" []`, titled[0]},
		"@b x\n@a.xml,Town news":                        {`@b "" ["x"]`, titled[0]},
		"My feeds,,\n,,\nFeed,URL\nTown news,@a.xml\n,": titled,
		"Name;URL;Feed URL;Tags;Notes\nTown news;@;@a.xml;slow news, b;Fine": tagged,
		"folder\trss\ttitle\n\t@a.xml\tTown news":                            titled,

		"@a.xml “~Town news” “slow news” b":                                       tagged,
		"“@a.xml” ~„Town news“ ‘slow news’ b":                                     tagged,
		"@a.xml '~Town news' «slow news», b":                                      tagged,
		`@b "~The “C” list" Ann's “The Smiths’ blog”`:                             {`@b "The “C” list" ["Ann's" "The Smiths’ blog"]`},
		`<opml><outline text=“slow news”><outline xmlUrl=”@b”/></outline></opml>`: {`@b "" ["slow news"]`},

		// Commas, semicolons and tabs that part no cells.
		"@?s=ABC,DEF money":  {`@?s=ABC,DEF "" ["money"]`},
		"@0,52,,00.xml":      {`@0,52,,00.xml "" []`},
		"@a,b/rss":           {`@a,b/rss "" []`},
		"@rss;id=1":          {`@rss;id=1 "" []`},
		"@mix?of=@a,@b":      {`@mix?of=@a,@b "" []`},
		`"@?in=News,Sport"`:  {`@?in=News,Sport "" []`},
		"@b\ttech news":      {`@b "" ["tech" "news"]`},
		`@b "x, y" "~A, @c"`: {`@b "A, @c" ["x, y"]`},

		"@?id=1,Town news":          {"1: unusable @?id=1,Town"},
		"@blog,town news":           {"1: unusable @blog,town"},
		"@b “slow news":             {"1: unusable @b"},
		"Town news,@a.xml,@":        {"1: unusable @a.xml"},
		"exec:curl @b":              {"1: unusable exec:…"},
		"url,title\n@b,A, B\n,Lost": {"2: unusable @b", "3: unusable Lost"},
	} {
		feeds, err := Read(strings.NewReader(strings.ReplaceAll(list, "@", "https://a.example/")))
		got := strings.ReplaceAll(strings.Join(describe(feeds), "\n"), "https://a.example/", "@")
		if diff := cmp.Diff(strings.Join(want, "\n"), got); err != nil || diff != "" {
			t.Errorf("%q: %v (-want +got):\n%s", list, err, diff)
		}
	}
}
