package feed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestASmallDocumentStaysSmall(t *testing.T) {
	huge, long := strings.Repeat("a", 500_000), "https://site.example/"+strings.Repeat("a", 4000)+"/"
	entries := func(inner string) string { return strings.Repeat("<entry><id>a</id>"+inner+"</entry>", 200) }
	links := `<content type="html"><![CDATA[` + strings.Repeat(`<a href=x>a</a> `, 100) + `]]></content>`
	for name, c := range map[string]struct{ src, url string }{
		"the title":         {src: atomDoc("<title>" + huge + "</title>" + entries(""))},
		"the description":   {src: atomDoc("<subtitle>" + huge + "</subtitle>" + entries(""))},
		"the language":      {src: `<feed xml:lang="` + huge + `">` + entries("") + "</feed>"},
		"the picture":       {src: atomDoc("<logo>/" + huge + "</logo>" + entries(""))},
		"an author":         {src: atomDoc("<author><name>" + huge + "</name></author>" + entries(""))},
		"an author in JSON": {src: `{"title":"a","author":{"name":"` + huge + `"},"items":[` + strings.Repeat(`{"id":"a"},`, 199) + `{"id":"b"}]}`},
		"the link":          {src: atomDoc(`<link href="/` + huge + `/"/>` + entries(`<link href="x"/>`))},
		"the address":       {src: atomDoc(entries(`<link href="x"/>`)), url: huge + "/"},
		"a base":            {src: `<feed xml:base="` + long + `">` + entries(links) + "</feed>"},
		"a link as a base":  {src: atomDoc(`<link href="` + long + `"/>` + entries(`<link href="https://other.example/"/>`+links))},
	} {
		doc, err := Parse([]byte(c.src), "", "https://site.example/"+c.url)
		if err != nil || len(doc.Items) != 200 {
			t.Errorf("%s: items are lost: %v", name, err)
			continue
		}
		size := 0
		for _, it := range doc.Items {
			size += len(fmt.Sprint(doc.Title, doc.Link, doc.Description, doc.Language, doc.Image)) + len((&entry.Entry{Item: it.Map()}).XML())
		}
		if size > 6<<20 {
			t.Errorf("%s: %d bytes grew to %d", name, len(c.src), size)
		}
	}
}
