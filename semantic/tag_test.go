package semantic

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFindTagAgreesWithItsPattern(t *testing.T) {
	pieces := []string{"<", "<p", "</a", "<h2", "<!--", "-->", ">", ">", "/", " ", " ", "\n", `"`, `="x"`, "b", "B", "1", "9", ":", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		text := ""
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got, want := findTag(nil, text), tagPattern.FindStringSubmatchIndex(text); !slices.Equal(got, want) {
			t.Fatalf("findTag(%q) = %v, want %v", text, got, want)
		}
	}
}
