// Package freshrss reads FreshRSS's export: a ZIP of OPML and Google Reader's JSON, or one
// of its JSON files. Inoreader's starred.json is that format too, and Feedly's JSON is near it.
//
// All of an export is checked before any is used. Meanwhile its articles wait in a temporary
// file that has no name, since the starred ones of all feeds come mixed. An archive may
// unpack to 8 GiB, and beyond 16 MiB to 500 times its size. An article may have 16 MiB.
package freshrss

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
	"github.com/rssd-dev/rssd/semantic"
)

const (
	maxUnpacked = 8 << 30
	maxRatio    = 500
	maxArticle  = 16 << 20

	zipSignature = "PK\x03\x04"
)

// An Export is one that has been checked.
type Export struct {
	Feeds []moving.Feed
	Notes []string // what the user should know of it

	spool    *os.File
	writer   *bufio.Writer
	size     int64
	origins  []*origin
	byURL    map[string]*origin
	seed     maphash.Seed
	labelled bool
}

// An origin is a feed that has articles.
type origin struct {
	url, title string
	articles   []spooled
	ofFeed     int // how many came in a file of this feed
}

// A spooled article is the JSON of one.
type spooled struct {
	id                uint64
	published, offset int64
	length            int32
	starred           bool
}

var (
	jsonStart  = regexp.MustCompile(`^\s*(\[\s*)?\{`)
	streamSign = regexp.MustCompile(`"streamId"\s*:|"id"\s*:\s*"user\\?/`)
)

func asUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// IsExport reports whether a file that starts so is for [Open].
func IsExport(start []byte) bool {
	text, _ := io.ReadAll(asUTF8(bytes.NewReader(start)))
	return bytes.HasPrefix(start, []byte(zipSignature)) ||
		jsonStart.Match(text) && streamSign.Match(text) && !bytes.Contains(text, []byte("jsonfeed.org"))
}

// Open reads the export in a file. The result must be closed.
func Open(ctx context.Context, file string) (*Export, error) {
	spool, err := os.CreateTemp("", "rssd-import-")
	if err != nil {
		return nil, err
	}
	os.Remove(spool.Name())
	e := &Export{spool: spool, writer: bufio.NewWriter(spool), byURL: map[string]*origin{}, seed: maphash.MakeSeed()}
	if err := cmp.Or(e.read(ctx, file), e.writer.Flush()); err != nil {
		e.Close()
		return nil, err
	}
	e.gather()
	if len(e.Feeds) == 0 {
		e.Close()
		return nil, errors.New("it holds no feeds and no articles")
	}
	return e, nil
}

// Close frees the room of the articles.
func (e *Export) Close() { e.spool.Close() }

func (e *Export) read(ctx context.Context, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	in := bufio.NewReader(f)
	if start, _ := in.Peek(len(zipSignature)); string(start) != zipSignature {
		return e.readStream(ctx, in)
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is used as a path
		return fmt.Errorf("the archive is damaged or cut off: %w", err)
	}
	limit := uint64(min(maxUnpacked, max(maxArticle, maxRatio*info.Size())))
	left := limit
	for _, member := range archive.File {
		if member.UncompressedSize64 > left { // package zip reads no more than is stated
			return fmt.Errorf("the archive is too large: it unpacks to over %d MiB", limit>>20)
		}
		left -= member.UncompressedSize64
	}
	for _, member := range archive.File {
		if err := e.readMember(ctx, member); err != nil {
			return fmt.Errorf("%q: %w", member.Name, err)
		}
	}
	return nil
}

func (e *Export) readMember(ctx context.Context, member *zip.File) error {
	kind := strings.ToLower(path.Ext(member.Name))
	if member.FileInfo().IsDir() || strings.HasPrefix(path.Base(member.Name), ".") { // as macOS adds them
		return nil
	} else if kind != ".json" && kind != ".xml" && kind != ".opml" {
		e.Notes = append(e.Notes, fmt.Sprintf("%q is neither OPML nor JSON, and is left out", member.Name))
		return nil
	}
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	if kind == ".json" {
		return e.readStream(ctx, r)
	}
	list, err := rssd.ReadFeedList(r)
	for _, listed := range list {
		e.Feeds = append(e.Feeds, moving.Feed{ListedFeed: listed})
	}
	return err
}

// add puts an article aside.
func (e *Export) add(raw []byte, it *item, starred, ofFeed bool) error {
	address := it.feedURL()
	o := e.byURL[address]
	if o == nil {
		o = &origin{url: address, title: semantic.Title(it.Origin.Title)}
		e.byURL[address], e.origins = o, append(e.origins, o)
	}
	if ofFeed {
		o.ofFeed++
	}
	id := maphash.Bytes(e.seed, raw)
	if it.ID != "" {
		id = maphash.String(e.seed, it.ID)
	}
	o.articles = append(o.articles, spooled{id, it.published().Unix(), e.size, int32(len(raw)), starred})
	e.size += int64(len(raw))
	_, err := e.writer.Write(raw)
	return err
}

// gather gives each feed its articles.
func (e *Export) gather() {
	listed := map[string]int{}
	for i, feed := range e.Feeds {
		listed[feed.URL] = i
	}
	var capped int
	for _, o := range e.origins {
		i, found := listed[o.url]
		if !found {
			i = len(e.Feeds)
			e.Feeds = append(e.Feeds, moving.Feed{Unlisted: true})
			e.Feeds[i].URL, e.Feeds[i].Title = o.url, o.title
		}
		o.articles = distinct(o.articles)
		e.Feeds[i].Articles = func(yield func([]rssd.KeptItem, error) bool) {
			for rest := o.articles; len(rest) > 0; {
				batch, err := e.batch(rest)
				if rest = rest[len(batch):]; !yield(batch, err) || err != nil {
					return
				}
			}
		}
		if o.ofFeed == 50 || o.ofFeed == 100 {
			capped++
		}
	}
	if capped > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("FreshRSS exports only 50 or 100 articles of a feed by default, which seems to have cut %d of these short. "+
			"For all, run its cli/export-zip-for-user.php with --max-feed-entries 1000000, and import that too", capped))
	}
	if e.labelled {
		e.Notes = append(e.Notes, "the labels of single articles are not carried over")
	}
}

// distinct returns each article once, newest first. A starred one comes in two files.
func distinct(articles []spooled) []spooled {
	slices.SortFunc(articles, func(a, b spooled) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.offset, b.offset)) })
	once := articles[:0]
	for _, a := range articles {
		if last := len(once) - 1; last >= 0 && once[last].id == a.id {
			once[last].starred = once[last].starred || a.starred
		} else {
			once = append(once, a)
		}
	}
	slices.SortFunc(once, func(a, b spooled) int {
		return cmp.Or(cmp.Compare(b.published, a.published), cmp.Compare(b.offset, a.offset))
	})
	return once
}

// batch reads the first few of some articles.
func (e *Export) batch(articles []spooled) (batch []rssd.KeptItem, _ error) {
	var size int
	for _, a := range articles[:min(len(articles), moving.BatchSize)] {
		raw := make([]byte, a.length)
		if _, err := e.spool.ReadAt(raw, a.offset); err != nil {
			return nil, err
		}
		it, err := parseItem(raw)
		if err != nil {
			return nil, err
		}
		batch = append(batch, rssd.KeptItem{Item: it.asItem(), Mark: rssd.Mark{Read: it.isRead(), Starred: a.starred}})
		if size += len(raw); size > moving.BatchBytes {
			break
		}
	}
	return batch, nil
}
