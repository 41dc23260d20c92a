package entry

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markdownInline writes inline nodes, with lineBreak for each break.
func markdownInline(nodes []Node, lineBreak string) string {
	var out []byte
	nodes = asInline(nodes)
	for i, n := range nodes {
		switch url := safeURL(n.URL); {
		case n.Kind == Text, n.Kind == Image && url == "":
			out = append(out, escapeMarkdown(n.Text)...)
		case n.Kind == Break:
			if bytes.HasSuffix(out, []byte(`\`)) { // some parsers miscount a row of them
				out = append(out, ' ')
			}
			out = append(out, lineBreak...)
		case n.Kind == Image:
			out = append(out, "!["+escapeMarkdown(n.Text)+"]"+destination(url, n.Title)...)
		case url != "":
			if bytes.HasSuffix(out, []byte("!")) { // it would make the link an image
				out = append(out[:len(out)-1], `\!`...)
			}
			out = append(out, markdownLink(&n, url, lineBreak)...)
		case n.Kind == Code && isOnlyText(n.Children) && !bytes.HasSuffix(out, []byte("`")):
			out = append(out, codeSpan(inLine(n.Children[0].Text))...)
		default:
			before, _ := utf8.DecodeLastRune(out)
			out = append(out, delimited(n.Kind, markdownInline(n.Children, lineBreak), before, firstRune(nodes[i+1:]))...)
		}
	}
	return string(out)
}

func markdownLink(n *Node, url, lineBreak string) string {
	isBare := n.Kind == Embed || isOnlyText(n.Children) && n.Children[0].Text == url
	switch {
	case isBare && !strings.ContainsAny(url, "<>"):
		return "<" + url + ">"
	case isBare:
		return "[" + escapeMarkdown(url) + "]" + destination(url, "")
	}
	return "[" + markdownInline(n.Children, lineBreak) + "]" + destination(url, "")
}

func destination(url, title string) string {
	if title = oneLine(title); title != "" {
		title = ` "` + escape(title, `\"`) + `"`
	}
	return "(" + escape(url, "\\()<>`") + title + ")"
}

func codeSpan(code string) string {
	if code == "" {
		return ""
	}
	fence := backticks(code, 1)
	if len(fence) > 1 {
		code = " " + code + " "
	}
	return fence + code + fence
}

// delimited marks text that stands between the characters before and after.
// Markdown's marks work only where they hug a word or face white space, so
// elsewhere it uses HTML.
func delimited(kind Kind, text string, before, after rune) string {
	if text == "" || int(kind) >= len(htmlNames) || htmlNames[kind] == "" {
		return text
	}
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	if works(before, first) && works(after, last) {
		switch kind {
		case Emphasis:
			return "*" + text + "*"
		case Strong:
			return "**" + text + "**"
		case Strike:
			return "~~" + text + "~~"
		}
	}
	return "<" + htmlNames[kind] + ">" + text + "</" + htmlNames[kind] + ">"
}

// works reports whether a mark takes effect between these characters, where
// utf8.RuneError is the edge of the text.
func works(outside, inside rune) bool {
	if unicode.IsSpace(inside) || strings.ContainsRune("*~", inside) || strings.ContainsRune("*~", outside) {
		return false
	}
	return isWordRune(inside) || outside == utf8.RuneError || unicode.IsSpace(outside) || unicode.IsPunct(outside)
}

// firstRune returns the character that nodes start with, or an asterisk for an
// element that may start with one.
func firstRune(nodes []Node) rune {
	if len(nodes) == 0 || nodes[0].Kind == Break {
		return utf8.RuneError
	} else if nodes[0].Kind != Text {
		return '*'
	}
	r, _ := utf8.DecodeRuneInString(nodes[0].Text)
	return r
}

func isOnlyText(nodes []Node) bool { return len(nodes) == 1 && nodes[0].Kind == Text }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func escapeMarkdown(text string) string { return escape(inLine(text), "\\`*_[]<>~$") }

var entityStart = regexp.MustCompile(`^&#?\w+;`)

// escape puts a backslash before each of the special characters in text, and
// before each ampersand that would start an entity.
func escape(text, special string) string {
	var out strings.Builder
	for i, r := range text {
		if strings.ContainsRune(special, r) || r == '&' && entityStart.MatchString(text[i:]) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
