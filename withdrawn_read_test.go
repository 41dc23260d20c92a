package rssd

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// recordWithdrawn makes the posts with these titles the only withdrawn ones of the blog.
func (w *world) recordWithdrawn(since time.Time, titles ...string) {
	w.Helper()
	all := entry.Withdrawals{"20200101T000000Z-0badc0de-pruned": {Reason: entry.WithdrawnGone, Since: since}}
	for _, title := range titles {
		for s, err := range w.reader.List(Query{Feed: "blog", Text: `title:"` + title + `"`}) {
			w.must(err)
			all[string(s.Stem)] = entry.Withdrawal{Reason: entry.WithdrawnUnlisted, Since: since}
		}
	}
	w.writeFile(storefs.WithdrawnFile("blog"), string(all.XML()))
}

func TestAReaderSelectsWhatIsWithdrawn(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(3, 2, 1)...)
	w.publish("other", nth(4))
	w.poll()
	for _, withdrawn := range [][]string{nil, {"Post 3", "Post 1"}, {"Post 2"}, nil} {
		w.recordWithdrawn(time.Now(), withdrawn...)
		for _, q := range []Query{{Withdrawn: true}, {Text: "is:withdrawn"}, {Text: "is:withdrawn OR heron", Order: ByPublication}} {
			var titles []string
			for e, err := range w.reader.Entries(q) {
				w.must(err)
				titles = append(titles, e.Title)
			}
			w.equal("the list", titles, withdrawn)
			counts, err := w.reader.Count(q)
			w.must(err)
			w.equal("the count", counts[""].Entries, len(withdrawn))
		}
		others := 0
		for e, err := range w.reader.Entries(Query{}) {
			w.must(err)
			standing, err := w.reader.Selects(Query{Text: "-is:withdrawn"}, &e)
			w.must(err)
			w.equal(e.Title, w.reader.WithdrawalOf(&e) == nil, standing)
			if standing {
				others++
			}
		}
		w.equal("the others", others, 4-len(withdrawn))
	}

	w.writeFile(storefs.WithdrawnFile("blog"), "<withdr")
	_, err := w.reader.Count(Query{Withdrawn: true})
	w.equal("damage is told of", IsDamage(err), true)
	w.remove(storefs.WithdrawnFile("blog"))
}

func TestNewsTellsOfAWithdrawalOnce(t *testing.T) {
	w := newWorld(t)
	news := func(text string) (told []string) {
		f := NewsOptions{Query: Query{Text: text}, StateFile: w.path("place" + text), Once: true}
		w.must(NewReader(os.DirFS(w.root)).FollowNews(t.Context(), f, func(c Change) error {
			told = append(told, fmt.Sprint(c.After.Title, " ", c.Withdrawal != nil))
			return nil
		}))
		return told
	}
	w.publish("blog", posts(2, 1)...)
	w.poll()
	since := time.Now().Add(time.Minute)
	w.recordWithdrawn(since, "Post 1")
	w.equal("the first runs", append(news(""), news("is:withdrawn")...), []string(nil))

	w.publish("blog", posts(3, 2, 1)...)
	w.poll()
	w.recordWithdrawn(since, "Post 1", "Post 3")
	w.remove("var")
	w.equal("all news", news(""), []string{"Post 3 false", "Post 3 true"})
	w.equal("withdrawals alone", news("is:withdrawn"), []string{"Post 3 true"})
	w.recordWithdrawn(since, "Post 3")
	w.equal("after one came back", news(""), []string(nil))
	w.recordWithdrawn(since.Add(time.Hour), "Post 1")
	w.equal("after it went again", news(""), []string{"Post 1 true"})
	w.remove(storefs.WithdrawnFile("blog"))
}
