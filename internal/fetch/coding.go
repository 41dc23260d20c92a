package fetch

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/rssd-dev/rssd/entry"
)

// maxCodings bounds the work that a few bytes can cause.
const maxCodings = 2

// windows holds a token for each body that is being decoded with a large window,
// which a few bytes can make 16 MiB in br and [maxBody] in zstd.
var windows = make(chan struct{}, 2)

func hasLargeWindow(coding string) bool { return coding == "br" || coding == "zstd" }

func codingsOf(header http.Header) []string {
	list := strings.ToLower(strings.Join(header.Values("Content-Encoding"), ","))
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r <= ' ' })
}

// decoded undoes the codings that a body's Content-Encoding lists. Its first
// bytes count for more than the header: servers claim gzip that is none, serve
// feed.xml.gz as a file, and name a charset for a coding.
func decoded(body io.Reader, codings []string) (_ io.Reader, err error) {
	if len(codings) == 0 {
		return undo("identity", body)
	}
	if len(codings) > maxCodings {
		return nil, unreadable(strings.Join(codings, ", "))
	}
	for _, coding := range slices.Backward(codings) {
		body, err = undo(coding, body)
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}

func undo(coding string, body io.Reader) (io.Reader, error) {
	src := bufio.NewReader(&sticky{r: body})
	start, _ := src.Peek(512) // an error comes again, after these bytes
	switch {
	case atGzip(src):
		return &gzipMembers{src: src}, nil
	case coding == "br" && !(isText(start) && isDocument(start)): // it has no magic, and a little of it can pass for text
		return brotli.NewReader(src), nil
	case coding == "identity", coding == "gzip", coding == "x-gzip", isText(start):
		return src, nil
	case coding == "zstd":
		// On its own it starts no goroutine, and so needs no closing.
		frames, err := zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxBody))
		return zstdFrames{frames}, err
	case coding != "deflate":
		return nil, unreadable(coding)
	case isZlib(start):
		return zlib.NewReader(src)
	}
	return flate.NewReader(src), nil // against the standard, but common
}

func isText(start []byte) bool { return strings.HasPrefix(http.DetectContentType(start), "text/") }

func isDocument(start []byte) bool {
	start = bytes.TrimLeft(start, "\ufeff \t\r\n")
	return len(start) == 0 || start[0] == '<' || start[0] == '{'
}

// A sticky reader repeats its first error for ever.
type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// zstdFrames gives the refusal of a window its kind of failure.
type zstdFrames struct{ frames io.Reader }

func (z zstdFrames) Read(p []byte) (int, error) {
	n, err := z.frames.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = fail(entry.FailureTooLarge, "the answer needs a zstd window of more than %d MiB", maxBody>>20)
	}
	return n, err
}

func unreadable(coding string) error {
	return fail(entry.FailureNotAFeed, "the answer has the Content-Encoding %.40q, which rssd did not ask for and cannot read", coding)
}

// isZlib checks the method and the checksum of a header as in RFC 1950.
func isZlib(start []byte) bool {
	return len(start) >= 2 && start[0]&0x0f == 8 && binary.BigEndian.Uint16(start)%31 == 0
}

func atGzip(src *bufio.Reader) bool {
	magic, _ := src.Peek(2)
	return string(magic) == "\x1f\x8b"
}

// gzipMembers is like a [gzip.Reader], but ignores other bytes after the last
// member, such as the comment that a site's cache appends.
type gzipMembers struct {
	src    *bufio.Reader
	member gzip.Reader
	open   bool
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	if !g.open {
		if !atGzip(g.src) {
			return 0, io.EOF
		}
		if err := g.member.Reset(g.src); err != nil {
			return 0, err
		}
		g.member.Multistream(false)
	}
	n, err := g.member.Read(p)
	g.open = err != io.EOF
	if !g.open {
		return n, nil
	}
	return n, err
}
