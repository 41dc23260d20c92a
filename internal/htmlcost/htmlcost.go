// Package htmlcost foresees when parsing HTML would take too much memory.
//
// A parser copies each formatting element that was left open, such as <b>, into
// every paragraph that follows. So a few hundred of them can turn a megabyte of
// markup into many gigabytes of tree, and html.Parse has no limit on that.
package htmlcost

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// Costs are in nodes and attributes.
	leastBudget = 1 << 18
	mostBudget  = 1 << 22

	maxCopies   = 3       // of one tag that a parser keeps open
	maxElements = 1 << 19 // as written; each takes some 500 bytes on its way to a body
)

// Excessive reports whether the tree of src may be far larger than src, or huge.
// It errs towards yes, but by a margin that HTML written for people does not use up.
func Excessive(src string) bool {
	// Most HTML is too short to matter, even if all of it is copied at each tag.
	if int64(strings.Count(src, "<"))*int64(len(src)) < 16*leastBudget {
		return false
	}
	budget := min(leastBudget+4*len(src), mostBudget)
	elements := 0
	open := openTags{copies: map[string]int{}}
	var last tag // the tag before the current one, if it starts a formatting element
	for z := html.NewTokenizer(strings.NewReader(src)); budget >= 0 && elements <= maxElements; {
		token := z.Next()
		if token == html.ErrorToken {
			return false
		} else if token == html.TextToken {
			continue
		}
		name, _ := z.TagName()
		a := atom.Lookup(name)
		if token != html.EndTagToken || a == atom.P || a == atom.Br { // these two make an element even as end tags
			elements++
		}
		if token != html.EndTagToken || a != last.atom {
			open.add(last)
		}
		last = tag{}
		if token != html.EndTagToken && isFormatting(a) {
			last = readTag(z, a)
		} else if a == atom.Noscript {
			z.NextIsNotRawText()
		}
		budget -= 1 + open.cost + open.linkCost
	}
	return true
}

type tag struct {
	atom  atom.Atom
	attrs string
	cost  int
}

func readTag(z *html.Tokenizer, a atom.Atom) tag {
	t := tag{atom: a, cost: 1}
	var attrs []byte
	for key, value, _ := z.TagAttr(); key != nil; key, value, _ = z.TagAttr() {
		attrs = append(append(append(append(attrs, key...), 0), value...), 0)
		t.cost++
	}
	t.attrs = string(attrs)
	return t
}

// openTags are the formatting elements that may have been left open: all but
// those that hold only text.
type openTags struct {
	copies   map[string]int
	cost     int
	linkCost int // a link ends the one before it, so only the dearest counts
}

func (o *openTags) add(t tag) {
	if t.atom == atom.A {
		o.linkCost = max(o.linkCost, t.cost)
	} else if key := t.atom.String() + " " + t.attrs; t.atom != 0 && o.copies[key] < maxCopies {
		o.copies[key]++
		o.cost += t.cost
	}
}

func isFormatting(a atom.Atom) bool {
	switch a {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I,
		atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}
