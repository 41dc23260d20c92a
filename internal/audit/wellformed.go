package audit

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
)

// wellFormed returns the first flaw of any XML document, such as one that was
// edited by hand.
func wellFormed(doc []byte) error {
	d := xml.NewDecoder(bytes.NewReader(doc))
	// The decoder lets three flaws pass, which are looked for here.
	for roots, depth := 0, 0; ; {
		token, err := d.Token()
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			for i, attr := range token.Attr {
				if slices.ContainsFunc(token.Attr[:i], func(a xml.Attr) bool { return a.Name == attr.Name }) {
					return fmt.Errorf("<%s> has the attribute %s twice", token.Name.Local, attr.Name.Local)
				}
			}
		case xml.EndElement:
			if depth--; depth == 0 {
				roots++
			}
		case xml.CharData:
			if depth == 0 && len(bytes.TrimSpace(token)) > 0 {
				return errors.New("text outside the root element")
			}
		}
		switch {
		case err == io.EOF && roots == 1:
			return nil
		case err == io.EOF:
			return fmt.Errorf("%d root elements", roots)
		case err != nil:
			return err
		}
	}
}
