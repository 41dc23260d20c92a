package greader

import (
	"strings"
	"testing"
)

func TestAFeedIsListedBeforeItsFirstPoll(t *testing.T) {
	w := newWorld(t)
	w.call("subscription/list", "")
	w.Write("feeds.d/club.xml", []byte("<subscription><url>https://example.org/club?key=hush</url></subscription>"))
	if _, body := w.request(api+"subscription/list", ""); !strings.Contains(body, "feed/club") || strings.Contains(body, "hush") {
		t.Errorf("got %s", body)
	}
	w.same("its entries", "", w.days("s=feed/club"))
	w.Put(w.Post("club", 8, "Hello", ""))
	w.same("its entries after a poll", "8", w.days("s=feed/club"))
}
