package entry

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// This file holds what the renderers share. They trust no body to be as package
// semantic makes it, since a stored file may be anyone's.

// Markdown returns the whole item as by [Body.Markdown]: its title, a byline
// with its link, the body, and a list of its enclosures and other addresses.
func (it *Item) Markdown() string { return it.article().Markdown() }

// HTML returns the whole item as an article element, as by [Body.HTML]: its
// title, a byline with its link, the body, and a list of its enclosures and
// other addresses.
func (it *Item) HTML() string { return it.HTMLWith(nil) }

// HTMLWith is like [Item.HTML], with the addresses that replace gives.
func (it *Item) HTMLWith(replace Replacer) string {
	return "<article>\n" + it.article().HTMLWith(replace) + "</article>\n"
}

func (it *Item) article() (article Body) {
	if title := oneLine(it.Title); title != "" {
		article = append(article, Node{Kind: Heading, Level: 1, Children: []Node{{Text: title}}})
	}
	if byline := it.byline(); byline != nil {
		article = append(article, Node{Kind: Paragraph, Children: byline})
	}
	article = append(article, it.Body...)
	if list := it.attachmentList(); list.Children != nil {
		article = append(article, list)
	}
	return article
}

func (it *Item) byline() (parts []Node) {
	add := func(n Node) {
		if parts != nil {
			parts = append(parts, Node{Text: " · "})
		}
		parts = append(parts, n)
	}
	if authors := oneLine(strings.Join(it.Authors, ", ")); authors != "" {
		add(Node{Text: authors})
	}
	if !it.Published.IsZero() {
		add(Node{Text: it.Published.UTC().Format(time.DateOnly)})
	}
	if url := safeURL(it.Link); url != "" {
		add(bareLink(url))
	}
	return parts
}

func bareLink(url string) Node { return Node{Kind: Link, URL: url, Children: []Node{{Text: url}}} }

const labelWidth = 80

// Label returns one line that stands for the item in a list: its title, else
// the first words of its body, else the description of an image. It is empty
// if there is none of these, or if the body was not read.
func (it *Item) Label() string {
	if title := oneLine(it.Title); title != "" {
		return title
	}
	label := cmp.Or(oneLine(it.Body.PlainText()), firstImageDescription(it.Body))
	if displaywidth.String(label) <= labelWidth {
		return label
	}
	label = displaywidth.TruncateString(label, labelWidth, "")
	if space := strings.LastIndexByte(label, ' '); space > len(label)/2 {
		return label[:space] + "…"
	}
	return displaywidth.TruncateString(label, labelWidth-1, "") + "…"
}

// firstImageDescription returns the description of the first image in body that
// has one.
func firstImageDescription(body Body) string {
	for n := range body.All() {
		if n.Kind == Image {
			if text := n.description(); text != "" {
				return text
			}
		}
	}
	return ""
}

func (n *Node) description() string { return cmp.Or(oneLine(n.Text), oneLine(n.Title)) }

// printable returns s as valid UTF-8 whose only control characters are tabs
// and line feeds.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' || r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, s)
}

