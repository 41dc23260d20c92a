package identity

import (
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A History reads the stored revisions of the entry that has e's Path. Its
// methods return false for one that is missing or damaged.
type History interface {
	Head(e *entry.Entry, revision int) (entry.Entry, bool) // it needs no body
	Whole(e *entry.Entry, revision int) (entry.Entry, bool)
}

// These bound what one change may cost in reading.
const (
	flapsSought    = 20  // bodies of the entry's revisions
	minorsSought   = 100 // heads of the entry's revisions
	countersSought = 200 // bodies of the feed's other entries
)

// Judge says of each revision in plan.Writes, past an entry's first, whether it
// is an edit or is minor. It takes out the edits that must wait for
// MaxRevisions, and the minor revisions that must wait for PaceMinor. In doubt,
// a revision is an edit.
//
// Call it once the revisions have the bodies that they are to be stored with.
func Judge(plan *Plan, history History, rules Rules, now time.Time) {
	j := judge{history: history, rules: rules, now: now, plan: plan, shapes: map[string]int{}}
	var changes []*change
	for i := range plan.Writes {
		if e := &plan.Writes[i]; e.Revision > 1 {
			changes = append(changes, j.compare(e))
		}
	}
	if len(changes) == 0 {
		return
	}
	listed := len(plan.Known) + len(plan.Writes) - len(changes)
	markSitewide(changes, listed)
	j.giveTurns(changes, listed)

	refused := map[*entry.Entry]bool{}
	for _, c := range changes {
		refused[c.after] = !j.admit(c)
	}
	var kept []entry.Entry
	for i := range plan.Writes {
		if e := &plan.Writes[i]; !refused[e] {
			kept = append(kept, *e)
		}
	}
	plan.Writes = kept
}

// A change is the step from a stored revision to the next.
type change struct {
	before     entry.Entry
	after      *entry.Entry
	comparable bool    // before could be read
	from, to   wording // less what is ignored, and with counters blanked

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
}

// compare tries every reason that one entry can show by itself.
func (j *judge) compare(e *entry.Entry) *change {
	c := &change{after: e}
	c.before, c.comparable = j.history.Whole(e, e.Revision-1)
	if !c.comparable {
		return c
	}
	if j.rules.Backfilled && isBackfilled(&c.before) {
		c.reason = entry.MinorImport
		return c
	}
	if e.Origin.IsFullText() && !c.before.Origin.IsFullText() && e.ContentHash == c.before.ContentHash {
		c.reason = entry.MinorFullText
		return c
	}
	c.from, c.to = wordingOf(&c.before.Item, nil), wordingOf(&e.Item, nil)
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
	fromKey, toKey := c.from.key(), c.to.key()
	j.blankCounters(c)
	if saysTheSame(c.from, c.to) {
		c.reason = entry.MinorCounter
	} else if j.wasStored(e, fromKey, toKey) {
		c.reason = entry.MinorFlap
	}
	return c
}

// storedHash is the content hash of a revision as it is stored, not as it came.
func storedHash(e *entry.Entry) string { return ContentHash(e.Item, TextHash(e.Title, e.Body)) }

// blankCounters blanks the figures of each line that changed in nothing else,
// if three other items have such a line. It leaves a row of data as it is.
func (j *judge) blankCounters(c *change) {
	lost := changedShapes(c.from.lines, c.to.lines)
	for shape, gained := range changedShapes(c.to.lines, c.from.lines) {
		if len(lost[shape]) != len(gained) {
			continue
		}
		for n := range gained {
			before, after := &c.from.lines[lost[shape][n]], &c.to.lines[gained[n]]
			if changesData(*before, *after) {
				c.isData = true
			} else if j.isCommon(shape) {
				*before, *after = shape, shape
			}
		}
	}
}

// changedShapes returns the places of the lines that others lacks, by shape.
func changedShapes(lines, others []string) map[string][]int {
	unchanged := make(map[string]int, len(others))
	for _, line := range others {
		unchanged[line]++
	}
	places := map[string][]int{}
	for i, line := range lines {
		if unchanged[line] > 0 {
			unchanged[line]--
		} else if s := shape(line); s != "" {
			places[s] = append(places[s], i)
		}
	}
	return places
}

// isCommon reports whether four listed items have a line of this shape. It reads
// stored bodies only if those at hand are not enough.
func (j *judge) isCommon(shape string) bool {
	const enough = 4
	if j.counted == nil {
		j.counted = map[string]bool{}
		for i := range j.plan.Writes {
			j.countShapes(&j.plan.Writes[i])
		}
	}
	for _, known := range j.plan.Known[:min(len(j.plan.Known), countersSought)] {
		if j.shapes[shape] < enough && !j.counted[known.ID] {
			e, _ := j.history.Whole(known, known.Revision)
			e.ID = known.ID // also if it is damaged
			j.countShapes(&e)
		}
	}
	return j.shapes[shape] >= enough
}

func (j *judge) countShapes(e *entry.Entry) {
	j.counted[e.ID] = true
	var own []string
	for _, line := range wordingOf(&e.Item, j.rules.Ignore).lines {
		own = append(own, shape(line))
	}
	slices.Sort(own)
	for _, s := range slices.Compact(own) {
		j.shapes[s]++
	}
}

// wasStored reports whether the entry went from one wording to the other before.
func (j *judge) wasStored(e *entry.Entry, fromKey, toKey string) bool {
	next := fromKey
	for revision := e.Revision - 2; revision >= max(1, e.Revision-flapsSought); revision-- {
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
	var waiting []*change
	for _, c := range changes {
		c.turn = j.turnOfMinor(c.after, c.reason)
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
		room := j.hasRoomForEdit(e)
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

// hasRoomForEdit is the guard against an item that changes with every fetch.
func (j *judge) hasRoomForEdit(e *entry.Entry) bool {
	if j.rules.MaxRevisions == 0 || e.Revision-2 < j.rules.MaxRevisions {
		return true
	}
	edits := 0
	for revision := e.Revision - 1; revision > 1 && edits < j.rules.MaxRevisions; revision-- {
		earlier, _ := j.history.Head(e, revision)
		if !withinADay(j.now, earlier.Updated) {
			break
		}
		if earlier.Minor == "" {
			edits++
		}
	}
	return edits < j.rules.MaxRevisions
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

// isPaced leaves out the reasons that come once in an entry's life.
func isPaced(reason entry.Reason) bool {
	return reason != "" && reason != entry.MinorFullText && reason != entry.MinorImport
}
