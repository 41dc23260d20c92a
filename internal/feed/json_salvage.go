package feed

import (
	"encoding/json"
	"maps"
	"slices"

	jsonfeed "github.com/mmcdole/gofeed/json"
)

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
			files = append(files, jsonfeed.Attachments{URL: as[string](file["url"]), MimeType: as[string](file["mime_type"]), SizeInBytes: size})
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
