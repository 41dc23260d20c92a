package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// List returns the posts that a page lists.
//
// Headings and links are grouped by their path from the root, and each member of a group is given the
// largest element that holds no other. The group that looks most like posts wins: dates count most, then
// headings, links, titles that are long and differ, and summaries. A group that holds items that are stored
// already is much preferred. Headings nearby whose links are like the winner's, such as a lead story, join it.
//
// Words such as "Read more" are no title: the text beside them is.
//
// With a selector, each element that matches is a post, unless there is only one and it holds a list.
//
// A post with no link of its own has all its text as its body, and as its GUID its title.
func List(body []byte, contentType, url string, opts Options) (Page, error) {
	d, err := parse(body, contentType, url)
	if err != nil {
		return Page{}, err
	} else if len(d.base) > maxLink {
		return Page{}, errLongBase
	}
	o := outlineOf(d)
	var posts []*post
	if opts.Select == "" {
		posts = o.find(o.heads, opts.Known)
	} else if posts, err = o.selected(opts); err != nil {
		return Page{}, err
	}
	switch posts = o.retitle(posts); {
	case len(posts) > 0:
		page := d.about
		page.Items = o.items(posts)
		return page, nil
	case d.needsScript():
		return Page{}, ErrNeedsScript
	case opts.Select == "":
		return Page{}, ErrNoList
	}
	if posts = o.retitle(o.find(o.heads, opts.Known)); len(posts) > 0 {
		return Page{}, fmt.Errorf("%w: %q; without it, %d items are found, starting with %q", ErrNoMatch, opts.Select, len(posts), posts[0].title)
	}
	return Page{}, fmt.Errorf("%w: %q; without it, no list is found either", ErrNoMatch, opts.Select)
}

// selected returns the posts that a selector names.
func (o *outline) selected(opts Options) ([]*post, error) {
	selector, err := compile(opts.Select)
	if err != nil {
		return nil, err
	}
	var posts []*post
	for i := 0; i < len(o.nodes); i++ {
		if n := o.nodes[i]; n.Type == html.ElementNode && selector.Match(n.Node) {
			p := o.postAt(o.headOf(n))
			p.box, p.span, i = n, n.span, n.end-1
			posts = append(posts, p)
		}
	}
	if len(posts) == 1 {
		if inner := o.find(within(o.heads, posts[0].span), opts.Known); len(inner) > 0 {
			return inner, nil
		}
	}
	if len(posts) > 0 && (posts[0].box.rank > 0 || posts[0].box.anchor != nil) {
		return o.distinct(o.frame(posts)), nil // it names the titles
	}
	o.complete(posts)
	return o.distinct(posts), nil
}

// headOf returns the title of a selected element: its first heading, else its longest link, else itself.
func (o *outline) headOf(box *node) *node {
	best := box
	for _, n := range within(o.heads, box.span) {
		if n.rank > 0 {
			return n
		}
		if !o.isStamp(n) && (best == box || n.href != "" && (best.href == "" || n.size() > best.size())) {
			best = n
		}
	}
	return best
}

// find returns the list among heads, if there is one.
func (o *outline) find(heads []*node, known func(string) bool) []*post {
	var all []*post
	groups := make([][]*post, len(o.paths)+1)
	for _, head := range heads {
		if p := o.postAt(head); p.title != "" {
			all = append(all, p)
			if head.rank > 0 && (version.MatchString(p.title) || len(within(o.stamps, head.span)) > 0) { // a changelog, whatever its markup
				groups[0] = append(groups[0], p)
			}
			for _, path := range head.paths {
				groups[path] = append(groups[path], p)
			}
		}
	}
	var best []*post
	var bestScore float64
	tried := map[[3]int]bool{} // several paths may lead to one group
	for _, group := range groups {
		if len(group) == 0 || len(group) == 1 && (known == nil || !known(group[0].key())) {
			continue
		}
		id := [3]int{group[0].head.first, group[len(group)-1].head.first, len(group)}
		if tried[id] {
			continue
		}
		tried[id] = true
		posts := o.frame(group)
		if score := o.score(posts, known); score > bestScore {
			best, bestScore = posts, score
		}
	}
	if best == nil {
		return nil
	}
	return o.distinct(o.withKin(o.withoutStrays(best), all))
}

