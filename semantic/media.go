package semantic

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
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
	if isTiny(n, "width") && isTiny(n, "height") {
		return
	}
	if url != "" && m.lastImage == (seenImage{url, !m.inNoscript}) {
		m.lastImage = seenImage{}
		return
	}
	m.lastImage = seenImage{url, m.inNoscript}
	if emoji := emojiOf(n, url); emoji != "" {
		m.out.text(emoji)
	} else if url != "" {
		m.out.inline(entry.Node{Kind: entry.Image, URL: url, Text: Line(attr(n, "alt")), Title: Line(attr(n, "title"))})
	}
}

// emojiOf returns the text that an image stands for, if it shows an emoji. A
// photo may have an emoji for its description too, so the image must also look
// like one by its class, its size or its address.
func emojiOf(img *html.Node, url string) string {
	alt := Line(attr(img, "alt"))
	isMangled := alt == "?" // by a database that cannot hold emoji
	if !isMangled && hasClass(img, "emoji", "emojione", "custom-emoji", "wp-smiley", "smiley", "smilie", "emoticon") {
		return alt
	}
	if !isEmoji(alt) {
		return ""
	}
	if url == "" || isLetterSized(img) || emojiFile.MatchString(url) {
		return alt
	}
	return ""
}

func isLetterSized(img *html.Node) bool {
	const mostPixels, mostEms = 72, 3
	size, inEms := strings.CutSuffix(cmp.Or(sizeOf(img, "height"), sizeOf(img, "width")), "em")
	n, err := strconv.ParseFloat(size, 64)
	return err == nil && (n <= mostEms || !inEms && n <= mostPixels)
}

// emojiFile matches the address of a file that is named for what it is, or for
// its code point, or is of a kind that photos are not.
var emojiFile = regexp.MustCompile(`(?i)emo[jt]i|smil|\b(?:1f[[:xdigit:]]{3}|2[[:xdigit:]]{3})(?:[-_]\w+)*\.(?:png|gif|webp)|\.svg`)

func isEmoji(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	isPictograph := unicode.Is(unicode.So, first) || 0x1F000 <= first && first <= 0x1FAFF || strings.ContainsRune(s, '\uFE0F')
	return isPictograph && uniseg.GraphemeClusterCount(s) == 1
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
		srcset = srcset[len(ref):]
		if !strings.HasSuffix(ref, ",") {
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
	size := sizeOf(img, dimension)
	return size == "0" || size == "1"
}

// sizeOf returns an image's width or height as it is stated, less any "px".
func sizeOf(img *html.Node, dimension string) string {
	return strings.TrimSuffix(cmp.Or(style(img, dimension), strings.TrimSpace(attr(img, dimension))), "px")
}

// embed maps an iframe, video or audio element. What a player holds is meant
// for browsers that cannot play it, and counts only if it has no address.
func (m *mapper) embed(n *html.Node) {
	url := m.embedURL(n)
	if url != "" {
		m.out.block(entry.Node{Kind: entry.Embed, URL: url})
	} else if n.DataAtom != atom.Iframe {
		m.children(n)
	}
}

// object maps an object or embed element. What an object holds is kept, since
// it is often a picture or a table of the same.
func (m *mapper) object(n *html.Node) {
	url := m.mediaURL(cmp.Or(attr(n, "data"), attr(n, "src")))
	isFlash := strings.Contains(strings.ToLower(url), ".swf")
	isFallback := n.Parent != nil && n.Parent.DataAtom == atom.Object && attr(n.Parent, "data") != ""
	if url != "" && !isFlash && !isFallback {
		m.out.block(entry.Node{Kind: entry.Embed, URL: url})
	}
	m.children(n)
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
