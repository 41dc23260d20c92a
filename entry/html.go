package entry

import (
	"strconv"
	"strings"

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

type htmlWriter struct{ writer }

var htmlNames = [...]string{
	Emphasis: "em", Strong: "strong", Strike: "del", Sub: "sub", Sup: "sup", Code: "code",
	Paragraph: "p", List: "ul", ListItem: "li", Quote: "blockquote",
	Table: "table", Row: "tr", Cell: "td", Caption: "figcaption", Separator: "hr",
}

func (h *htmlWriter) nodes(nodes []Node) {
	for i := range nodes {
		if h.node(&nodes[i]); nodes[i].Kind.IsBlock() {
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
		h.wrap(n.Children, "a", "href", url)
	case n.Kind == Image && url != "":
		h.tag("img", "src", url, "alt", printable(n.Text), "title", printable(n.Title))
	case n.Kind == Image:
		h.node(&Node{Text: n.Text})
	case n.Kind == Embed && url != "":
		// Without allow-same-origin, the frame's scripts cannot reach the page.
		h.wrap(nil, "iframe", "src", url, "sandbox", "allow-scripts", "loading", "lazy")
	case n.Kind == Heading:
		h.wrap(n.Children, "h"+strconv.Itoa(n.level()))
	case n.Kind == List && n.Ordered:
		h.wrap(n.Children, "ol", "start", n.start())
	case n.Kind == Cell && n.Header:
		h.wrap(n.Children, "th")
	case n.Kind == CodeBlock:
		h.tag("pre")
		h.wrap(n.Children, "code", "class", prefixed("language-", n.language()))
		h.end("pre")
	case int(n.Kind) < len(htmlNames) && htmlNames[n.Kind] != "":
		h.wrap(n.Children, htmlNames[n.Kind])
	default:
		h.nodes(n.Children)
	}
}

func (h *htmlWriter) tag(name string, attrs ...string) {
	h.start(name, attrs)
	h.out = append(h.out, '>')
}

func (h *htmlWriter) wrap(content []Node, name string, attrs ...string) {
	if h.tag(name, attrs...); len(content) > 0 && content[0].Kind.IsBlock() {
		h.out = append(h.out, '\n')
	}
	h.nodes(content)
	h.end(name)
}

// language returns the language of a code block as one word.
func (n *Node) language() string {
	word, _, _ := strings.Cut(oneLine(n.Language), " ")
	return word
}

func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}
