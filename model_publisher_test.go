package rssd

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A story is a post as its publisher knows it. Its serial number stands in the
// feed as a category, which plays no part in matching.
type story struct {
	serial int
	page   int  // in its link: the serial number of the first release there
	twice  bool // it is listed again, a little later
	guid   string
	date   time.Time
	markup string
	wording
	earlier wording // before the last edit
}

// A wording is what an edit changes.
type wording struct{ title, body, link string }

func wordingOf(e *entry.Entry) wording { return wording{e.Title, e.Body.PlainText(), e.Link} }

// A publisher keeps to its habits, and does all else at random.
type publisher struct {
	hasGUIDs, hasDates, repeats bool
	hasTimes                    bool   // its dates are more than days
	links                       string // "own", "shared" or "none"

	atom            bool
	domain, counter int
	spelling        string // of its links and GUIDs: one of spellings
	listed, dropped []story
}

var (
	spellings = []string{"https://%s", "http://%s", "https://www.%s/", "http://www.%s/index.html"}
	spelled   = regexp.MustCompile(`^(?:https?://)?(?:www\.)?(.+?)(?:/|/index\.html)?(#.*)?$`)
)

// unspell returns what is the same in every spelling of an address.
func unspell(address string) string { return spelled.ReplaceAllString(address, "$1$2") }

func unfragment(guid string) string { return strings.Split(guid, "#")[0] }

func (p *publisher) next() int { p.counter++; return p.counter }

func (p *publisher) spell(name string) string {
	address := fmt.Sprintf(p.spelling, name)
	if p.links == "none" { // a GUID that is a URL would serve as the link
		_, address, _ = strings.Cut(address, "://")
	}
	return address
}

func (p *publisher) giveGUID(s *story) {
	if p.hasGUIDs {
		s.guid = p.spell(fmt.Sprint("ids.example/", p.next()))
	}
}

func (p *publisher) respellGUID(s *story) {
	s.guid = spelled.ReplaceAllString(s.guid, p.spell("${1}")+"$2")
}

func (p *publisher) giveDate(s *story) {
	if p.hasDates {
		s.date = time.Date(1999, 1, 1, p.next(), 0, 0, 0, time.UTC)
	}
	if p.hasTimes {
		s.date = s.date.Add(7 * time.Second)
	}
}

func (p *publisher) giveLink(s *story) {
	switch p.links {
	case "own":
		s.link = p.spell(fmt.Sprintf("site%d.example/%d", p.domain, s.page))
	case "shared":
		s.link = p.spell(fmt.Sprintf("site%d.example/news", p.domain))
	}
}

func (p *publisher) publish(tr *trial) {
	s := story{serial: p.next(), markup: "p"}
	s.page = s.serial
	if s.title, s.body = fmt.Sprint("Post ", s.serial), fmt.Sprint("Body ", s.serial); p.repeats && tr.IntN(2) == 0 {
		s.title, s.body = pick(tr, "Backup", "Disks"), "OK"
	}
	p.giveGUID(&s)
	p.giveDate(&s)
	p.giveLink(&s)
	s.earlier = s.wording
	p.listed = slices.Insert(p.listed, 0, s)
}

// act makes one change, and returns its name.
func (p *publisher) act(tr *trial) string {
	i := tr.IntN(len(p.listed))
	s := &p.listed[i]
	forAll := func(give func(*story)) {
		for i := range p.listed {
			give(&p.listed[i])
		}
	}
	action := pick(tr, "publish", "publish", "publish", "edit a title", "edit a body", "revert", "reorder", "drop", "drop",
		"list again", "change a GUID", "change all GUIDs", "change all GUIDs", "move", "change a date", "change markup", "change format",
		"respell", "rename", "list twice", "relist", "release", "release")
	switch action {
	case "publish":
		p.publish(tr)
	case "edit a title":
		s.earlier, s.title = s.wording, fmt.Sprint("Title ", p.next())
	case "edit a body":
		s.earlier, s.body = s.wording, fmt.Sprint("Text ", p.next())
	case "revert":
		s.title, s.body, s.earlier = s.earlier.title, s.earlier.body, s.wording
	case "reorder":
		tr.Shuffle(len(p.listed), func(i, j int) { p.listed[i], p.listed[j] = p.listed[j], p.listed[i] })
	case "drop":
		if len(p.listed) > 2 { // or a shared link would seem to be an item's own
			p.dropped = append(p.dropped, *s)
			p.listed = slices.Delete(p.listed, i, i+1)
		}
	case "list again":
		if len(p.dropped) > 0 {
			p.listed, p.dropped = append(p.listed, p.dropped[0]), p.dropped[1:]
			forAll(p.giveLink)
		}
	case "change a GUID":
		p.giveGUID(s)
	case "change all GUIDs":
		forAll(p.giveGUID)
	case "move":
		p.domain++
		if forAll(p.giveLink); tr.IntN(2) == 0 {
			forAll(p.giveGUID)
		}
	case "change a date":
		p.giveDate(s)
	case "change markup":
		s.markup = pick(tr, "p", "div", "span")
	case "change format":
		p.atom = !p.atom
	case "respell":
		p.spelling = pick(tr, spellings...)
		forAll(p.giveLink)
		forAll(p.respellGUID)
	case "rename": // an edit that gives the story another address
		s.earlier, s.body, s.page = s.wording, fmt.Sprint("Text ", p.next()), p.next()
		p.giveLink(s)
		p.giveGUID(s)
	case "list twice":
		s.twice = p.hasGUIDs && p.hasDates
	case "relist":
		if p.hasGUIDs && p.hasDates {
			s.guid, s.date = fmt.Sprint(unfragment(s.guid), "#", p.next()), s.date.Add(time.Hour)
		}
	case "release":
		if !p.hasGUIDs && p.hasDates && p.links == "own" {
			page := s.page
			p.listed = slices.Delete(p.listed, i, i+1)
			p.publish(tr)
			p.listed[0].page = page
			p.giveLink(&p.listed[0])
		}
	}
	return action
}

func (p *publisher) item(s story) string {
	date := ""
	if !s.date.IsZero() {
		date = s.date.Format(time.RFC3339)
	}
	layout := `<item><guid isPermaLink="false">%s</guid><link>%s</link><title>%s</title><pubDate>%s</pubDate><category>%d</category><description>%s</description></item>`
	if p.atom {
		layout = `<entry><id>%s</id><link href="%s"/><title>%s</title><published>%s</published><category term="%d"/><summary type="html">%s</summary></entry>`
	}
	return fmt.Sprintf(layout, s.guid, s.link, s.title, date, s.serial, fmt.Sprintf("&lt;%s>%s&lt;/%[1]s>", s.markup, s.body))
}

func (p *publisher) document() string {
	var items strings.Builder
	for _, s := range p.listed {
		items.WriteString("\n" + p.item(s))
		if s.twice {
			s.guid, s.date = unfragment(s.guid)+"#again", s.date.Add(time.Minute)
			items.WriteString("\n" + p.item(s))
		}
	}
	if p.atom {
		return `<feed xmlns="http://www.w3.org/2005/Atom"><title>Example</title>` + items.String() + "</feed>"
	}
	return `<rss version="2.0"><channel><title>Example</title>` + items.String() + "</channel></rss>"
}
