package semantic

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

// An openList is a list whose content is being mapped.
type openList struct {
	item       atom.Atom // li or dd; zero outside a list
	next, step int32     // the number of the next item, and what each adds: 1, -1, or 0 if it has none
	numerals   string    // "a", "A", "i" or "I", unless they are figures
}

// list maps a list. One in the vocabulary counts up in figures, so where the
// numbers jump or go down, it becomes several. Letters become a part of the text.
func (m *mapper) list(n *html.Node) {
	if m.depth >= maxDepth {
		m.unwrap(n)
		return
	}
	list := openList{item: atom.Li}
	if n.DataAtom == atom.Ol {
		list = numbered(n)
	}
	m.addLists(asItems(m.content(n, 2, list), list.next-1), list.step != 0 && list.numerals == "")
}

func numbered(ol *html.Node) openList {
	list := openList{item: atom.Li, next: 1, step: 1, numerals: numeralsOf(ol)}
	if hasAttr(ol, "reversed") {
		list.next, list.step = 0, -1
		for range shownChildren(ol, atom.Li) {
			list.next++
		}
	}
	list.next = number(ol, "start", list.next)
	return list
}

func numeralsOf(ol *html.Node) string {
	switch name := cmp.Or(style(ol, "list-style-type"), attr(ol, "type")); name {
	case "a", "lower-alpha", "lower-latin":
		return "a"
	case "A", "upper-alpha", "upper-latin":
		return "A"
	case "i", "lower-roman":
		return "i"
	case "I", "upper-roman":
		return "I"
	}
	return ""
}

func number(n *html.Node, name string, otherwise int32) int32 {
	value := strings.TrimSpace(attr(n, name))
	if value == "" {
		return otherwise
	}
	parsed, err := strconv.ParseInt(value, 10, 32)
	if err != nil {
		return otherwise
	}
	return int32(parsed)
}

// item maps an li. Until addLists takes it, its Offset holds its number, less one.
func (m *mapper) item(li *html.Node) {
	if m.inList.item != atom.Li {
		m.unwrap(li)
		return
	}
	place := number(li, "value", m.inList.next)
	m.inList.next = place + m.inList.step
	blocks := m.content(li, 0, openList{})
	if blocks == nil {
		return
	}
	if m.inList.numerals != "" {
		blocks = labelled(numeral(int(place), m.inList.numerals)+".", blocks)
	}
	m.out.block(entry.Node{Kind: entry.ListItem, Offset: place - 1, Children: blocks})
}

// asItems makes items of the content of a list, in place. A block that stands
// between them, most often a list, belongs to the item before it.
func asItems(blocks []entry.Node, firstOffset int32) []entry.Node {
	items := blocks[:0]
	for _, block := range blocks {
		switch last := len(items) - 1; {
		case block.Kind == entry.ListItem:
			items = append(items, block)
		case last < 0:
			items = append(items, entry.Node{Kind: entry.ListItem, Offset: firstOffset, Children: []entry.Node{block}})
		default:
			items[last].Children = append(items[last].Children, block)
		}
	}
	return items
}

// addLists adds blocks, with each run of items as a list.
func (m *mapper) addLists(blocks []entry.Node, ordered bool) {
	for len(blocks) > 0 {
		if blocks[0].Kind != entry.ListItem {
			m.out.block(blocks[0])
			blocks = blocks[1:]
			continue
		}
		list := entry.Node{Kind: entry.List, Ordered: ordered}
		if ordered {
			list.Offset = blocks[0].Offset
		}
		size := 0
		for ; size < len(blocks); size++ {
			item := &blocks[size]
			if item.Kind != entry.ListItem || ordered && item.Offset != list.Offset+int32(size) {
				break
			}
			item.Offset, item.Children = 0, unwrapOnlyParagraph(item.Children)
		}
		list.Children, blocks = blocks[:size:size], blocks[size:]
		m.out.block(list)
	}
}

// labelled returns blocks with a label before their first words.
func labelled(label string, blocks []entry.Node) []entry.Node {
	switch first := &blocks[0]; {
	case first.Kind != entry.Paragraph:
		return append([]entry.Node{{Kind: entry.Paragraph, Children: []entry.Node{{Text: label}}}}, blocks...)
	case first.Children[0].Kind == entry.Text:
		first.Children[0].Text = label + " " + first.Children[0].Text
	default:
		first.Children = append([]entry.Node{{Text: label + " "}}, first.Children...)
	}
	return blocks
}

// numeral writes n as the numerals of a list do. Like a browser, it falls back
// on figures.
func numeral(n int, numerals string) (text string) {
	switch {
	case n < 1 || n > 3999:
		return strconv.Itoa(n)
	case strings.EqualFold(numerals, "a"):
		for ; n > 0; n = (n - 1) / 26 {
			text = string(rune('a'+(n-1)%26)) + text
		}
	default:
		values := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
		for i, letters := range strings.Fields("m cm d cd c xc l xl x ix v iv i") {
			text += strings.Repeat(letters, n/values[i])
			n %= values[i]
		}
	}
	if numerals == "A" || numerals == "I" {
		return strings.ToUpper(text)
	}
	return text
}

// definitions maps a dl: each term in bold, and its definitions as a list below
// it. One that starts with no term only indents, or lays out a gallery.
func (m *mapper) definitions(dl *html.Node) {
	isTerm := func(n *html.Node) bool { return n.DataAtom == atom.Dt && firstText(n) != "" }
	if m.depth >= maxDepth || !startsWith(dl, isTerm) {
		m.unwrap(dl)
		return
	}
	m.addLists(m.content(dl, 2, openList{item: atom.Dd}), false)
}

func (m *mapper) term(dt *html.Node) {
	m.boundary()
	if m.inList.item == atom.Dd {
		m.marked(entry.Strong, dt)
	} else {
		m.children(dt)
	}
	m.boundary()
}

func (m *mapper) definition(dd *html.Node) {
	if m.inList.item != atom.Dd {
		m.unwrap(dd)
		return
	}
	blocks := m.content(dd, 0, openList{})
	if blocks != nil {
		m.out.block(entry.Node{Kind: entry.ListItem, Children: blocks})
	}
}
