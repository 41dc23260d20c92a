package rssd_test

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
)

func TestUntitledFeedsOfAHostAreToldApart(t *testing.T) {
	root := t.TempDir()
	if err := rssd.Init(root); err != nil {
		t.Fatal(err)
	}
	for _, list := range [][][2]string{{
		{"alone.example/blog/feed.xml", "alone.example"},
		{"www.tube.example/feeds/videos.xml?channel_id=UCx9Qz7Kp2Lm4Vb8Nw3Rt5Yd", "tube.example-videos-ucx9qz7kp2lm4vb8nw3rt5yd"},
		{"www.tube.example/feeds/videos.xml?playlist_id=PLx9Qz7Kp2Lm4Vb8", "tube.example-videos-plx9qz7kp2lm4vb8"},
		{"git.example/ann/tool/releases.atom", "git.example-ann-tool-releases"},
		{"git.example/ann/tool/commits/main.atom", "git.example-ann-tool-commits-main"},
		{"git.example/" + strings.Repeat("owner", 9) + "/tool/releases.atom", "git.example-tool-releases"},
		{"me:hunter2@git.example/ann.private.atom?token=abc", "git.example-ann-private"},
		{"git.example/x9Qz7Kp2Lm4Vb8Nw/rss", "git.example"},
		{"git.example/x9Qz7Kp2%4Cm4Vb8Nx/rss", "git.example-2"},
		{"git.example/via?url=https%3A%2F%2Fme%3Ahunter2%40b.example%2F%3Fkey%3Dabc", "git.example-via-b-example-key"},
		{"social.example/@ann.rss", "social.example-ann"},
		{"social.example/tags/новости.rss", "social-example-tags-новости"},
	}, {
		{"alone.example/comments/feed/", "alone.example-comments"},
		{"social.example/r/golang/.rss", "social.example-r-golang"},
	}} {
		var subs []rssd.Subscription
		for _, c := range list {
			subs = append(subs, rssd.Subscription{URL: "https://" + c[0]})
		}
		added, refused, err := rssd.SubscribeAll(root, subs)
		if err != nil || len(refused) > 0 {
			t.Fatal(err, refused)
		}
		for i, c := range list {
			if added[i].Name != c[1] {
				t.Errorf("%s is named %s, want %s", c[0], added[i].Name, c[1])
			}
		}
	}
}