// frame returns the posts of a group, each with its part of the page.
func (o *outline) frame(group []*post) []*post {
	group = slices.CompactFunc(slices.Clone(group), func(a, b *post) bool { return a.link != "" && a.link == b.link })
	// A post that is alone in its section must not take all of it.
	heights := make([]int, len(group))
	for i := range group {
		_, heights[i] = boxOf(group, i, 8)
	}
	slices.Sort(heights)
	height := heights[(len(heights)-1)/3]
	if len(group) == 1 {
		height = min(height, 2)
	}
	posts := make([]*post, len(group))
	for i, p := range group {
		box, _ := boxOf(group, i, height)
		posts[i] = &post{head: p.head, title: p.title, link: p.link, box: box, span: box.span}
	}
	o.complete(posts)
	return posts
}

// boxOf returns the largest element, at most limit levels up, that holds the title of posts[i] and not its neighbours'.
func boxOf(posts []*post, i, limit int) (box *node, levels int) {
	for box = posts[i].head; levels < limit && box.parent.parent != nil; box, levels = box.parent, levels+1 {
		if i > 0 && box.parent.holds(posts[i-1].head) || i+1 < len(posts) && box.parent.holds(posts[i+1].head) {
			break
		}
	}
	return box, levels
}

// score says how much posts look like the page's list. It is 0 if they are no list.
func (o *outline) score(posts []*post, known func(string) bool) float64 {
	var sum, size, linked, inMargin, stored, bare float64
	titles, links := map[string]bool{}, map[string]bool{}
	for _, p := range posts {
		if !titles[p.title] && !links[p.link] {
			sum += o.worth(p)
		} else if p.stamp != nil && !links[p.link] {
			sum += o.worth(p) / 4
		}
		titles[p.title], links[p.link] = true, p.link != ""
		size += float64(p.size())
		bare += oneIf(o.isSection(p) || p.head.rank == 0 && o.isInProse(p.head))
		inMargin += oneIf(o.inMargin(p.box))
		linked += float64(p.head.size()) * oneIf(p.link != "")
		stored += oneIf(known != nil && known(p.key()))
	}
	n := float64(len(posts))
	worth, share := sum/n, size/float64(len(o.text))
	worth *= 1 - 0.5*inMargin/n
	// The less a group has of dates and headings, the more it must be of what there is to read.
	ofProse := size / (float64(len(o.text)-o.linked) + linked + 1)
	kind := kindOf(posts[0].link)
	isPair := n == 2 && kind != "" && kind == kindOf(posts[1].link)
	fills := (isPair || n >= 3) && worth >= 2 && ofProse >= 0.12 || n >= 3 && worth >= 0.6 && ofProse >= 0.4
	isList := inMargin < n && n >= 2 && (worth >= 3.2 || fills && 3*bare < n)
	if !isList && (stored < n/3 || worth < 0.4 || inMargin == n) {
		return 0
	}
	return worth * worth * math.Sqrt(n) * (0.2 + math.Sqrt(share)) * (1 + 50*min(stored, 2)*(1-inMargin/n))
}

// worth says how much one member of a group looks like a post, from 0 to about 4.
func (o *outline) worth(p *post) float64 {
	isHeading := p.head.rank > 0
	worth := min(float64(width(p.title))/30, 1) +
		1.5*oneIf(p.stamp != nil) +
		1.0*oneIf(isHeading) +
		0.4*oneIf(isHeading && p.link != "") +
		0.5*oneIf(!isHeading && (isNamedTitle(p.head) || isNamedTitle(p.head.parent))) +
		0.1*oneIf(p.size()-p.head.size() > 15) +
		0.5*oneIf(p.size()-p.head.size() > 80 && (isHeading || p.stamp != nil || width(p.title) > 15))
	switch {
	case o.isSection(p):
		return worth / 8
	case p.link != "" && o.holdsList(p), p.link == "" && o.isDateline(p):
		return worth / 2
	case !isHeading && (o.isStamp(p.head) || !strings.ContainsFunc(p.title, isLetter)):
		return worth / 4
	case !isHeading && o.isInProse(p.head):
		return worth / 3
	case !isHeading && p.link == "":
		return worth * 0.8
	}
	return worth
}

// holdsList reports whether p is a box of the site with a list of its own: many dates, or little but titles that are links.
func (o *outline) holdsList(p *post) bool {
	stamps, links := len(within(o.stamps, p.span)), within(o.links, p.span)
	var titles, size int
	for _, a := range links[:min(len(links), 20)] {
		if a.size() > 25 && a.href != p.link {
			titles, size = titles+1, size+a.size()
		}
	}
	return stamps > 3 && p.size() < 400*stamps || titles >= 3 && 3*size > 2*p.size()
}

