package identity

import (
	"regexp"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A History reads the stored revisions of the entry that has e's Path. Its
// methods return false for one that is missing or damaged.
type History interface {
	Head(e *entry.Entry, revision int) (entry.Entry, bool) // it needs no body
	Whole(e *entry.Entry, revision int) (entry.Entry, bool)
}

// Rules are what [Judge] must know about a feed. A guard whose field is zero is off.
type Rules struct {
	Ignore       []*regexp.Regexp // text whose change is no edit
	MaxRevisions int              // edits of an entry in 24 hours
	PaceMinor    bool             // an entry's minor revisions come ever more slowly
	BriefFlaps   bool             // only a change that was made within a day can flap: a price may well return

	Backfilled bool // the feed has not been read since another reader's copies were stored
	Upgraded   bool // it was last read by another version of the program
	Page       bool // its items were found in a web page's list

	// Held are the Suppressed and Paced revisions of the document before. Judge
	// plans those whose entries are no longer listed, since no poll will bring
	// them again.
	Held []entry.Entry
}

// These bound what one change may cost in reading.
const (
	flapsSought    = 20  // bodies of the entry's revisions
	minorsSought   = 100 // heads of the entry's revisions
	countersSought = 200 // bodies of the feed's other entries
)

// Judge says of each revision in plan.Writes, past an entry's first, whether it
// is an edit or is minor. It takes out the edits that must wait for
// MaxRevisions, and the minor revisions that must wait for PaceMinor, and adds
// those of Rules.Held that can wait no longer. In doubt, a revision is an edit.
//
// The first reason that fits counts:
//
//   - form: only markup, addresses, pictures, enclosures, white space or the style of
//     quotes, dashes and ellipses differ. But it is an edit if words are struck out, joined
//     or split within a line, or move to another column; if white space changes in code;
//     if a picture has another caption; if 6′ becomes 6″; or if a body with no words has
//     another picture.
//   - ignored: only what Rules.Ignore matches in the title, an author, the body or a line.
//   - counter: see below. A figure in the title or alone on its line is none, and nor
//     are more than ten that change in one line.
//   - flap: the entry has made the same change within its last 20 revisions, and
//     under Rules.BriefFlaps within a day.
//   - sitewide: more than half of the listed items changed, and five at least, not counting
//     those that change at every poll. This one changes only its author, gains or loses the
//     same words as most of them, or is cut at its end, where a footer that several have may
//     follow. Whole sentences with no ellipsis are a cut only if two others are cut likewise,
//     and not if just a few share them. A headline that grows is an edit.
//
// With Rules.Page, a change is also sitewide if its title and its body are each the same,
// or change in most of the known items: three at least, or two bodies that keep at most
// half their words. The title may also be cut at an ellipsis, and the summary of an item
// that goes by its link may come, go or be cut at another length.
//
// Three more go before these. A revision is fulltext if only its article arrived. At the
// first poll after an import or an upgrade, it is import or upgrade, unless the title changed
// or words were replaced by others. None of the three waits.
//
// A line is a counter if only its figures change, four listed items have such a
// line, and it has changed in three entries. It has if it does so in this plan,
// or did in an entry's last revision, if that is a counter or under a day old.
//
// An entry's first two minor revisions are stored at once. The third waits an
// hour, and each further one four times as long, up to a week. Flaps and changed
// enclosures tell of a state, so MaxRevisions of them a day do not wait, unless
// the enclosures change in most of the feed. One sitewide revision a day does not
// wait, and further ones only if most of the feed's do.
//
// Call it once the revisions have the bodies that they are to be stored with.
func Judge(plan *Plan, history History, rules Rules, now time.Time) {
	j := judge{history: history, rules: rules, now: now, plan: plan, shapes: map[string]int{}, moved: map[string]map[string]bool{}}
	var changes []*change
	for i := range plan.Writes {
		if e := &plan.Writes[i]; e.Revision > 1 {
			c := j.compare(e)
			j.noteMoved(e.ID, c.figures)
			changes = append(changes, c)
		}
	}
	for _, c := range changes {
		j.explain(c)
	}
	listed := len(plan.Known) + len(plan.Writes) - len(changes)
	markSitewide(changes, listed)
	if rules.Page {
		markRedesign(changes, len(plan.Known))
	}
	j.giveTurns(changes, listed)

	refused := map[*entry.Entry]bool{}
	for _, c := range changes {
		refused[c.after] = !j.admit(c)
	}
	abandoned := j.abandoned()
	kept := plan.Writes[:0] // in place, since plan.Entries point into it
	for i := range plan.Writes {
		if e := &plan.Writes[i]; !refused[e] {
			kept = append(kept, *e)
		}
	}
	plan.Writes = append(kept, abandoned...)
}

// abandoned returns the held revisions whose items have left the feed.
func (j *judge) abandoned() (left []entry.Entry) {
	listed := map[string]bool{}
	for _, e := range j.plan.Known {
		listed[e.Path] = true
	}
	for _, e := range j.rules.Held {
		if !listed[e.Path] {
			e.Updated = j.now.UTC().Truncate(time.Second)
			left = append(left, e)
		}
	}
	return left
}

// A change is the step from a stored revision to the next.
type change struct {
	before     entry.Entry
	after      *entry.Entry
	comparable bool    // before could be read
	from, to   wording // less what is ignored, and with counters blanked
	figures    []figureChange

	reason entry.Reason // empty for an edit
	isData bool         // many figures of one line changed
	void   bool         // a hook took out all that the publisher changed
	turn   time.Time    // from when it may be stored, if it is minor
}

type judge struct {
	history History
	rules   Rules
	now     time.Time
	plan    *Plan

	shapes  map[string]int  // how many items have a line of each shape
	counted map[string]bool // the ids of those that were looked at so far

	moved    map[string]map[string]bool // the ids of the entries in which a line of each shape changed
	recalled int                        // how many of plan.Known were looked at for that
}

// compare tries every reason that one entry can show by itself.
func (j *judge) compare(e *entry.Entry) *change {
	c := &change{after: e}
	c.before, c.comparable = j.history.Whole(e, e.Revision-1)
	if !c.comparable {
		return c
	}
	if e.Origin.IsFullText() && !c.before.Origin.IsFullText() && e.ContentHash == c.before.ContentHash {
		c.reason = entry.MinorFullText
		return c
	}
	c.from, c.to = wordingOf(&c.before.Item, nil), wordingOf(&e.Item, nil)
	if e.Minor == entry.MinorUpgrade { // whoever read its page knows
		c.reason = e.Minor
		return c
	}
	if saysTheSame(c.from, c.to) {
		c.reason = entry.MinorForm
		c.void = e.Rewritten && storedHash(e) == storedHash(&c.before)
		return c
	}
	if len(j.rules.Ignore) > 0 {
		c.from, c.to = wordingOf(&c.before.Item, j.rules.Ignore), wordingOf(&e.Item, j.rules.Ignore)
		if saysTheSame(c.from, c.to) {
			c.reason = entry.MinorIgnored
			return c
		}
	}
	c.figures = changedFigures(c.from, c.to)
	return c
}

// explain tries the reasons that take other entries or earlier revisions to tell.
func (j *judge) explain(c *change) {
	if c.comparable && c.reason == "" {
		fromKey, toKey := c.from.key(), c.to.key()
		j.blankCounters(c)
		if saysTheSame(c.from, c.to) {
			c.reason = entry.MinorCounter
		} else if j.wasStored(c.after, fromKey, toKey) {
			c.reason = entry.MinorFlap
		}
	}
	if j.rules.Backfilled && isBackfilled(&c.before) {
		if c.after.Origin.IsFullText() || c.before.Origin == entry.OriginSummary {
			c.from.lines = nil // a post need not have the words of its summary
		}
		if c.reason != "" || isHashed(c.before.GUID) || !isReworded(c.from, c.to) { // Miniflux scrapes and rewrites
			c.reason, c.void = entry.MinorImport, false
		}
	} else if j.rules.Upgraded && c.comparable && c.reason != entry.MinorFullText && (c.reason != "" || !isReworded(c.from, c.to)) {
		c.reason = entry.MinorUpgrade
	}
}

// storedHash is the content hash of a revision as it is stored, not as it came.
func storedHash(e *entry.Entry) string { return ContentHash(e.Item, TextHash(e.Title, e.Body)) }

// wasStored reports whether the entry went from one wording to the other before.
func (j *judge) wasStored(e *entry.Entry, fromKey, toKey string) bool {
	next := fromKey
	for revision := e.Revision - 2; revision >= max(1, e.Revision-flapsSought); revision-- {
		if j.rules.BriefFlaps {
			if later, _ := j.history.Head(e, revision+1); !withinADay(j.now, later.Updated) {
				break
			}
		}
		key := ""
		if earlier, ok := j.history.Whole(e, revision); ok {
			key = wordingOf(&earlier.Item, j.rules.Ignore).key()
		}
		if key == fromKey && next == toKey {
			return true
		}
		next = key
	}
	return false
}

// giveTurns says when each minor change may be stored. Sitewide ones wait only
// in numbers: a later poll would take a few that were left behind for edits.
func (j *judge) giveTurns(changes []*change, listed int) {
	newFiles := 0
	for _, c := range changes {
		if !sameFiles(&c.before, c.after) {
			newFiles++
		}
	}
	var waiting []*change
	for _, c := range changes {
		c.turn = j.turnOfMinor(c.after, c.reason)
		if c.turn.After(j.now) && (c.reason == entry.MinorFlap || !sameFiles(&c.before, c.after) && !isMost(newFiles, listed)) {
			if turn := j.turnOfAllowance(c.after, j.changesState); turn.Before(c.turn) {
				c.turn = turn
			}
		}
		if c.reason == entry.MinorSitewide && c.turn.After(j.now) {
			waiting = append(waiting, c)
		}
	}
	if !isMost(len(waiting), listed) {
		for _, c := range waiting {
			c.turn = j.now
		}
	}
}

// admit records the verdict in the revision, and reports whether that may be
// stored now. If not, it notes in the plan that it waits.
func (j *judge) admit(c *change) bool {
	e := c.after
	if c.void {
		return false
	}
	if c.reason == "" {
		room := !j.turnOfAllowance(e, isEdit).After(j.now)
		if !room {
			j.plan.Suppressed = append(j.plan.Suppressed, *e)
		}
		return room
	}
	e.Minor, e.EarlierEdit = c.reason, c.before.LastEdit()
	if !c.turn.After(j.now) {
		return true
	}
	j.plan.Paced = append(j.plan.Paced, *e)
	if j.plan.Waiting.IsZero() || c.turn.Before(j.plan.Waiting) {
		j.plan.Waiting = c.turn
	}
	return false
}

// turnOfAllowance returns the time from which an entry has had fewer than
// MaxRevisions of one kind in a day. It is the guard against an item that changes
// with every fetch.
func (j *judge) turnOfAllowance(e *entry.Entry, isOfKind func(*entry.Entry) bool) time.Time {
	left := j.rules.MaxRevisions
	for revision := e.Revision - 1; left > 0 && revision > left; revision-- {
		earlier, _ := j.history.Head(e, revision)
		if !withinADay(j.now, earlier.Updated) {
			break
		}
		if earlier.Path = e.Path; isOfKind(&earlier) {
			if left--; left == 0 {
				return earlier.Updated.Add(day)
			}
		}
	}
	return j.now
}

func isEdit(e *entry.Entry) bool { return e.Minor == "" }

// changesState reports whether a stored revision is a flap, or is minor and has
// other enclosures than the one before it.
func (j *judge) changesState(e *entry.Entry) bool {
	before, _ := j.history.Head(e, e.Revision-1)
	return e.Minor == entry.MinorFlap || e.Minor != "" && !sameFiles(&before, e)
}

func sameFiles(a, b *entry.Entry) bool {
	return ContentHash(entry.Item{Enclosures: a.Enclosures}, "") == ContentHash(entry.Item{Enclosures: b.Enclosures}, "")
}

// turnOfMinor returns the time from which a minor revision may be stored.
func (j *judge) turnOfMinor(e *entry.Entry, reason entry.Reason) time.Time {
	const atOnce, firstWait, longestWait = 2, time.Hour, 7 * day
	if !j.rules.PaceMinor || !isPaced(reason) {
		return j.now
	}
	var last, lastSitewide time.Time
	stored := 0
	for revision := e.Revision - 1; revision > max(1, e.Revision-minorsSought); revision-- {
		earlier, _ := j.history.Head(e, revision)
		if !isPaced(earlier.Minor) {
			continue
		}
		stored++
		if last.IsZero() {
			last = earlier.Updated
		}
		if lastSitewide.IsZero() && earlier.Minor == entry.MinorSitewide {
			lastSitewide = earlier.Updated
		}
	}
	wrongClock := last.Sub(j.now) > day
	if stored < atOnce || wrongClock || reason == entry.MinorSitewide && !withinADay(j.now, lastSitewide) {
		return j.now
	}
	wait := firstWait
	for range stored - atOnce {
		wait = min(4*wait, longestWait)
	}
	return last.Add(wait)
}

// isPaced leaves out the reasons that are not the publisher's doing.
func isPaced(reason entry.Reason) bool {
	return reason != "" && reason != entry.MinorFullText && reason != entry.MinorImport && reason != entry.MinorUpgrade
}
