// Planet prints a web page of the newest entries in a root, or of those whose
// feed has a tag. It only reads, so the root may be in use, or a copy.
//
//	planet ROOT go > index.html
package main

import (
	"html/template"
	"io"
	"log"
	"os"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

func main() {
	log.SetFlags(0)
	query := rssd.Query{Limit: 50}
	if len(os.Args) == 3 {
		query.Tag = os.Args[2]
	} else if len(os.Args) != 2 {
		log.Fatal("usage: planet ROOT [TAG]")
	}
	if err := run(os.Stdout, os.Args[1], query); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, root string, query rssd.Query) error {
	reader := rssd.NewReader(os.DirFS(root))
	var entries []*entry.Entry
	for e, err := range reader.Entries(query) {
		if rssd.IsDamage(err) {
			log.Print(err) // the other entries follow
		} else if err != nil {
			return err
		} else {
			e.FeedTitle = reader.DescribeFeed(e.Feed).Title // as it is today
			entries = append(entries, &e)
		}
	}

	// Every string of an entry is plain text, which the template escapes. The
	// only markup is what Body.HTML makes, and that holds no script or style.
	funcs := template.FuncMap{"markup": func(b entry.Body) template.HTML { return template.HTML(b.HTML()) }}
	return template.Must(template.New("").Funcs(funcs).Parse(page)).Execute(out, entries)
}

const page = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Planet</title>
<style>
  body { max-width: 42rem; margin: auto; padding: 1rem; font: 1.1rem/1.5 system-ui }
  article { border-top: 1px solid gray; overflow-x: auto }
  img, iframe { max-width: 100% }
</style>
<h1>Planet</h1>
{{range .}}
<article>
  <h2 dir="auto"><a {{with .Link}}href="{{.}}"{{end}}>{{or .Label "Untitled"}}</a></h2>
  <p><small>
    <bdi>{{or .FeedTitle .Feed}}</bdi>, {{.Published.Format "2 January 2006"}}
    {{- if .LastEdit.Revision}}, edited {{.LastEdit.Time.Format "2 January 2006"}}{{end}}
  </small></p>
  <div dir="auto">{{markup .Body}}</div>
  {{- range .Enclosures}}
  <p><a href="{{.URL}}">Attachment{{with .Type}} ({{.}}){{end}}</a></p>
  {{- end}}
</article>
{{else}}
<p>Nothing has been published yet.</p>
{{end}}`
