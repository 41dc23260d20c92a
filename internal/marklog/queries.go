package marklog

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/internal/wholefile"
)

// Queries are the files of the saved searches and the mutes at one moment. They
// must not be changed.
type Queries struct {
	Searches []QueryFile
	Mutes    []QueryFile // one that has ended has no Query
	versions Versions
}

// A queryTable has its own lock, so that it never waits for the marks to be read.
type queryTable struct {
	mu     sync.Mutex
	loaded bool
	Queries
}

func (t *queryTable) read(folder string, foreign bool) {
	if t.loaded = true; folder != "" {
		t.take(readQueryFiles(filepath.Join(folder, SearchesFolder)), readQueryFiles(filepath.Join(folder, MutesFolder)), foreign)
	}
}

func (t *queryTable) take(searches, mutes []QueryFile, foreign bool) {
	mutes = slices.Clone(mutes)
	for i, f := range mutes {
		if !f.Until.IsZero() && !f.Until.After(time.Now()) {
			mutes[i].Query = ""
		}
	}
	same := func(a, b QueryFile) bool { return a.Path == b.Path && a.Query == b.Query && a.Until.Equal(b.Until) }
	if !slices.EqualFunc(searches, t.Searches, same) || !slices.EqualFunc(mutes, t.Mutes, same) {
		t.versions.All++
		if foreign {
			t.versions.Foreign++
		}
	}
	t.Searches, t.Mutes = searches, mutes
}

// Queries reads the files only the first time.
func (l *Log) Queries() Queries {
	t := &l.queries
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.loaded {
		t.read(l.own.folder, true)
	}
	t.take(t.Searches, t.Mutes, true) // a mute may have ended
	return t.Queries
}

// RefreshQueries reads all of the files again, since they are few and small.
func (l *Log) RefreshQueries() {
	l.queries.mu.Lock()
	defer l.queries.mu.Unlock()
	l.queries.read(l.own.folder, true)
}

// QueryPath returns the path for a new file in [SearchesFolder] or [MutesFolder].
func (l *Log) QueryPath(subfolder, name string) string {
	return filepath.Join(l.own.folder, subfolder, name+".txt")
}

// WriteQuery writes the Query and Until of f, whole and durably. Like a change of
// a mark, that fails if the folder has vanished.
//
// Sync tools go by a file's time, some in whole seconds. So the file is dated a
// second after the one that it replaces, at least, whatever the clocks say.
func (l *Log) WriteQuery(path string, f QueryFile) error {
	return l.own.locked(func() error {
		l.queries.mu.Lock()
		defer l.queries.mu.Unlock()
		defer l.queries.read(l.own.folder, false)
		if err := makeFolder(filepath.Dir(path)); err != nil {
			return err
		}
		old, statErr := os.Stat(path)
		if err := wholefile.ReplaceDurably(path, f.text(), 0o600); err != nil || statErr != nil {
			return err
		}
		if after := old.ModTime().Add(time.Second); after.After(time.Now()) {
			os.Chtimes(path, after, after) // not every disk allows it, and the file is saved
		}
		return nil
	})
}
