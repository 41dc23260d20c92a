// Package catalog keeps in var/catalog what lists and searches need, so that
// they open neither the folders of all feeds nor the files of all entries.
//
//	index          a line for each change of a feed; the last one counts
//	<feed>.names   the facts of each revision that was the highest when it was added
//	<feed>.words   a search.Sketch of each, in the same order
//	clock          empty; it tells the time of the file system
//
// The files grow at their ends, and are never synced. A line of the index has a
// checksum of its own, the length and checksum of the feed's two files, and the
// stamp of the folder that they describe. A reader believes nothing that does
// not fit these, so it needs no lock, and nothing needs repair.
package catalog

import (
	"io/fs"
	"syscall"

	"github.com/rssd-dev/rssd/entry"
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
}

// FactsOf returns the facts of a revision, from its name and its head.
func FactsOf(name storefs.Name, head *entry.Entry) Facts {
	edit := head.LastEdit()
	return Facts{name, head.FirstSeen.Unix(), head.Stored().Unix(), edit.Time.Unix(), int32(edit.Revision), true}
}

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

// A stamp tells one state of a file or folder from another. A folder's changes
// when a name in it comes or goes. No tool can set a ctime, so a copy never has
// the stamp of its original, however faithful or unfinished it is.
type stamp struct{ ctime, mtime, size, inode int64 }

// stampOf returns the zero stamp for what is missing, or is no file of the
// operating system's.
func stampOf(fsys fs.FS, path string) stamp {
	info, err := fs.Stat(fsys, path)
	if err != nil {
		return stamp{}
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return stamp{}
	}
	return stamp{ctimeOf(stat), info.ModTime().UnixNano(), info.Size(), int64(stat.Ino)}
}
