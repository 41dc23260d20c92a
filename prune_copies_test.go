package rssd

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

var copyBytes = map[string]string{"png": "\x89PNG\r\n\x1a\n", "mp3": "ID3 and a tune"}

func fileAt(name string) string { return "https://site.example/" + name }

// plantCopies gives blog the copies of files such as a.png.
func (w *world) plantCopies(names ...string) {
	w.must(os.MkdirAll(w.path(storefs.MediaDir("blog")), 0o777))
	for _, name := range names {
		_, extension, _ := strings.Cut(name, ".")
		w.writeFile(storefs.MediaDir("blog")+"/"+storefs.MediaKey(fileAt(name))+"."+extension, copyBytes[extension])
	}
}

var planted = []string{"1.mp3", "2.mp3", "again.mp3", "earlier.png", "icon.png", "own.png", "shared.png"}

func (w *world) wantCopies(want ...string) {
	w.Helper()
	w.equal("copies", slices.DeleteFunc(slices.Clone(planted), func(name string) bool {
		_, ok := w.reader.CopyPath("blog", fileAt(name))
		return !ok
	}), want)
	faults, err := w.reader.Check()
	w.must(err)
	w.equal("faults", len(faults), 0)
}

// withCopies stores the posts 1, 2 and 9, and an edit of the last that drops a picture.
func withCopies(t *testing.T) *world {
	w := newWorld(t)
	picture := func(name string) string { return `<img src="` + fileAt(name) + `">` }
	for _, more := range []string{picture("earlier.png"), ""} {
		doc := rss(nth(9).withBody("Nine"+picture("shared.png")+more), nth(2), nth(1).withBody("One"+picture("own.png")+picture("shared.png")+picture("earlier.png")))
		for title, files := range map[string][]string{"Post 1": {"1.mp3", "again.mp3"}, "Post 2": {"2.mp3"}, "Post 9": {"again.mp3"}} {
			for _, file := range files {
				doc = strings.Replace(doc, title+"</title>", title+`</title><enclosure type="audio/mpeg" url="`+fileAt(file)+`"/>`, 1)
			}
		}
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), document(strings.Replace(doc, "<item>", "<image><url>"+fileAt("icon.png")+"</url></image><item>", 1)))
		w.poll("blog")
	}
	w.plantCopies(planted...)
	return w
}

func (w *world) pruneAll(p Pruning) {
	w.Helper()
	w.store(func(s *Store) {
		_, err := s.PruneAll(w.Context(), p)
		w.must(err)
	})
}

var fifthOfJanuary = time.Date(1999, 1, 5, 0, 0, 0, 0, time.UTC)

func TestCopiesGoWithTheLastEntryThatShowsThem(t *testing.T) {
	w := withCopies(t)
	w.pruneAll(Pruning{Before: fifthOfJanuary, StarredToo: true})
	w.wantCopies("again.mp3", "earlier.png", "icon.png", "shared.png")
	w.prune("blog", "Post 9")
	w.wantCopies("icon.png")
	w.wantUndo(1, 0)
	w.wantUndo(2, 0)
	w.wantCopies(planted...)
}

func TestAStarBringsBackCopiesThatALaterPruneTook(t *testing.T) {
	w := withCopies(t)
	marks := NewMarks(w.reader, t.TempDir())
	w.must(marks.Set(MarkStar, stubOfPost(nth(1))))
	w.pruneAll(Pruning{Before: fifthOfJanuary, Marks: NewMarks(w.reader, t.TempDir())})
	w.prune("blog", "Post 9")
	w.store(func(s *Store) {
		_, err := s.EmptyTrash(w.Context(), marks, false)
		w.must(err)
	})
	w.wantCopies("1.mp3", "again.mp3", "earlier.png", "icon.png", "own.png", "shared.png")
}

func TestPruningEpisodes(t *testing.T) {
	w := withCopies(t)
	marks := NewMarks(w.reader, t.TempDir())
	w.must(marks.Set(MarkStar, stubOfPost(nth(2))))
	p := Pruning{Before: fifthOfJanuary, Episodes: true, Marks: marks}
	w.pruneAll(p)
	w.wantKept(0, "Post 1", "Post 2", "Post 9")
	w.wantCopies(planted[1:]...)
	w.wantUndo(0, 0)
	w.wantCopies(planted...)

	w.pruneAll(p)
	w.must(marks.Set(MarkStar, stubOfPost(nth(1))))
	w.pruneAll(p)
	w.wantCopies(planted...)
}

func TestADamagedEntryKeepsAllCopies(t *testing.T) {
	w := withCopies(t)
	file := stubOfPost(nth(9)).Path()
	doc, err := os.ReadFile(w.path(file))
	w.must(err)
	defer w.writeFile(file, string(doc))
	w.writeFile(file, "<entry")
	leaving, _, err := divideCopies(os.DirFS(w.root), PrunedFeed{Feed: FeedInfo{Feed: entry.Feed{Name: "blog"}}, Entries: []Stub{stubOfPost(nth(1))}})
	w.must(err)
	w.equal("leaving", len(leaving), 0)
}

func TestCheckKnowsCopies(t *testing.T) {
	w := withCopies(t)
	w.writeFile(storefs.MediaDir("blog")+"/."+strings.Repeat("2", 32)+".9..part", "begun")
	whole, unfinished, err := w.reader.CopiesSize("blog")
	w.must(err)
	w.equal("sizes", []int64{whole, unfinished}, []int64{3*14 + 4*8, 5})
	for name, content := range map[string]string{
		strings.Repeat("0", 32) + ".png": "", strings.Repeat("1", 32) + ".jpg": copyBytes["png"], "notes.txt": "", ".partial": "",
	} {
		w.writeFile(storefs.MediaDir("blog")+"/"+name, content)
	}
	faults, _ := w.reader.Check()
	strangers, _ := w.reader.Strangers()
	var got []string
	for _, fault := range append(faults, strangers...) {
		got = append(got, fault.Err.Error())
	}
	w.equal("faults", got, []string{"it is no picture, audio or video", "by its bytes, its name should end in .png", "its name is not that of a copy"})
	w.remove(storefs.MediaDir("blog"))
}
