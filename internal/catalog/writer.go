package catalog

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/storefs"
)

// A Writer keeps the catalog of a root, whose lock the caller holds. It is safe
// for concurrent use. A failure to write is no error: readers then read the tree.
type Writer struct {
	root  string
	fsys  fs.FS
	index indexWriter

	feeds sync.Map // a *sync.Mutex for each feed, held by its job

	open       context.Context // ends at Close
	setClosed  context.CancelFunc
	background sync.Mutex   // held while that works
	working    sync.RWMutex // shared by all that catch up, so that Close can wait for them

	mu     sync.Mutex
	behind *time.Timer // set while there is work for later
}

// NewWriter returns the Writer of a root, which fsys holds. It must be closed.
func NewWriter(root string, fsys fs.FS) *Writer {
	w := &Writer{root: root, fsys: fsys, index: indexWriter{fsys: fsys, path: filepath.Join(root, indexFile)}}
	w.open, w.setClosed = context.WithCancel(context.Background())
	return w
}

// An Addition is a batch of new revisions of one feed.
type Addition struct {
	writer *Writer
	job    job
	unlock func()
}

// shortJob is how many files a job may read while a feed waits for it.
const shortJob = 64

// Begin is called before revisions are stored, and [Addition.End] after.
func (w *Writer) Begin(feed string) *Addition {
	unlock := w.lock(feed)
	return &Addition{w, job{feed, stampOf(w.fsys, storefs.EntriesDir(feed)), map[storefs.Name]record{}, shortJob}, unlock}
}

// Add notes a revision with its body, which spares reading it back.
func (a *Addition) Add(name storefs.Name, e *entry.Entry, docSize int) {
	a.job.stored[name] = recordOf(name, e, docSize)
}

// End adds the revisions that have reached the tree. If the feed's catalog lacks
// much else, it leaves that to the background, and also the listing of a large feed after a large batch.
func (a *Addition) End() {
	defer a.unlock()
	if len(a.job.stored) > shortJob && a.writer.extend(a.job) {
		a.writer.takeWork() // so that it is put off for as long as such batches come
		a.writer.CatchUpLater()
		return
	}
	a.writer.run(context.Background(), a.job)
}

// extend only appends a job's records, and reports whether it could. An import brings batch
// after batch, and a listing for each would take quadratic time. Readers do not believe
// the line until a later job has listed the folder, and made it final.
func (w *Writer) extend(j job) bool {
	const largeFeed = 64 << 10 // bytes of names, or about 800 entries
	l := w.index.get(j.feed)
	if l.folder != j.before || l.names.size < largeFeed {
		return false
	}
	var records []record
	for name, r := range j.stored {
		if _, err := fs.Stat(w.fsys, name.Path(j.feed)); err != nil {
			return false // the batch has failed
		}
		records = append(records, r)
	}
	slices.SortFunc(records, func(a, b record) int { return strings.Compare(string(a.facts.Stem), string(b.facts.Stem)) })
	l.folder, l.final, l.keys = stampOf(w.fsys, storefs.EntriesDir(j.feed)), false, nil
	return w.appendRecords(j.feed, &l, records) == nil && w.index.put(j.feed, &l) == nil
}

func (w *Writer) run(ctx context.Context, j job) error {
	again, err := w.update(ctx, j)
	if again && err == nil {
		w.CatchUpLater()
	}
	return err
}

func (w *Writer) lock(feed string) (unlock func()) {
	known, _ := w.feeds.LoadOrStore(feed, new(sync.Mutex))
	mu := known.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

// CatchUp brings the whole catalog up to date, on every core, or gets as far as
// ctx allows. If it is up to date already, nothing is written.
func (w *Writer) CatchUp(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.open, cancel)()
	if w.open.Err() == nil {
		w.catchUp(ctx, pool.Each)
	}
}

// CatchUpLater is like [Writer.CatchUp], but works in the background, on one core.
func (w *Writer) CatchUpLater() {
	const delay = 3 * time.Second // for any tick to end
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.behind != nil {
		return
	}
	w.behind = time.AfterFunc(delay, func() {
		w.background.Lock()
		defer w.background.Unlock()
		w.catchUp(w.open, oneByOne)
	})
}

func oneByOne(n int, do func(int)) {
	for i := range n {
		do(i)
	}
}

// takeWork reports whether there was work for later, which is the caller's now.
func (w *Writer) takeWork() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	timer := w.behind
	if timer != nil {
		timer.Stop()
		w.behind = nil
	}
	return timer != nil
}

func (w *Writer) catchUp(ctx context.Context, each func(n int, do func(int))) {
	w.working.RLock()
	defer w.working.RUnlock()
	if ctx.Err() != nil {
		return
	}
	w.takeWork()
	feeds, err := storefs.Feeds(w.fsys)
	if err != nil {
		return
	}
	feeds = append(feeds, w.index.others(feeds)...) // which are gone, or new
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	each(len(feeds), func(i int) {
		defer w.lock(feeds[i])()
		now := stampOf(w.fsys, storefs.EntriesDir(feeds[i]))
		if ctx.Err() != nil || w.isCurrent(feeds[i], now) {
			return
		}
		err := w.run(ctx, job{feed: feeds[i], before: now, budget: math.MaxInt})
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
			giveUp() // or else each round would read the archive in vain
		}
	})
	w.removeOrphans()
	w.index.tidy()
}

// Close gives the work that is left a second, and leaves the rest to the next Writer.
func (w *Writer) Close() {
	w.setClosed()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for round := 0; w.takeWork() && ctx.Err() == nil; round++ {
		time.Sleep(time.Duration(round) * 5 * time.Millisecond) // for a tick to end
		w.catchUp(ctx, pool.Each)
	}
	w.working.Lock()
	defer w.working.Unlock()
	w.takeWork()
}
