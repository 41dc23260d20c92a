package entry

import (
	"slices"
	"strings"
)

// A leaf is a text or an atom, and the elements around it, outermost first.
type leaf struct {
	node   Node
	within []Node
}

// A token is a word of a leaf, or the whole of an atom.
type token struct {
	*leaf
	text string
}

// tokens are inline content cut up, with a key for each to compare it by.
type tokens struct {
	list []token
	keys []string
}

func (t *tokens) add(nodes, within []Node, link string) {
	for _, n := range nodes {
		switch {
		case n.Kind == Text:
			l := &leaf{Node{}, within}
			for _, word := range splitWords(n.Text) {
				t.list, t.keys = append(t.list, token{l, word}), append(t.keys, word+link)
			}
		case isAtom(&n):
			t.list, t.keys = append(t.list, token{&leaf{n, within}, ""}), append(t.keys, "\x00"+n.Kind.String()+n.URL+"\x00"+n.Text+link)
		case n.Kind == Link:
			t.add(n.Children, append(slices.Clip(within), n), "\x00"+n.URL)
		default:
			t.add(n.Children, append(slices.Clip(within), n), link)
		}
	}
}

// redlineWords compares inline content.
func redlineWords(was, is []Node) (out []Node) {
	var a, b tokens
	a.add(was, nil, "")
	b.add(is, nil, "")
	at := 0
	for _, c := range phraseChanges(a, b) {
		out = appendTokens(out, b.list[at:c.ReplStart])
		out = appendTokens(out, a.list[c.Start:c.End], Node{Kind: deleted})
		out = appendTokens(out, b.list[c.ReplStart:c.ReplEnd], Node{Kind: inserted})
		at = c.ReplEnd
	}
	return appendTokens(out, b.list[at:])
}

// phraseChanges joins changes that only a space parts, so that a phrase is replaced
// as one. Texts that have little in common are replaced as a whole.
func phraseChanges(a, b tokens) (joined []change) {
	for _, c := range changes(a.keys, b.keys) {
		if last := len(joined) - 1; last >= 0 && c.Start-joined[last].End == 1 && a.list[c.Start-1].text == " " {
			joined[last].End, joined[last].ReplEnd = c.End, c.ReplEnd
		} else {
			joined = append(joined, c)
		}
	}
	if _, removed := extent(joined); len(joined) > 1 && len(a.keys)-removed <= min(len(a.keys), len(b.keys))/4 {
		return []change{{End: len(a.keys), ReplEnd: len(b.keys)}}
	}
	return joined
}

// appendTokens puts tokens back into their elements, and innermost into a mark if one is given.
func appendTokens(out []Node, list []token, mark ...Node) []Node {
	for len(list) > 0 {
		var text strings.Builder
		l := list[0].leaf
		for ; len(list) > 0 && list[0].leaf == l; list = list[1:] {
			text.WriteString(list[0].text)
		}
		n := l.node
		n.Text += text.String()
		out = appendWithin(out, slices.Concat(l.within, mark), n)
	}
	return out
}

// appendWithin appends n inside the given elements, and goes on with those that out ends in.
func appendWithin(out, within []Node, n Node) []Node {
	if len(within) == 0 {
		return append(out, n)
	}
	outer := within[0]
	if last := len(out) - 1; last < 0 || out[last].Kind != outer.Kind || out[last].URL != outer.URL {
		outer.Children = nil
		out = append(out, outer)
	}
	last := &out[len(out)-1]
	last.Children = appendWithin(last.Children, within[1:], n)
	return out
}
