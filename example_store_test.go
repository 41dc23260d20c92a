package rssd_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// openEmptyRoot opens a new root in a temporary folder.
func openEmptyRoot() (root string, store *rssd.Store, cleanUp func()) {
	root, err := os.MkdirTemp("", "rssd")
	if err == nil {
		err = rssd.Init(root)
	}
	if err == nil {
		store, err = rssd.Open(root)
	}
	if err != nil {
		log.Fatal(err)
	}
	return root, store, func() { store.Close(); os.RemoveAll(root) }
}

func ExampleOpen() {
	root, _ := os.MkdirTemp("", "rssd")
	defer os.RemoveAll(root)
	rssd.Init(root)

	store, err := rssd.Open(root)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	if _, err := rssd.Open(root); errors.Is(err, rssd.ErrLocked) {
		fmt.Println("one writer at a time")
	}
	// Output: one writer at a time
}

func ExampleStore_Put() {
	_, store, cleanUp := openEmptyRoot() // as by Init and Open
	defer cleanUp()

	for _, text := range []string{"Open from May.", "Open from May.", "Open from June."} {
		notice := entry.Item{GUID: "pool", Title: "The pool", Body: semantic.FromText(text)}
		result, err := store.Put(context.Background(), "town", notice)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.New, "new,", result.Revised, "revised")
	}
	// Output:
	// 1 new, 0 revised
	// 0 new, 0 revised
	// 0 new, 1 revised
}

// To unsubscribe is to delete the file. The entries stay until they are pruned.
func ExampleStore_Prune() {
	root, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()
	engine := rssd.NewEngine(store, nil)
	engine.Poll(context.Background())

	os.Remove(filepath.Join(root, "feeds.d", "blog.xml"))
	engine.Poll(context.Background()) // retires the feed

	feeds, err := rssd.NewReader(os.DirFS(root)).Feeds()
	if err != nil {
		log.Fatal(err)
	}
	for _, feed := range feeds {
		if feed.State == entry.Retired {
			fmt.Println("pruning", feed.Name, "with", feed.Status.EntryCount, "entries:", store.Prune(feed.Name))
		}
	}
	// Output: pruning blog with 2 entries: <nil>
}

func ExampleReader_Check() {
	root, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()
	rssd.NewEngine(store, nil).Poll(context.Background())
	os.WriteFile(filepath.Join(root, "store", "blog", "status.xml"), []byte("<status"), 0o666)

	faults, err := rssd.NewReader(os.DirFS(root)).Check()
	if err != nil {
		log.Fatal(err)
	}
	for _, fault := range faults {
		fmt.Println("faulty:", fault.Path)
	}
	// Output: faulty: store/blog/status.xml
}

func ExampleReader_Resolve() {
	root, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()
	rssd.NewEngine(store, nil).Poll(context.Background())
	reader := rssd.NewReader(os.DirFS(root))

	e, err := reader.Resolve("blog:2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Title, "is", e.Path)

	// An event's Data.Path, or a stub's Symlink, is a ref too.
	stub, _ := rssd.StubOf(&e)
	same, err := reader.Resolve(stub.Symlink())
	fmt.Println(same.Title, err)
	// Output:
	// First post is store/blog/entries/20250301T090000Z-576639c2-first-post.xml
	// First post <nil>
}
