package rssd

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// encode returns the subscription's file in its canonical form, which is the
// same for files that mean the same. File is no part of it.
func (s *Subscription) encode() []byte {
	out := []byte("<subscription>\n")
	out = appendSetting(out, "url", s.URL)
	out = appendSetting(out, "name", s.Name)
	out = appendSetting(out, "title", s.Title)
	if s.Interval != 0 {
		out = appendSetting(out, "interval", formatInterval(s.Interval))
	}
	for _, tag := range s.Tags {
		out = appendSetting(out, "tag", tag)
	}
	if s.FullText {
		out = appendSetting(out, "fulltext", "true")
	}
	for _, f := range s.Skip {
		out = f.appendTo(out, "skip")
	}
	for _, f := range s.Only {
		out = f.appendTo(out, "only")
	}
	for _, h := range s.Headers {
		out = appendSetting(out, "header", h.Value, "name", http.CanonicalHeaderKey(h.Name), "env", h.Env)
	}
	out = appendSetting(out, "identity", string(s.Identity))
	if s.MaxNew != 0 {
		out = appendSetting(out, "max-new", strconv.Itoa(s.MaxNew))
	}
	if s.MaxRevisions != 0 {
		out = appendSetting(out, "max-revisions", strconv.Itoa(s.MaxRevisions))
	}
	return append(out, "</subscription>\n"...)
}

func (f Filter) appendTo(out []byte, element string) []byte {
	var pattern string
	if f.Pattern != nil {
		pattern = f.Pattern.String()
	}
	if pattern != strings.TrimSpace(pattern) {
		pattern = "(?:" + pattern + ")" // or its spaces would be read as padding
	}
	if f.Field == "title" {
		f.Field = ""
	}
	return appendSetting(out, element, pattern, "field", f.Field)
}

// appendSetting appends an element on a line of its own. Attributes come as
// pairs of name and value. Empty ones are left out, as is an empty element
// that can have none.
func appendSetting(out []byte, name, text string, attrs ...string) []byte {
	if text == "" && len(attrs) == 0 {
		return out
	}
	out = append(out, "  <"+name...)
	for ; len(attrs) > 0; attrs = attrs[2:] {
		if attrs[1] != "" {
			out = append(out, " "+attrs[0]+`="`...)
			out = append(xmltext.AppendAttr(out, attrs[1]), '"')
		}
	}
	if text == "" {
		return append(out, "/>\n"...)
	}
	out = xmltext.AppendText(append(out, '>'), text)
	return append(out, "</"+name+">\n"...)
}
