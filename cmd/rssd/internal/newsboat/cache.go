// Package newsboat reads the articles in newsboat's cache.db.
package newsboat

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	_ "modernc.org/sqlite" // the driver "sqlite"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/semantic"
)

// Signature is what every SQLite database starts with.
const Signature = "SQLite format 3\x00"

// IsDatabase reports whether path is an SQLite file. It takes nothing from a pipe.
func IsDatabase(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, int64(len(Signature))))
	return string(start) == Signature
}

// A Cache is a cache.db as it was when it was opened.
type Cache struct {
	Feeds []Feed // those that have articles

	db      *sql.DB
	scratch string
}

// A Feed is one of a [Cache].
type Feed struct {
	URL   string // as in the file urls, so it may hold a password or a command
	Title string
}

// Open copies the cache at path to the folder scratch, which it empties first and
// [Cache.Close] deletes. Even a reader of the file itself would take locks that make
// a running newsboat's writes fail, and would have to write to recover a journal.
func Open(ctx context.Context, path, scratch string) (_ *Cache, err error) {
	c := &Cache{scratch: scratch}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	copied, err := filepath.Abs(filepath.Join(scratch, "cache.db"))
	if err != nil {
		return nil, err
	}
	err = snapshot(ctx, path, copied)
	if err != nil {
		return nil, err
	}
	c.db, err = sql.Open("sqlite", (&url.URL{Scheme: "file", Path: copied}).String())
	if err != nil {
		return nil, err
	}

	tables, err := c.query(ctx, `SELECT name FROM sqlite_master WHERE type = 'table' AND name IN ('rss_feed', 'rss_item')`)
	if err != nil {
		return nil, err
	}
	if len(tables) < 2 {
		return nil, errors.New("it is a database, but not newsboat's cache")
	}
	feeds, err := c.query(ctx, `
		SELECT feedurl, (SELECT title FROM rss_feed WHERE rssurl = feedurl) AS title
		FROM (SELECT DISTINCT feedurl FROM rss_item) ORDER BY feedurl`)
	if err != nil {
		return nil, err
	}
	for _, r := range feeds {
		c.Feeds = append(c.Feeds, Feed{URL: r["feedurl"], Title: semantic.Title(r["title"])})
	}
	return c, nil
}

// Close deletes the copy.
func (c *Cache) Close() error {
	if c.db != nil {
		c.db.Close()
	}
	return os.RemoveAll(c.scratch)
}

// Articles returns those of a feed, newest first.
func (c *Cache) Articles(ctx context.Context, feed Feed) ([]rssd.KeptItem, error) {
	rows, err := c.query(ctx, `SELECT * FROM rss_item WHERE feedurl = ? ORDER BY id DESC`, feed.URL)
	if err != nil {
		return nil, err
	}
	copies := make([]rssd.KeptItem, len(rows))
	for i, r := range rows {
		copies[i], rows[i] = article(r), nil
	}
	slices.SortStableFunc(copies, func(a, b rssd.KeptItem) int { return b.Item.Published.Compare(a.Item.Published) })
	return copies, nil
}

// A row holds its columns by name, so one that an older newsboat lacks is empty.
type row map[string]string

func (c *Cache) query(ctx context.Context, query string, args ...any) ([]row, error) {
	result, err := c.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	names, err := result.Columns()
	if err != nil {
		return nil, err
	}
	values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	var rows []row
	for result.Next() {
		if err := result.Scan(targets...); err != nil {
			return nil, err
		}
		r := make(row, len(names))
		for i, name := range names {
			r[name] = values[i].String
		}
		rows = append(rows, r)
	}
	return rows, result.Err()
}

// suffixes give the files that make up a database.
var suffixes = []string{"", "-journal", "-wal"}

// snapshot copies a database, again if it was written to meanwhile.
func snapshot(ctx context.Context, from, to string) error {
	from, err := filepath.EvalSymlinks(from) // the journal is beside the real file
	if err != nil {
		return err
	}
	for range 10 {
		before := stamp(from)
		err := cmp.Or(ctx.Err(), os.RemoveAll(filepath.Dir(to)), os.MkdirAll(filepath.Dir(to), 0o700))
		for _, suffix := range suffixes {
			if err == nil {
				err = copyIfThere(from+suffix, to+suffix)
			}
		}
		if err != nil || stamp(from) == before {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
	return errors.New("it keeps changing: wait until newsboat has reloaded its feeds, or quit it")
}

// stamp changes with each write to a database.
func stamp(path string) (text string) {
	for _, suffix := range suffixes {
		if info, err := os.Stat(path + suffix); err == nil {
			text += fmt.Sprintln(suffix, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text
}

func copyIfThere(from, to string) error {
	in, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}
