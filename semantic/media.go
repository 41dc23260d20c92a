package semantic

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

// A seenImage lets the mapper know an image's twin: pages that load images by
// script repeat each in a noscript element.
type seenImage struct {
	url        string
	inNoscript bool
}

func (m *mapper) image(n *html.Node) {
	url := m.imageURL(n)
	if url == "" || isTiny(n, "width") && isTiny(n, "height") {
		return
	}
	if m.lastImage == (seenImage{url, !m.inNoscript}) {
		m.lastImage = seenImage{}
		return
	}
	m.lastImage = seenImage{url, m.inNoscript}
	m.inline(entry.Node{Kind: entry.Image, URL: url, Text: Line(attr(n, "alt")), Title: Line(attr(n, "title"))})
}

func (m *mapper) noscript(n *html.Node) {
	outer := m.inNoscript
	m.inNoscript = true
	m.children(n)
	m.inNoscript = outer
}

// imageURL finds an image's address. That of a lazy image comes first, since
// its src is a placeholder.
func (m *mapper) imageURL(img *html.Node) string {
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "data-srcset", "src"} {
		ref := attr(img, name)
		if name == "data-srcset" {
			ref = largest(ref)
		}
		if url := m.mediaURL(ref); url != "" {
			return url
		}
	}
	// After its own srcset, those of the sources before it in a picture.
	for n := img; n != nil && (n == img || n.DataAtom != atom.Img); n = n.PrevSibling {
		for _, name := range [...]string{"data-srcset", "srcset"} {
			if url := m.mediaURL(largest(attr(n, name))); url != "" {
				return url
			}
		}
	}
	return ""
}

// largest returns the address of the largest candidate in a srcset. An address
// may hold commas, but no white space.
func largest(srcset string) (best string) {
	bestSize := -1.0
	for {
		srcset = strings.TrimLeftFunc(srcset, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if srcset == "" {
			return best
		}
		ref, descriptor := srcset, ""
		if end := strings.IndexFunc(srcset, unicode.IsSpace); end >= 0 {
			ref = srcset[:end]
		}
		if srcset = srcset[len(ref):]; !strings.HasSuffix(ref, ",") {
			descriptor, srcset, _ = strings.Cut(srcset, ",")
		}
		size, err := strconv.ParseFloat(strings.TrimRight(strings.TrimSpace(descriptor), "wx"), 64)
		if err != nil {
			size = 1
		}
		if size > bestSize {
			best, bestSize = strings.TrimRight(ref, ","), size
		}
	}
}

// isTiny reports whether an image's width or height is one pixel at most.
func isTiny(img *html.Node, dimension string) bool {
	size := attr(img, dimension)
	for declaration := range strings.SplitSeq(attr(img, "style"), ";") {
		if property, value, _ := strings.Cut(declaration, ":"); strings.EqualFold(strings.TrimSpace(property), dimension) {
			size, _, _ = strings.Cut(value, "!")
		}
	}
	size = strings.TrimSuffix(strings.TrimSpace(size), "px")
	return size == "0" || size == "1"
}

// embed maps an iframe, video or audio element. What a player holds is meant
// for browsers that cannot play it, and counts only if it has no address.
func (m *mapper) embed(n *html.Node) {
	if url := m.embedURL(n); url != "" {
		m.block(entry.Node{Kind: entry.Embed, URL: url})
	} else if n.DataAtom != atom.Iframe {
		m.children(n)
	}
}

func (m *mapper) embedURL(n *html.Node) string {
	for _, name := range [...]string{"data-src", "src"} {
		if url := m.mediaURL(attr(n, name)); url != "" {
			return url
		}
	}
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Source {
			if url := m.embedURL(child); url != "" {
				return url
			}
		}
	}
	return ""
}

func (m *mapper) mediaURL(ref string) string {
	if url := m.resolve(ref); strings.HasPrefix(url, "http") {
		return url
	}
	return ""
}
