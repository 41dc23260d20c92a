package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
)

//go:embed templates static
var embedded embed.FS

// templates are parsed at their first use, so that other commands start no slower.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"feedAddress": feedAddress,
		"tagAddress":  tagAddress,
		"stamp":       func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"date":        fullDate,
	}).ParseFS(embedded, "templates/*.html"))
})

func feedAddress(name string) string { return "/feed/" + url.PathEscape(name) }
func tagAddress(tag string) string   { return "/tag/" + url.PathEscape(tag) }
func fullDate(t time.Time) string    { return t.Local().Format("2 Jan 2006, 15:04") }

// A page is what the layout shows.
type page struct {
	Status   int    // 0 for OK
	Title    string // for the window
	Template string // of what stands in the main pane, if anything does
	Data     any    // for that template
	List     *list  // the middle pane, if there is one

	// These are filled in by [Handler.show].
	Side, Main template.HTML
}

// View says which pane a narrow screen shows.
func (p page) View() string {
	switch {
	case p.Template == "entry" || p.Template == "history":
		return "entry"
	case p.List != nil:
		return "list"
	}
	return "other"
}

// show answers with a page, or with the pane of it that the field "part" names.
func (h *Handler) show(w http.ResponseWriter, r *http.Request, p page) (err error) {
	part := r.URL.Query().Get("part")
	if p.Template != "" {
		if p.Main, err = execute(p.Template, p.Data); err != nil {
			return err
		}
	}
	if part == "" || part == "side" {
		if p.Side, err = h.side(r, p); err != nil {
			return err
		}
	}
	var out template.HTML
	switch {
	case part == "side":
		out = p.Side
	case part == "list" && p.List != nil:
		out, err = execute("list", p.List)
	case part == "entry":
		out, err = execute("main", p)
	default:
		out, err = execute("layout", p)
	}
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if part == "side" && p.Status == 0 {
		sendTagged(w, r, "", []byte(out))
		return nil
	}
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	fmt.Fprint(w, out)
	return nil
}

func execute(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// sendTagged spares sending what the browser has. The name gives the type, if none is set.
func sendTagged(w http.ResponseWriter, r *http.Request, name string, content []byte) {
	sum := sha256.Sum256(content)
	w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, sum[:8]))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func (h *Handler) static(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	content, err := embedded.ReadFile("static/" + name)
	if err != nil {
		http.Error(w, rssd.ErrNotFound.Error(), http.StatusNotFound) // no page, since there may be no login
		return nil
	}
	w.Header().Set("Cache-Control", "no-cache")
	sendTagged(w, r, name, content)
	return nil
}
