package feed

// A role says how an element goes into a skeleton. Those after itemRole are
// the roles of fields.
type role int

const (
	noRole role = iota // it is left out
	channelRole
	itemRole
	groupRole // it holds other fields
	plainRole // gofeed reads it as it is
	nameRole  // a name, or an element that holds one
	dateRole  // it is rewritten in the one form that gofeed reads fast and right
	linkRole  // it is set aside
	textRole  // it is set aside, and only the first of its name counts
)

// roleOf returns the role of an element, by its name in lower case.
func roleOf(name string) role {
	switch _, local := splitName(name); local {
	case "channel":
		return channelRole
	case "item", "entry":
		return itemRole
	case "group", "source":
		return groupRole
	case "guid", "enclosure", "name", "email", "language", "ttl":
		return plainRole
	case "author", "creator", "category", "subject":
		return nameRole
	case "pubdate", "published", "issued", "created", "date", "updated", "modified":
		return dateRole
	case "link":
		return linkRole
	case "id", "title", "subtitle", "tagline", "description", "summary", "content", "encoded":
		return textRole
	}
	return noRole
}

// isVoid reports whether an HTML element never has an end tag. Like those that
// need none, it adds no depth when a feed leaves its HTML unescaped.
func isVoid(name string) bool {
	switch name {
	case "br", "hr", "img", "wbr", "input", "meta", "col", "area", "embed", "param", "track":
		return true
	}
	return false
}

func hasOptionalEnd(name string) bool {
	switch name {
	case "p", "li", "dt", "dd", "tr", "td", "th", "option":
		return true
	}
	return false
}
