package identity_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

func TestAnUnchangedItemIsNotMapped(t *testing.T) {
	const old = "c /c C x 3 | - /b B x 2 | - - A x 1 | - - Undated x"
	f := newFeed()
	for _, turn := range []struct {
		document string
		want     int
	}{{old, 4}, {old, 0}, {"d /d D x 4 | " + old, 1}, {"d /d D edited 4 | " + old, 1}} {
		f.mapped = 0
		if f.poll(turn.document); f.mapped != turn.want {
			t.Errorf("%q: %d items were mapped, want %d", turn.document, f.mapped, turn.want)
		}
	}
}

func TestAnotherMappingRevisesNothing(t *testing.T) {
	a := newArchive()
	for version, want := range []string{"+content:A", ""} {
		it := identity.Item{Item: item("- - A"), SourceHash: "same", Map: func() entry.Item { return item(fmt.Sprint("- - A ", version)) }}
		plan := identity.Decide([]identity.Item{it}, a, identity.Rules{Feed: "blog"}, start)
		if a.carryOut(plan); describe(plan) != want {
			t.Errorf("version %d: got %q, want %q", version, describe(plan), want)
		}
	}
}

// alike makes the n-th item of feeds whose items differ as little as they can.
var alike = map[string]func(n int) entry.Item{
	"by guid and link": func(n int) entry.Item {
		return entry.Item{GUID: fmt.Sprint(n), Link: fmt.Sprint("/", n), Title: "A", Published: start}
	},
	"by date": func(n int) entry.Item { return entry.Item{Link: "/", Title: "A", Published: january(-n)} },
	"by an image's query": func(n int) entry.Item {
		return entry.Item{GUID: "g", Published: start, Body: paragraph(entry.Node{Kind: entry.Image, URL: fmt.Sprint("/?", n)})}
	},
}

// series returns the items from first to last, changed by a guid's prefix.
func series(nth func(int) entry.Item, first, last int, prefix string) (items []entry.Item) {
	for n := first; n <= last; n++ {
		it := nth(n)
		it.GUID = prefix + it.GUID
		items = append(items, it)
	}
	return items
}

var alikeItems = flag.Int("items", 2_000, "the length of the documents in TestWorkIsBoundedByTheDocument")

func TestWorkIsBoundedByTheDocument(t *testing.T) {
	const perItem = 25
	size := *alikeItems
	for name, nth := range alike {
		t.Run(name, func(t *testing.T) {
			f := newFeed()
			poll := func(items []entry.Item) {
				t.Helper()
				f.work, f.mapped = 0, 0
				if f.pollItems(items...); f.work > perItem*len(items) || f.mapped > len(items) {
					t.Errorf("%d items cost %d answers and %d mappings", len(items), f.work, f.mapped)
				}
			}
			poll(series(nth, 1, size, ""))
			poll(series(nth, 1, size, "moved-"))
			if f.Len() != size {
				t.Errorf("%d entries for %d items", f.Len(), size)
			}
			poll(series(nth, size-4, size+5, "again-"))
		})
	}
}

func BenchmarkDecideAlike(b *testing.B) {
	for name, nth := range alike {
		for _, size := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				f, moved := newFeed(), series(nth, 1, size, "moved-")
				f.pollItems(series(nth, 1, size, "")...)
				for b.Loop() {
					f.pollItems(moved...)
				}
			})
		}
	}
}
