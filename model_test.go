package rssd

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

var modelSeeds = flag.Int("seeds", 24, "how many publishers each model tries")

// A trial is a seeded run of the real engine, with the store in memory.
type trial struct {
	*world
	*rand.Rand
	disk *disk
}

func eachSeed(t *testing.T, test func(*trial)) {
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, func(w *world) {
				tr := &trial{w, rand.New(rand.NewPCG(uint64(seed), 0)), newDisk(quirks{})}
				w.reader = NewReader(tr.disk)
				w.subscribe("blog", pick(tr, "", "<max-new>2</max-new>"))
				test(tr)
			})
		})
	}
}

func pick[T any](tr *trial, among ...T) T { return among[tr.IntN(len(among))] }

func (tr *trial) fetch() (heldBack bool) { return tr.fetchAfter(4 * time.Hour) }

// fetchAfter waits and polls, perhaps without var/, and reports whether a guard
// held something back.
func (tr *trial) fetchAfter(wait time.Duration) (heldBack bool) {
	tr.Helper()
	elapse(wait)
	if tr.IntN(4) == 0 {
		tr.Log("var/ is deleted")
		tr.remove("var")
	}
	s, err := open(tr.root, tr.disk)
	tr.must(err)
	defer s.Close()
	results, err := NewEngine(s, &Options{Transport: tr.world}).Poll(tr.Context())
	tr.must(err)
	tr.must(results[0].Err)
	tr.Log(summarize(results...))
	return s.states.Get("blog").Last == lastResponse{}
}

// take polls a document until all of it is stored. Sometimes it polls once
// more, which must write nothing.
func (tr *trial) take(doc string) {
	tr.Helper()
	tr.Log(doc)
	elapse(7 * 24 * time.Hour) // so that no minor revision has to wait
	tr.serve(urlOf("blog"), document(doc))
	for polls := 1; tr.fetch(); polls++ {
		if polls == 30 {
			tr.Fatal("a guard never lets go")
		}
	}
	if tr.IntN(2) == 0 {
		before := tr.disk.clock
		if tr.fetch(); tr.disk.clock != before {
			tr.Fatal("a second poll wrote to the store")
		}
	}
}

// A history is what the polls have seen of each story, by its serial number.
type history struct {
	wordings map[int][]wording
	source   map[int]string // the item, when it last had a new wording
	entries  []entry.Entry  // oldest first
	pinned   bool
}

func serialOf(e *entry.Entry) (serial int) {
	fmt.Sscan(e.Categories[0], &serial)
	return serial
}

// confusion names the case, of those in the doc of package identity, in which the rules cannot
// tell a listed story from another. It is empty if they must know every one.
func (l *history) confusion(p *publisher) string {
	position := func(s story) int {
		return slices.IndexFunc(l.entries, func(e entry.Entry) bool { return serialOf(&e) == s.serial })
	}
	news := len(slices.DeleteFunc(slices.Clone(p.listed), func(s story) bool { return position(s) >= 0 }))
	keepsID := func(s story, e *entry.Entry) bool {
		switch first := l.wordings[s.serial][0]; e.Basis {
		case entry.BasisLink:
			return e.GUID == s.link
		case entry.BasisContent:
			if p.links == "own" && !l.pinned { // a later release, which is known while it is among the newest
				return first.link == s.link && e.Link == s.link && len(l.entries)-position(s)+news <= 2*len(p.listed)
			}
			return first.title == s.title && first.body == s.body
		}
		return e.GUID == s.guid && p.atom == (e.Basis == entry.BasisAtomID)
	}
	known := 0
	for _, s := range p.listed {
		if i := position(s); i >= 0 && keepsID(s, &l.entries[i]) {
			known++
		}
	}
	mayBePinned := l.pinned || known == 0 && len(l.entries) > 0
	if mayBePinned && p.repeats {
		return "a repeat in a pinned feed is taken for the original"
	}

	for _, s := range p.listed {
		i := position(s)
		if i < 0 {
			continue
		}
		e := &l.entries[i]
		was := wordingOf(e)
		id, title, body := keepsID(s, e), s.title == was.title, s.body == was.body
		link, date := p.links == "own" && unspell(s.link) == unspell(was.link), !p.hasDates || s.date.Equal(e.Published)
		stated, sameBasis := s.guid, p.atom == (e.Basis == entry.BasisAtomID)
		if !p.hasGUIDs {
			stated, sameBasis = s.link, p.links == "own"
		}
		mayTrustID := sameBasis && !mayBePinned && e.Basis != entry.BasisContent
		respelled := mayTrustID && unspell(stated) == unspell(e.GUID) && (title || body || date && p.hasDates)
		relisted := mayTrustID && p.hasGUIDs && !p.repeats && unfragment(s.guid) == unfragment(e.GUID) &&
			s.wording == was && s.date.Sub(e.Published).Abs() < 24*time.Hour
		switch text := title && body; {
		case !p.hasGUIDs && !title && !body && !date:
			return "an edit of everything is taken for a release"
		case respelled, relisted && s.title == l.wordings[s.serial][0].title && strings.Contains(s.guid, "#"):
		case !id && !(date && p.hasDates) && len(l.entries)-i+news > 2*len(p.listed):
			return "an old item with a new id and no known date is taken for news"
		case l.source[s.serial] == p.item(s):
		case title && date && p.hasTimes && !p.repeats:
		case mayBePinned && !text && !link:
			return "an edit without id or link is taken for news"
		case l.pinned, id, text && date, link && date && p.hasDates, link && title != body && known > 0, relisted:
		case text:
			return "a new id with a new date is taken for a repeat"
		case link:
			return "a new id with an undated edit is taken for news"
		default:
			return "an edit without id or link is taken for news"
		}
	}
	return ""
}

