package greader

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestMarkingAWholePageOfIDs(t *testing.T) {
	w := newWorld(t)
	others := strings.Repeat("&i=1152921504606846976", 10_000)
	w.call("edit-tag", "T=x&a="+state+"read"+others+"&i="+w.id("news", 4).hex())
	w.same("read", "4", w.days("s="+state+"read"))
}

func TestLabelsAsAppsEscapeThem(t *testing.T) {
	w := newWorld(t)
	w.Feed(entry.Feed{Name: "news", Tags: []string{"Town News", "C++", "a;b"}}, 2, nil)
	for _, end := range []string{
		"/user/-/label/Town%20News",
		"/user%2F-%2Flabel%2FTown+News",
		"/user/-/label/C++",
		"/user/-/label/C%2B%2B",
		"?s=user/-/label/Town+News",
		"?s=user/-/label/a;b",
	} {
		w.same(end, "4 2", decode[page](w, w.call("stream/contents"+end, "")).days())
	}
}
