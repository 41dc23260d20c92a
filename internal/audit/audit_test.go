package audit

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestFlawsOfXML(t *testing.T) {
	doc := string((&entry.Feed{Name: "blog", State: entry.Active}).XML())
	for _, c := range []struct{ name, doc, want string }{
		{"sound", doc, ""},
		{"a comment at the end", doc + "<!-- mine -->", ""},
		{"an attribute twice", strings.Replace(doc, `name="blog"`, `name="blog" name="blog"`, 1), "<feed> has the attribute name twice"},
		{"text before the root", strings.Replace(doc, "<feed", "x<feed", 1), "text outside the root element"},
		{"text after the root", doc + "x", "there is more after the end of the document"},
		{"two roots", doc + "<feed/>", "there is more after the end of the document"},
		{"cut short", strings.TrimSuffix(doc, "</feed>\n"), "unexpected EOF"},
	} {
		err := Feed([]byte(c.doc), "blog")
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}