// audit records a poll, and checks that the store has an entry for each story
// that was ever listed, and a revision for each of its wordings, and no more.
func (l *history) audit(tr *trial, p *publisher) {
	for _, s := range p.listed {
		if seen := l.wordings[s.serial]; len(seen) == 0 || seen[len(seen)-1] != s.wording {
			l.wordings[s.serial], l.source[s.serial] = append(seen, s.wording), p.item(s)
		}
	}
	l.entries, l.pinned = tr.entries("blog"), tr.feed("blog").Identity != ""
	if len(l.entries) != len(l.wordings) {
		tr.Fatalf("%d entries for %d stories", len(l.entries), len(l.wordings))
	}
	for _, e := range l.entries {
		if want := l.wordings[serialOf(&e)]; e.Revision != len(want) || wordingOf(&e) != want[len(want)-1] {
			tr.Fatalf("%s is %v, but its story was %v", e.Path, wordingOf(&e), want)
		}
	}
}

func TestPublishersLoseNothingAndRepeatNothing(t *testing.T) {
	eachSeed(t, func(tr *trial) {
		p := publisher{hasGUIDs: tr.IntN(4) > 0, hasDates: tr.IntN(4) > 0, links: pick(tr, "own", "own", "shared", "none")}
		p.hasTimes, p.spelling = p.hasDates && tr.IntN(2) == 0, spellings[0]
		p.repeats = p.hasGUIDs && p.hasDates && tr.IntN(3) == 0
		p.publish(tr)
		p.publish(tr)
		l := history{wordings: map[int][]wording{}, source: map[int]string{}}
		for range 15 {
			for range 1 + tr.IntN(4) {
				changed := p
				changed.listed, changed.dropped = slices.Clone(p.listed), slices.Clone(p.dropped)
				action := changed.act(tr)
				if name := l.confusion(&changed); name != "" {
					tr.Logf("left out: %s, since %s", action, name)
				} else {
					p = changed
					tr.Log(action)
				}
			}
			if name := l.confusion(&p); name != "" {
				tr.Log("ended, since ", name)
				return
			}
			tr.take(p.document())
			l.audit(tr, &p)
		}
	})
}

