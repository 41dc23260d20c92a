package semantic_test

import (
	"fmt"

	"github.com/rssd-dev/rssd/semantic"
)

func ExampleFromHTML() {
	const html = `<div class="post">See the <a href="tables?utm_source=feed"><b>tide tables</b></a>.<script>track()</script></div>`
	body, _ := semantic.FromHTML(html, "https://example.org/harbour/")
	fmt.Print(body.HTML())
	// Output: <p>See the <a href="https://example.org/harbour/tables"><strong>tide tables</strong></a>.</p>
}

func ExampleFromText() {
	fmt.Print(semantic.FromText("High: 06:12\nLow: 12:30\n\nWind < 5 knots").HTML())
	// Output:
	// <p>High: 06:12<br>Low: 12:30</p>
	// <p>Wind &lt; 5 knots</p>
}

func ExampleTitle() {
	fmt.Println(semantic.Title("<em>Why</em> Vec<T> doesn&#8217;t shrink"))
	// Output: Why Vec<T> doesn’t shrink
}

func ExampleURL() {
	fmt.Println(semantic.URL("../map?zoom=3&fbclid=abc", "https://example.org/harbour/news"))
	// Output: https://example.org/map?zoom=3
}
