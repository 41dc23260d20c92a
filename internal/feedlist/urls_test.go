package feedlist

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSpacesAndCommasInOneLine(t *testing.T) {
	want := []string{"http://a.example/1", "http://b.example/2", "http://c.example/3", "http://d.example/?of=http://e.example,http://f.example"}
	feeds, err := parseURLs(want[0] + " " + want[1] + "," + want[2] + " " + want[3])
	var got []string
	for _, f := range feeds {
		got = append(got, f.URL)
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