// terminalSafe returns s as it may stand within a line of a terminal. Marks
// that change the direction of writing go, since they would act on what
// follows, and so do soft hyphens, on whose width terminals disagree.
func terminalSafe(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~':
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || r == '\u00AD' || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

func oneLine(s string) string { return strings.Join(strings.Fields(terminalSafe(s)), " ") }

// safeURL returns an http, https or mailto address fit to print, else nothing.
func safeURL(url string) string {
	url = strings.ReplaceAll(strings.TrimSpace(terminalSafe(url)), " ", "%20")
	switch scheme, rest, _ := strings.Cut(url, ":"); strings.ToLower(scheme) {
	case "http", "https", "mailto":
		if rest != "" {
			return url
		}
	}
	return ""
}

func isBlock(n Node) bool { return n.Kind.IsBlock() }

// asBlocks returns nodes with each run of inline ones as a paragraph.
func asBlocks(nodes []Node) (blocks []Node) {
	for len(nodes) > 0 {
		size := slices.IndexFunc(nodes, isBlock)
		if size < 0 {
			size = len(nodes)
		}
		if size == 0 {
			blocks, nodes = append(blocks, nodes[0]), nodes[1:]
		} else {
			blocks, nodes = append(blocks, Node{Kind: Paragraph, Children: nodes[:size]}), nodes[size:]
		}
	}
	return blocks
}

// asInline returns nodes with each block as a line, for where blocks cannot
// stand. Embeds remain.
func asInline(nodes []Node) (inline []Node) {
	if !slices.ContainsFunc(nodes, isBlock) {
		return nodes
	}
	for _, n := range asBlocks(nodes) {
		content := asInline(n.Children)
		if n.Kind == Embed {
			content = []Node{n}
		}
		if len(inline) > 0 && len(content) > 0 {
			inline = append(inline, Node{Kind: Break})
		}
		inline = append(inline, content...)
	}
	return inline
}

// isTight reports whether no item of a list has more than a paragraph and
// lists below it, so that they need no blank lines between them.
func isTight(list *Node) bool {
	for _, item := range list.Children {
		for i, block := range asBlocks(item.Children) {
			if i > 0 && block.Kind != List {
				return false
			}
		}
	}
	return true
}

// hasHeader reports whether the first row of a table names its columns.
func hasHeader(table *Node) bool {
	if len(table.Children) == 0 {
		return false
	}
	cells := table.Children[0].Children
	return slices.ContainsFunc(cells, func(cell Node) bool { return cell.Header }) &&
		!slices.ContainsFunc(cells, func(cell Node) bool { return !cell.Header && len(cell.Children) > 0 })
}

func columnCount(table *Node) (n int) {
	for _, row := range table.Children {
		n = max(n, len(row.Children))
	}
	return n
}

func (n *Node) level() int       { return max(1, min(int(n.Level), 6)) }
func (n *Node) firstNumber() int { return int(n.Offset + 1) }

// codeLines returns the lines of a code block, without blank ones around them.
func (n *Node) codeLines() []string {
	text := strings.TrimRightFunc(printable(Body(n.Children).PlainText()), unicode.IsSpace)
	return strings.Split(strings.TrimLeft(text, "\n"), "\n")
}

// A Reference is an address that an item points to.
type Reference struct {
	Number int    // from 1, as it stands in brackets in the item's text
	Kind   string // "link", "image", "embed", "enclosure", "comments", "related" or "picture"
	URL    string // http, https or mailto
	Text   string // a link's text, an image's description or an enclosure's type
}

// References returns the links, images and embeds of the body in the order of
// their numbers in [Item.Text], and then the enclosures, the comments, what is
// related, and the picture. An address that occurs twice has one number.
func (it *Item) References() []Reference { return it.references().list }

func (it *Item) references() *references {
	refs := it.Body.references()
	for _, a := range it.attachments() {
		refs.add(a.kind, a.url, a.mediaType)
	}
	return refs
}

func (b Body) references() *references {
	refs := &references{numbers: map[string]int{}}
	refs.collect(b)
	return refs
}

type references struct {
	list    []Reference
	numbers map[string]int // by address
}

func (r *references) collect(nodes []Node) {
	for i := range nodes {
		n := &nodes[i]
		r.collect(n.Children) // first, since a link's number follows its content
		switch n.Kind {
		case Link:
			r.add("link", n.URL, cmp.Or(oneLine(Body(n.Children).PlainText()), firstImageDescription(n.Children)))
		case Image, Embed:
			r.add(n.Kind.String(), n.URL, n.description())
		}
	}
}

func (r *references) add(kind, url, text string) {
	url = safeURL(url)
	if number, known := r.numbers[url]; known {
		r.list[number-1].Text = cmp.Or(r.list[number-1].Text, text)
	} else if url != "" {
		r.list = append(r.list, Reference{len(r.list) + 1, kind, url, text})
		r.numbers[url] = len(r.list)
	}
}

// language returns the language of a code block as one word.
func (n *Node) language() string {
	word, _, _ := strings.Cut(oneLine(n.Language), " ")
	return word
}

// appendApart appends block to lines, with a blank line between them.
func appendApart(lines, block []string) []string {
	if len(lines) > 0 && len(block) > 0 {
		lines = append(lines, "")
	}
	return append(lines, block...)
}

func joinLines(lines []string) string { return strings.Join(append(lines, ""), "\n") }

// firstRune returns the character that nodes start with, or an asterisk for an
// element that may start with one.
func firstRune(nodes []Node) rune {
	if len(nodes) == 0 || nodes[0].Kind == Break {
		return utf8.RuneError
	} else if nodes[0].Kind != Text {
		return '*'
	}
	r, _ := utf8.DecodeRuneInString(nodes[0].Text)
	return r
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
