package entry

import "strings"

// A FieldChange is a paragraph, or another part of an entry, as it was and as it is.
// Before is empty if it was added, and After if it was removed.
type FieldChange struct {
	Field         string // "title", "author", "link", "enclosure", "picture" or "body"
	Before, After string
}

// FieldChanges returns what [Compare] finds, for a program: each changed paragraph by
// itself, in the order of the entry. A line of code, of a list or of a table is a
// paragraph, and a picture is an enclosed one, given by its address.
func FieldChanges(from, to *Entry) (all []FieldChange) {
	was, is := fieldsOf(from.Item), fieldsOf(to.Item)
	for _, field := range []string{"title", "author", "link", "enclosure", "picture", "body"} {
		before, after := was[field], is[field]
		for _, c := range changes(before, after) {
			all = appendPairs(all, field, before[c.Start:c.End], after[c.ReplStart:c.ReplEnd])
		}
	}
	return all
}

func fieldsOf(it Item) map[string][]string {
	fields := map[string][]string{}
	add := func(field, text string) {
		if strings.TrimSpace(text) != "" {
			fields[field] = append(fields[field], text)
		}
	}
	add("title", oneLine(it.Title))
	for _, author := range it.Authors {
		add("author", oneLine(author))
	}
	add("link", oneLine(it.Link))
	for _, file := range it.Enclosures {
		if file.kind() == "image" {
			add("picture", oneLine(file.withoutQuery()))
		} else {
			add("enclosure", oneLine(file.URL+" ("+file.label()+")"))
		}
	}
	for line := range strings.SplitSeq((&Item{Body: it.Body}).DiffText(), "\n") {
		add("body", line)
	}
	return fields
}

// appendPairs pairs paragraphs with those that took their place. Where one side has
// more, those that are unlike their counterparts were added or removed.
func appendPairs(all []FieldChange, field string, before, after []string) []FieldChange {
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(before) == len(after) || len(before) > 0 && len(after) > 0 && startAlike(before[0], after[0]):
			all, before, after = append(all, FieldChange{field, before[0], after[0]}), before[1:], after[1:]
		case len(before) > len(after):
			all, before = append(all, FieldChange{field, before[0], ""}), before[1:]
		default:
			all, after = append(all, FieldChange{field, "", after[0]}), after[1:]
		}
	}
	return all
}

// startAlike looks only so far, since one paragraph may be held against many.
func startAlike(a, b string) bool {
	const enough = 1000
	return compareWords(a[:min(len(a), enough)]+"\n", b[:min(len(b), enough)]+"\n") != nil
}
