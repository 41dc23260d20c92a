package entry

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestChanges(t *testing.T) {
	from := withParagraphs("Title: not one.", "Kept.", "It costs five euros.", "Also kept.", "Gone.")
	to := withParagraphs("Title: not two.", "Kept.", "Update, with thanks", "It costs nine euros.", "Write to us", "Also kept.")
	from.Title, to.Title, to.Authors = "Old", "New", []string{"The desk"}
	want := []FieldChange{
		{"title", "Old", "New"},
		{"author", "", "The desk"},
		{"body", "Title: not one.", "Title: not two."},
		{"body", "", "Update, with thanks"},
		{"body", "It costs five euros.", "It costs nine euros."},
		{"body", "", "Write to us"},
		{"body", "Gone.", ""},
	}
	if diff := cmp.Diff(want, FieldChanges(from, to)); diff != "" {
		t.Error(diff)
	}
	if got := FieldChanges(to, to); got != nil {
		t.Errorf("an entry differs from itself: %v", got)
	}
}
