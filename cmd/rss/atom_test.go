package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

func TestAtomTakesOnlyMediaTypes(t *testing.T) {
	const url = "https://example.org/1.mp3"
	e := entry.Entry{Item: entry.Item{Enclosures: []entry.Enclosure{{URL: url, Type: "audio/mpeg"}, {URL: url, Type: "mp3"}}}}
	want := []atomLink{{Rel: "enclosure", Href: url, Type: "audio/mpeg"}, {Rel: "enclosure", Href: url}}
	if diff := cmp.Diff(want, newAtomEntry(&e).Links); diff != "" {
		t.Error(diff)
	}
}
