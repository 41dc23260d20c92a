// Package treetest writes trees for the tests of rss, with fixed times and ids.
package treetest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
	"github.com/rssd-dev/rssd/storefs"
)

// A Tree is a root on disk.
type Tree struct {
	T    testing.TB
	Root string
}

// Day returns noon of a day counted from the start of 2025.
func Day(n int) time.Time { return time.Date(2025, 1, n, 12, 0, 0, 0, time.UTC) }

// Sample fills root with three feeds. The blog has the entries of days 1, 3
// (edited on day 10) and 5, news has those of days 2 and 4, and down fails.
func Sample(t testing.TB, root string) Tree {
	tree := Tree{t, root}
	tree.Feed(entry.Feed{Name: "blog", Title: "The Blog", Tags: []string{"Go", "work"}}, 3, nil)
	tree.Feed(entry.Feed{Name: "news", Title: "Town News"}, 2, nil)
	tree.Feed(entry.Feed{Name: "down", Title: "Down"}, 0, &entry.Failure{Kind: "http-404", Since: Day(6), Message: "404 Not Found"})

	tree.Put(tree.Post("blog", 1, "", "<p>A note with no title.</p>"))
	tree.Put(tree.Post("news", 2, "Straße und Äpfel", "<p>R&amp;D is fun.</p>"))
	prices := tree.Post("blog", 3, "Prices", "<p>Kept.</p><p>It costs five euros.</p>")
	tree.Put(prices)
	tree.Edit(prices, 10, "<p>Kept.</p><p>It costs nine euros.</p>")
	episode := tree.Post("news", 4, "Episode 4", "")
	episode.Enclosures = []entry.Enclosure{{URL: "https://example.org/4.mp3", Type: "audio/mpeg", Length: 1234}}
	tree.Put(episode)
	foxes := tree.Post("blog", 5, "Foxes", `<h2>Findings</h2><p>The quick <b>brown</b> fox reads <a href="/one">the first</a>
		and <a href="/two">the second</a> report, and it costs nothing.</p><ul><li>Alpha</li></ul><pre>x := 1</pre>`)
	foxes.Authors, foxes.Categories = []string{"The field team"}, []string{"wildlife"}
	tree.Put(foxes)
	return tree
}

// Reader returns a reader of the tree.
func (tree Tree) Reader() *rssd.Reader { return rssd.NewReader(os.DirFS(tree.Root)) }

// Feed writes a feed.xml and a status.xml.
func (tree Tree) Feed(feed entry.Feed, entries int, failure *entry.Failure) {
	feed.URL, feed.State = "https://example.org/"+feed.Name+".xml", entry.Active
	status := entry.Status{Name: feed.Name, Health: entry.OK, EntryCount: entries, LastError: failure}
	if failure != nil {
		status.Health = entry.Failing
	}
	tree.Write(storefs.FeedFile(feed.Name), feed.XML())
	tree.Write(storefs.StatusFile(feed.Name), status.XML())
}

// Post returns the first revision of an entry. Its id depends on feed and day.
func (tree Tree) Post(feed string, day int, title, html string) entry.Entry {
	link := fmt.Sprintf("https://example.org/%s/%d", feed, day)
	return entry.Entry{
		ID: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(link))), Revision: 1, FirstSeen: Day(day),
		Feed: feed, FeedTitle: "A former title", Basis: entry.BasisLink, DateOrigin: entry.DateFeed, ContentHash: "sha256:c0ffee",
		Item: entry.Item{GUID: link, Link: link, Title: title, Published: Day(day), Body: tree.body(html), Origin: entry.OriginContent},
	}
}

func (tree Tree) body(html string) entry.Body {
	body, _ := semantic.FromHTML(html, "https://example.org/")
	return body
}

// Put writes a revision, and points the entry's symlink at it.
func (tree Tree) Put(e entry.Entry) rssd.Stub {
	name := storefs.Name{Stem: storefs.NewStem(e.Published, e.ID, e.Title), Revision: e.Revision}
	tree.Write(name.Path(e.Feed), e.XML())
	link := filepath.Join(tree.Root, name.Link().Path(e.Feed))
	tree.check(os.RemoveAll(link))
	tree.check(os.Symlink(name.String(), link))
	return rssd.Stub{Feed: e.Feed, Stem: name.Stem, Revision: e.Revision}
}

// Edit writes the next revision of e.
func (tree Tree) Edit(e entry.Entry, day int, html string) rssd.Stub {
	e.Revision, e.Updated, e.Body = e.Revision+1, Day(day), tree.body(html)
	return tree.Put(e)
}

// Revise writes the next revision of the entry that ref names, which is minor if
// there is a reason.
func (tree Tree) Revise(ref string, day int, minor entry.Reason, html string) rssd.Stub {
	e, err := tree.Reader().Resolve(ref)
	tree.check(err)
	var earlier entry.Edit
	if minor != "" {
		earlier = e.LastEdit()
	}
	e.Minor, e.EarlierEdit = minor, earlier
	return tree.Edit(e, day, html)
}

// Write writes any file, given its path from the root.
func (tree Tree) Write(path string, content []byte) {
	path = filepath.Join(tree.Root, path)
	tree.check(os.MkdirAll(filepath.Dir(path), 0o777))
	tree.check(os.WriteFile(path, content, 0o666))
}

func (tree Tree) check(err error) {
	tree.T.Helper()
	if err != nil {
		tree.T.Fatal(err)
	}
}
