package schedule

import (
	"cmp"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// An Outage is the failures since a feed last worked.
//
// When our own connection is down, or a captive portal answers for every host,
// each feed fails for itself and backs off. So if feeds of two or more hosts begin
// to fail, and none works meanwhile, the outage is taken for ours, and the next
// feed that works makes them all due. A feed on a private address does not end an
// outage of public ones.
type Outage struct {
	worked time.Time // when a feed last did
	failed map[string]OutageMember
	public bool // one of them is on a public host
}

// An OutageMember is a feed's part in an outage. Its [State] keeps it, since each pass
// may be a process of its own.
type OutageMember struct {
	Host    string    `json:"host"`
	Private bool      `json:"private,omitempty"`
	Fell    time.Time `json:"fell,omitzero"` // zero if it was failing before, or others worked beside it
}

// Add records a member as it is, unless it is none.
func (o *Outage) Add(feed string, c OutageMember) {
	if c.Host == "" {
		return
	}
	if o.failed == nil {
		o.failed = map[string]OutageMember{}
	}
	o.failed[feed], o.public = c, o.public || !c.Private
}

// Fail notes a kind of failure in a round of polls that began at the given time.
// It returns the feed's part in the outage, and whether that seems to be ours.
func (o *Outage) Fail(feed, kind string, c OutageMember, round, now time.Time) (_ OutageMember, isOurs bool) {
	if IsOurFault(kind) || kind == entry.FailureTooLarge || kind == entry.FailureHTTP(410) || kind == entry.FailureHTTP(429) {
		return OutageMember{}, false // no outage causes these
	}
	if !o.worked.Before(round) {
		c.Fell = time.Time{}
	}
	c.Fell = cmp.Or(o.failed[feed].Fell, c.Fell)
	o.Add(feed, c)
	return c, o.isOurs(now.Add(1))
}

// End notes that a feed works, and returns those that had failed. Their next
// states come from [State.AfterOutage].
func (o *Outage) End(private bool, round, now time.Time) (failed map[string]OutageMember, wasOurs bool) {
	if private && o.public {
		return nil, false
	}
	failed, wasOurs = o.failed, o.isOurs(round)
	*o = Outage{worked: now}
	return failed, wasOurs
}

// isOurs reports whether feeds of two hosts had fallen before a time.
func (o *Outage) isOurs(before time.Time) bool {
	first := ""
	for _, c := range o.failed {
		if !c.Fell.IsZero() && c.Fell.Before(before) {
			first = cmp.Or(first, c.Host)
			if c.Host != first {
				return true
			}
		}
	}
	return false
}

// AfterOutage returns the state of a feed whose outage has ended.
func (s State) AfterOutage(wasOurs bool, now time.Time) State {
	if wasOurs && s.Outage != (OutageMember{}) && s.Due.After(now) {
		s.Due = now
	}
	s.Outage = OutageMember{}
	return s
}
