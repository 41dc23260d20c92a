package rssd

import (
	"slices"

	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/storefs"
)

// A revision that a guard holds back may be the last that its feed ever sends. So
// it waits in the feed's folder, where the loss of var/ cannot take it, until a
// later one takes its place or its item leaves the feed.

// carryOutDocument is [update.carryOut] for the plan of all that a feed lists.
func (u *update) carryOutDocument(stored *archive.Archive, plan *identity.Plan, rules identity.Rules, staged func()) (Result, error) {
	rules.Held = stored.Waiting()
	for i := range rules.Held {
		u.unmask(&rules.Held[i])
	}
	result, err := u.carryOut(stored, plan, rules, staged)
	result.Filtered = plan.Unwanted
	if err != nil {
		return Result{}, err
	}
	waiting := slices.Concat(plan.Suppressed, plan.Paced)
	for i := range waiting {
		u.mask(&waiting[i])
	}
	if err := stored.KeepWaiting(u.store.fsys, waiting); err != nil {
		u.state.forgetResponse()
		return Result{}, err
	}
	return result, nil
}

// storeWaiting stores all that waits, for a feed that will list nothing again.
func (u *update) storeWaiting() (Result, error) {
	if mtimeOf(u.store.fsys, storefs.WaitingFile(u.name)) == 0 {
		return Result{}, nil
	}
	if err := u.loadFeed(); err != nil || u.feed.State == "" {
		return Result{}, err
	}
	return u.carryOutDocument(u.openArchive(), &identity.Plan{}, identity.Rules{}, nil)
}
