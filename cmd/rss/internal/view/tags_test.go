package view

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

func TestATagHasOneSpelling(t *testing.T) {
	spellings := Spellings{}
	got := [][]string{
		spellings.Tags(&entry.Feed{Tags: []string{"Go", "", "go"}}),
		spellings.Tags(&entry.Feed{Tags: []string{"news", "GO"}}),
	}
	if diff := cmp.Diff([][]string{{"Go"}, {"news", "Go"}}, got); diff != "" {
		t.Error(diff)
	}
}
