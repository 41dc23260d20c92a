package htmlcost

import (
	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd/internal/dom"
)

// Repetitive reports whether reading a tree would go over its tags far more often than
// its source, of that size, has them. A parser's copies of an element share one text
// of its attributes, and who compares siblings reads their parent's names for each.
func Repetitive(root *html.Node, size int) bool {
	const perCopy = 16 // a byte that is copied costs as much as so many that are compared
	budget := perCopy * (2<<20 + 4*int64(size))
	names := func(n *html.Node) int {
		return len(n.Attr) + len(dom.Attr(n, "class")) + len(dom.Attr(n, "id"))
	}
	for n := range root.Descendants() {
		for _, a := range n.Attr {
			budget -= perCopy * int64(len(a.Key)+len(a.Val))
		}
		longest, children := len(n.Data)+names(n), int64(0)
		for child := range n.ChildNodes() {
			longest, children = max(longest, names(child)), children+1
		}
		budget -= children * int64(longest)
	}
	return budget < 0
}