// isDateline reports whether p is only the date of what follows: a link that has a line to itself.
func (o *outline) isDateline(p *post) bool {
	links := within(o.links, span{first: p.head.end, end: p.end})
	if len(links) == 0 || !o.isStamp(p.head) {
		return false
	}
	a := links[0]
	return a.href != "" && a.size() > 4 && a.from <= p.head.to+1 && (a.to == len(o.text) || o.text[a.to] == '\n' || o.text[a.to-1] == '\n')
}

// isInProse reports whether a link stands in the middle of a sentence.
func (o *outline) isInProse(n *node) bool {
	before := n.previous
	return before != nil && before.Type == html.TextNode && before.size() > 12 && before.stamp == nil && o.text[n.from-1] != '\n'
}

// withoutStrays drops the few members of a group that share its markup but are no posts.
func (o *outline) withoutStrays(list []*post) []*post {
	for _, isStray := range []func(*post) bool{
		func(p *post) bool { return o.inMargin(p.box) },
		func(p *post) bool { return o.isInProse(p.head) },
		o.isSection,
	} {
		if rest := slices.DeleteFunc(slices.Clone(list), isStray); 2*len(rest) > len(list) {
			list = rest
		}
	}
	return list
}

// withKin adds to a list the posts in other markup that belong to it. They are near it, have
// links like its own, and are worth about as much. A lead story above it may lack the date.
func (o *outline) withKin(list, all []*post) []*post {
	first, last := list[0], list[len(list)-1]
	kinds, listed, worth := map[string]int{}, map[string]bool{}, 0.0
	for _, p := range list {
		kinds[kindOf(p.link)]++
		listed[p.link] = true
		worth += o.worth(p) / float64(len(list))
	}
	area := first.box
	for area.parent.parent != nil && (!area.holds(last.head) || area.size() < 2*(last.to-first.from)+200) {
		area = area.parent
	}
	posts, rest := slices.Clone(list), list
	for _, p := range all {
		for len(rest) > 1 && rest[0].end <= p.head.first {
			rest = rest[1:]
		}
		isTitle := p.head.rank > 0 || first.head.rank == 0 && width(p.title) >= 25
		if kind := kindOf(p.link); isTitle && !listed[p.link] && kind != "" && 3*kinds[kind] >= len(list) && area.holds(p.head) && !rest[0].holds(p.head) {
			posts, listed[p.link] = append(posts, p), true
		}
	}
	slices.SortFunc(posts, func(a, b *post) int { return byPlace(a.head, b.head) })
	var kept []*post
	for i, p := range posts {
		if p.box == nil {
			p.box, _ = boxOf(posts, i, 3)
			p.span = p.box.span
			p.stamp = o.stampOf(p)
			isLead := p.first < first.first && p.head.rank > 0 && width(p.title) >= 15 && len(within(o.links, p.span)) <= 5 &&
				(p.stamp != nil || p.size() > p.head.size()+30 || o.pictureOf(p) != "")
			enough := max(0.8*worth, 1.9+0.4*oneIf(p.head.rank > 0))
			if p.head.rank > 0 && first.head.rank == 0 {
				enough += 0.4 // or the site's own heading would pass among plain links
			}
			isMention := p.head.rank == 0 && 10*p.size()*len(list) < last.to-first.from // as in a box of recent posts
			if o.inMargin(p.box) || isMention || !isLead && o.worth(p) < enough {
				continue
			}
		}
		kept = append(kept, p)
	}
	return kept
}

// kindOf returns what the links of one list share: the site, the depth, and a first folder that is no number.
func kindOf(link string) string {
	parts := strings.Split(strings.TrimSuffix(link, "/"), "/")
	if len(parts) < 4 {
		return ""
	}
	if len(parts) == 4 || strings.ContainsAny(parts[3], "0123456789") {
		parts[3] = ""
	}
	return fmt.Sprint(parts[2:4], len(parts))
}

// distinct drops the posts that repeat an earlier one, or have no title.
func (o *outline) distinct(posts []*post) []*post {
	seen := map[string]bool{}
	return slices.DeleteFunc(posts, func(p *post) bool {
		id := p.link
		if id == "" {
			id = o.textOf(p.span) // a title may be used again
		}
		drop := seen[id] || p.title == ""
		seen[id] = seen[id] || !drop
		return drop
	})
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
