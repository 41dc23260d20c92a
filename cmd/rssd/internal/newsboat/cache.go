// Package newsboat reads the articles in newsboat's cache.db.
//
// The file is only read, from a copy that has no name and so is gone even after a kill. newsboat keeps
// one author and one enclosure of an article, and no categories. It gives an article that has no date
// the time at which it first saw it.
package newsboat

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"iter"

	_ "modernc.org/sqlite" // the driver "sqlite"
	"modernc.org/sqlite/vfs"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
	"github.com/rssd-dev/rssd/semantic"
)

// IsDatabase reports whether a file that starts so is one of SQLite.
func IsDatabase(start []byte) bool { return bytes.HasPrefix(start, []byte("SQLite format 3\x00")) }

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
	c.db, err = sql.Open("sqlite", "file:"+copyName+"?_pragma=locking_mode(EXCLUSIVE)&_pragma=temp_store(MEMORY)&vfs="+name)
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

// batchText bounds the HTML of a batch, which takes many times its size once it is parsed.
const batchText = 1 << 20

// Articles gives those of a feed in batches, newest first.
func (c *Cache) Articles(ctx context.Context, feed Feed) iter.Seq2[[]rssd.KeptItem, error] {
	// Only the ids are sorted, or SQLite would hold every text at once. A cross join keeps their order.
	const newestFirst = `
		SELECT rss_item.*
		FROM (SELECT id FROM rss_item WHERE feedurl = ? ORDER BY pubDate DESC, id DESC LIMIT -1)
		CROSS JOIN rss_item USING (id)`
	return func(yield func([]rssd.KeptItem, error) bool) {
		var batch []rssd.KeptItem
		text := 0
		err := c.each(ctx, newestFirst, func(r row) bool {
			batch, text = append(batch, article(r)), text+len(r["content"])
			if len(batch) < moving.BatchSize && text < batchText {
				return true
			}
			full := batch
			batch, text = nil, 0
			return yield(full, nil)
		}, feed.URL)
		if err != nil || len(batch) > 0 {
			yield(batch, err)
		}
	}
}

// A row holds its columns by name, so one that an older newsboat lacks is empty.
type row map[string]string

func (c *Cache) query(ctx context.Context, query string) (rows []row, _ error) {
	err := c.each(ctx, query, func(r row) bool {
		rows = append(rows, r)
		return true
	})
	return rows, err
}

// each calls use for the rows of a query, until that returns false.
func (c *Cache) each(ctx context.Context, query string, use func(row) bool, args ...any) error {
	result, err := c.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer result.Close()
	names, err := result.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	for result.Next() {
		if err := result.Scan(targets...); err != nil {
			return err
		}
		r := make(row, len(names))
		for i, name := range names {
			r[name] = values[i].String
		}
		if !use(r) {
			return nil
		}
	}
	return result.Err()
}
