package fetch

import (
	"bufio"
	"compress/gzip"
	"io"
)

// unpacked decompresses a body if it is gzip. Its first bytes tell, not its
// headers: servers claim gzip that is none, and serve feed.xml.gz as a file.
func unpacked(body io.Reader) io.Reader {
	src := bufio.NewReader(body)
	if !atGzip(src) {
		return src
	}
	return &gzipMembers{src: src}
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
	if g.open = err != io.EOF; !g.open {
		return n, nil
	}
	return n, err
}
