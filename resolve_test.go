package rssd_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
)

func TestResolve(t *testing.T) {
	s := newShelf()
	three := shelfPost("blog", 3, "Three")
	link := "store/blog/entries/20250103T000000Z-" + three.ID[7:15] + "-three.xml"
	first := strings.Replace(link, ".xml", ".r1.xml", 1)
	for ref, want := range map[string]string{
		link: link, first: first, "blog:2": link, three.ID: link,
		three.ID[7:]: link, three.ID[:12]: link, strings.ToUpper(three.ID[7:15]): link,
	} {
		if e, err := rssd.NewReader(s).Resolve(ref); err != nil || e.Path != want {
			t.Errorf("%s: got %q, %v; want %s", ref, e.Path, err, want)
		}
	}

	delete(s.MapFS, link)
	if e, err := rssd.NewReader(s).Resolve(link); err != nil || !strings.HasSuffix(e.Path, "-three.r2.xml") {
		t.Errorf("a lost symlink: got %q, %v", e.Path, err)
	}

	for _, ref := range []string{
		"", "nope", "nope:1", "blog:0", "blog:-1", "blog:4", "blog:", "sha256:", "0000000000", three.ID + "0", "../blog",
		strings.Replace(link, ".xml", ".r3.xml", 1), strings.Replace(link, "blog", "news", 1),
	} {
		if _, err := rssd.NewReader(s).Resolve(ref); !errors.Is(err, rssd.ErrNotFound) {
			t.Errorf("%q: got %v, want ErrNotFound", ref, err)
		}
	}
}

func TestResolveTwinPrefixes(t *testing.T) {
	s := newShelf()
	a, b := shelfPost("blog", 7, "A"), shelfPost("blog", 8, "B")
	a.ID, b.ID = "sha256:cafe0000"+strings.Repeat("a", 56), "sha256:cafe0000"+strings.Repeat("b", 56)
	older, newer := s.put(a), s.put(b)
	reader := rssd.NewReader(s)

	_, err := reader.Resolve("cafe0000")
	if e, ok := errors.AsType[*rssd.AmbiguousError](err); !ok || len(e.Candidates) != 2 || e.Candidates[0] != newer || e.Candidates[1] != older {
		t.Errorf("got %#v, want both candidates", err)
	}
	if e, err := reader.Resolve("cafe0000a"); e.Title != "A" {
		t.Errorf("a ninth digit: got %q, %v", e.Title, err)
	}
	s.put(shelfPost("cafe", 1, "Coffee"))
	if e, err := reader.Resolve("cafe"); e.Title != "Coffee" {
		t.Errorf("a feed goes before an id: got %q, %v", e.Title, err)
	}
}

func FuzzResolve(f *testing.F) {
	for _, ref := range []string{"blog", "news:2", "sha256:9", "e", "store/blog/entries/20250103T000000Z-00000000-x.r1.xml", "blog:99999999999999999999"} {
		f.Add(ref)
	}
	reader := rssd.NewReader(newShelf())
	f.Fuzz(func(t *testing.T, ref string) {
		e, err := reader.Resolve(ref)
		if _, ambiguous := errors.AsType[*rssd.AmbiguousError](err); ambiguous || errors.Is(err, rssd.ErrNotFound) {
			return
		}
		if again, _ := reader.Resolve(e.Path); err != nil || again.ID != e.ID || again.Revision != e.Revision {
			t.Errorf("%q gave %q, %v, which leads to %q", ref, e.Path, err, again.Path)
		}
	})
}
