package feed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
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
	feed, err := gofeedHead(fields)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(feed.Version, "jsonfeed.org") && (items == nil || feed.Title == "") {
		return nil, fmt.Errorf("%w: it is JSON, but no JSON Feed: %s", ErrNotAFeed, excerpt(src))
	}
	if items == nil && len(as[object](list)) > 0 { // or they would be lost in silence
		return nil, fmt.Errorf("%w: its items are a JSON object, not an array", ErrNotAFeed)
	}

	b := newBuilder(src, url, entry.BasisGUID)
	b.Title, b.Description, b.Language = plain(feed.Title).line(), plain(feed.Description).line(), plain(feed.Language).line()
	b.Link = plain(feed.HomePageURL).url(url)
	b.Image, _ = firstURL([]text{plain(feed.Icon), plain(feed.Favicon)}, url)
	b.Older = plain(feed.NextURL).url(url)
	b.authors = plainNames(jsonNames(feed.Authors, feed.Author))
	b.boundHead()
	for _, raw := range items {
		if raw[0] != '{' {
			continue
		}
		item, err := gofeedItem(raw)
		if err != nil {
			return nil, err
		}
		if err := b.add(jsonItem(item), string(raw)); err != nil {
			return nil, err
		}
	}
	return &b.Document, nil
}

func jsonItem(item jsonfeed.Item) draft {
	d := draft{
		item: entry.Item{
			GUID:       item.ID,
			Title:      plain(item.Title).line(),
			Authors:    jsonNames(item.Authors, item.Author),
			Published:  parseDate(item.DatePublished),
			Categories: item.Tags,
		},
		links:     []text{plain(item.URL), plain(item.ExternalURL), permalink(item.ID)},
		related:   []text{plain(item.ExternalURL)},
		images:    []text{plain(item.Image), plain(item.BannerImage)},
		contents:  []text{{src: item.ContentHTML, format: htmlFormat}, plain(item.ContentText)},
		summaries: []text{plain(item.Summary)},
	}
	if d.item.Published.IsZero() {
		d.item.Published = parseDate(item.DateModified)
	}
	if item.Attachments != nil {
		for _, a := range *item.Attachments {
			d.files = append(d.files, file{
				url: plain(a.URL), mediaType: a.MimeType, length: strconv.FormatInt(a.SizeInBytes, 10),
				duration: parseDuration(strconv.FormatInt(a.DurationInSeconds, 10)), description: plain(a.Title).line(),
			})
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

func gofeedHead(fields object) (feed jsonfeed.Feed, err error) {
	defer recoverFromGofeed(&err)
	fields.readInto(&feed)
	return feed, nil
}

func gofeedItem(raw json.RawMessage) (item jsonfeed.Item, err error) {
	defer recoverFromGofeed(&err)
	if err := item.UnmarshalJSON(raw); err != nil {
		return salvageItem(raw), nil
	}
	return item, nil
}

// recoverFromGofeed turns a panic into an error, so that input which trips
// gofeed costs its own feed alone.
func recoverFromGofeed(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: rssd could not read the document: %v", ErrNotAFeed, cause)
	}
}

// An object is the fields of a JSON object, whatever their types.
type object map[string]json.RawMessage

// readInto gives gofeed the fields one at a time, because it stops at the
// first that has the wrong type. So such a field costs only itself.
func (o object) readInto(v json.Unmarshaler) {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if field, err := json.Marshal(object{name: o[name]}); err == nil {
			v.UnmarshalJSON(field)
		}
	}
}

// salvageItem reads what it can of an item that has fields of the wrong type.
func salvageItem(raw json.RawMessage) (item jsonfeed.Item) {
	fields := as[object](raw)
	fields.readInto(&item)
	object{"id": fields["id"]}.readInto(&item) // gofeed clears it with each other field

	if title := as[json.Number](fields["title"]); title != "" {
		item.Title = title.String()
	}
	item.Tags, item.Authors = namesIn(fields["tags"]), nil
	for _, name := range append(namesIn(fields["authors"]), namesIn(fields["author"])...) {
		item.Authors = append(item.Authors, &jsonfeed.Author{Name: name})
	}
	var files []jsonfeed.Attachments
	for _, raw := range listOf(fields["attachments"]) {
		if file := as[object](raw); file["url"] != nil {
			size, _ := as[json.Number](file["size_in_bytes"]).Int64()
			seconds, _ := as[json.Number](file["duration_in_seconds"]).Int64()
			files = append(files, jsonfeed.Attachments{
				URL: as[string](file["url"]), MimeType: as[string](file["mime_type"]), Title: as[string](file["title"]),
				SizeInBytes: size, DurationInSeconds: seconds,
			})
		}
	}
	item.Attachments = &files
	return item
}

// namesIn reads a string, an object with a name, or a list of either.
func namesIn(raw json.RawMessage) (names []string) {
	for _, raw := range listOf(raw) {
		names = append(names, as[string](raw), as[jsonfeed.Author](raw).Name)
	}
	return names
}

// listOf returns the values of an array, or else the one value that raw is.
func listOf(raw json.RawMessage) []json.RawMessage {
	if list := as[[]json.RawMessage](raw); list != nil {
		return list
	}
	return []json.RawMessage{raw}
}

// as returns raw as a T, or the zero T if it is something else.
func as[T any](raw json.RawMessage) (v T) {
	json.Unmarshal(raw, &v)
	return v
}

// repairJSON returns the object that src starts with, and holds it to the
// limits. It mends what templates get wrong: control characters, a backslash
// that escapes nothing, and a comma before a closing bracket.
func repairJSON(src string) ([]byte, error) {
	out := make([]byte, 0, len(src))
	var commas []int // in each open object or array
	allCommas := 0
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '"':
			from := i
			out, i = appendJSONString(out, src, i)
			if !mayFollowString(src[min(i+1, len(src)):]) {
				return nil, fmt.Errorf("%w: the JSON has a quotation mark that is not escaped, or lacks a comma, at %s", ErrNotAFeed, excerpt(src[max(from, i-40):]))
			}
		case '{', '[':
			out, commas = append(out, c), append(commas, 0)
			if len(commas) > maxDepth {
				return nil, errTooDeep
			}
		case '}', ']':
			out = append(bytes.TrimSuffix(out, []byte(",")), c)
			commas = commas[:len(commas)-1]
			if len(commas) == 0 {
				return out, nil
			}
		case ',':
			out = append(out, c)
			commas[len(commas)-1]++
			if commas[len(commas)-1] >= maxItems {
				return nil, errTooManyItems
			}
			allCommas++
			if allCommas >= maxValues {
				return nil, errTooManyValues
			}
		default:
			if c > ' ' {
				out = append(out, c)
			}
		}
	}
	return nil, errCutOff
}

