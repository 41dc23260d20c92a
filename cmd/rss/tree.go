package main

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/rssd-dev/rssd"
)

// A tree is os.DirFS with a cheaper Open. os.Open spends five system calls on
// offering each file to the network poller, and a search opens every file.
type tree struct {
	dirFS
	root string
}

type dirFS interface {
	fs.StatFS
	fs.ReadLinkFS
}

func newReader(root string) *rssd.Reader {
	return rssd.NewReader(tree{os.DirFS(root).(dirFS), root})
}

func (t tree) Open(name string) (fs.File, error) {
	if path := t.root + "/" + name; fs.ValidPath(name) {
		if fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
	}
	return t.dirFS.Open(name) // for its retries and its errors
}
