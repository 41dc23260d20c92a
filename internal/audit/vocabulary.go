package audit

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

const (
	inline = "link emphasis strong strike sub sup code break image"
	blocks = "paragraph heading list quote code table caption embed separator"
)

// children returns the elements that an element of a body may hold.
func children(element string) []string {
	switch element {
	case "content", "quote":
		return strings.Fields(blocks)
	case "item", "cell":
		return strings.Fields(blocks + " " + inline)
	case "list":
		return []string{"item"}
	case "table":
		return []string{"row"}
	case "row":
		return []string{"cell"}
	case "break", "image", "embed", "separator":
		return nil
	}
	return strings.Fields(inline)
}

// vocabulary checks the body of a well-formed entry. It reads the XML itself,
// since [entry.Parse] passes over what it does not know.
func vocabulary(doc []byte) error {
	const head = 2 // <entry><content>
	var open []string
	for d := xml.NewDecoder(bytes.NewReader(doc)); ; {
		switch token, _ := d.Token(); token := token.(type) {
		case nil:
			return nil
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			if len(open) >= head && open[1] == "content" {
				parent := open[len(open)-1]
				if token.Name.Space != entry.Namespace || !slices.Contains(children(parent), token.Name.Local) {
					return fmt.Errorf("the vocabulary has no <%s> in <%s>", token.Name.Local, parent)
				}
			}
			open = append(open, token.Name.Local)
		}
	}
}
