package entry

import (
	"bytes"
	"maps"
	"slices"
	"time"
)

// A Withdrawal says that the publisher was seen to take an entry down. It is no
// revision, and ends if the item or its page comes back.
type Withdrawal struct {
	Reason     WithdrawalReason
	Since      time.Time // when it was noticed
	LastListed time.Time // when the feed was last seen to list the item; zero if that is not known
}

// A WithdrawalReason says what was seen.
type WithdrawalReason string

// The reasons. A later version may store others.
const (
	WithdrawnUnlisted WithdrawalReason = "unlisted" // the item left its feed, while older ones stayed
	WithdrawnGone     WithdrawalReason = "gone"     // its page answered 404 or 410 twice in a row
)

// Withdrawals are those of one feed, each under the name that its entry's files
// share, less ".xml". They are the document withdrawn.xml, which may also name
// entries that were pruned.
type Withdrawals map[string]Withdrawal

// XML returns the document withdrawn.xml.
func (all Withdrawals) XML() []byte {
	var w writer
	w.root("withdrawn")
	for _, stem := range slices.Sorted(maps.Keys(all)) {
		one := all[stem]
		w.leaf("withdrawal", stem, "reason", string(one.Reason), "since", stamp(one.Since), "last-listed", stamp(one.LastListed))
	}
	w.close("withdrawn")
	return w.out
}

// ParseWithdrawals reads the document withdrawn.xml.
func ParseWithdrawals(doc []byte) (Withdrawals, error) {
	return decode(doc, bytes.NewReader(doc), (*decoder).withdrawals)
}

func (d *decoder) withdrawals() Withdrawals {
	all := Withdrawals{}
	d.root("withdrawn")
	for el := range d.children() {
		stem := d.text()
		if el.Name.Local != "withdrawal" {
			continue
		}
		one := Withdrawal{Reason: WithdrawalReason(el.attr("reason")), Since: d.time(el.attr("since"))}
		if listed := el.attr("last-listed"); listed != "" {
			one.LastListed = d.time(listed)
		}
		all[stem] = one
	}
	d.end()
	return all
}
