package freshrss

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// zipped takes names and contents in turn.
func zipped(files ...string) string {
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for i := 0; i < len(files); i += 2 {
		w, _ := archive.Create(files[i])
		w.Write([]byte(files[i+1]))
	}
	archive.Close()
	return buf.String()
}

func open(t *testing.T, content string) (*Export, error) {
	file := filepath.Join(t.TempDir(), "export")
	if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	e, err := Open(t.Context(), file)
	if err == nil {
		t.Cleanup(e.Close)
	}
	return e, err
}

func TestFormats(t *testing.T) {
	const post = `{"id":"1","guid":"a&amp;b","title":"A &lt; B","published":86400,"origin":{"feedUrl":"https://a.example/f"},"categories":["user/-/state/com.google/starred"]}`
	for name, c := range map[string]struct{ content, want string }{
		"FreshRSS": {zipped("../feed.json", `{"items":[`+post+`]}`, "starred.json", `{"items":[`+post+`]}`, "__MACOSX/._a.json", "\x00",
			"feeds.opml.xml", `<opml><body><outline text="Home"><outline xmlUrl="https://a.example/f"/></outline></body></opml>`),
			`https://a.example/f [Home] unlisted=false: "a&b" "A < B" 86400 read=false star=true`},
		"Inoreader, with a BOM": {"\ufeff" + `{"items":[{"id":"tag:google.com,2005:reader\/item\/01","title":"A","published":86400,"author":false,
			"categories":["user\/7\/state\/com.google\/read","user\/7\/state\/com.google\/starred"],"origin":{"streamId":"feed\/https:\/\/a.example\/f"}}]}`,
			`https://a.example/f [] unlisted=true: "" "A" 86400 read=true star=true`},
		"Feedly": {`[{"id":"x=_1:2","originId":"g","title":"A","published":978307200123,"unread":false,"categories":[{"label":"Home"}],
			"tags":[{"id":"user/7/tag/global.saved"}],"origin":{"streamId":"feed/https://a.example/f"}}]`,
			`https://a.example/f [] unlisted=true: "g" "A" 978307200 read=true star=true`},
	} {
		e, err := open(t, c.content)
		if err != nil || !IsExport([]byte(c.content)) {
			t.Fatalf("%s is not taken: %v", name, err)
		}
		var got string
		for _, feed := range e.Feeds {
			got += fmt.Sprintf("%s %v unlisted=%t:", feed.URL, feed.Tags, feed.Unlisted)
			for batch, err := range feed.Articles {
				if err != nil {
					t.Fatal(err)
				}
				for _, a := range batch {
					got += fmt.Sprintf(" %q %q %d read=%t star=%t", a.Item.GUID, a.Item.Title, a.Item.Published.Unix(), a.Mark.Read, a.Mark.Starred)
				}
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRefused(t *testing.T) {
	whole := zipped("a.json", `{"items":[{"id":"1"}]}`)
	for _, c := range []struct{ content, want string }{
		{whole[:len(whole)-10], "damaged or cut off"},
		{zipped("a.json", `{"items":[{"id":"1"}]`), "damaged or cut off"},
		{zipped("a.json", `{"items":[]} {}`), "damaged"},
		{zipped("a.json", strings.Repeat(" ", 2*maxArticle)), "archive is too large"},
		{`{"items":[{"title":"` + strings.Repeat("a", maxArticle), "an article has over"},
		{zipped("a.png", ""), "no feeds and no articles"},
	} {
		if _, err := open(t, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestCutShort(t *testing.T) {
	for n, want := range map[int]int{49: 0, 50: 1, 100: 1, 101: 0} {
		e, err := open(t, `{"id":"user/me/state/org.freshrss/feed/1","items":[`+strings.Repeat(`{"id":"1"},`, n-1)+`{"id":"2"}]}`)
		if err != nil {
			t.Fatal(err)
		}
		if len(e.Notes) != want {
			t.Errorf("%d articles give the notes %q", n, e.Notes)
		}
	}
}
