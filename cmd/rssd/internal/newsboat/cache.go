// Package newsboat reads the articles in newsboat's cache.db.
//
// The file is only read, from a copy that has no name and so is gone even after a kill. newsboat keeps
// one author and one enclosure of an article, and no categories. It gives an article that has no date
// the time at which it first saw it.
package newsboat

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"slices"

	_ "modernc.org/sqlite" // the driver "sqlite"
	"modernc.org/sqlite/vfs"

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

	files *snapshot
	vfs   *vfs.FS
	db    *sql.DB
}

// A Feed is one of a [Cache].
type Feed struct {
	URL   string // as in the file urls, so it may hold a password or a command
	Title string
}

// Open reads a copy of the cache at path, which takes room on the disk of the folder
// scratch until [Cache.Close]. Even a reader of the file itself would take locks that
// make a running newsboat's writes fail, and would have to write to recover a journal.
func Open(ctx context.Context, path, scratch string) (_ *Cache, err error) {
	c := &Cache{files: &snapshot{dir: scratch, files: map[string]namelessFile{}}}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	err = c.files.take(ctx, path)
	if err != nil {
		return nil, err
	}
	var name string
	name, c.vfs, err = vfs.Register(c.files)
	if err != nil {
		return nil, err
	}
	// Without shared memory, only a connection that is alone can read a write-ahead log.
	c.db, err = sql.Open("sqlite", "file:"+copyName+"?_pragma=locking_mode(EXCLUSIVE)&vfs="+name)
	if err != nil {
		return nil, err
	}
	c.db.SetMaxOpenConns(1)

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

// Close frees the room of the copy.
func (c *Cache) Close() {
	if c.db != nil {
		c.db.Close()
	}
	if c.vfs != nil {
		c.vfs.Close()
	}
	c.files.clear()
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
