package search

import (
	"strings"
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

func checkFolding(t *testing.T, text string) {
	folded, _ := appendFolded(nil, []byte(text))
	if got, want := string(folded), cases.Fold().String(strings.Map(asTyped, norm.NFC.String(text))); got != want {
		t.Errorf("%+q: got %+q, want %+q", text, got, want)
	}
}

func TestFoldingOfEachCharacter(t *testing.T) {
	for r := range rune(0x11000) {
		checkFolding(t, "E"+string(r)+"Й"+string(r)+"\u0301")
	}
}

func FuzzFolding(f *testing.F) {
	f.Add("@AZ[`az{ Straße E\u0301\u0323 \u212a \u1112\u1161\u11ab 𐐀")
	f.Fuzz(func(t *testing.T, text string) { checkFolding(t, strings.ToValidUTF8(text, "")) })
}
