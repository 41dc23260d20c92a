package entry

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/bidi"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// HTML returns the body as a fragment of HTML that is safe to put in a page: it
// has no script, style or frame that can run one in that page, and only http,
// https and mailto addresses. Package semantic maps it back to the same body.
func (b Body) HTML() string { return b.HTMLWith(nil) }

// A Replacer returns what is to stand in a page for the address of an [Image], a
// [Link], or an [Embed] that is a sound or a video, such as the address of a copy.
// If that is empty, the address stays. What it returns is trusted, and may have any
// scheme. It is never asked about a frame.
type Replacer func(kind Kind, address string) string

// HTMLWith is like [Body.HTML], with the addresses that replace gives.
func (b Body) HTMLWith(replace Replacer) string {
	h := htmlWriter{replace: replace}
	for _, block := range asBlocks(b) {
		// Only the outermost block says so: a browser finds the direction of a
		// list or quote in those of its children that state none.
		h.needsDirection = block.Kind != CodeBlock && hasRightToLeft(Body{block})
		h.nodes([]Node{block})
	}
	return string(h.out)
}

type htmlWriter struct {
	out            []byte
	needsDirection bool // the next tag does
	replace        Replacer
}

// address returns what stands for that of a node.
func (h *htmlWriter) address(n *Node) string {
	if h.replace == nil {
		return safeURL(n.URL)
	}
	return cmp.Or(h.replace(n.Kind, n.URL), safeURL(n.URL))
}

func hasRightToLeft(b Body) bool {
	for n := range b.All() {
		if strings.ContainsFunc(n.Text, isRightToLeft) {
			return true
		}
	}
	return false
}

func isRightToLeft(r rune) bool {
	const firstHebrew = 0x590
	if r < firstHebrew {
		return false
	}
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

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
		h.element(n.Children, "a", "href", h.address(n))
	case n.Kind == Image && url != "":
		h.tag("img", "src", h.address(n), "alt", printable(n.Text), "title", printable(n.Title))
	case n.Kind == Image:
		h.node(&Node{Text: n.Text})
	case n.Kind == Embed && url != "":
		h.embed(n, url)
	case n.Kind == Heading:
		h.element(n.Children, "h"+strconv.Itoa(n.level()))
	case n.Kind == List && n.Ordered:
		h.element(n.Children, "ol", "start", n.start())
	case n.Kind == ListItem && n.Ordered: // in a redline
		h.element(n.Children, "li", "value", strconv.Itoa(n.firstNumber()))
	case n.Kind == Cell && n.Header:
		h.element(n.Children, "th")
	case n.Kind == CodeBlock:
		h.tag("pre")
		h.element(n.Children, "code", "class", prefixed("language-", n.language()))
		h.out = appendEndTag(h.out, "pre")
	case int(n.Kind) < len(htmlNames) && htmlNames[n.Kind] != "":
		h.element(n.Children, htmlNames[n.Kind])
	case redlineNames[n.Kind] != "":
		h.element(n.Children, redlineNames[n.Kind])
	default:
		h.nodes(n.Children)
	}
}

// players are the hosts whose frames keep their own origin, which they need for
// their cookies and storage. Any other host might be that of the page itself,
// and with its origin a frame could reach into the page.
var players = []string{
	"www.youtube.com", "youtube.com", "www.youtube-nocookie.com", "player.vimeo.com",
	"www.dailymotion.com", "geo.dailymotion.com", "player.twitch.tv", "player.bilibili.com",
	"videopress.com", "video.wordpress.com", "embed.ted.com", "www.loom.com", "fast.wistia.net",
	"open.spotify.com", "w.soundcloud.com", "bandcamp.com", "embed.podcasts.apple.com", "embed.music.apple.com",
}

func (h *htmlWriter) embed(n *Node, address string) {
	if kind := kindByName(address); kind == "audio" || kind == "video" {
		h.element(nil, kind, "src", h.address(n), "controls", "controls", "preload", "none")
		return
	}
	u, err := url.Parse(address)
	if err != nil {
		u = new(url.URL)
	}
	h.element(nil, "iframe", slices.Concat([]string{"src", address}, frameRights(u.Host), []string{"loading", "lazy"})...)
}

// frameRights returns the attributes that say what a frame from host may do.
func frameRights(host string) []string {
	if !slices.Contains(players, host) {
		return []string{"sandbox", "allow-scripts"}
	}
	return []string{
		"sandbox", "allow-scripts allow-same-origin allow-popups allow-popups-to-escape-sandbox",
		"allow", "fullscreen; encrypted-media; picture-in-picture",
		"referrerpolicy", "strict-origin-when-cross-origin", // YouTube plays nothing without a referrer
	}
}

func (h *htmlWriter) tag(name string, attrs ...string) {
	if h.needsDirection {
		attrs, h.needsDirection = append(attrs, "dir", "auto"), false
	}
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
