// Package catalog knows what is in the folders of feeds, so that lists and searches
// open neither the folders of all feeds nor the files of all entries. A [Writer]
// keeps that in var/catalog. A [Reader] takes it from there or else from the tree,
// with the same answers, and remembers it while a folder stays as it is.
//
//	index          a line for each change of a feed; the last one counts
//	<feed>.names   the [Facts] of each revision that was the highest when it was added
//	<feed>.words   a [search.Sketch] of each, in the same order
//	clock          empty; it tells the time of the file system
//
// A line has the feed's [Bounds] and the key of each entry. So a count reads the
// index alone, and a list the names of only those feeds whose dates reach into it.
// A feed of up to eight entries has only its line. A sketch takes at most a quarter
// of the room of its entry's file, which keeps the catalog under a third of the store.
//
// # When it is believed
//
// The files grow at their ends, and are never synced. A line has a checksum of its
// own, the length and checksum of the feed's two files, and the stamp of the folder
// that they describe: its ctime, mtime, size and inode. A reader believes nothing
// that does not fit these, or is of another version, so it needs no lock, and nothing
// needs repair. A stamp counts only once the clock has moved on from the folder's last
// change, since a second change within the same tick would not show.
//
// No tool can copy a ctime, so a copy of a root is read from its files until it has
// had a Writer. A file that is changed in place leaves its folder as it was. So a
// damaged one gets no facts and no sketch: each query opens it, and sees a repair at once.
//
// # When it is written
//
// A new revision is appended to its feed's files. After any other change of a folder,
// that feed's part is made anew, which costs one reading of its entries. Work that
// is interrupted, or fails as on a full disk, goes on at the next [Writer.CatchUp].
package catalog

import (
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/stemkey"
	"github.com/rssd-dev/rssd/storefs"
)

const (
	folder    = storefs.VarDir + "/catalog"
	indexFile = folder + "/index"
	clockFile = folder + "/clock"

	namesExt, wordsExt = ".names", ".words"
)

func namesFile(feed string) string { return folder + "/" + feed + namesExt }
func wordsFile(feed string) string { return folder + "/" + feed + wordsExt }

// fewEntries is the size up to which a feed has only its line in the index. Two
// files of its own would take much room beside so few, and save little.
const fewEntries = 8

// The Facts of an entry are all that a query needs to select it and to find its
// place, but for its words. The times are in Unix seconds, to keep lists small.
type Facts struct {
	storefs.Name // of the highest revision

	Arrived int64 // when the first revision was stored
	Revised int64 // when the highest was
	Edited  int64 // when the last edit was
	Edit    int32 // the revision that the last edit made; 0 if there is none
	Known   bool  // the file has been read; if not, there is only its name

	InDoubt bool // only the file can tell whether it matches a search; this is never stored
}

// FactsOf returns the facts of a revision, from its name and its head.
func FactsOf(name storefs.Name, head *entry.Entry) Facts {
	edit := head.LastEdit()
	return Facts{name, head.FirstSeen.Unix(), head.Stored().Unix(), edit.Time.Unix(), int32(edit.Revision), true, false}
}

// Key returns the key of the entry's name.
func (f Facts) Key() stemkey.Key { return stemkey.New(f.Stem.IDPrefix(), string(f.Stem)) }

// Bounds hold the least and the greatest value that each fact has in a feed.
type Bounds struct{ Min, Max Facts }

func boundsOf(entries []Facts) Bounds {
	if len(entries) == 0 {
		return Bounds{}
	}
	lo, hi := entries[0], entries[0]
	for _, f := range entries {
		lo.Stem, hi.Stem = min(lo.Stem, f.Stem), max(hi.Stem, f.Stem)
		lo.Revision, hi.Revision = min(lo.Revision, f.Revision), max(hi.Revision, f.Revision)
		lo.Arrived, hi.Arrived = min(lo.Arrived, f.Arrived), max(hi.Arrived, f.Arrived)
		lo.Revised, hi.Revised = min(lo.Revised, f.Revised), max(hi.Revised, f.Revised)
		lo.Edited, hi.Edited = min(lo.Edited, f.Edited), max(hi.Edited, f.Edited)
		lo.Edit, hi.Edit = min(lo.Edit, f.Edit), max(hi.Edit, f.Edit)
		lo.Known, hi.Known = lo.Known && f.Known, hi.Known || f.Known
	}
	return Bounds{lo, hi}
}
