package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

const (
	mostLong = 4 // long downloads at once, of all hosts

	// For how many timeouts a download may trickle.
	shortPatience, longPatience = 4, 1000
)

// A Download asks for a file that is too large for memory, or for the rest of one.
type Download struct {
	Long    bool   // it may take hours, and so leaves one of its host's turns to others
	Offset  int64  // how much of the file the caller has
	Version string // of which it has that

	// Receive is given the answer. Any error of its own is that of the download.
	Receive func(Part) error
}

// A Part is a file from an offset on. Reading it fails if it stops short.
type Part struct {
	io.Reader
	Offset  int64  // the one that was asked for, or 0
	Size    int64  // of the whole file; -1 if that is unknown
	Version string // with which to ask for the rest; empty if that cannot be done safely
}

// Download is like [Client.Get], but passes the body on as it comes. The timeout
// bounds each wait for more of it. If the rest of a file cannot be had, it asks for all.
func (c *Client) Download(ctx context.Context, req Request, d Download) error {
	req.Page, req.download = true, &d
	_, err := c.Get(ctx, req)
	if d.Offset > 0 && KindOf(err) == entry.FailureHTTP(http.StatusRequestedRangeNotSatisfiable) {
		d.Offset = 0
		_, err = c.Get(ctx, req)
	}
	return err
}

func (d *Download) setHeaders(h http.Header) {
	h.Set("Accept", "*/*")
	h.Set("Accept-Encoding", "identity") // offsets count the bytes of the file
	if d.Offset > 0 {
		h.Set("Range", fmt.Sprintf("bytes=%d-", d.Offset))
		h.Set("If-Range", d.Version)
	}
}

// stream is exchange for a download.
func (c *chain) stream(ctx context.Context, address *url.URL) (*Response, error) {
	d, timeout := c.req.download, c.client.timeout
	limit := shortPatience * timeout
	if d.Long {
		limit = longPatience * timeout
	}
	timedOut := func(format string, t time.Duration) error {
		return &entry.Failure{Kind: entry.FailureTimeout, Message: fmt.Sprintf(format, t), Err: context.DeadlineExceeded}
	}
	ctx, end := context.WithTimeoutCause(ctx, limit, timedOut("no complete answer within %v", limit))
	defer end()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(timeout, func() { cancel(timedOut("nothing came for %v", timeout)) })
	defer stall.Stop()
	explain := func(err error) error { return cmp.Or(context.Cause(ctx), c.asFailure(ctx, err)) }

	raw, err := c.send(ctx, address)
	if err != nil {
		return nil, explain(err)
	}
	defer raw.Body.Close()
	resp := &Response{Status: raw.StatusCode, Header: raw.Header}
	if isRedirect(resp.Status) {
		return resp, nil
	} else if resp.Status/100 != 2 {
		return nil, c.statusError(resp, hostOf(address))
	}

	part, err := d.partOf(raw)
	if err != nil {
		return nil, err
	}
	content, at := part.Reader, part.Offset
	stall.Stop() // the time that the disk takes is not the server's
	part.Reader = readFunc(func(p []byte) (int, error) {
		stall.Reset(timeout)
		n, err := content.Read(p)
		stall.Stop()
		if at += int64(n); err == io.EOF && part.Size >= 0 && at != part.Size {
			err = io.ErrUnexpectedEOF
		}
		if err != nil && err != io.EOF {
			err = explain(err)
		}
		return n, err
	})
	return resp, d.Receive(part)
}

// partOf says which part of the file a response has.
func (d *Download) partOf(resp *http.Response) (part Part, err error) {
	part = Part{Reader: resp.Body, Size: resp.ContentLength, Version: resp.Header.Get("ETag")}
	if part.Version == "" || strings.HasPrefix(part.Version, "W/") { // If-Range takes no weak one
		part.Version = resp.Header.Get("Last-Modified")
	}
	codings := codingsOf(resp.Header)
	isCoded := len(codings) > 0 && codings[0] != "identity"
	if resp.StatusCode == http.StatusPartialContent {
		var last int64
		_, err := fmt.Sscanf(resp.Header.Get("Content-Range"), "bytes %d-%d/%d", &part.Offset, &last, &part.Size)
		if part.Version == "" && d.Offset > 0 {
			part.Version = d.Version
		}
		if err != nil || isCoded || part.Offset != 0 && (part.Offset != d.Offset || part.Version != d.Version) {
			return Part{}, fail(entry.FailureHTTP(http.StatusRequestedRangeNotSatisfiable), "the server sent a part that was not asked for")
		}
	} else if isCoded {
		part.Size, part.Version = -1, ""
		if part.Reader, err = decoded(resp.Body, codings); err != nil {
			return Part{}, fail(entry.FailureNetwork, "%w", err)
		}
	}
	return part, nil
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }
