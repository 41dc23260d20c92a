package treetest

import (
	"os"
	"path/filepath"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// Withdraw makes an entry the one that has left its feed, as noticed on a day.
func (t Tree) Withdraw(ref string, day int) error {
	e, err := t.Reader().Resolve(ref)
	if err != nil {
		return err
	}
	stub, _ := rssd.StubOf(&e)
	all := entry.Withdrawals{string(stub.Stem): {Reason: entry.WithdrawnUnlisted, Since: Day(day), LastListed: Day(day - 1)}}
	return os.WriteFile(filepath.Join(t.Root, storefs.WithdrawnFile(e.Feed)), all.XML(), 0o666)
}
