package feedlist

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// WriteOPML writes feeds as OPML 2.0. Most readers know one folder a feed, so
// the first tag is the folder, and the category attribute has them all.
func WriteOPML(w io.Writer, feeds []Feed) error {
	folders := map[string][]Feed{}
	for _, f := range feeds {
		if len(f.Tags) == 0 {
			folders[""] = append(folders[""], f)
		}
		for i, tag := range f.Tags {
			if i == 0 || !fitsCategory(tag) {
				folders[tag] = append(folders[tag], f)
			}
		}
	}

	var out strings.Builder
	out.WriteString(xml.Header + "<opml version=\"2.0\">\n  <head>\n    <title>rssd subscriptions</title>\n  </head>\n  <body>\n")
	for _, f := range folders[""] {
		fmt.Fprintf(&out, "    %s\n", f.outline())
	}
	delete(folders, "")
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		fmt.Fprintf(&out, "    <outline%s%s>\n", attr("text", name), attr("title", name))
		for _, f := range folders[name] {
			fmt.Fprintf(&out, "      %s\n", f.outline())
		}
		out.WriteString("    </outline>\n")
	}
	_, err := io.WriteString(w, out.String()+"  </body>\n</opml>\n")
	return err
}

func (f Feed) outline() string {
	var paths []string
	for _, tag := range f.Tags {
		if fitsCategory(tag) {
			paths = append(paths, "/"+tag)
		}
	}
	kind := "rss"
	if f.Page != "" {
		kind = "page"
	}
	return "<outline" + attr("type", kind) + attr("text", cmp.Or(f.Title, f.URL)) + attr("title", f.Title) +
		attr("xmlUrl", f.URL) + attr("htmlUrl", f.Site) + attr("page", f.Page) + attr("select", f.Select) +
		attr("category", strings.Join(paths, ",")) + "/>"
}

// fitsCategory reports whether a tag can stand in that attribute, which has no
// way to escape its separators.
func fitsCategory(tag string) bool { return !strings.ContainsFunc(tag, isCategorySeparator) }

func attr(name, value string) string {
	if value == "" {
		return ""
	}
	var escaped strings.Builder
	xml.EscapeText(&escaped, []byte(value))
	return " " + name + `="` + escaped.String() + `"`
}
