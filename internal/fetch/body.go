package fetch

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"golang.org/x/sync/semaphore"
)

const (
	maxBody           = 32 << 20 // after decompression
	smallBody         = 1 << 20
	largeBodiesAtOnce = 2 * maxBody
)

// A body is what a server sent. Of a large one, all but the start waits in a
// file until there is room in memory. So memory is bounded, and yet no server
// is kept waiting, and no slow one holds room that others need.
type body struct {
	start []byte
	rest  *os.File // nil for a small body; it has no name
	size  int64
}

// receive reads a response to its end. With a limit of its own, it is all kept
// in memory, so that whoever holds a large body can fetch it without waiting.
func receive(resp *http.Response, limit int64) (b body, err error) {
	inMemory := cmp.Or(limit, smallBody)
	limit = cmp.Or(limit, maxBody)
	tooLarge := fail("too-large", "the body is larger than %d MiB", limit>>20)
	if resp.ContentLength > limit {
		return body{}, tooLarge
	}
	var r io.Reader = resp.Body
	if coding := strings.ToLower(resp.Header.Get("Content-Encoding")); coding == "gzip" || coding == "x-gzip" {
		if r, err = gzip.NewReader(r); err != nil {
			return body{}, err
		}
	}
	r = io.LimitReader(r, limit+1)

	start := bytes.NewBuffer(make([]byte, 0, min(max(resp.ContentLength, 0), inMemory)+bytes.MinRead))
	b.size, err = start.ReadFrom(io.LimitReader(r, inMemory+1))
	b.start = start.Bytes()
	if err == nil && inMemory < b.size && b.size <= limit {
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
	if b.rest, err = os.CreateTemp("", "rssd-body-"); err == nil {
		os.Remove(b.rest.Name())
		var n int64
		n, err = io.Copy(b.rest, r)
		b.size += n
	}
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return fail("storage", "%v", err)
	}
	return err
}

// load returns the whole body, once there is room for it, and a function that
// gives the room back.
func (b body) load(ctx context.Context, memory *semaphore.Weighted) (data []byte, release func(), err error) {
	if b.rest == nil {
		return b.start, nil, nil
	}
	defer b.rest.Close()
	size := b.size
	if err := memory.Acquire(ctx, size); err != nil {
		return nil, nil, err
	}
	data = make([]byte, size)
	if _, err := b.rest.ReadAt(data[copy(data, b.start):], 0); err != nil {
		memory.Release(size)
		return nil, nil, fail("storage", "%v", err)
	}
	return data, func() { memory.Release(size) }, nil
}
