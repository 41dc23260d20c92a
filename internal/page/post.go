package page

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/lazy"
	"github.com/rssd-dev/rssd/semantic"
)

// A post is a member of what may be the list.
type post struct {
	span              // its box, and any siblings that go with that
	head, box   *node // its title, and the element around it
	title, link string
	stamp       *stamp
}

func (p *post) key() string { return cmp.Or(p.link, p.title) }

var version = regexp.MustCompile(`\d\.\d+\.\d|(?i:\bv|version |release )\d|\d\.\d+$`)

// isSection reports whether p is only a part of some text. It has no link and no date, and is no article
// element or heading of a changelog, which is a version or a month over more than links.
func (o *outline) isSection(p *post) bool {
	if p.link != "" || p.stamp != nil {
		return false
	}
	shape, _ := shapeOf(p.title)
	isMonth := string(shape) == "MY" && p.size() > 80*len(within(o.links, p.span))
	return p.head.rank == 0 || p.box.DataAtom != atom.Article && !version.MatchString(p.title) && !isMonth
}

// yearVersion matches the like of 2025.1.3, which in a title is no date.
var yearVersion = regexp.MustCompile(`\d{4}\.(\d\.\d|\d\d\.\d\b)`)

// postAt returns the post that has head as its title.
func (o *outline) postAt(head *node) *post {
	p := &post{head: head, title: o.titleOf(head)}
	if head.anchor != nil {
		p.link = head.anchor.href
		return p
	}
	for _, a := range within(o.links, head.span) {
		if a.href != "" && 2*a.size() >= len(p.title)-2 {
			if p.link = a.href; a.size() < head.size() {
				p.title = o.titleOf(a)
			}
			break
		}
	}
	return p
}

// titleOf returns the title that n holds. A link may hold a whole card, and
// then it is the first line that is longer than a label.
func (o *outline) titleOf(n *node) string {
	lines := o.lines(n.span, func(c *node) bool { return o.isTrimming(c, n) })
	if len(lines) == 0 || !strings.ContainsFunc(strings.Join(lines, ""), func(r rune) bool { return isLetter(r) || unicode.IsDigit(r) }) {
		return withoutTicking(semantic.Line(o.textOf(n.span)))
	}
	if n.rank > 0 {
		return strings.Join(lines, " ")
	}
	return titleIn(lines)
}

// titleIn picks the title from the lines of a card. It comes before the summary, however short it is.
func titleIn(lines []string) string {
	isSummary := func(line string) bool {
		return width(line) > 70 && strings.TrimRight(line, ".…。") != line
	}
	if i := slices.IndexFunc(lines, isSummary); i > 0 {
		lines = lines[:i]
	}
	return leading(lines, 12)
}

// isTrimming reports whether c is a part of the title n that is set apart
// from its words: a date, a count, or the sign of a permalink.
func (o *outline) isTrimming(c, n *node) bool {
	if c == n || c.Type != html.ElementNode || c.size() > 60 || c.size() >= n.size()-1 {
		return false
	}
	text := o.textOf(c.span)
	return o.isStamp(c) || text != "" && withoutTicking(text) == "" || c.DataAtom == atom.A && width(text) <= 2
}

// isStamp reports whether n says a date and next to nothing else.
func (o *outline) isStamp(n *node) bool {
	stamps := within(o.stamps, n.span)
	return len(stamps) == 1 && stamps[0].stamp.rest <= 3 && n.size()-stamps[0].size() <= 3
}

