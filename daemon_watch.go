package rssd

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/fsnotify/fsnotify"

	"github.com/rssd-dev/rssd/storefs"
)

// A watcher says when a root may need a rescan. Tests that run on a simulated
// clock have their own, since they cannot wait for the kernel.
type watcher interface {
	changes() <-chan struct{}
	renew() // watches anew what may have been replaced
	close()
}

type fsWatcher struct {
	root    string
	notify  *fsnotify.Watcher
	changed chan struct{}
	relay   sync.WaitGroup
}

func watchRoot(root string) (watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err == nil {
		if err = notify.Add(root); err != nil {
			notify.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s for changes: %w", root, err)
	}
	w := &fsWatcher{root: root, notify: notify, changed: make(chan struct{}, 1)}
	w.relay.Go(func() {
		for open := true; open; {
			var ev fsnotify.Event
			select {
			case ev, open = <-notify.Events:
			case _, open = <-notify.Errors: // such as an overflow, after which anything may have changed
			}
			if w.matters(ev.Name) {
				select {
				case w.changed <- struct{}{}:
				default:
				}
			}
		}
	})
	return w, nil
}

// matters leaves out other files in the root, such as the daemon's own output.
func (w *fsWatcher) matters(path string) bool {
	name := filepath.Base(path)
	return filepath.Dir(path) != w.root || name == storefs.SubscriptionsDir || name == storefs.VarDir
}

func (w *fsWatcher) changes() <-chan struct{} { return w.changed }

// renew leaves what it cannot watch to the slow rescan.
func (w *fsWatcher) renew() {
	subscriptions := filepath.Join(w.root, storefs.SubscriptionsDir)
	wanted := map[string]bool{w.root: true, subscriptions: true}
	if requests, err := makeRequestsDir(w.root); err == nil {
		wanted[requests] = true
	}
	// A folder tells of no change to the files that its symlinks lead to.
	files, _ := os.ReadDir(subscriptions)
	for _, file := range files {
		if _, counts := defaultFeedName(file.Name()); counts && file.Type() == fs.ModeSymlink {
			wanted[behindLink(filepath.Join(subscriptions, file.Name()))] = true
		}
	}
	for _, path := range w.notify.WatchList() {
		if !wanted[path] {
			w.notify.Remove(path)
		}
	}
	for path := range wanted {
		w.notify.Add(path)
	}
}

// behindLink returns the file that a symlink leads to, or while that is missing,
// as in an editor's save, the folder where it will appear.
func behindLink(link string) string {
	if target, err := filepath.EvalSymlinks(link); err == nil {
		return target
	}
	target, _ := os.Readlink(link)
	if !filepath.IsAbs(target) {
		dir, _ := filepath.EvalSymlinks(filepath.Dir(link))
		target = filepath.Join(dir, target)
	}
	return filepath.Dir(target)
}

func (w *fsWatcher) close() {
	w.notify.Close()
	w.relay.Wait()
}
