package media

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
)

// A transfer is one attempt at a file.
type transfer struct {
	*Folder
	file   File
	format Format
	at     partial // as its name says
	onDisk bool
}

func (t *transfer) path() string { return t.dir + "/" + t.at.name() }

// formatOfPartial also checks that the file is as long as its name says.
func (t *transfer) formatOfPartial() (Format, bool) {
	format, sniffErr := SniffFile(t.fsys, t.path(), t.at.length)
	info, err := fs.Stat(t.fsys, t.path())
	return format, sniffErr == nil && err == nil && info.Size() >= t.at.length
}

func (t *transfer) checkSize(size int64) error {
	if limit := t.limit(); size > limit {
		return &entry.Failure{Kind: entry.FailureTooLarge, Message: fmt.Sprintf("it is larger than %d MiB", limit>>20)}
	}
	return nil
}

func (t *transfer) limit() int64 {
	if t.file.Episode && !t.format.IsPicture() {
		return maxEpisode
	}
	return maxPicture
}

func (t *transfer) receive(part fetch.Part) error {
	body := bufio.NewReaderSize(part, HeadSize)
	var broken error // before the head was whole
	if part.Offset == 0 {
		var head []byte
		if head, broken = body.Peek(HeadSize); broken == io.EOF {
			broken = nil
		}
		var ok bool
		if t.format, ok = Sniff(head); !ok {
			return cmp.Or(broken, ErrNotMedia)
		}
	}
	if err := cmp.Or(t.checkSize(part.Size), t.checkRoom(max(part.Size-part.Offset, 0))); err != nil {
		return err
	}
	out, err := t.open(part)
	if err != nil {
		return ours(err)
	}
	var rest io.Reader = body
	if broken != nil {
		rest = io.LimitReader(body, int64(body.Buffered()))
	}
	length, err := t.write(out, rest)
	err = cmp.Or(ours(out.Close()), err, broken)
	if err != nil && fetch.KindOf(err) != entry.FailureStorage {
		t.checkpoint(length) // if that fails, the one before holds
	}
	return err
}

// open returns the hidden file, cut to where a part begins.
func (t *transfer) open(part fetch.Part) (io.WriteCloser, error) {
	if part.Offset == 0 {
		if t.onDisk {
			if err := t.fsys.RemoveAll(t.path()); err != nil {
				return nil, err
			}
		} else if err := t.fsys.Mkdir(t.dir); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		t.at, t.onDisk = partial{key: t.at.key}, true
		if len(part.Version) <= maxVersion {
			t.at.version = part.Version
		}
	}
	return t.fsys.WriteFrom(t.path(), part.Offset)
}

// write copies the body to the file, and returns the length that this has then.
func (t *transfer) write(out io.Writer, body io.Reader) (int64, error) {
	var length atomic.Int64
	length.Store(t.at.length)
	done, synced := make(chan struct{}), make(chan error)
	go func() { // beside the copying, which may be waiting for the server
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for err := error(nil); ; {
			select {
			case <-tick.C:
				if err == nil {
					err = t.checkpoint(length.Load())
				}
			case <-done:
				synced <- err
				return
			}
		}
	}()

	buf := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buf)
	var err error
	for err == nil {
		n, readErr := body.Read(buf[:])
		if err = cmp.Or(t.checkSize(length.Load()+int64(n)), t.checkRoom(int64(n))); err == nil {
			n, err = out.Write(buf[:n])
			length.Add(int64(n))
		}
		err = cmp.Or(ours(err), readErr)
	}
	if err == io.EOF {
		err = nil
	}
	close(done)
	return length.Load(), cmp.Or(ours(<-synced), err)
}

const bufferSize = 128 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// checkpoint makes the file durable up to a length, and then says so in its name.
func (t *transfer) checkpoint(length int64) error {
	next := partial{t.at.key, length, t.at.version}
	if next == t.at || next.version == "" {
		return nil
	}
	err := t.rename(next.name())
	if err == nil {
		t.at = next
	}
	return err
}

func (t *transfer) rename(name string) error {
	if err := t.fsys.Sync(t.path()); err != nil {
		return err
	}
	return t.fsys.Rename(t.path(), t.dir+"/"+name)
}
