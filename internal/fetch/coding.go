package fetch

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// maxCodings bounds the work that a few bytes can cause.
const maxCodings = 2

// decoded undoes the codings that a body's Content-Encoding lists. Its first
// bytes count for more than the header: servers claim gzip that is none, serve
// feed.xml.gz as a file, and name a charset for a coding.
func decoded(body io.Reader, header []string) (_ io.Reader, err error) {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(header, ",")), func(r rune) bool { return r == ',' || r <= ' ' })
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
	src := bufio.NewReader(body)
	start, err := src.Peek(512)
	switch {
	case err != nil && err != io.EOF:
		return nil, err
	case atGzip(src):
		return &gzipMembers{src: src}, nil
	case coding == "identity", coding == "gzip", coding == "x-gzip", strings.HasPrefix(http.DetectContentType(start), "text/"):
		return src, nil
	case coding != "deflate":
		return nil, unreadable(coding)
	case isZlib(start):
		return zlib.NewReader(src)
	}
	return flate.NewReader(src), nil // against the standard, but common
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
