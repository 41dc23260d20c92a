package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/rssd-dev/rssd/entry"
)

const (
	maxBody   = 32 << 20 // after decompression
	smallBody = 1 << 20
)

// memory bounds the bytes of the bodies that are being worked on, since each
// takes many times its size once it is parsed. Small ones have room of their
// own, so that no large one holds them up.
type memory struct{ small, large *semaphore.Weighted }

func newMemory() memory {
	return memory{semaphore.NewWeighted(smallBody), semaphore.NewWeighted(maxBody)}
}

// A body is what a server sent. Of a large one, all but the start waits in a
// file until there is room in memory. So memory is bounded, and yet no server
// is kept waiting, and no slow one holds room that others need.
type body struct {
	start []byte
	rest  *os.File // nil for a small body; it has no name
	size  int64
}

// receive reads a response to its end.
func receive(resp *http.Response, limit int64) (body, error) {
	if resp.ContentLength > limit {
		return body{}, tooLarge(limit)
	}
	var r io.Reader = resp.Body
	codings := codingsOf(resp.Header)
	if slices.ContainsFunc(codings, hasLargeWindow) {
		// All is received first, so that no slow server holds a window.
		packed, err := collect(r, resp.ContentLength, limit)
		if err != nil && !stoppedShort(err) {
			packed.rest.Close()
			return body{}, err
		}
		defer packed.rest.Close()
		r = io.MultiReader(packed.from(0), &sticky{err: cmp.Or(err, io.EOF)})
		windows <- struct{}{}
		defer func() { <-windows }()
	}
	r, err := decoded(r, codings)
	if err != nil {
		return body{}, err
	}
	b, err := collect(r, resp.ContentLength, limit)
	if err != nil && !(stoppedShort(err) && b.isWhole()) {
		b.rest.Close()
		return body{}, err
	}
	return b, nil
}

func tooLarge(limit int64) error {
	return fail(entry.FailureTooLarge, "the body is larger than %d MiB", limit>>20)
}

// collect reads r to its end. With an error, it returns what came before that.
func collect(r io.Reader, expected, limit int64) (b body, err error) {
	r = io.LimitReader(r, limit+1)
	start := bytes.NewBuffer(make([]byte, 0, min(max(expected, 0), smallBody)+bytes.MinRead))
	b.size, err = start.ReadFrom(io.LimitReader(r, smallBody+1))
	b.start = start.Bytes()
	if err == nil && smallBody < b.size && b.size <= limit {
		err = b.spool(r)
	}
	if b.size > limit {
		err = tooLarge(limit)
	}
	return b, err
}

// from reads the body from an offset on.
func (b body) from(offset int64) io.Reader {
	split := int64(len(b.start))
	start := bytes.NewReader(b.start[min(offset, split):])
	if b.rest == nil {
		return start
	}
	return io.MultiReader(start, io.NewSectionReader(b.rest, max(offset-split, 0), b.size))
}

func (b *body) spool(r io.Reader) (err error) {
	b.rest, err = os.CreateTemp("", "rssd-body-")
	if err == nil {
		os.Remove(b.rest.Name())
		var n int64
		n, err = io.Copy(b.rest, r)
		b.size += n
	}
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return fail(entry.FailureStorage, "%w", err)
	}
	return err
}

// load returns the whole body, once there is room for it, and a function that
// gives the room back.
func (b body) load(ctx context.Context, m memory) (data []byte, release func(), err error) {
	room, size := m.small, b.size
	if size == 0 {
		return nil, nil, nil
	} else if b.rest != nil {
		room = m.large
		defer b.rest.Close()
	}
	if err := room.Acquire(ctx, size); err != nil {
		return nil, nil, err
	}
	data = b.start
	if b.rest != nil {
		data = make([]byte, size)
		if _, err := b.rest.ReadAt(data[copy(data, b.start):], 0); err != nil {
			room.Release(size)
			return nil, nil, fail(entry.FailureStorage, "%w", err)
		}
	}
	return data, func() { room.Release(size) }, nil
}
