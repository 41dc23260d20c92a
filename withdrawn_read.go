package rssd

import (
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/storefs"
)

// WithdrawalOfStub returns what was seen of an entry's withdrawal, or nil if it is not
// withdrawn. It costs a look at one file's times, so it can be asked for each row of a
// list. A damaged withdrawn.xml tells of none; a [Query] for them reports the damage.
func (r *Reader) WithdrawalOfStub(s Stub) *entry.Withdrawal {
	all, _ := r.withdrawals(s.Feed)
	if one, ok := all[string(s.Stem)]; ok {
		return &one
	}
	return nil
}

// WithdrawalOf is [Reader.WithdrawalOfStub] for any revision that this Reader gave.
func (r *Reader) WithdrawalOf(e *entry.Entry) *entry.Withdrawal {
	return r.WithdrawalOfStub(listingOf(e).stub(0))
}

// A withdrawnFile is what a Reader remembers of one version of a withdrawn.xml.
type withdrawnFile struct {
	version uint64
	all     entry.Withdrawals
}

// withdrawals returns those of a feed, which the caller must not change.
func (r *Reader) withdrawals(feed string) (entry.Withdrawals, error) {
	path := storefs.WithdrawnFile(feed)
	version := catalog.Version(r.fsys, path)
	if kept, ok := r.withdrawn.Load(feed); ok && kept.(withdrawnFile).version == version {
		return kept.(withdrawnFile).all, nil
	}
	all, err := readOptional(r.fsys, path, entry.ParseWithdrawals)
	if err != nil {
		return nil, err
	}
	r.withdrawn.Store(feed, withdrawnFile{version, all})
	return all, nil
}
