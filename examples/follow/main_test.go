package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/examples/internal/testsite"
)

// A bench is a root with one old entry, and a folder for the command to work in.
type bench struct {
	*testing.T
	site *testsite.Site
	root string
}

func newBench(t *testing.T) *bench {
	t.Chdir(t.TempDir())
	b := &bench{T: t, site: testsite.New(t)}
	b.root = b.site.NewRoot(t)
	b.publish("old")
	return b
}

func (b *bench) publish(title string) {
	b.site.Publish(fmt.Sprintf("<title>%s</title><link>https://site.example/%x</link><description>Text.</description>", title, title[:3]))
	testsite.Poll(b.T, b.root)
}

// start runs the recipe with a shell command, and returns once it has its notes.
func (b *bench) start(script string) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	ended := make(chan error, 1)
	go func() { ended <- run(ctx, b.root, "notes", []string{"sh", "-c", script}) }()
	testsite.Await(b.T, "<nil>", func() string { _, err := os.Stat("notes"); return fmt.Sprint(err) })
	return func() { cancel(); testsite.Must(b.T, <-ended) }
}

func (b *bench) await(want string) {
	b.Helper()
	testsite.Await(b.T, want, func() string { text, _ := os.ReadFile("out"); return string(text) })
}

const printTitle = `printf '%s\n' "$ENTRY_TITLE" >> out`

func TestResumes(t *testing.T) {
	b := newBench(t)
	stop := b.start(printTitle)
	b.publish("one")
	b.await("one\n")
	stop()

	b.publish("one, edited")
	b.publish("two")
	testsite.Must(t, os.RemoveAll(filepath.Join(b.root, "var")))
	defer b.start(printTitle)()
	b.await("one\ntwo\n")
	b.publish("three")
	b.await("one\ntwo\nthree\n")
}

func TestFollowsPut(t *testing.T) {
	b := newBench(t)
	defer b.start(printTitle)()
	store, err := rssd.Open(b.root)
	testsite.Must(t, err)
	defer store.Close()
	want := ""
	for _, title := range []string{"one", "two"} {
		_, err := store.Put(t.Context(), "notes", entry.Item{Title: title})
		testsite.Must(t, err)
		want += title + "\n"
		b.await(want)
	}
}

// An entry that is moved in from another root has no event in this one.
func TestFindsEntriesWhoseEventsWereLost(t *testing.T) {
	b := newBench(t)
	defer b.start(printTitle)()
	other := &bench{T: t, site: b.site, root: b.site.NewRoot(t)}
	other.publish("old")
	other.publish("unlogged")
	for stub, err := range rssd.NewReader(os.DirFS(other.root)).List(rssd.Query{Text: "unlogged"}) {
		testsite.Must(t, err)
		testsite.Must(t, os.Rename(filepath.Join(other.root, stub.Path()), filepath.Join(b.root, stub.Path())))
	}
	b.await("unlogged\n")
}

func TestTriesAgainAfterFailure(t *testing.T) {
	b := newBench(t)
	b.start(printTitle)()
	b.publish("one")
	if run(t.Context(), b.root, "notes", []string{"sh", "-c", "echo failed > out; exit 1"}) == nil {
		t.Error("the failure was not reported")
	}
	defer b.start(printTitle)()
	b.await("failed\none\n")
}

func TestTextStaysText(t *testing.T) {
	const title = "--help $(echo a) `echo b` '; echo c; \"$HOME\" *"
	b := newBench(t)
	defer b.start(`{ printf '%s\n' "$#" "$ENTRY_FEED" "$ENTRY_TITLE" "$ENTRY_LINK"; cat; grep -c '<entry' "$ENTRY_FILE"; } >> out`)()
	b.publish(title)
	b.await("0\nsite\n" + title + "\nhttps://site.example/2d2d68\nText.\n1\n")
}
