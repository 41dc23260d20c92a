package feedlist

import (
	"strings"
	"testing"
)

func TestQueryFeeds(t *testing.T) {
	for filter, want := range map[string]string{ // "" if it is not exact
		`unread = "yes"`: "is:unread", `unread=="no"`: "is:read", `flags != ""`: "is:starred",
		`tags # "go" and unread != "no"`:                  "tag:go -is:read",
		`tags !# "slow"`:                                  `-(tag:slow OR tag:"slow news")`,
		`title =~ "(rust|c\+\+)" or author !~ "desk"`:     "(title:rust OR title:c++) OR -author:desk",
		`(age < 2 or age > 30) and link =~ "a.example/x"`: "(since:2d OR before:31d) link:a.example/x",
		`age between 0:1`:                                 "since:2d", `age between 7:3`: "(since:8d before:3d)", `age <= 1`: "since:2d", `age >= 3`: "before:3d",

		`title =~ "^Go"`: "", `title =~ "two words"`: "", `title =~ "a.c"`: "", `title =~ "(a)|(b)"`: "", `title = "Go"`: "",
		`content =~ "go"`: "", `flags # "a"`: "", `tags # "slow news"`: "", `age < 0`: "", `age < -1`: "",
		`age < 2 and age > 0 or unread = "yes"`: "", `(age < 2`: "", `age < 2)`: "", `age < 2 and`: "", ``: "",
	} {
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filter)
		feeds, err := Read(strings.NewReader(`"query:My News!:` + quoted + "\" daily\n" + `https://a.example/ "slow news"`))
		if err != nil {
			t.Fatal(err)
		}
		switch got := feeds[0]; {
		case want == "" && (got.Search != nil || !strings.Contains(got.Skip.Error(), "rss saved add")):
			t.Errorf("%s gives %v (%v), want it named", filter, got.Search, got.Skip)
		case want != "" && (got.Search == nil || *got.Search != Search{"my-news", want}):
			t.Errorf("%s gives %v (%v), want %s", filter, got.Search, got.Skip, want)
		}
	}
}

func TestAQueryFeedWithNoLettersGetsAName(t *testing.T) {
	feeds, err := Read(strings.NewReader(`"query:📺:age < 2"`))
	if err != nil || *feeds[0].Search != (Search{"query-1", "since:2d"}) {
		t.Errorf("got %v, %v", feeds, err)
	}
}
