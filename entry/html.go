package entry

import (
	"strconv"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// HTML returns the body as a fragment of HTML that is safe to put in a page: it
// has no script, style or frame that can run one in that page, and only http,
// https and mailto addresses. Package semantic maps it back to the same body.
func (b Body) HTML() string {
	var h htmlWriter
	h.nodes(asBlocks(b))
	return string(h.out)
}

type htmlWriter struct{ out []byte }

var htmlNames = [...]string{
	Emphasis: "em", Strong: "strong", Strike: "del", Sub: "sub", Sup: "sup", Code: "code",
	Paragraph: "p", List: "ul", ListItem: "li", Quote: "blockquote",
	Table: "table", Row: "tr", Cell: "td", Caption: "figcaption", Separator: "hr",
}

func (h *htmlWriter) nodes(nodes []Node) {
	for i := range nodes {
		h.node(&nodes[i])
		if nodes[i].Kind.IsBlock() {
			h.out = append(h.out, '\n')
		}
	}
}

func (h *htmlWriter) node(n *Node) {
	switch url := safeURL(n.URL); {
	case n.Kind == Text:
		h.out = xmltext.AppendText(h.out, printable(n.Text))
	case n.Kind == Break:
		h.tag("br")
	case n.Kind == Separator:
		h.tag("hr")
	case n.Kind == Link && url != "":
		h.element(n.Children, "a", "href", url)
	case n.Kind == Image && url != "":
		h.tag("img", "src", url, "alt", printable(n.Text), "title", printable(n.Title))
	case n.Kind == Image:
		h.node(&Node{Text: n.Text})
	case n.Kind == Embed && url != "":
		// Without allow-same-origin, the frame's scripts cannot reach the page.
		h.element(nil, "iframe", "src", url, "sandbox", "allow-scripts", "loading", "lazy")
	case n.Kind == Heading:
		h.element(n.Children, "h"+strconv.Itoa(n.level()))
	case n.Kind == List && n.Ordered:
		h.element(n.Children, "ol", "start", n.start())
	case n.Kind == Cell && n.Header:
		h.element(n.Children, "th")
	case n.Kind == CodeBlock:
		h.tag("pre")
		h.element(n.Children, "code", "class", prefixed("language-", n.language()))
		h.out = appendEndTag(h.out, "pre")
	case int(n.Kind) < len(htmlNames) && htmlNames[n.Kind] != "":
		h.element(n.Children, htmlNames[n.Kind])
	default:
		h.nodes(n.Children)
	}
}

func (h *htmlWriter) tag(name string, attrs ...string) {
	h.out = append(appendStartTag(h.out, name, attrs), '>')
}

func (h *htmlWriter) element(content []Node, name string, attrs ...string) {
	h.tag(name, attrs...)
	if len(content) > 0 && content[0].Kind.IsBlock() {
		h.out = append(h.out, '\n')
	}
	h.nodes(content)
	h.out = appendEndTag(h.out, name)
}

func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}
