package urlkey

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWhichPartsAreKeys(t *testing.T) {
	// The keys stand in braces. All are made up.
	for _, address := range []string{
		"https://www.patreon.com/rss/harbour?auth={x7Kp-2mQ9_vLr4TzW8nYb3HcJd6FgS1a}&show=875519",
		"https://api.substack.com/feed/podcast/10845/private/{3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c}.rss",
		"https://harbour.supercast.com/feeds/{Hn4vXq8LpZ2tRk7WmB9cYd3s}",
		"https://subscribers.transistor.fm/{9c41d7e02ab6f3}",
		"https://github.com/ann.private.atom?token={AAB3XQ7ZK2M5PLW6RT4YHNE}",
		"https://gitlab.com/ann/tides/-/issues.atom?feed_token={glft-8c1e7a4d4e9bb6c5-42}&state=opened",
		"https://www.reddit.com/saved.rss?feed={0d1e2f3a4b5c3f2b8c1e7a4d4e9bb6c50d1e2f3a}&user=ann",
		"https://jira.example.org/activity?maxResults=10&os_username=ann&os_password={tide}",
		"https://www.google.com/alerts/feeds/{01234567890123456789}/9876543210987654321",
		"https://example.org/feed?apiKey={1}&page=1",
		"https://example.org/feed?u={q8%2BLp%2FZ2tRk7WmB9cYd3s%3D}",
		"https://example.org/feed?{Zq81xTn4Lw0pVb7R}",
		"https://example.org/{qzxkvjwpmtrbhgfd}/feed",
		"https://proxy.example/?url=https%3A%2F%2Fexample.org%2Ffeed%3Ftoken%3D{hush}",

		"https://www.youtube.com/feeds/videos.xml?channel_id=UCx7Hq2LmP0aZt9RbV4nWe1A",
		"https://www.youtube.com/feeds/videos.xml?playlist_id=PLx7Hq2LmP0aZt9RbV4nWe1AZq81xTn4Lw",
		"https://invidious.example/feed/channel/UCx7Hq2LmP0aZt9RbV4nWe1A",
		"https://bsky.app/profile/did:plc:z7x2kq4vbn6hdt3mwr5pcj2f/rss",
		"https://mastodon.example/users/109348203918273645.rss",
		"https://feeds.acast.com/public/shows/5f3c8e1a7b2d4c6e9f0a1b2c",
		"https://feeds.megaphone.fm/HRB1412515089",
		"https://feeds.simplecast.com/x4nQGcIl",
		"https://feeds.feedburner.com/TheHarbourTimesWeeklyPodcast",
		"https://example.org/2024-01-15-why-html5-and-css3-beat-pdf-in-3d-printing/feed/",
		"https://example.org/Hafen-Vorsichtsmassnahmen-gegen-Sturmfluten-4205274/feed",
		"https://example.org/nachrichten/wirtschaftspolitik/index~rss2.xml",
		"https://example.org/%E6%96%B0%E9%97%BB%E4%B8%AD%E5%BF%83/feed",
		"https://example.org/search?author=ann&keywords=tides&token=",
		"https://d3k9x2q7zt1vbn.cloudfront.net/feed.xml",
		"file:///tmp/Zq81xTn4Lw0pVb7R/feed.xml",
	} {
		before, rest, isPrivate := strings.Cut(address, "{")
		key, after, _ := strings.Cut(rest, "}")
		address, want := before+key+after, before
		if isPrivate {
			want += "HIDDEN-KEY" + after
		}
		if got := Masked(address); got != want || Of(address).Unmask(got) != address || Of(got) != nil {
			t.Errorf("%s is masked as %s, want %s", address, got, want)
		}
	}
}

func TestNoPartOfAKeyIsLeft(t *testing.T) {
	deep := strings.Repeat("?a=", maxDepth+1)
	for address, want := range map[string]string{
		"/Zq81%2DxTn4Lw0pVb7R/feed":                     "/HIDDEN-KEY/feed",
		"/?url=%2ffeed%3ftoken%3dab12%2bcd34%2f":        "/?url=%2ffeed%3ftoken%3dHIDDEN-KEY",
		"/?u=%3Fu%3D%253Fkey%253Dhush%2526a":            "/?u=%3Fu%3D%253Fkey%253DHIDDEN-KEY%2526a",
		"/9c41d7e02ab6f3?token=9c41d7e02ab6f3.signed":   "/HIDDEN-KEY?token=HIDDEN-2-KEY",
		"/" + deep + deep + deep + "?token=hush&page=2": "/" + deep + "HIDDEN-KEY&page=2",
	} {
		if got := Masked("https://example.org" + address); got != "https://example.org"+want {
			t.Errorf("%s is masked as %s, want %s", address, got, want)
		}
	}
}

func TestRandomKeysAreFound(t *testing.T) {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	dice := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{digits + "abcdef", digits + lower, upper + "234567", lower + upper, digits + lower + upper + "-_"} {
		missed := 0
		for range 1000 {
			key := make([]byte, 24)
			for i := range key {
				key[i] = alphabet[dice.IntN(len(alphabet))]
			}
			if Of("https://example.org/"+string(key)) == nil {
				missed++
			}
		}
		if missed > 10 {
			t.Errorf("%d of 1,000 keys of %s were missed", missed, alphabet)
		}
	}
}

func TestMask(t *testing.T) {
	keys := Of("https://example.org/Zq81xTn4Lw0pVb7R/feed?key=1&auth=a%2Bb%2Fc12345")
	for text, want := range map[string]string{
		"Your key is Zq81xTn4Lw0pVb7R.":   "Your key is HIDDEN-KEY.",
		"1 of ?key=1, ?key=12 or key%3D1": "1 of ?key=HIDDEN-2-KEY, ?key=12 or key%3DHIDDEN-2-KEY",
		"a+b/c12345 a%252Bb%252Fc12345":   "HIDDEN-3-KEY HIDDEN-3-KEY",
	} {
		if got := keys.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
	if link := Defuse("https://other.example/HIDDEN-KEY"); keys.Unmask(link) != link {
		t.Errorf("%s gets the key", link)
	}
}
