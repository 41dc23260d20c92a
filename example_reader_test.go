package rssd_test

import (
	"fmt"
	"log"

	"github.com/rssd-dev/rssd"
)

func ExampleReader_Entries() {
	reader := rssd.NewReader(newShelf()) // on disk: os.DirFS(root)

	query := rssd.Query{Tag: "go", Text: "costs"}
	for e, err := range reader.Entries(query) {
		if err != nil {
			log.Print(err) // a damaged file; the others follow
			continue
		}
		fmt.Println(e.Published.Format("Jan 2"), reader.Snippet(query, &e))
	}
	// Output:
	// Jan 5 The quick brown fox costs nothing.
	// Jan 3 It costs nine euros.
}

func ExampleQuery_Cursor() {
	reader := rssd.NewReader(newShelf()) // on disk: os.DirFS(root)

	query := rssd.Query{Limit: 2}
	for range 3 {
		var page []string
		for e, err := range reader.Entries(query) {
			if err != nil {
				log.Fatal(err)
			}
			page = append(page, e.Title)
			query.After = query.Cursor(&e)
		}
		fmt.Println(page)
	}
	// Output:
	// [Five Four]
	// [Three Two]
	// [One]
}

// Counting needs the names of the files alone.
func ExampleReader_List() {
	reader := rssd.NewReader(newShelf()) // on disk: os.DirFS(root)

	counts := map[string]int{}
	for stub, err := range reader.List(rssd.Query{}) {
		if err != nil {
			log.Fatal(err)
		}
		counts[stub.Feed]++
	}
	fmt.Println(counts)
	// Output: map[blog:3 news:2]
}

func ExampleReader_Revisions() {
	reader := rssd.NewReader(newShelf()) // on disk: os.DirFS(root)

	e, err := reader.Resolve("blog:2")
	if err != nil {
		log.Fatal(err)
	}
	revisions, err := reader.Revisions(&e)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range revisions {
		fmt.Println(r.Revision, r.Stored().Format("Jan 2"), r.Body.PlainText())
	}
	// Output:
	// 1 Jan 3 It costs five euros.
	// 2 Jan 10 It costs nine euros.
}
