package feed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	jsonfeed "github.com/mmcdole/gofeed/json"

	"github.com/rssd-dev/rssd/entry"
)

func parseJSON(src, url string) (*Document, error) {
	data, err := repairJSON(src)
	if err != nil {
		return nil, err
	}
	var fields object
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, fmt.Errorf("%w: %w, in JSON that begins %s", ErrNotAFeed, err, excerpt(src))
	}
	list := fields["items"]
	items := as[[]json.RawMessage](list)
	delete(fields, "items")
	var feed jsonfeed.Feed
	fields.readInto(&feed)
	if !strings.Contains(feed.Version, "jsonfeed.org") && (items == nil || feed.Title == "") {
		return nil, fmt.Errorf("%w: it is JSON, but no JSON Feed: %s", ErrNotAFeed, excerpt(src))
	}
	if items == nil && len(as[object](list)) > 0 { // or they would be lost in silence
		return nil, fmt.Errorf("%w: its items are a JSON object, not an array", ErrNotAFeed)
	}

	b := newBuilder(url, entry.BasisGUID)
	b.Title, b.Description, b.Language = plain(feed.Title).line(), plain(feed.Description).line(), plain(feed.Language).line()
	b.Link = plain(feed.HomePageURL).url(url)
	b.authors = lines(jsonNames(feed.Authors, feed.Author))
	for _, raw := range items {
		if raw[0] != '{' {
			continue
		}
		if err := b.add(jsonItem(raw), string(raw)); err != nil {
			return nil, err
		}
	}
	return &b.Document, nil
}

func jsonItem(raw json.RawMessage) draft {
	var item jsonfeed.Item
	if item.UnmarshalJSON(raw) != nil {
		item = salvageItem(raw)
	}
	d := draft{
		guid:       item.ID,
		title:      plain(item.Title),
		published:  item.DatePublished,
		updated:    item.DateModified,
		authors:    jsonNames(item.Authors, item.Author),
		categories: item.Tags,
		links:      []text{plain(item.URL), plain(item.ExternalURL), permalink(item.ID)},
		contents:   []text{{src: item.ContentHTML, format: htmlFormat}, plain(item.ContentText)},
		summaries:  []text{plain(item.Summary)},
	}
	if item.Attachments != nil {
		for _, a := range *item.Attachments {
			d.files = append(d.files, file{plain(a.URL), a.MimeType, strconv.FormatInt(a.SizeInBytes, 10)})
		}
	}
	return d
}

// jsonNames returns the names of version 1.1's authors, else version 1's one.
func jsonNames(authors []*jsonfeed.Author, author *jsonfeed.Author) (names []string) {
	if len(authors) == 0 {
		authors = []*jsonfeed.Author{author}
	}
	for _, a := range authors {
		names = append(names, cmp.Or(a, &jsonfeed.Author{}).Name)
	}
	return names
}
