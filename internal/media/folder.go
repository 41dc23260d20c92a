// Package media makes the copies of a feed's pictures and episodes.
//
// A file is kept only if its first bytes are those of one of the [Formats], and if it
// has at most 20 MiB as a picture or 2 GiB as an episode. Downloads leave a twentieth of
// the disk free, but at least 32 MiB and at most 1 GiB.
//
// # Hidden files
//
// A download is written to ".<key>.<length>.<version>.part". Each second, and if it
// breaks, the file is synced and then renamed, so that the length in its name is durable
// and a later download can go on from there. The version is the server's ETag or
// Last-Modified, without which a download starts anew. When the file is whole and synced,
// it gets the name of a copy. One that has lain for three days is deleted.
//
// An episode leaves the empty file ".<key>.had" once its copy is durable. That tells one
// that the user has deleted from one that is still to be fetched.
package media

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/storefs"
)

const (
	maxPicture = 20 << 20
	maxEpisode = 2 << 30
	maxVersion = 140 // bytes, so that a file's name can hold it
)

// ErrNoRoom is the cause of a download that would have left too little of the disk.
var ErrNoRoom = errors.New("the disk is nearly full, and what is left is saved for entries")

// ErrNotMedia is the cause of a download whose first bytes fit none of the [Formats].
var ErrNotMedia = errors.New("it is no picture, audio or video")

// A Folder is that of one feed's copies. Has and Had tell of it as it was when opened.
type Folder struct {
	fsys     storefs.FS
	dir      string
	copies   map[string]bool // all are by key
	had      map[string]bool
	partials map[string]partial
}

// A partial is the start of a file.
type partial struct {
	key     string
	length  int64
	version string
}

func (p partial) name() string {
	return fmt.Sprintf(".%s.%d.%s.part", p.key, p.length, base64.RawURLEncoding.EncodeToString([]byte(p.version)))
}

// Open lists a feed's folder, which need not exist, and deletes abandoned downloads.
func Open(fsys storefs.FS, feed string, now time.Time) (*Folder, error) {
	f := &Folder{fsys, storefs.MediaDir(feed), map[string]bool{}, map[string]bool{}, map[string]partial{}}
	files, err := fs.ReadDir(fsys, f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	for _, file := range files {
		key, isCopy := storefs.ParseMediaName(file.Name())
		switch fields := strings.Split(file.Name(), "."); {
		case isCopy:
			f.copies[key] = true
		case len(fields) == 3 && fields[2] == "had":
			f.had[fields[1]] = true
		case len(fields) == 5 && fields[0] == "" && fields[4] == "part":
			if info, statErr := file.Info(); statErr == nil && now.Sub(info.ModTime()) > followup.RetryFor {
				err = cmp.Or(err, fsys.RemoveAll(f.dir+"/"+file.Name()))
				continue
			}
			length, _ := strconv.ParseInt(fields[2], 10, 64)
			version, _ := base64.RawURLEncoding.DecodeString(fields[3])
			f.partials[fields[1]] = partial{fields[1], length, string(version)}
		}
	}
	return f, err
}

// Has reports whether a file needs no [Folder.Fetch].
func (f *Folder) Has(file File) bool { return f.copies[file.Key()] && (!file.Episode || f.Had(file)) }

// Had reports whether an episode has ever had a copy.
func (f *Folder) Had(file File) bool { return f.had[file.Key()] }

// Lacks reports whether a file has no copy, and has not been deleted either.
func (f *Folder) Lacks(file File) bool { return !f.Has(file) && !f.Had(file) }

// Fetch makes the copy of a file, unless it has one. Only one call at a time may be
// for the same file. A picture's name is durable after [Folder.Sync].
func (f *Folder) Fetch(ctx context.Context, client *fetch.Client, req fetch.Request, file File) (fetched bool, err error) {
	key := file.Key()
	if fetched = f.extension(key) == ""; fetched {
		err = f.download(ctx, client, req, file)
	}
	if err == nil && file.Episode {
		if err = f.Sync(); err == nil {
			err = ours(f.markHad(key))
		}
	}
	return fetched && err == nil, err
}

func (f *Folder) markHad(key string) error {
	if err := f.fsys.WriteFile(f.dir+"/."+key+".had", nil); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return f.fsys.Sync(f.dir)
}

// Sync makes the names of the copies durable.
func (f *Folder) Sync() error { return ours(f.fsys.Sync(f.dir, f.dir[:strings.LastIndex(f.dir, "/")])) }

// extension returns that of a copy, with its dot, or "" if there is no copy.
func (f *Folder) extension(key string) string {
	for _, format := range Formats {
		if _, err := f.fsys.Lstat(f.dir + "/" + key + "." + format.Extension); err == nil {
			return "." + format.Extension
		}
	}
	return ""
}

func (f *Folder) download(ctx context.Context, client *fetch.Client, req fetch.Request, file File) error {
	t := &transfer{Folder: f, file: file, at: partial{key: file.Key()}}
	d := fetch.Download{Long: file.Episode, Receive: t.receive}
	if p, ok := f.partials[t.at.key]; ok {
		t.at, t.onDisk = p, true
		if t.format, ok = t.formatOfPartial(); ok && p.version != "" {
			d.Offset, d.Version = p.length, p.version
		}
	}
	err := f.checkRoom(0)
	if err == nil {
		err = client.Download(ctx, req, d)
	}
	if err == nil { // only now, so that the host's turn does not wait for the disk
		err = ours(t.rename(t.at.key + "." + t.format.Extension))
	}
	mayResume := t.at.version != "" && (ctx.Err() != nil || followup.MayPass(err)) && !errors.Is(err, ErrNoRoom)
	if err != nil && t.onDisk && !mayResume {
		f.fsys.RemoveAll(t.path()) // or else Open does
	}
	return err
}

func (f *Folder) checkRoom(needed int64) error {
	if free, total := f.fsys.Space(); total > 0 && free-needed < min(max(total/20, 32<<20), 1<<30) {
		return ours(ErrNoRoom)
	}
	return nil
}

// ours marks an error as the disk's, which may pass.
func ours(err error) error {
	if err == nil || fetch.KindOf(err) != "" {
		return err
	}
	return &entry.Failure{Kind: entry.FailureStorage, Message: err.Error(), Err: err}
}
