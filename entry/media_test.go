package entry

import (
	"strings"
	"testing"
)

func TestMedia(t *testing.T) {
	for _, c := range []struct {
		item Item
		want string
	}{
		{Item{Link: "https://example.org/youtube.com/watch", Enclosures: []Enclosure{{Type: "application/pdf"}}}, ""},
		{Item{Enclosures: []Enclosure{{URL: "https://example.org/a.MP3?x"}, {Type: "audio/ogg"}}, Image: "https://example.org/a"}, "audio image"},
		{Item{Link: "https://www.youtube.com/watch?v=a"}, "video"},
		{Item{Body: Body{{Kind: Embed, URL: "https://example.org/a.webm"}, {Kind: Paragraph, Children: []Node{{Kind: Image}}}}}, "video image"},
	} {
		if got := strings.Join(c.item.Media(), " "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.item, got, c.want)
		}
	}
}
