package discover

import (
	"strings"
	"testing"
)

func TestNearestFeedComesFirst(t *testing.T) {
	const site = "https://example.org"
	for _, c := range []struct{ page, feeds, want string }{
		{"/category/bees/", "/feed/ /category/bees/queens/feed/ /category/bees/feed/", "/category/bees/feed/"},
		{"/category/bees/page/2/", "/feed/ /category/bees/feed/", "/category/bees/feed/"},
		{"/category/bees/", "/feed/ /category/wasps/feed/", "/feed/"},
		{"/category/bees.html", "/feeds/all.atom.xml /feeds/bees.atom.xml", "/feeds/bees.atom.xml"},
		{"/?cat=3", "/?feed=rss2 /?feed=rss2&cat=2 /?feed=rss2&cat=3", "/?feed=rss2&cat=3"},
		{"/", "/posts/index.xml /feed/", "/posts/index.xml"},
		{"/z/", "/a /b /c /d /e /f /g /h /i /j /k /z/feed", "/z/feed"},
		{"/hello/", "/feed/ /hello/feed/ /wp-json/wp/v2/posts/7", "/feed/"},
	} {
		page := "<link rel=feed href='" + strings.ReplaceAll(c.feeds, " ", "'><link rel=feed href='") + "'>"
		if got := Links([]byte(page), site+c.page); got[0] != site+c.want {
			t.Errorf("%s: got %q, want %s first", c.page, got, c.want)
		}
	}
}
