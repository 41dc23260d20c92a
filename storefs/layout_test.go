package storefs

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const tidesStem = "20260713T000000Z-9f2c1a3b-spring-tides"

func TestStem(t *testing.T) {
	published := time.Date(2026, 7, 13, 9, 0, 0, 0, time.FixedZone("", 9*60*60))
	stem := NewStem(published, "sha256:9f2c1a3b77e0", "Spring tides")
	name := Name{stem, 12}
	got := []string{stem.Stamp(), stem.IDPrefix(), stem.Slug(), name.Path("sea"), name.Link().Path("sea"), FeedFile("sea"), StatusFile("sea")}
	want := []string{
		"20260713T000000Z", "9f2c1a3b", "spring-tides",
		"store/sea/entries/" + tidesStem + ".r12.xml", "store/sea/entries/" + tidesStem + ".xml",
		"store/sea/feed.xml", "store/sea/status.xml",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if !stem.Published().Equal(published) {
		t.Errorf("published %v, want %v", stem.Published(), published)
	}
}

var fileNames = map[string]Name{
	tidesStem + ".xml":     {tidesStem, 0},
	tidesStem + ".r1.xml":  {tidesStem, 1},
	tidesStem + ".r10.xml": {tidesStem, 10},

	"":                                    {},
	"feed.xml":                            {},
	".rssd-tmp-1":                         {},
	"._" + tidesStem + ".r1.xml":          {},
	"20260713T000000Z-9f2c1a3b-.xml":      {},
	tidesStem + ".r1":                     {},
	tidesStem + ".r1.xml~":                {},
	tidesStem + ".r.xml":                  {},
	tidesStem + ".r0.xml":                 {},
	tidesStem + ".r01.xml":                {},
	tidesStem + ".r-1.xml":                {},
	tidesStem + ".r9999999999.xml":        {},
	tidesStem + " (1).r1.xml":             {},
	tidesStem + "-LAPTOP.r1.xml":          {},
	tidesStem + " (conflicted copy).xml":  {},
	tidesStem + ".sync-conflict-1.r1.xml": {},
	tidesStem + ".r1 (copy).xml":          {},
}

func TestParseName(t *testing.T) {
	for file, want := range fileNames {
		if got, ok := ParseName(file); got != want || ok != (want != Name{}) {
			t.Errorf("ParseName(%q) = %#v, %v", file, got, ok)
		}
	}
}

func TestEverySlugIsReadAsOne(t *testing.T) {
	for r := range rune(0x20000) {
		if slug := Slug("a" + string(r)); !mayBeSlug(slug) {
			t.Errorf("%U gives %q", r, slug)
		}
	}
}

func FuzzParseName(f *testing.F) {
	for file := range fileNames {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if name, ok := ParseName(file); ok && (name.String() != file || name.Stem.Slug() == "") {
			t.Errorf("%q is read as %#v", file, name)
		}
	})
}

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
