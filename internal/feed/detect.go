package feed

import (
	"fmt"
	"regexp"
	"strings"
)

// findRoot returns the tag that opens an XML feed or a list of them, if any.
// Anything may come before it, but what lies inside a web page does not count.
func findRoot(src string) (root token, isPage bool) {
	isFirst, inPage := true, false
	for t := range tokens(src) {
		if t.kind == cdata || t.kind == comment {
			continue
		}
		switch _, name := splitName(strings.ToLower(t.name)); name {
		case "html", "head", "body":
			isPage, inPage = true, t.kind != endTag || name == "head"
		case "rss", "rdf", "feed", "opml":
			// A bare tag amid other markup may be a mere word, as in an error's <feed>.
			isBare := t.attrs == "" && !strings.HasPrefix(strings.TrimLeft(src[t.end:], " \t\r\n"), "<channel")
			if !inPage && t.kind != endTag && (isFirst || !isBare) {
				return t, isPage
			}
		case "entry": // an Atom document may be one entry alone
			if isFirst && t.kind == startTag && t.attrs != "" {
				return t, isPage
			}
		}
		isFirst = false
	}
	return token{}, isPage
}

var jsonStart = regexp.MustCompile(`\{\s*"`)

// findJSON returns where the document starts if it is a JSON object, else -1.
// An object in a web page is not the document, nor is one that precedes root.
func findJSON(src string, root token) int {
	if root.kind != noToken {
		src = src[:root.start]
	}
	at := jsonStart.FindStringIndex(src)
	if at == nil {
		return -1
	}
	if _, inPage := findRoot(src[:at[0]]); inPage {
		return -1
	}
	if root.kind != noToken {
		// If the object is still open at root, that is a tag which it quotes.
		if _, err := repairJSON(src[at[0]:]); err == nil {
			return -1
		}
	}
	return at[0]
}

// pageTitle returns what tells a login form from a bot check, if anything.
func pageTitle(page string) string {
	for t := range tokens(page) {
		if t.kind == startTag && strings.EqualFold(t.name, "title") {
			if title, _, _ := strings.Cut(page[t.end:], "<"); !isBlank(title) {
				return ", titled " + excerpt(unescape(title))
			}
			break
		}
	}
	return ""
}

// excerpt quotes the start of s for a message.
func excerpt(s string) string {
	s = strings.TrimSpace(s)
	return fmt.Sprintf("%.80q", strings.Join(strings.Fields(s[:min(len(s), 400)]), " "))
}
