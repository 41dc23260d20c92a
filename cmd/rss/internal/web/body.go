package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// bodyHTML returns a body of e as the user is to get it: with kept copies, and no frames.
func (h *Handler) bodyHTML(r *http.Request, e *entry.Entry, body entry.Body) template.HTML {
	return restrain(r, ownStrikes.Replace(body.HTMLWith(h.replacer(e))))
}

// ownStrikes keeps what an author struck through from looking like what an edit took out.
var ownStrikes = strings.NewReplacer("<del>", "<s>", "</del>", "</s>")

// replacer puts an address of ours for each file of e that is kept, or may hold a key.
func (h *Handler) replacer(e *entry.Entry) entry.Replacer {
	keyed := map[string]int{}
	if e.Keyed {
		for i, file := range e.FileURLs() {
			keyed[*file] = i
		}
	}
	return func(_ entry.Kind, address string) string {
		if file, ok := h.Reader.CopyPath(e.Feed, address); ok {
			return "/media/" + url.PathEscape(e.Feed) + "/" + path.Base(file)
		} else if i, ok := keyed[address]; ok {
			return fmt.Sprintf("/entry/%s/file/%d/%d", url.PathEscape(idOf(e)), e.Revision, i)
		}
		return ""
	}
}

// keyedFile leads to an enclosure or a picture of a private feed, so that its key stands in no page.
func (h *Handler) keyedFile(w http.ResponseWriter, r *http.Request) error {
	current, err := h.find(r.PathValue("id"))
	if err != nil {
		return err
	}
	stub, _ := rssd.StubOf(current)
	stub.Revision, _ = strconv.Atoi(r.PathValue("rev"))
	e, _ := h.Reader.Load(stub) // a missing one has no files
	for i, file := range e.FileURLs() {
		if strconv.Itoa(i) == r.PathValue("number") && view.IsOnWeb(*file) {
			w.Header().Set("Location", *file)
			w.WriteHeader(http.StatusFound)
			return nil
		}
	}
	return rssd.ErrNotFound
}

// These need no parser, since package entry escapes every "<" and quote that is not its own.
var (
	frameTag = regexp.MustCompile(`<iframe src="([^"]*)"((?: [a-z]+="[^"]*")*)></iframe>`)
	imageTag = regexp.MustCompile(`<img src="([^"]*)"(?: alt="([^"]*)")?(?: [a-z]+="[^"]*")*>`)
	rights   = strings.NewReplacer(` sandbox="`, ` data-sandbox="`, ` allow="`, ` data-allow="`,
		` referrerpolicy="`, ` data-referrerpolicy="`, ` loading="lazy"`, "")
)

// restrain takes HTML from package entry, and lets it load as little from other hosts
// as the user wants. A frame becomes a link, whose data attributes are the frame's.
func restrain(r *http.Request, html string) template.HTML {
	html = frameTag.ReplaceAllStringFunc(html, func(tag string) string {
		parts := frameTag.FindStringSubmatch(tag)
		host := "another site"
		if u, err := url.Parse(parts[1]); err == nil {
			host = template.HTMLEscapeString(cmp.Or(u.Hostname(), host))
		}
		return `<p><a class="embed" href="` + parts[1] + `" data-src="` + parts[1] + `"` + rights.Replace(parts[2]) + ">Show the embed from " + host + "</a></p>"
	})
	if !showsPictures(r) {
		html = imageTag.ReplaceAllStringFunc(html, func(tag string) string {
			if parts := imageTag.FindStringSubmatch(tag); !strings.HasPrefix(parts[1], "/media/") {
				return `<span class="picture">[` + cmp.Or(parts[2], "picture") + "]</span>"
			}
			return tag
		})
	}
	return template.HTML(strings.ReplaceAll(html, "<img ", `<img loading="lazy" referrerpolicy="no-referrer" `))
}

// coverOf returns the entry's own and enclosed pictures, unless its body has some,
// which as a rule are the same in another size.
func coverOf(e *entry.Entry) (cover entry.Body) {
	for n := range e.Body.All() {
		if n.Kind == entry.Image {
			return nil
		}
	}
	for _, address := range e.ImageURLs() {
		cover = append(cover, entry.Node{Kind: entry.Image, URL: address})
	}
	return cover
}

// An attachment is an enclosure that is no picture.
type attachment struct {
	Address, Name string
	Player        string // "audio", "video" or none
}

func (h *Handler) attachments(e *entry.Entry) (all []attachment) {
	replace, pictures := h.replacer(e), e.ImageURLs()
	for _, file := range e.Enclosures {
		if !view.IsOnWeb(file.URL) || slices.Contains(pictures, file.URL) {
			continue
		}
		a := attachment{Address: cmp.Or(replace(entry.Embed, file.URL), file.URL), Name: cmp.Or(file.Description, file.Type, "file")}
		alone := entry.Item{Enclosures: []entry.Enclosure{file}}
		if kinds := alone.MediaKinds(); len(kinds) > 0 && kinds[0] != "image" {
			a.Player = kinds[0]
		}
		all = append(all, a)
	}
	return all
}
