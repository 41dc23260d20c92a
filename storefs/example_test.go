package storefs_test

import (
	"fmt"
	"log"
	"testing/fstest"
	"time"

	"github.com/rssd-dev/rssd/storefs"
)

func ExampleNewStem() {
	published := time.Date(2025, time.March, 1, 9, 0, 0, 0, time.UTC)
	stem := storefs.NewStem(published, "sha256:9f2c1a3b77d0", "Café & Crème: a review")

	name := storefs.Name{Stem: stem, Revision: 2}
	fmt.Println(name.Path("blog"))
	fmt.Println(name.Link().Path("blog"))
	// Output:
	// store/blog/entries/20250301T090000Z-9f2c1a3b-cafe-creme-a-review.r2.xml
	// store/blog/entries/20250301T090000Z-9f2c1a3b-cafe-creme-a-review.xml
}

// The names of the files tell the date and the number of revisions.
func ExampleList() {
	root := fstest.MapFS{ // on disk: os.DirFS(root)
		"store/blog/entries/20250301T090000Z-9f2c1a3b-hello.r1.xml": {},
		"store/blog/entries/20250301T090000Z-9f2c1a3b-hello.r2.xml": {},
		"store/blog/entries/20250412T180000Z-51aa07c4-again.r1.xml": {},
	}
	names, err := storefs.List(root, "blog")
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range names {
		fmt.Println(name.Stem.Published().Format(time.DateOnly), name.Stem.Slug(), name.Revision)
	}
	// Output:
	// 2025-03-01 hello 2
	// 2025-04-12 again 1
}
