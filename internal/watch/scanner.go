package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/internal/feedsd"
)

const (
	lookEvery  = 500 * time.Millisecond
	filesALook = 200 // on average, so that many subscriptions cost no more than few
)

// A scanner finds changes by looking, and keeps no file open. A file that comes,
// goes or is replaced shows in its folder at the next look. One that is written
// in place shows when the files have their turn.
type scanner struct {
	signal
	root    string
	stop    context.CancelFunc
	looking sync.WaitGroup
}

func newScanner(root string) *scanner {
	ctx, stop := context.WithCancel(context.Background())
	s := &scanner{signal: newSignal(), root: root, stop: stop}
	folders, files := s.folders(), s.files()
	s.looking.Go(func() { s.look(ctx, folders, files) })
	return s
}

func (s *scanner) Renew() {
	for _, q := range queues {
		q.makeDir(s.root)
	}
}

func (s *scanner) Close() {
	s.stop()
	s.looking.Wait()
}

func (s *scanner) look(ctx context.Context, folders, files []string) {
	for looks := 1; ; looks++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
		oldFolders, oldFiles := folders, files
		folders = s.folders()
		if looks*filesALook >= len(files) {
			files, looks = s.files(), 0
		}
		if !slices.Equal(folders, oldFolders) || !slices.Equal(files, oldFiles) {
			s.raise()
		}
	}
}

func (s *scanner) folders() []string {
	folders := []string{describe(feedsd.Dir(s.root)), describe(filepath.Join(s.root, feedsd.DefaultsFile))}
	for _, q := range queues {
		folders = append(folders, describe(q.dir(s.root)))
	}
	return folders
}

func (s *scanner) files() []string {
	files, _ := feedsd.List(feedsd.Dir(s.root))
	for i, file := range files {
		files[i] = describe(filepath.Join(feedsd.Dir(s.root), file))
	}
	return files
}

// describe returns a text that changes when a file does, or what a symlink leads to.
func describe(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(info.Name(), info.Size(), info.Mode(), info.ModTime().UnixNano())
}
