package entry_test

import (
	"fmt"
	"log"

	"github.com/rssd-dev/rssd/entry"
)

const document = `<entry xmlns="https://rssd.dev/entry/1" id="sha256:9f2c" revision="1">
  <title>Spring tides</title>
  <content origin="feed:content">
    <paragraph>The quay floods on <strong>Friday</strong>, says <link href="https://example.org/tides">the table</link>.</paragraph>
  </content>
</entry>`

func ExampleParse() {
	e, err := entry.Parse([]byte(document))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Label())
	fmt.Println(e.Body.PlainText())
	// Output:
	// Spring tides
	// The quay floods on Friday, says the table.
}

func ExampleItem_Text() {
	e, _ := entry.Parse([]byte(document))
	fmt.Print(e.Text(entry.TextOptions{Width: 30}))
	// Output:
	// The quay floods on Friday,
	// says the table[1].
	//
	// [1] https://example.org/tides
}

func ExampleItem_Markdown() {
	e, _ := entry.Parse([]byte(document))
	fmt.Print(e.Markdown())
	// Output:
	// # Spring tides
	//
	// The quay floods on **Friday**, says [the table](https://example.org/tides).
}

func ExampleBody_All() {
	e, _ := entry.Parse([]byte(document))
	for n := range e.Body.All() {
		if n.Kind == entry.Link {
			fmt.Println(n.URL)
		}
	}
	// Output: https://example.org/tides
}

func ExampleCompare() {
	before, _ := entry.Parse([]byte(document))
	after := before
	after.Title = "Neap tides"
	fmt.Print(entry.Compare(&before, &after).Text())
	// Output:
	// Title: [-Spring-][+Neap+] tides
	// The quay floods on **Friday**, says the table <https://example.org/tides>.
}
