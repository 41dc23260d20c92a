package main

import (
	"testing"

	"github.com/rssd-dev/rssd"
)

func TestTheLogNamesTheEntry(t *testing.T) {
	for kind, want := range map[rssd.EventKind]string{
		rssd.EntryNew:       "blog: new: Foxes",
		rssd.EntryRevised:   "blog: revision 2: Foxes",
		rssd.EntryWithdrawn: "blog: withdrawn: Foxes",
		rssd.EntryKept:      "blog: Foxes: is whole",
	} {
		if _, got := describeEvent(rssd.Event{Kind: kind, Feed: "blog", Data: rssd.EventData{Title: "Foxes", Revision: 2}}); got != want {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
}
