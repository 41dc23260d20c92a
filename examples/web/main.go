// Web is a feed reader for the browser, with pages, search, and the edits of each
// entry. Its marks are those of rss. It only reads the root, which may be in use.
//
//	web ROOT
package main

import (
	"html/template"
	"log"
	"net/http"
	"os"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: web ROOT")
	}
	log.Print("open http://127.0.0.1:8767/")
	log.Fatal(http.ListenAndServe("127.0.0.1:8767", newHandler(os.Args[1])))
}

type site struct {
	reader *rssd.Reader
	marks  *rssd.Marks
}

// The host in each pattern keeps out a site that points its own name at this machine.
func newHandler(root string) http.Handler {
	reader := rssd.NewReader(os.DirFS(root))
	s, mux := site{reader, rssd.NewMarks(reader, "")}, http.NewServeMux()
	mux.HandleFunc("GET 127.0.0.1/{$}", s.list)
	mux.HandleFunc("POST 127.0.0.1/{$}", s.mark)
	return http.NewCrossOriginProtection().Handler(mux)
}

type article struct {
	*entry.Entry
	rssd.Mark
	Content, Changes template.HTML // the only markup; the template escapes the rest
}

func (s site) list(w http.ResponseWriter, r *http.Request) {
	if _, err := s.marks.Refresh(); err != nil {
		log.Print(err)
	}
	only := r.FormValue("only")
	query := rssd.Query{Text: r.FormValue("q"), After: r.FormValue("after"), Limit: 20,
		Marks: s.marks, Unread: only == "unread", Starred: only == "starred",
		Reworded: only == "edited", Changed: only == "changed"}
	var articles []article
	for e, err := range s.reader.Entries(query) {
		if rssd.IsDamage(err) {
			log.Print(err) // the other entries follow
			continue
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		e.FeedTitle = s.reader.DescribeFeed(e.Feed).Title // as it is today
		change, err := s.reader.ChangeFor(query, &e)
		if err != nil {
			log.Print(err) // the entry is of use without its diff
		}
		a := article{&e, s.marks.Of(&e), template.HTML(e.Body.HTML()), template.HTML(change.Diff().HTML())}
		articles, query.After = append(articles, a), query.Cursor(&e)
	}
	page.Execute(w, map[string]any{"Articles": articles, "Query": query, "Only": only})
}

func (s site) mark(w http.ResponseWriter, r *http.Request) {
	e, err := s.reader.Resolve(r.PostFormValue("entry"))
	if stub, ok := rssd.StubOf(&e); ok {
		err = s.marks.Set(rssd.Marking(r.PostFormValue("as")), stub)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	http.Redirect(w, r, "/?"+r.URL.RawQuery+"#"+e.ID, http.StatusSeeOther)
}

var page = template.Must(template.New("").Parse(`<!doctype html><meta charset="utf-8"><title>Feeds</title>
<style>body { max-width: 42rem; margin: auto; font: 1.1rem/1.5 system-ui } img { max-width: 100% }</style>
<form><input name="q" value="{{.Query.Text}}" aria-label="Search"> <button>all</button>
  <button name="only" value="unread">unread</button> <button name="only" value="starred">starred</button>
  <button name="only" value="edited">edited</button> <button name="only" value="changed">changed</button></form>
{{range .Articles}}<article id="{{.ID}}">
  <h2 dir="auto"><a {{with .Link}}href="{{.}}"{{end}}>{{or .Label "Untitled"}}</a></h2>
  <form method="post"><input type="hidden" name="entry" value="{{.Path}}">
    <bdi>{{or .FeedTitle .Feed}}</bdi>, {{.Published.Format "2 January 2006"}}
    <button name="as" value="{{if .Read}}unread{{else}}read{{end}}">Mark {{if .Read}}un{{end}}read</button>
    <button name="as" value="{{if .Starred}}unstar{{else}}star{{end}}">{{if .Starred}}Unstar{{else}}Star{{end}}</button></form>
  {{with .Changes}}<details><summary>What changed</summary>{{.}}</details>{{end}}
  <div dir="auto">{{.Content}}</div>
</article>{{else}}<p>There are no more entries.</p>{{end}}
{{if eq (len .Articles) .Query.Limit}}<a rel="next" href="?q={{.Query.Text}}&only={{.Only}}&after={{.Query.After}}">Older</a>{{end}}`))
