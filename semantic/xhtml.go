package semantic

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

// closeEmptyTags rewrites XHTML's <iframe/> and the like, which in HTML would
// stay open and swallow the rest of the body.
func closeEmptyTags(src string) string {
	var out strings.Builder
	copied, end := 0, 0
	for piece := range strings.SplitAfterSeq(src, "/>") {
		end += len(piece)
		if name := emptyTagName(piece); name != "" {
			out.WriteString(src[copied:end] + "</" + name + ">")
			copied = end
		}
	}
	if copied == 0 {
		return src
	}
	return out.String() + src[copied:]
}

// emptyTagName returns the name of the empty tag that s ends with, if it is one
// that must not stay open.
func emptyTagName(s string) string {
	s, isEmpty := strings.CutSuffix(s, "/>")
	start := strings.LastIndexByte(s, '<')
	if !isEmpty || start < 0 {
		return ""
	}
	name, attrs := s[start+1:], ""
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, attrs = name[:end], name[end:]
	}
	// In <iframe src=/a/>, the slash belongs to the address.
	if attrs != "" && !strings.ContainsAny(attrs[len(attrs)-1:], "\"' \t\r\n") || strings.Contains(attrs, ">") {
		return ""
	}
	switch a := atom.Lookup([]byte(name)); {
	case a == atom.Iframe, a == atom.Video, a == atom.Audio, a == atom.Textarea,
		a == atom.B, a == atom.Strong, a == atom.I, a == atom.Em, a == atom.Code,
		isDropped(a) && a != atom.Svg:
		return name
	}
	return ""
}
