package entry

import "testing"

func TestIcon(t *testing.T) {
	for want, f := range map[string]Feed{
		"https://cdn.example/logo":          {Image: "https://cdn.example/logo", Link: "https://a.example/"},
		"http://a.example:8080/favicon.ico": {Link: "http://me:pw@a.example:8080/blog?x", URL: "https://b.example/feed"},
		"https://b.example/favicon.ico":     {URL: "https://b.example/feed"},
		"":                                  {URL: "file:///feed.xml"},
	} {
		if got := f.IconURL(); got != want {
			t.Errorf("the icon of %+v is %q, want %q", f, got, want)
		}
	}
}
