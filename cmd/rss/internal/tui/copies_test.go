package tui

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func TestAnEpisodesCopyIsPreferred(t *testing.T) {
	d, recorded := newDriver(t), script(t, "mpv", "")
	for day, address := range map[int]string{9: "https://example.org/9.mp3", 8: "https://example.org/$(id).mp3", 7: "/etc/passwd"} {
		post := d.tree.Post("blog", day, strings.Repeat("A long title ", 9), "")
		post.Enclosures = []entry.Enclosure{{URL: address, Type: "audio/mpeg", Duration: 3723 * time.Second}}
		d.tree.Put(post)
	}
	file := storefs.MediaDir("blog") + "/" + storefs.MediaKey("https://example.org/9.mp3") + ".mp3"
	d.tree.Write(file, []byte("ID3"))
	d.opts.Keys = map[string]settings.Binding{"b": {Run: "mpv %e"}}
	d.start(80, 24).see("… 1:02:03").press("lpbjbjb").see("will not open").press("jb").see("has no enclosure")
	if want := strings.Repeat("["+filepath.Join(d.tree.Root, file)+"]", 2) + "[https://example.org/$(id).mp3]"; recorded() != want {
		t.Errorf("got %s", recorded())
	}
}
