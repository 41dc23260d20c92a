package view

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

func TestACitationHoldsNoKey(t *testing.T) {
	const key = "k3yK3yk3yK3y0123456789"
	private := func(number int, text, file string) entry.Entry {
		e := revision(number, text)
		e.FeedURL, e.Link = "https://pod.example/feed?token="+key, "https://pod.example/1?token="+key
		e.Enclosures = []entry.Enclosure{{URL: "https://pod.example/" + file + ".mp3?token=" + key, Type: "audio/mpeg"}}
		e.Body = append(e.Body, entry.Node{Kind: entry.Image, URL: "https://pod.example/" + key + "/" + file + ".png"})
		e.MaskKeys() // as a Reader gives it
		return *e
	}
	c := Cite(rssd.Change{Before: private(1, "Five.", "a"), After: private(2, "Nine.", "b")}, rssd.FeedInfo{Feed: entry.Feed{Name: "pod", Title: "Pod & co"}})
	doc, _ := json.Marshal(c)
	for _, text := range []string{c.Page(), string(doc)} {
		if strings.Contains(text, key) || !strings.Contains(text, "https://pod.example/1?token=HIDDEN-KEY") || !strings.Contains(text, "Nine") {
			t.Errorf("want the change and the link, without the key:\n%s", text)
		}
	}
	if page := c.Page(); !strings.Contains(page, "Pod &amp; co") || !strings.Contains(page, "are left out") {
		t.Errorf("want the feed, and word of what is left out:\n%s", page)
	}
}

func TestWhichAddressOfAFeedIsCited(t *testing.T) {
	for address, want := range map[string]string{
		"https://pod.example/feed":             "https://pod.example/feed",
		"https://pod.example/feed?id=ab12cd34": "",
		"file:///home/me/feed.xml":             "",
	} {
		change := rssd.Change{Before: *revision(1, "Five."), After: *revision(2, "Nine.")}
		change.After.FeedURL = address
		if got := Cite(change, rssd.FeedInfo{}).FeedURL; got != want {
			t.Errorf("%s: got %q", address, got)
		}
	}
}
