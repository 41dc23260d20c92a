package rssd

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAReaderKeepsWhatItHasListed(t *testing.T) {
	for _, hideCatalog := range []bool{false, true} {
		w, all := twenty(t)
		tree := w.view(hideCatalog)
		r := NewReader(tree)
		// ask returns how many entries there are, and what it had to open in the store.
		ask := func(ahead time.Duration) (count int, opened []string, version uint64) {
			then := time.Now().Add(ahead)
			synctest.Test(t, func(*testing.T) {
				time.Sleep(time.Until(then))
				tree.opened = nil
				for stub, err := range r.List(Query{Order: ByArrival}) {
					if _, _, fault := r.IDAndArrival(stub); err == nil && fault == nil {
						count++
					}
				}
				versions, _ := r.versions()
				opened, version = tree.opened, versions["blog"]
			})
			return count, opened, version
		}
		ask(time.Hour)
		_, _, before := ask(time.Hour)
		count, opened, version := ask(time.Hour)
		w.equal("entries", count, 20)
		w.equal("opened", opened, []string(nil))
		w.equal("the version", version, before)

		w.publish("blog", append(all, nth(21))...)
		w.poll()
		count, _, version = ask(time.Hour)
		w.equal("entries after news", count, 21)
		w.equal("the same version after news", version == before, false)

		_, _, before = ask(-time.Hour)
		_, opened, version = ask(-time.Hour)
		w.equal("the same version before the folder has settled", version == before, false)
		if hideCatalog && len(opened) == 0 {
			t.Error("a folder that had not settled was not listed again")
		}
	}
}