// These feeds draw every field from a few values, so that all the cases that
// cannot be told apart do arise. Even then, whatever a feed lists is stored.
func TestErraticFeedsAreStoredAndSettle(t *testing.T) {
	eachSeed(t, func(tr *trial) {
		field := func(prefix string, values int) string {
			if n := tr.IntN(values + 1); n > 0 {
				return fmt.Sprint(prefix, n)
			}
			return ""
		}
		values := pick(tr, 2, 3, 8)
		var items []post
		for range 10 {
			items = slices.DeleteFunc(items, func(post) bool { return tr.IntN(3) == 0 })
			for range 1 + tr.IntN(3) {
				items = slices.Insert(items, tr.IntN(len(items)+1), post{
					guid: field("id-", values), link: field("https://site.example/", values),
					title: "Post" + field(" ", values), body: field("Body ", values), date: field("1999-01-0", values),
				})
			}
			if tr.IntN(4) == 0 {
				for i := range items {
					items[i].guid += "+"
				}
			}
			tr.take(rss(items...))

			spare, counted := map[wording]int{}, map[post]bool{}
			for _, e := range tr.entries("blog") {
				spare[wordingOf(&e)]++
			}
			for _, p := range items {
				w := wording{p.title, p.body, p.link}
				if p.guid = ""; !counted[p] && spare[w] == 0 {
					tr.Fatalf("no entry of its own for %v", p)
				} else if !counted[p] {
					counted[p] = true
					spare[w]--
				}
			}
		}
	})
}

// A blogPost has a title and a text, which only an edit changes. The rest is minor.
type blogPost struct {
	title, text string
	votes       int
	quotes      string // its opening and closing quote
	bold        bool
}

func (b blogPost) post(n int, site string) post {
	quotes := []rune(b.quotes)
	text := fmt.Sprintf("It is %c%s%c.", quotes[0], b.text, quotes[1])
	if b.bold {
		text = "<b>" + text + "</b>"
	}
	p := nth(n + 1)
	p.title, p.link = b.title, fmt.Sprint(site, n)
	p.body = fmt.Sprintf(`<p>%s</p><p><a href="%s">Points</a>: %d</p>`, text, p.link, b.votes)
	return p
}

// Polls come minutes apart, so that minor revisions are waiting when edits come.
func TestEveryEditIsStoredAtOnceAndNoMinorChangeIsOne(t *testing.T) {
	eachSeed(t, func(tr *trial) {
		tr.subscribe("blog", "<max-revisions>100</max-revisions>")
		site, blog := "https://site.example/", make([]blogPost, 4+tr.IntN(4))
		for i := range blog {
			blog[i] = blogPost{title: fmt.Sprint("Post ", i), text: strings.Repeat("so ", i) + "true", quotes: `""`}
		}
		wantEdits, edits := map[string]int{}, map[string]int{}
		lastEdit := map[string]int{}
		for turn := range 12 {
			edited := map[int]bool{}
			for range min(turn, 1) * (1 + tr.IntN(4)) {
				i := tr.IntN(len(blog))
				switch pick(tr, "move", "curl", "stress", "vote", "vote", "reword", "correct a figure", "retitle", "extend the title") {
				case "move":
					site = fmt.Sprintf("https://site%d.example/", turn)
				case "curl":
					quotes := pick(tr, `""`, "“”", "‘’", "«»")
					for i := range blog {
						blog[i].quotes = quotes
					}
				case "stress":
					blog[i].bold = !blog[i].bold
				case "vote":
					for i := range blog {
						blog[i].votes += 1 + tr.IntN(3) // a figure that changes in one or two posts is an edit
					}
				case "reword":
					blog[i].text, edited[i] = strings.Repeat("very ", turn)+strings.Repeat("so ", i)+"false", true
				case "correct a figure":
					blog[i].text, edited[i] = fmt.Sprint(strings.Repeat("so ", i), turn, " metres long"), true
				case "retitle":
					blog[i].title, edited[i] = fmt.Sprint("Post ", i, ", part ", turn), true
				case "extend the title":
					blog[i].title, edited[i] = blog[i].title+" and more", true
				}
			}
			var items []post
			for i, b := range blog {
				items = append(items, b.post(i, site))
				if edited[i] {
					wantEdits[items[i].guid]++
				}
			}
			tr.Log(rss(items...))
			tr.publish("blog", items...)
			tr.fetchAfter(pick(tr, time.Minute, time.Minute, 2*time.Hour))

			for _, e := range tr.entries("blog") {
				if revision := e.LastEdit().Revision; revision != lastEdit[e.GUID] {
					lastEdit[e.GUID] = revision
					edits[e.GUID]++
				}
			}
			tr.equal(fmt.Sprint("edits after poll ", turn), edits, wantEdits)
		}
	})
}
