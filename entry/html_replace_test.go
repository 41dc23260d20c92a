package entry

import (
	"strings"
	"testing"
)

func TestHTMLWithReplacesAllButFrames(t *testing.T) {
	for _, c := range []struct {
		kind      Kind
		url, want string
	}{
		{Image, "https://example.org/a.png", `<img src="/copy?a&amp;b"`},
		{Link, "https://example.org/a.mp3", `<a href="/copy?a&amp;b"`},
		{Embed, "https://example.org/a.mp3", `<audio src="/copy?a&amp;b"`},
		{Embed, "https://example.org/player", `<iframe src="https://example.org/player"`},
		{Image, "https://example.org/lost.png", `<img src="https://example.org/lost.png"`},
	} {
		got := Body{{Kind: c.kind, URL: c.url}}.HTMLWith(func(kind Kind, address string) string {
			if kind != c.kind || strings.Contains(address, "lost") {
				return ""
			}
			return "/copy?a&b"
		})
		if !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
