package entry

import (
	"slices"
	"strconv"
	"strings"
)

// The kinds that only a redline has. They are never stored.
const (
	deletedBlock Kind = 250 + iota
	insertedBlock
	deleted
	inserted
	struck // the publisher's own [Strike], which must not pass for a deletion
)

var redlineNames = map[Kind]string{deletedBlock: "del", insertedBlock: "ins", deleted: "del", inserted: "ins", struck: "s"}

// Redline returns the title and the body of one revision with what changed since
// another in place: del around what went, and ins around what came. The title is
// HTML with no other element. The body is only for [Body.HTML] and [Body.HTMLWith],
// which make it as safe as any other, and write the publisher's struck text as s.
//
// Words are those of [Compare]. They also change with the address that they link
// to. Words that only changed their style, as to bold or to a heading, take the
// newer one unmarked. [FieldChanges] has the other parts of an entry.
func Redline(from, to *Entry) (titleHTML string, body Body) {
	var title htmlWriter
	title.nodes(redlineWords([]Node{{Text: oneLine(from.Title)}}, []Node{{Text: oneLine(to.Title)}}))
	return string(title.out), redlineBlocks(asBlocks(prepared(from.itemBeside(to).Body)), asBlocks(prepared(to.itemBeside(from).Body)))
}

// prepared returns a copy in which struck text has its own kind, and each item of an
// ordered list its number, so that an item that went does not shift the others.
func prepared(nodes []Node) []Node {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		if nodes[i].Kind == Strike {
			nodes[i].Kind = struck
		}
		nodes[i].Children = prepared(nodes[i].Children)
		if list := nodes[i]; list.Kind == List && list.Ordered {
			for j := range list.Children {
				list.Children[j].Ordered, list.Children[j].Offset = true, list.Offset+int32(j)
			}
		}
	}
	return nodes
}

func redlineBlocks(was, is []Node) (out []Node) {
	at := 0
	for _, c := range changes(blockKeys(was), blockKeys(is)) {
		out = append(out, is[at:c.ReplStart]...)
		gone, come := was[c.Start:c.End], is[c.ReplStart:c.ReplEnd]
		var next place
		for _, p := range counterparts(gone, come) {
			out = appendMarked(appendMarked(out, gone[next.a:p.a], deleted), come[next.b:p.b], inserted)
			out = append(out, redlineBlock(gone[p.a], come[p.b]))
			next = place{p.a + 1, p.b + 1}
		}
		out = appendMarked(appendMarked(out, gone[next.a:], deleted), come[next.b:], inserted)
		at = c.ReplEnd
	}
	return append(out, is[at:]...)
}

func redlineBlock(was, is Node) Node {
	a, b := was.Children, is.Children
	switch {
	case is.Kind == Row && len(a) == len(b) && !slices.ContainsFunc(slices.Concat(a, b), func(n Node) bool { return n.Kind != Cell }):
		is.Children = nil // a figure that moved to the next column did change
		for i := range b {
			is.Children = append(is.Children, redlineBlock(a[i], b[i]))
		}
	case slices.ContainsFunc(a, isBlock) || slices.ContainsFunc(b, isBlock):
		is.Children = redlineBlocks(asBlocks(a), asBlocks(b))
	default:
		is.Children = redlineWords(a, b)
	}
	return is
}

// appendMarked appends blocks that came or went as a whole. The marks stand within
// them, since HTML allows none around a row or an item.
func appendMarked(out, blocks []Node, mark Kind) []Node {
	for _, n := range blocks {
		switch {
		case isAtom(&n) && mark == deleted:
			n = Node{Kind: deletedBlock, Children: []Node{n}}
		case isAtom(&n):
			n = Node{Kind: insertedBlock, Children: []Node{n}}
		case slices.ContainsFunc(n.Children, isBlock):
			n.Children = appendMarked(nil, asBlocks(n.Children), mark)
		case len(n.Children) > 0:
			n.Children = []Node{{Kind: mark, Children: n.Children}}
		}
		out = append(out, n)
	}
	return out
}

// isAtom reports whether a node is no text, and can only change as a whole.
func isAtom(n *Node) bool {
	return n.Kind == Image || n.Kind == Break || n.Kind == Embed || n.Kind == Separator
}

// blockKeys returns strings that are equal for equal blocks.
func blockKeys(blocks []Node) (keys []string) {
	var key []byte
	for i := range blocks {
		key = key[:0]
		for n := range Body(blocks[i : i+1]).All() {
			key = append(append(key, byte(n.Kind)), n.Text...)
			key = append(append(key, 0), n.URL...)
			key = append(strconv.AppendInt(append(key, 0), int64(len(n.Children)), 10), 0)
		}
		keys = append(keys, string(key))
	}
	return keys
}

// counterparts returns which blocks became which: the pairs, in order, that are most alike in all.
func counterparts(was, is []Node) (pairs []place) {
	const mostTried = 2500 // pairs at once, which keeps the time in proportion
	switch tried := len(was) * len(is); {
	case tried == 0:
		return nil
	case tried > mostTried:
		half := place{len(was) / 2, len(is) / 2}
		pairs = counterparts(was[:half.a], is[:half.b])
		for _, p := range counterparts(was[half.a:], is[half.b:]) {
			pairs = append(pairs, place{half.a + p.a, half.b + p.b})
		}
		return pairs
	}
	a, b := gists(was), gists(is)
	best := make([][]int, len(a)+1) // the likeness that a[i:] and b[j:] can reach
	best[len(a)] = make([]int, len(b)+1)
	for i := range slices.Backward(a) {
		best[i] = make([]int, len(b)+1)
		for j := range slices.Backward(b) {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+likeness(a[i], b[j]))
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch like := likeness(a[i], b[j]); {
		case like > 0 && best[i][j] == best[i+1][j+1]+like:
			pairs = append(pairs, place{i, j})
			i, j = i+1, j+1
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// A gist is the sort of a block, and the set of its first words and pictures.
type gist struct {
	kind  Kind
	words map[string]bool
}

func gists(blocks []Node) (all []gist) {
	const enough = 1000 // bytes
	for i, block := range blocks {
		g, left := gist{block.Kind, map[string]bool{}}, enough
		if g.kind == Heading || g.kind == Caption {
			g.kind = Paragraph
		}
		for n := range Body(blocks[i : i+1]).All() {
			if n.Kind == Image {
				g.words[n.URL] = true
			}
			for _, word := range splitWords(n.Text[:min(left, len(n.Text))]) {
				if strings.ContainsFunc(word, isWordRune) {
					g.words[strings.ToLower(word)] = true
				}
			}
			if left -= len(n.Text); left <= 0 {
				break
			}
		}
		all = append(all, g)
	}
	return all
}

// likeness is up to 100 for blocks of the same words, and 0 for those that are better shown apart.
func likeness(a, b gist) int {
	if a.kind != b.kind || a.kind == Embed || a.kind == Separator {
		return 0
	}
	shared := 0
	for word := range a.words {
		if b.words[word] {
			shared++
		}
	}
	switch {
	case 3*shared > min(len(a.words), len(b.words)):
		return max(1, 200*shared/(len(a.words)+len(b.words)))
	case a.kind == Paragraph || a.kind == ListItem || a.kind == Row:
		return 0
	}
	return 1 // a list, a table or a cell stays one, whatever it holds
}
