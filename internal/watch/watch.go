// Package watch tells a daemon when its root may have changed, and carries the
// requests that other processes make.
package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"

	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/wholefile"
	"github.com/rssd-dev/rssd/storefs"
)

// A Watcher follows the subscriptions, the defaults and the requests of one root.
type Watcher interface {
	// Changes receives when something may have changed since it last received.
	Changes() <-chan struct{}

	// Renew watches anew what may have been replaced. What it cannot watch is
	// left to the daemon's slow rescan.
	Renew()

	Close()
}

// Root watches a root. The folders in it are watched from the first Renew.
func Root(root string) (Watcher, error) {
	if runtime.GOOS != "linux" { // kqueue would take a descriptor for each file in feeds.d
		return newScanner(root), nil
	}
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s for changes: %w", root, err)
	}
	if err := notify.Add(root); err != nil {
		notify.Close()
		return nil, fmt.Errorf("cannot watch %s for changes: %w", root, err)
	}
	w := &listener{signal: newSignal(), root: root, notify: notify}
	w.relaying.Go(w.relay)
	return w, nil
}

// A signal makes one of all the changes that have not been received yet.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) Changes() <-chan struct{} { return s }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// A listener is told of changes by the kernel.
type listener struct {
	signal
	root     string
	notify   *fsnotify.Watcher
	relaying sync.WaitGroup
}

func (w *listener) Close() {
	w.notify.Close()
	w.relaying.Wait()
}

func (w *listener) relay() {
	for open := true; open; {
		var ev fsnotify.Event
		select {
		case ev, open = <-w.notify.Events:
		case _, open = <-w.notify.Errors: // such as an overflow, after which anything may have changed
		}
		if w.matters(ev.Name) {
			w.raise()
		}
	}
}

// matters leaves out other files in the root, such as the daemon's own output.
func (w *listener) matters(path string) bool {
	name := filepath.Base(path)
	return filepath.Dir(path) != w.root || name == storefs.SubscriptionsDir || name == storefs.VarDir || name == feedsd.DefaultsFile
}

func (w *listener) Renew() {
	subscriptions := filepath.Join(w.root, storefs.SubscriptionsDir)
	wanted := map[string]bool{w.root: true, subscriptions: true}
	for _, q := range queues {
		if dir, err := q.makeDir(w.root); err == nil {
			wanted[dir] = true
		}
	}
	// A folder tells of no change to the files that its symlinks lead to.
	files, _ := os.ReadDir(subscriptions)
	for _, file := range files {
		if _, isSubscription := feedsd.FeedName(file.Name()); isSubscription && file.Type() == fs.ModeSymlink {
			wanted[behindLink(filepath.Join(subscriptions, file.Name()))] = true
		}
	}
	defaults := filepath.Join(w.root, feedsd.DefaultsFile)
	if _, err := os.Readlink(defaults); err == nil {
		wanted[behindLink(defaults)] = true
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

// A Queue is a folder where each file is a request.
type Queue string

// The queues of a root. In the first two, a file that is named after a feed asks for its poll.
const (
	Forced  Queue = storefs.VarDir + "/poll"    // the poll waits for nothing
	Polite  Queue = storefs.VarDir + "/refresh" // it keeps to a pause
	Keep    Queue = storefs.VarDir + "/keep"    // the file's lines are the paths of entries to keep whole
	History Queue = storefs.VarDir + "/history" // its line is a feed whose older pages are wanted
)

var queues = []Queue{Forced, Polite, Keep, History}

// Request makes a request, and returns the file that stands for it until a daemon takes it.
func (q Queue) Request(root, name string, lines ...string) (file string, err error) {
	dir, err := q.makeDir(root)
	if err != nil {
		return "", err
	}
	file = filepath.Join(dir, name)
	if len(lines) == 0 {
		return file, os.WriteFile(file, nil, 0o666)
	}
	return file, wholefile.Replace(file, []byte(strings.Join(lines, "\n")+"\n")) // so that half a request is never taken
}

// Take returns the lines of each request by its name, and deletes the files.
func (q Queue) Take(root string) map[string][]string {
	requests := map[string][]string{}
	files, _ := os.ReadDir(q.dir(root))
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") {
			continue
		}
		var text []byte
		path := filepath.Join(q.dir(root), file.Name())
		if file.Type().IsRegular() {
			text, _ = os.ReadFile(path)
		}
		if err := os.Remove(path); err == nil {
			requests[file.Name()] = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
		}
	}
	return requests
}

func (q Queue) dir(root string) string { return filepath.Join(root, string(q)) }

// makeDir does not make the root, which may have been deleted on purpose.
func (q Queue) makeDir(root string) (string, error) {
	for _, dir := range []string{filepath.Dir(q.dir(root)), q.dir(root)} {
		if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return q.dir(root), nil
}
