package transcode

import (
	"bytes"
	"cmp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/dom"
)

// HTML returns a web page as UTF-8, from the encoding that it states. The order
// is a browser's, since that is where its author checked it: the BOM, the HTTP
// charset, a meta element, else UTF-8.
func HTML(page []byte, contentType string) string {
	label := HeaderLabel(contentType)
	for z := html.NewTokenizer(bytes.NewReader(page)); label == "" && z.Next() != html.ErrorToken; {
		tag := z.Token()
		if tag.DataAtom == atom.Body {
			break
		}
		if tag.DataAtom == atom.Meta {
			attrs := dom.Attrs(tag)
			label = OwnLabel(cmp.Or(attrs["charset"], HeaderLabel(attrs["content"])))
		}
	}
	return Text(page, label)
}
