package entry

import "strconv"

// XML returns the entry's document. It is well-formed whatever the entry
// holds: characters that XML forbids are left out.
func (e *Entry) XML() []byte { return e.AppendXML(nil) }

// AppendXML appends the entry's document to buf, and returns the result.
func (e *Entry) AppendXML(buf []byte) []byte {
	w := writer{out: buf}
	w.root("entry", "id", e.ID, "revision", strconv.Itoa(e.Revision),
		"first-seen", stamp(e.FirstSeen), "updated", stamp(e.Updated))

	w.open("source", "hash", e.SourceHash, "text-hash", e.TextHash)
	w.optional("link", e.Link)
	w.leaf("feed", e.FeedURL, "name", e.Feed, "title", e.FeedTitle)
	w.leaf("guid", e.GUID, "basis", string(e.Basis))
	w.close("source")

	w.leaf("title", e.Title)
	for _, author := range e.Authors {
		w.leaf("author", author)
	}
	w.leaf("published", stamp(e.Published), "origin", string(e.DateOrigin), "claimed", stamp(e.Claimed))
	if len(e.Categories) > 0 {
		w.open("categories")
		for _, category := range e.Categories {
			w.leaf("category", category)
		}
		w.close("categories")
	}
	for _, file := range e.Enclosures {
		w.leaf("enclosure", "", "href", file.URL, "type", file.Type, "length", number(file.Length))
	}

	w.block("content", []string{"origin", string(e.Origin), "hash", e.ContentHash, "degraded", boolean(e.Degraded)}, e.Body)
	w.close("entry")
	return w.out
}

func (w *writer) block(name string, attrs []string, content []Node) {
	if len(content) == 0 || !content[0].Kind.IsBlock() {
		w.line(name, attrs, content)
		return
	}
	w.open(name, attrs...)
	for i := range content {
		n := &content[i]
		w.block(n.Kind.String(), n.attrs(), n.Children)
	}
	w.close(name)
}

// attrs returns the node's attributes as pairs of name and value.
func (n *Node) attrs() []string {
	switch n.Kind {
	case Link:
		return []string{"href", n.URL}
	case Image:
		return []string{"src", n.URL, "alt", n.Text, "title", n.Title}
	case Embed:
		return []string{"src", n.URL}
	case Heading:
		return []string{"level", number(int64(n.Level))}
	case List:
		return []string{"ordered", boolean(n.Ordered), "start", n.start()}
	case CodeBlock:
		return []string{"block", "true", "language", n.Language}
	case Cell:
		return []string{"header", boolean(n.Header)}
	}
	return nil
}

// start returns the first number of a list, or nothing for the usual 1.
func (n *Node) start() string {
	if n.Offset == 0 {
		return ""
	}
	return strconv.Itoa(n.firstNumber())
}

func boolean(set bool) string {
	if set {
		return "true"
	}
	return ""
}

func number(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}
