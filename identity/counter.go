package identity

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/entry"
)

// A figureChange is a line that has changed in nothing but its figures.
type figureChange struct {
	shape         string
	before, after *string // in the lines of the two wordings
}

func changedFigures(from, to wording) (changes []figureChange) {
	lost := changedShapes(from.lines, to.lines)
	for shape, gained := range changedShapes(to.lines, from.lines) {
		if len(lost[shape]) != len(gained) {
			continue
		}
		for n := range gained {
			changes = append(changes, figureChange{shape, &from.lines[lost[shape][n]], &to.lines[gained[n]]})
		}
	}
	return changes
}

// blankCounters blanks the figures of a change's counters. It leaves a row of
// data as it is.
func (j *judge) blankCounters(c *change) {
	for _, f := range c.figures {
		if changesData(*f.before, *f.after) {
			c.isData = true
		} else if j.movesInSeveral(f.shape) && j.isCommon(f.shape) {
			*f.before, *f.after = f.shape, f.shape
		}
	}
}

// movesInSeveral reports whether a line of this shape has changed in three
// entries. It reads stored revisions only if the plan's own are not enough.
func (j *judge) movesInSeveral(shape string) bool {
	const enough = 3
	for ; len(j.moved[shape]) < enough && j.recalled < min(len(j.plan.Known), countersSought); j.recalled++ {
		e := j.plan.Known[j.recalled]
		if e.Revision > 1 && (e.Minor == entry.MinorCounter || withinADay(j.now, e.Updated)) {
			before, _ := j.history.Whole(e, e.Revision-1)
			after, _ := j.history.Whole(e, e.Revision)
			j.noteMoved(e.ID, changedFigures(wordingOf(&before.Item, j.rules.Ignore), wordingOf(&after.Item, j.rules.Ignore)))
		}
	}
	return len(j.moved[shape]) >= enough
}

func (j *judge) noteMoved(id string, changes []figureChange) {
	for _, f := range changes {
		if j.moved[f.shape] == nil {
			j.moved[f.shape] = map[string]bool{}
		}
		j.moved[f.shape][id] = true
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

// figure matches a number such as 1,234, 1.2k or the -3 of "Score: -3", and the
// word that follows it, whose ending may change with the number.
var figure = regexp.MustCompile(`(?:(: )- )?\p{Nd}+(?: [.,] \p{Nd}+)*(?: [kKM]\b)?(?:( [a-zA-Z]+?)(?:ies|y|ys|s)\b)?`)

// shape returns a line with its figures blanked, or "" if it has no figure or
// nothing else: nothing says what a bare figure counts.
func shape(line string) string {
	if !strings.ContainsFunc(line, unicode.IsDigit) {
		return ""
	}
	blanked := figure.ReplaceAllString(line, "${1}0$2")
	if strings.Trim(blanked, "0 ") == "" {
		return ""
	}
	return blanked
}

// changesData reports whether two lines of one shape differ in more figures than
// counters or a footer have, as a corrected row of results or of tides does.
func changesData(before, after string) bool {
	const mostCounters = 10
	was, is := figure.FindAllString(before, -1), figure.FindAllString(after, -1)
	changed := 0
	for i := range min(len(was), len(is)) {
		if was[i] != is[i] {
			changed++
		}
	}
	return changed > mostCounters
}