// lines returns the steady lines of s, but for the nodes that skip names.
func (o *outline) lines(s span, skip func(*node) bool) (lines []string) {
	var text []byte
	from, cut := s.from, ""
	for i := s.first; i < s.end; i++ {
		if n := o.nodes[i]; skip(n) {
			text, from, i, cut = append(text, o.text[from:n.from]...), min(n.to, s.to), n.end-1, " -–—|·•:,»"
		}
	}
	for line := range strings.Lines(string(append(text, o.text[from:s.to]...))) {
		if line = withoutTicking(strings.Trim(line, " \n"+cut)); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// leading returns the first line that is wide enough and more than a word, else the widest.
func leading(lines []string, enough int) (best string) {
	for _, line := range lines {
		isWord := width(best) < 20 && !strings.ContainsFunc(best, func(r rune) bool { return !isLetter(r) || r >= 0x2e80 })
		if (width(best) < enough || isWord) && width(line) > width(best) {
			best = line
		}
	}
	return best
}

// width is the length of text, where a Chinese or Japanese sign counts as two letters.
func width(text string) (n int) {
	for _, r := range text {
		if n++; r >= 0x2e80 {
			n++
		}
	}
	return n
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// complete finds what the posts of a list can be told only by comparing them: their extent, dates and links.
func (o *outline) complete(posts []*post) {
	if len(posts) == 0 {
		return
	}
	// Posts with no element of their own each run up to the next.
	var loose int
	for i, p := range posts {
		if next := p.box.next; next != nil && (i+1 == len(posts) || !next.holds(posts[i+1].head)) {
			loose++
		}
	}
	isLoose := 2*loose > len(posts)
	before := posts[0].box.previous
	for i, p := range posts {
		if isLoose {
			p.runOn(posts[i+1:])
		}
		p.stamp = o.stampOf(p)
	}
	// Dates may stand above their posts, and one may serve several.
	if last := posts[len(posts)-1]; last.stamp == nil && before != nil && before.size() < 60 && len(within(o.stamps, before.span)) > 0 &&
		len(within(o.stamps, before.through(last.span))) > max(1, len(posts)/5) {
		for _, p := range posts {
			above := within(o.stamps, span{first: before.first, end: p.box.first})
			p.stamp = above[len(above)-1].stamp
		}
	}
	o.borrowLinks(posts)
}

// runOn gives p the siblings after it, up to the next post or a heading as high as its own.
func (p *post) runOn(later []*post) {
	const longest = 10 // under a title that is no heading
	for n, taken := p.box.next, 0; n != nil && n.margin != n; n, taken = n.next, taken+1 {
		isNext := len(later) > 0 && n.end > later[0].box.first
		if isNext || n.topRank > 0 && n.topRank <= cmp.Or(p.head.rank, 6) || p.head.rank == 0 && taken == longest {
			return
		}
		p.span = p.through(n.span)
	}
}

// stampOf returns the date of a post: the one with the fewest words around it, of the first few. A date in
// the title of a linked post is what the post is about.
func (o *outline) stampOf(p *post) (best *stamp) {
	stamps := within(o.stamps, p.span)
	for _, n := range stamps[:min(len(stamps), 3)] {
		s := n.stamp
		if p.head.holds(n) && (p.link != "" && s.rest > 3 && !s.opens || yearVersion.MatchString(p.title)) {
			s = &stamp{rest: s.rest}
		}
		if best == nil || s.hasDay() && !best.hasDay() || s.hasDay() && p.head.holds(stamps[0]) && s.rest <= best.rest {
			best = s
		}
	}
	return best
}

// borrowLinks gives a post whose title is no link the one that stands for it: a picture, or
// words such as "Read more" that the others have too. Any other link is only mentioned.
func (o *outline) borrowLinks(posts []*post) {
	labels, targets := map[string]int{}, map[string]int{}
	candidates := make([][]*node, len(posts))
	for i, p := range posts {
		if links := within(o.links, p.span); p.link == "" && len(links) <= 12 {
			seen := map[string]bool{"": true}
			for _, a := range links {
				if a.size() < 60 && !seen[a.href] {
					seen[a.href] = true
					labels[o.textOf(a.span)]++
					targets[a.href]++
					candidates[i] = append(candidates[i], a)
				}
			}
		}
	}
	for i, p := range posts {
		for _, a := range candidates[i] {
			if uses := labels[o.textOf(a.span)]; p.link == "" && targets[a.href] == 1 && uses >= 2 && 3*uses >= 2*len(posts) {
				p.link = a.href
			}
		}
	}
}

// invitation matches the whole of a link's words, if they only ask to follow it.
var invitation = lazy.Regexp(`(?i)^\PL*(` +
	`(read|learn|see|view|show|find out) (more|on|all|details|(the )?(full |whole )?(post|article|story))|(continue|keep) reading|more( info\pL*)?|details|` +
	`download|pdf|weiter(lesen)?|mehr( lesen| erfahren)?|lire (la suite|plus)|en savoir plus|(leer|ver) más|(seguir|sigue) leyendo|(leia|ler|saiba) mais|` +
	`leggi (tutto|di più)|lees (meer|verder)|läs mer|les mer|czytaj (więcej|dalej)|devamını oku|подробнее|(читать )?далее|` +
	`[阅閱][读讀](全文|更多)|更多|続きを読む|もっと(読む|見る)|더 ?보기` +
	`)( ?\(.*\))?\PL*$`)

func isInvitation(line string) bool { return len(line) < 50 && invitation().MatchString(line) }

// retitle names by their text the linked posts whose titles are labels: the like of "Read more", or words that
// most of the posts have, such as an author's name. A post that has only an invitation to show is dropped.
func (o *outline) retitle(posts []*post) []*post {
	uses, lines := map[string]int{}, map[*post][]string{}
	for _, p := range posts {
		if p.link != "" && (p.head.rank == 0 || isInvitation(p.title)) {
			lines[p] = o.lines(o.opening(p), func(n *node) bool { return n.stamp != nil && n.stamp.rest <= 3 })
			for _, line := range slices.Compact(slices.Sorted(slices.Values(append(lines[p], p.title)))) {
				uses[line]++
			}
		}
	}
	isLabel := func(line string) bool { return uses[line] > max(1, len(posts)/2) || isInvitation(line) }
	for p, lines := range lines {
		if isLabel(p.title) {
			lines = slices.DeleteFunc(lines, func(line string) bool { return isLabel(line) || len(line) > maxTitle })
			p.title = cmp.Or(titleIn(lines), p.title)
		}
	}
	return slices.DeleteFunc(posts, func(p *post) bool { return isInvitation(p.title) })
}

// opening returns the start of a post, which may be shown in full.
func (o *outline) opening(p *post) span {
	s := p.span
	if cut := p.first + 120; cut < p.end {
		s.end, s.to = cut, o.nodes[cut].from
	}
	return s
}

// items returns what is to be stored of posts.
func (o *outline) items(posts []*post) []entry.Item {
	stamps := make([]*stamp, len(posts))
	for i, p := range posts {
		stamps[i] = p.stamp
	}
	items := make([]entry.Item, len(posts))
	for i, day := range days(stamps) {
		p := posts[i]
		it := entry.Item{Title: p.title, Link: p.link, Published: day, Image: o.pictureOf(p)}
		if p.link == "" {
			it.GUID, it.Origin = p.title, entry.OriginContent
			it.Body, it.Degraded = semantic.FromHTML(o.contentOf(p), o.base)
		} else {
			it.Body, it.Origin = semantic.FromText(o.summaryOf(p)), entry.OriginSummary
		}
		items[i] = it
	}
	return items
}

// summaryOf returns the first line of a post that reads like prose.
func (o *outline) summaryOf(p *post) string {
	lines := o.lines(o.opening(p), func(n *node) bool {
		isLabel := n.DataAtom == atom.A && n.size() < 40 && (n.href == p.link || n.previous == nil || n.previous.size() < 12)
		return n == p.head && n.rank > 0 || isLabel || n.DataAtom == atom.Button || n.DataAtom == atom.Footer
	})
	lines = slices.DeleteFunc(lines[:min(len(lines), 10)], func(line string) bool {
		isSentence := strings.ContainsAny(line[max(0, len(line)-3):], ".!?…。")
		isByline := len(line) <= 120 && !isSentence && (stampIn(line) != nil || byline().MatchString(strings.ToLower(line)))
		return isByline || width(line) < 12 || width(line) < 30 && !isSentence || strings.Contains(line, p.title) && len(line) < len(p.title)+30
	})
	return leading(lines, 40)
}

// contentOf returns the HTML of a post, without its title and what ticks.
func (o *outline) contentOf(p *post) string {
	var b strings.Builder
	var open []*node
	for _, n := range o.nodes[p.first:p.end] {
		for len(open) > 0 && !open[len(open)-1].holds(n) {
			b.WriteString("</" + open[len(open)-1].Data + ">")
			open = open[:len(open)-1]
		}
		switch {
		case p.head.holds(n) && p.head.size() <= len(p.title)+40:
		case n.Type == html.ElementNode:
			b.WriteString(html.Token{Type: html.StartTagToken, Data: n.Data, Attr: n.Attr}.String())
			if n.FirstChild != nil || n.DataAtom != atom.Br && n.DataAtom != atom.Img {
				open = append(open, n)
			}
		case n.size() > 120 || n.size() < 4:
			b.WriteString(html.EscapeString(n.Data))
		default:
			text := strings.TrimSpace(n.Data)
			b.WriteString(html.EscapeString(strings.Replace(n.Data, text, withoutTicking(text), 1)))
		}
	}
	return b.String()
}

// pictureOf returns the first picture of a post that is no icon.
func (o *outline) pictureOf(p *post) string {
	for _, n := range within(o.images, p.span) {
		if w := dom.Attr(n.Node, "width"); len(w) == 1 || len(w) == 2 && w < "50" {
			continue
		}
		for _, name := range []string{"data-src", "data-lazy-src", "data-original", "src"} {
			if address := o.resolve(dom.Attr(n.Node, name)); address != "" {
				return address
			}
		}
	}
	return ""
}
