package freshrss

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/internal/feed"
)

func FuzzOpen(f *testing.F) {
	const post = `{"id":"1","guid":"a&amp;b","title":"A &lt; B","author":"Ann; Bob","published":86400,"alternate":[{"href":"/a"}],` +
		`"enclosure":[{"href":"a.mp3","length":"12"}],"content":{"content":"<p>Hi <img src=i.png>"},"categories":["Tea","user/-/state/com.google/read"],` +
		`"origin":{"feedUrl":"https://a.example/f","htmlUrl":"https://a.example/"}}`
	f.Add(`{"id":"user/-/state/com.google/starred","items":[` + post + `]}`)
	f.Add(`[{"originId":"x","title":"B","published":1700000000000,"unread":false,"canonical":[{"href":"https://b.example/b"}],"summary":{"content":"b"},` +
		`"tags":[{"id":"user/1/tag/global.saved"}],"origin":{"streamId":"feed/https://b.example/f"}}]`)
	f.Add(zipped("a.json", `[{"id":"1"}]`, "f.opml", `<opml><outline xmlUrl="https://a.example/f"/></opml>`))
	f.Fuzz(func(t *testing.T, content string) {
		e, err := open(t, content)
		if err != nil {
			return
		}
		for _, listed := range e.Feeds {
			if listed.Articles == nil {
				continue
			}
			for batch, err := range listed.Articles {
				if err != nil || len(batch) == 0 {
					t.Fatalf("an export that was checked gives %d articles, and %v", len(batch), err)
				}
				for _, kept := range batch {
					if _, err := feed.FromItem(kept.Item); err != nil || strings.Contains(kept.Item.Body.HTML(), "<script") {
						t.Fatalf("%+v cannot be stored: %v", kept.Item, err)
					}
				}
			}
		}
	})
}
