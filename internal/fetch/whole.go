package fetch

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"syscall"
)

// stoppedShort reports whether an error says only that more bytes were expected.
// A server that overstates its length may hang up, or may keep the connection open.
func stoppedShort(err error) bool {
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || isTimeout(err)
}

// edge is how many bytes are looked at, at each end of a document.
const edge = 16 << 10

var (
	rootStart = regexp.MustCompile(`(?i)<(?:[\w.-]+:)?(rss|feed|rdf|html)[\s>]`)
	lastEnd   = regexp.MustCompile(`(?is)</(?:[\w.-]+:)?(rss|feed|rdf|html)\s*>(?:\s|<!--(?:[^-]|-[^-])*-->)*$`)
)

// isWhole reports whether a feed or a page ends with the end of what it began with.
func (b body) isWhole() bool {
	head := readEdge(b.from(0))
	if bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{")) {
		return closesObject(b.from(0))
	}
	root := []byte("html") // whose start tag is optional
	if start := rootStart.FindSubmatch(head); start != nil {
		root = start[1]
	}
	end := lastEnd.FindSubmatch(readEdge(b.from(max(b.size-edge, 0))))
	return end != nil && bytes.EqualFold(end[1], root)
}

// readEdge leaves out zero bytes, so that tags in UTF-16 read like any others.
func readEdge(r io.Reader) []byte {
	text, _ := io.ReadAll(io.LimitReader(r, edge))
	return bytes.ReplaceAll(text, []byte{0}, nil)
}

// closesObject reports whether the first brace of some JSON is closed. It asks
// for no more, since a feed's JSON need not be valid.
func closesObject(r io.Reader) bool {
	depth, quoted := 0, false
	for src := bufio.NewReader(r); ; {
		switch c, err := src.ReadByte(); {
		case err != nil:
			return false
		case c == '\\':
			src.Discard(1)
		case c == '"':
			quoted = !quoted
		case c == '{' && !quoted:
			depth++
		case c == '}' && !quoted:
			if depth--; depth == 0 {
				return true
			}
		}
	}
}
