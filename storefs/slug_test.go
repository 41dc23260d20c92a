package storefs

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

var slugs = map[string]string{
	"crates.io: Update!":           "crates-io-update",
	"../../etc/passwd":             "etc-passwd",
	"Crème Brûlée, İzmir":          "creme-brulee-izmir",
	"Cafe\u0301":                   "cafe",
	"Straße 7":                     "straße-7",
	"Новый Ёж":                     "новый-ёж",
	"がっこう 한국어":                     "がっこう-한국어",
	"हिन्दी":                       "हिन्दी",
	"1\uFE0F\u20E3 go":             "1-go",
	"":                             "untitled",
	"🌊 … \x00\xff":                 "untitled",
	strings.Repeat("語", 60):        strings.Repeat("語", 48),
	strings.Repeat("a", 47) + " b": strings.Repeat("a", 47),
}

func TestSlug(t *testing.T) {
	for title, want := range slugs {
		if got := Slug(title); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestFeedName(t *testing.T) {
	for name, want := range map[string]string{
		"go.dev_blog-1":         "go.dev_blog-1",
		"My Blog":               "my-blog",
		".hidden":               "hidden",
		"..":                    "untitled",
		"a/b":                   "a-b",
		"":                      "untitled",
		strings.Repeat("a", 64): strings.Repeat("a", 64),
		strings.Repeat("a", 65): strings.Repeat("a", 48),
	} {
		if got := FeedName(name); got != want {
			t.Errorf("FeedName(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzAnyTitleMakesAFileName(f *testing.F) {
	for title := range slugs {
		f.Add(title)
	}
	f.Add(strings.Repeat("𠀀", 60))
	f.Fuzz(func(t *testing.T, title string) {
		want := Name{NewStem(time.Unix(1e9, 0), "sha256:9f2c1a3b77", title), 1<<31 - 1}
		file := want.String()
		if got, ok := ParseName(file); !ok || got != want || len(file) > 255 || !utf8.ValidString(file) || strings.ContainsAny(file, "/\\ \x00") {
			t.Errorf("%q is read as %v, %v", file, got, ok)
		}
	})
}
