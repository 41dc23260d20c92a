package archive

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io/fs"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/storefs"
)

// waitingList is the document in [storefs.WaitingFile]. Its revisions are text,
// so that no tool takes them for entries.
type waitingList struct {
	Revisions []struct {
		Follows string `xml:"follows,attr"` // the name of a revision's file
		Doc     string `xml:",chardata"`
	} `xml:"revision"`
}

// Waiting returns the revisions that [Archive.KeepWaiting] was last given, less
// those that are damaged, and those whose entries were revised or deleted since.
func (a *Archive) Waiting() (waiting []entry.Entry) {
	doc, err := fs.ReadFile(a.fsys, storefs.WaitingFile(a.feed))
	a.noteError(err)
	a.waitingDoc = doc
	var list waitingList
	xml.Unmarshal(doc, &list) // it keeps what stands before any damage
	for _, r := range list.Revisions {
		name, isName := storefs.ParseName(r.Follows)
		if !isName || !a.has(name.Stem) || a.names[a.search(name.Stem)] != name {
			continue
		}
		if e, err := entry.Parse([]byte(r.Doc)); err == nil && e.Revision == name.Revision+1 {
			e.Path = name.Path(a.feed)
			a.adapt(&e)
			waiting = append(waiting, e)
		}
	}
	return waiting
}

// KeepWaiting durably replaces the revisions that [Archive.Waiting] has returned.
// Each has the Path of the revision that it follows.
func (a *Archive) KeepWaiting(fsys storefs.FS, revisions []entry.Entry) error {
	file := storefs.WaitingFile(a.feed)
	if len(revisions) == 0 {
		if a.waitingDoc == nil {
			return nil
		}
		if err := fsys.RemoveAll(file); err != nil {
			return err
		}
		return fsys.Sync(storefs.FeedDir(a.feed))
	}
	doc := []byte(xml.Header + "<waiting>\n")
	for _, e := range revisions {
		e.Updated = e.FirstSeen // or the file would change at every poll
		follows := storefs.Name{Stem: StemOf(&e), Revision: e.Revision - 1}
		doc = fmt.Appendf(doc, "<revision follows=\"%s\">%s</revision>\n", xmltext.AppendAttr(nil, follows.String()), xmltext.AppendText(nil, string(e.XML())))
	}
	doc = append(doc, "</waiting>\n"...)
	if bytes.Equal(doc, a.waitingDoc) {
		return nil
	}
	batch := storefs.NewBatch(fsys)
	batch.Add(file, doc)
	return batch.Commit()
}
