package article

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/lazy"
)

var (
	pictureFile = lazy.Regexp(`([^?&=#]+)\.(?:jpe?g|png|gif|webp|avif|svg)\b`)
	sizeSuffix  = lazy.Regexp(`([-_.@](\d+x\d*|[wh]\d+|\d+(w|px)|scaled|thumb(nail)?|small|medium|large|full|orig(inal)?|jpe?g|png|webp))+$`)
	sizeQuery   = lazy.Regexp(`[?&](w|h|q|width|height|quality|size|resize|fit|crop|auto|fm|format)=[^&]*`)
	// blankName says nothing without the folder that it is in.
	blankName = lazy.Regexp(`^(\d{0,4}|\d+x\d+|[swh]\d+|image|img|index|cover|photo|thumb(nail)?|small|medium|large|full|original|master|\w*default)$`)
)

// picturesBeyond returns the pictures and players of body that known lacks, a paragraph each.
func picturesBeyond(body, known entry.Body) (rest entry.Body) {
	const tellingText = 30 // bytes of a description that no two pictures share
	has := map[string]bool{}
	for _, n := range picturesIn(known) {
		has[pictureKey(n.URL)], has["alt "+n.Text] = true, len(n.Text) >= tellingText
	}
	for _, n := range picturesIn(body) {
		if !has[pictureKey(n.URL)] && !has["alt "+n.Text] && !has[n.URL] {
			rest, has[n.URL] = append(rest, entry.Node{Kind: entry.Paragraph, Children: []entry.Node{n}}), true
		}
	}
	return rest
}

func picturesIn(nodes []entry.Node) (pictures []entry.Node) {
	for _, n := range nodes {
		if (n.Kind == entry.Image || n.Kind == entry.Embed) && n.URL != "" {
			pictures = append(pictures, n)
		}
		pictures = append(pictures, picturesIn(n.Children)...)
	}
	return pictures
}

// pictureKey is the same for the sizes and formats of one picture, on whichever host.
func pictureKey(address string) string {
	if plain, err := url.PathUnescape(address); err == nil { // a resizer's address holds the picture's
		address = plain
	}
	files := pictureFile().FindAllStringSubmatch(strings.ToLower(address), -1)
	if files == nil {
		return sizeQuery().ReplaceAllString(address, "")
	}
	folder, name := path.Split(files[len(files)-1][1])
	key := sizeSuffix().ReplaceAllString(name, "")
	for folder != "" && blankName().MatchString(key) {
		folder, name = path.Split(strings.TrimSuffix(folder, "/"))
		if !blankName().MatchString(name) {
			key = name + "/" + key
		}
	}
	return key
}

// isPicture reports whether a block is one that picturesBeyond could have made.
func isPicture(block entry.Node) bool {
	return block.Kind == entry.Paragraph && len(block.Children) == 1 && len(picturesIn(block.Children)) == 1 && len(block.Children[0].Children) == 0
}

func withoutPictures(body entry.Body) entry.Body {
	return slices.DeleteFunc(slices.Clone(body), isPicture)
}

// feedPictures returns the feed's pictures that e shows above its article. Its aside records them.
func feedPictures(e *entry.Entry) entry.Body {
	return slices.DeleteFunc(slices.Clone(e.FullText.Aside), func(block entry.Node) bool { return !isPicture(block) })
}
