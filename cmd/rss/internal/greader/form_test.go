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

func TestLimitsOfARequest(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		path, form string
		status     int
	}{
		{api + "stream/items/ids", strings.Repeat("&xt=feed/a", maxParameters), 200},
		{api + "stream/items/ids?it=feed/a", strings.Repeat("&xt=feed/a", maxParameters), 400},
		{api + "stream/items/ids", "s=user/-/label/" + strings.Repeat("A", maxParameterText), 400},
		{"/accounts/ClientLogin", "Passwd=" + strings.Repeat("a", 9000), 413},
	} {
		status, _ := w.request(c.path, c.form)
		w.same(c.path, c.status, status)
	}
}

func TestLabelsAsAppsEscapeThem(t *testing.T) {
	w := newWorld(t)
	for end, tag := range map[string]string{
		"/user/-/label/Town%20News":     "Town News",
		"/user%2F-%2Flabel%2FTown+News": "Town News",
		"/user/-/label/C++":             "C++",
		"/user/-/label/C%2B%2B":         "C++",
		"?s=user/-/label/Town+News":     "Town News",
		"?s=user/-/label/a;b":           "a;b",
	} {
		w.Feed(entry.Feed{Name: "news", Tags: []string{tag}}, 2, nil)
		w.same(end, "4 2", decode[page](w, w.call("stream/contents"+end, "")).days())
	}
}
