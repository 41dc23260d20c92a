package identity

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// markSitewide finds, in a poll that changed most of a feed, the changes that
// came from the site's software and not from an author.
func markSitewide(changes []*change, listed int) {
	var open, flaps []*change
	novel := 0
	for _, c := range changes {
		if c.isNovel() {
			novel++
		}
		if c.reason == entry.MinorFlap {
			flaps = append(flaps, c)
		} else if c.reason == "" && c.comparable && !c.isData && showsTheSame(c.from, c.to) {
			open = append(open, c)
		}
	}
	// A footer that comes back is a flap of the posts that had it, and new to later ones.
	changed := novel + len(flaps)
	if len(open) == 0 || !isMost(changed, listed) {
		return
	}
	alike := map[string][]*change{}
	for _, c := range slices.Concat(open, flaps) {
		d := difference(c.from, c.to)
		alike[d] = append(alike[d], c)
	}
	repeated := map[*change]bool{}
	for _, same := range alike {
		for _, c := range same {
			repeated[c] = len(same) > 1
			if c.reason == "" && 2*len(same) > changed {
				c.reason = entry.MinorSitewide
			}
		}
	}
	if isMost(novel, listed) {
		markCuts(open, repeated)
	}
}

// isMost reports whether n of the listed items are enough for a sitewide change.
func isMost(n, listed int) bool { return n >= 5 && 2*n > listed }

// isNovel reports whether the change is more than the churn that some feeds show
// at every poll, which must not make the edits among it look sitewide.
func (c *change) isNovel() bool {
	return c.reason == "" || c.reason == entry.MinorForm && c.before.Minor != entry.MinorForm && !c.void
}

// difference is the same for two changes that gain and lose the same words and details.
func difference(from, to wording) string {
	title, body := exchange(from.title, to.title), exchange(from.untitled(from.body()), to.untitled(to.body()))
	// A body may go on quoting the old title, or follow a part of the new one.
	if asWritten := exchange(from.body(), to.body()); asWritten == "" || asWritten == title {
		body = ""
	}
	if strings.Trim(title, "0123456789- ") != "" { // more than figures changed
		title = exchange(from.title, withoutNewNumbers(from.title, to.title))
	}
	return hashOf(title, body, changedDetails(from, to))
}

// withoutNewNumbers blanks the numbers that a title gains, such as each episode's
// season. One that it loses still sets it apart.
func withoutNewNumbers(from, to string) string {
	had := map[string]int{}
	for word := range strings.FieldsSeq(from) {
		had[word]++
	}
	after := strings.Fields(to)
	for i, word := range slices.Backward(after) {
		if had[word]--; had[word] < 0 && strings.Trim(word, "0123456789") == "" {
			after[i] = "\x03"
		}
	}
	return strings.Join(after, " ")
}

// untitled puts a sign in the place of the title, which a footer may quote.
func (w wording) untitled(text string) string {
	if w.title == "" {
		return text
	}
	return strings.ReplaceAll(" "+text+" ", " "+w.title+" ", " \x02 ")
}

// exchange names the words that a text gains and loses. If words change places
// too, it gives the whole passage that differs, before and after.
func exchange(from, to string) string {
	before, after := strings.Fields(from), strings.Fields(to)
	if list, inOrder := wordsExchanged(before, after); inOrder {
		return list
	}
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	shared := sharedEnd(before, after)
	return strings.Join(before[:len(before)-shared], " ") + "\t" + strings.Join(after[:len(after)-shared], " ")
}

// sharedEnd counts the strings that both a and b end in.
func sharedEnd(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// wordsExchanged lists the words that one text has more often than the other,
// and reports whether all other words stand in the same order in both.
func wordsExchanged(before, after []string) (list string, inOrder bool) {
	gained := map[string]int{}
	for _, word := range before {
		gained[word]--
	}
	for _, word := range after {
		gained[word]++
	}
	maps.DeleteFunc(gained, func(_ string, n int) bool { return n == 0 })
	var listed strings.Builder
	for _, word := range slices.Sorted(maps.Keys(gained)) {
		listed.WriteString(word + " " + strconv.Itoa(gained[word]) + " ")
	}
	others := func(words []string) []string {
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return gained[word] != 0 })
	}
	return listed.String(), slices.Equal(others(before), others(after))
}
