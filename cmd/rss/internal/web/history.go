package web

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strconv"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// editsShown is how many of the newest edits the timeline spells out. Older ones are a link away.
const editsShown = 10

// A history is an entry's timeline, or two of its revisions compared.
type history struct {
	Title, Entry, Address, In string
	Revisions                 []*revision // newest first
	From, To                  int         // those that the form offers

	Timeline   [][]*revision // each an edit, or a run of minor revisions
	Lost       int           // revisions that are damaged
	Withdrawal *entry.Withdrawal
	Seen       string // of the withdrawal
	Cited      view.Citation

	Compared     *redline
	Older, Newer string // the addresses of the changes beside the compared one
}

// A revision is the head of one, and what it changed.
type revision struct {
	entry.Entry
	Address string // compares it with the one before
	Read    bool   // it is the one that the user read
	Changes *redline
}

var minorReasons = map[entry.Reason]string{
	entry.MinorForm:     "the words are the same",
	entry.MinorIgnored:  "only ignored text changed",
	entry.MinorCounter:  "only a counter changed",
	entry.MinorFlap:     "the same change was seen before",
	entry.MinorSitewide: "the whole site changed at once",
	entry.MinorFullText: "the full text was fetched",
	entry.MinorImport:   "the feed’s own copy replaced an imported one",
	entry.MinorUpgrade:  "a later rssd read it another way",
}

// Why says what makes the revision minor.
func (rev *revision) Why() string { return cmp.Or(minorReasons[rev.Minor], string(rev.Minor)) }

func (h *Handler) historyPage(w http.ResponseWriter, r *http.Request) error {
	e, err := h.find(r.PathValue("id"))
	if err != nil {
		return err
	}
	id, in := idOf(e), openedFrom(r)
	hist := &history{Title: view.Label(e), Entry: entryAddress(id, "", in), Address: entryAddress(id, "/history", in), In: in}
	stub, _ := rssd.StubOf(e)
	h.listRevisions(hist, stub)
	if len(hist.Revisions) == 0 {
		return rssd.ErrNotFound // it was pruned a moment ago
	}
	if r.FormValue("from") != "" || r.FormValue("to") != "" {
		err = h.compare(r, hist, stub)
	} else {
		h.timeline(r, hist, stub)
	}
	if err != nil {
		return err
	}
	return h.showBesideList(w, r, e, page{Title: "History of " + hist.Title, Template: "history", Data: hist})
}

// listRevisions reads only heads, so that a long history costs little.
func (h *Handler) listRevisions(hist *history, stub rssd.Stub) {
	seen := h.Marks.Seen(stub)
	for ; stub.Revision > 0; stub.Revision-- {
		if head, err := h.Reader.LoadHead(stub); err == nil {
			head.Revision = stub.Revision
			hist.Revisions = append(hist.Revisions, &revision{Entry: head, Address: withField(hist.Address, "to="+strconv.Itoa(stub.Revision)), Read: stub.Revision == seen})
		} else if !errors.Is(err, fs.ErrNotExist) {
			_ = h.skipDamaged(err) // it can be nothing else
			hist.Lost++
		}
	}
}

// before returns the index of the revision before that at i, or i for the oldest.
func (hist *history) before(i int) int { return min(i+1, len(hist.Revisions)-1) }

func (h *Handler) timeline(r *http.Request, hist *history, stub rssd.Stub) {
	all := hist.Revisions
	hist.From, hist.To = all[len(all)-1].Revision, all[0].Revision
	if hist.Withdrawal = h.Reader.WithdrawalOfStub(stub); hist.Withdrawal != nil {
		hist.Seen = wording().Seen(hist.Withdrawal)
	}
	feed, _ := h.Reader.Feed(stub.Feed) // a damaged one still has its name
	hist.Cited = view.Cite(rssd.Change{Before: all[0].Entry, After: all[0].Entry}, feed)
	shown := 0
	for i, rev := range all {
		if last := len(hist.Timeline) - 1; i > 0 && rev.Minor != "" && all[i-1].Minor != "" {
			hist.Timeline[last] = append(hist.Timeline[last], rev)
			continue
		}
		hist.Timeline = append(hist.Timeline, []*revision{rev})
		if rev.Minor != "" || hist.before(i) == i || shown == editsShown {
			continue
		}
		shown++
		if change, err := h.loadChange(stub, all[i+1].Revision, rev.Revision); err == nil {
			rev.Changes = h.redlineOf(r, change.Before, change.After, changedBlocks)
		} else {
			_ = h.skipDamaged(err) // its link says so
		}
	}
}

// compare takes the revisions in either order. Without "to" it is the newest, and without "from" the one before.
func (h *Handler) compare(r *http.Request, hist *history, stub rssd.Stub) error {
	all := hist.Revisions
	index := func(field string, otherwise int) int {
		number := r.FormValue(field)
		if number == "" {
			return otherwise
		}
		return slices.IndexFunc(all, func(rev *revision) bool { return strconv.Itoa(rev.Revision) == number })
	}
	to := index("to", 0)
	from := index("from", hist.before(to))
	if from < 0 || to < 0 {
		return fault.Refusef(http.StatusNotFound, "The entry has no such revision.")
	}
	from, to = max(from, to), min(from, to)
	hist.From, hist.To = all[from].Revision, all[to].Revision
	change, err := h.loadChange(stub, hist.From, hist.To)
	if err != nil {
		_ = h.skipDamaged(err)
		return fault.Refusef(http.StatusNotFound, "The file of one of these revisions is damaged.")
	}
	hist.Compared = h.redlineOf(r, change.Before, change.After, whole)
	hist.Cited = hist.Compared.Cited
	if to > 0 {
		hist.Newer = all[to-1].Address
	}
	if to+1 < len(all) {
		hist.Older = all[to+1].Address
	}
	return nil
}

func (h *Handler) loadChange(s rssd.Stub, from, to int) (rssd.Change, error) {
	before, beforeErr := h.Reader.Load(rssd.Stub{Feed: s.Feed, Stem: s.Stem, Revision: from})
	after, afterErr := h.Reader.Load(rssd.Stub{Feed: s.Feed, Stem: s.Stem, Revision: to})
	return rssd.Change{Before: before, After: after}, cmp.Or(beforeErr, afterErr)
}
