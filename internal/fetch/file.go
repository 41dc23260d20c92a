package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"unicode"

	"github.com/rssd-dev/rssd/entry"
)

// IsFile reports whether an address has the scheme file, be it valid or not.
func IsFile(address string) bool {
	scheme, _, found := strings.Cut(address, ":")
	return found && strings.EqualFold(scheme, "file")
}

// FilePath returns the path that a file URL stands for.
func FilePath(address string) (string, error) {
	_, rest, _ := strings.Cut(address, ":")
	rest, hasSlashes := strings.CutPrefix(rest, "//")
	host, escaped, _ := strings.Cut(rest, "/")
	if !IsFile(address) || !hasSlashes || host != "" && !strings.EqualFold(host, "localhost") || escaped == "" {
		return "", errors.New("the URL of a file has three slashes and then its whole path, as in file:///home/me/feed.xml")
	}
	path, err := url.PathUnescape("/" + escaped)
	if err != nil || strings.ContainsAny(escaped, "?#") {
		return "", errors.New("in the URL of a file, write % as %25, ? as %3F and # as %23")
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		return "", errors.New("the URL of a file cannot hold a line break or control character")
	}
	return path, nil
}

// ReadFile is like [Client.Get] for a file URL. It stands apart so that nothing
// which a server or a feed says can lead to a file: call it only with an address
// that the user gave.
func (c *Client) ReadFile(ctx context.Context, address string) (*Response, error) {
	if c.PublicOnly {
		return nil, notPublic()
	}
	path, err := FilePath(address)
	if err != nil {
		return nil, fail(entry.FailureConfig, "%w", err)
	}
	content, err := readFile(path)
	if KindOf(err) != "" {
		return nil, err
	} else if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fail(entry.FailureFile, "%s: %w", path, err)
	}
	resp := &Response{URL: address, Status: http.StatusOK, Header: http.Header{}}
	resp.Body, resp.release, err = content.load(ctx, c.memory)
	if err != nil {
		return nil, err
	}
	return resp, nil
}

var errNotRegular = errors.New("not a regular file")

func readFile(path string) (body, error) {
	// Merely to open a device or a named pipe may have an effect.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return body{}, cmp.Or(err, errNotRegular)
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return body{}, err
	}
	defer f.Close()
	before, err := f.Stat()
	if err != nil || !before.Mode().IsRegular() {
		return body{}, cmp.Or(err, errNotRegular)
	}
	// Some files of the kernel's have the size 0, and no end.
	content, err := receive(&http.Response{Body: io.NopCloser(io.LimitReader(f, before.Size())), ContentLength: before.Size()}, maxBody)
	if err != nil {
		return body{}, err
	}
	if after, err := f.Stat(); err != nil || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
		content.rest.Close()
		return body{}, cmp.Or(err, errors.New("it was written while it was read; write another file, and rename that"))
	}
	return content, nil
}