// appendJSONString appends the string that opens at src[i], and returns where it closes.
func appendJSONString(out []byte, src string, i int) ([]byte, int) {
	out = append(out, '"')
	for i++; i < len(src) && src[i] != '"'; i++ {
		switch c := src[i]; {
		case c < ' ':
			if n := strings.IndexByte("\t\n\r", c); n >= 0 {
				out = append(out, '\\', "tnr"[n])
			}
		case c != '\\':
			out = append(out, c)
		case isEscape(src[i+1:]):
			i++
			out = append(out, c, src[i])
		case !strings.HasPrefix(src[i+1:], "'"):
			out = append(out, c, c)
		}
	}
	return append(out, '"'), i
}

// mayFollowString reports whether JSON can go on with s after a string.
func mayFollowString(s string) bool {
	s = strings.TrimLeftFunc(s, func(r rune) bool { return r <= ' ' })
	return s == "" || strings.IndexByte(",:]}", s[0]) >= 0
}

// isEscape reports whether s may follow a backslash.
func isEscape(s string) bool {
	if len(s) >= 5 && s[0] == 'u' {
		return strings.Trim(s[1:5], "0123456789abcdefABCDEF") == ""
	}
	return s != "" && strings.IndexByte(`"\/bfnrt`, s[0]) >= 0
}
