package feed

import (
	"cmp"
	"strings"

	"github.com/rssd-dev/rssd/semantic"
)

// A scope is what an element inherits from those around it.
type scope struct {
	url      string // of the feed
	base     string // xml:base, resolved; empty if there is none
	prefixes *prefixes
}

// prefixes maps those that one element declares to the usual ones.
type prefixes struct {
	usual map[string]string
	outer *prefixes
}

// enter returns the scope inside an element with these attributes.
func (s scope) enter(a attrs) scope {
	inner := s
	for name, value := range a.all {
		switch prefix, local := splitName(name); {
		case name == "xml:base" && value != "":
			if base := semantic.URL(value, cmp.Or(s.base, s.url)); base != "" && len(base) <= maxBase {
				inner.base = base
			}
		case name == "xmlns":
			local = ""
			fallthrough
		case prefix == "xmlns":
			if usual, known := usualPrefix(value); known {
				if inner.prefixes == s.prefixes {
					inner.prefixes = &prefixes{map[string]string{}, s.prefixes}
				}
				inner.prefixes.usual[local] = usual
			}
		}
	}
	return inner
}

// prefix returns the usual prefix for the namespace of an element. Where that
// is undeclared or mistyped, the prefix is taken at its word.
func (s scope) prefix(name string) string {
	written, _ := splitName(name)
	for p := s.prefixes; p != nil; p = p.outer {
		if usual, declared := p.usual[written]; declared {
			return usual
		}
	}
	return written
}

func usualPrefix(namespace string) (prefix string, known bool) {
	_, address, _ := strings.Cut(strings.ToLower(namespace), "://")
	switch strings.TrimRight(address, "/#") {
	case "purl.org/rss/1.0", "my.netscape.com/rdf/simple/0.9", "channel.netscape.com/rdf/simple/0.9":
		return "", true
	case "www.w3.org/2005/atom", "purl.org/atom/ns":
		return "atom", true
	case "purl.org/rss/1.0/modules/content":
		return "content", true
	case "purl.org/dc/elements/1.1", "purl.org/dc/terms":
		return "dc", true
	case "search.yahoo.com/mrss", "www.rssboard.org/media-rss":
		return "media", true
	case "www.itunes.com/dtds/podcast-1.0.dtd":
		return "itunes", true
	}
	return "", false
}
