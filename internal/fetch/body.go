package fetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"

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
func receive(resp *http.Response, limit int64) (b body, err error) {
	tooLarge := fail(entry.FailureTooLarge, "the body is larger than %d MiB", limit>>20)
	if resp.ContentLength > limit {
		return body{}, tooLarge
	}
	r, err := decoded(resp.Body, resp.Header.Values("Content-Encoding"))
	if err != nil {
		return body{}, err
	}
	r = io.LimitReader(r, limit+1)

	start := bytes.NewBuffer(make([]byte, 0, min(max(resp.ContentLength, 0), smallBody)+bytes.MinRead))
	b.size, err = start.ReadFrom(io.LimitReader(r, smallBody+1))
	b.start = start.Bytes()
	if err == nil && smallBody < b.size && b.size <= limit {
		err = b.spool(r)
	}
	if err == nil && b.size > limit {
		err = tooLarge
	}
	if err != nil && b.rest != nil {
		b.rest.Close()
	}
	return b, err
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
