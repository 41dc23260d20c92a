package entry

import (
	"slices"

	"github.com/rssd-dev/rssd/internal/urlkey"
)

// MaskKeys masks the keys that the addresses of a private feed hold: FeedURL, and
// any others given. Enclosures and pictures need theirs to work, and keep them. If
// one does, MaskKeys sets Keyed.
//
// A poll does this before it stores an entry, but 0.2.0 and earlier did not.
func (e *Entry) MaskKeys(addresses ...string) {
	keys := urlkey.Of(addresses...).With(e.FeedURL)
	if len(keys) == 0 {
		return
	}
	e.FeedURL, e.FeedTitle = keys.Mask(e.FeedURL), keys.Mask(e.FeedTitle)
	e.Authors, e.Categories = slices.Clone(e.Authors), slices.Clone(e.Categories) // other items may share them
	for _, text := range e.texts() {
		if masked := keys.Mask(*text); masked != *text {
			*text, e.Rewritten = masked, true
		}
	}
	e.Keyed = e.Keyed || slices.ContainsFunc(e.FileURLs(), func(address *string) bool { return keys.In(*address) })
}

// UnmaskKeys puts the keys that some addresses hold in place of their masks, as
// [Entry.MaskKeys] made them from the same addresses. FeedURL and FeedTitle stay masked.
func (e *Entry) UnmaskKeys(addresses ...string) {
	keys := urlkey.Of(addresses...)
	for _, text := range e.texts() {
		*text = keys.Unmask(*text)
	}
}

// Redact makes an entry fit for others to see. It calls [Entry.MaskKeys], and
// takes out the enclosures and pictures that may hold a key.
func (e *Entry) Redact(addresses ...string) {
	if e.MaskKeys(addresses...); !e.Keyed {
		return
	}
	for _, address := range e.FileURLs() {
		if urlkey.MayHold(*address) {
			*address = ""
		}
	}
	e.Enclosures = slices.DeleteFunc(e.Enclosures, func(file Enclosure) bool { return file.URL == "" })
	e.Keyed = false
}

// FileURLs returns the addresses of the enclosures and pictures, so that they may be changed.
func (it *Item) FileURLs() []*string {
	addresses := []*string{&it.Image}
	for i := range it.Enclosures {
		addresses = append(addresses, &it.Enclosures[i].URL)
	}
	for n := range it.Body.All() {
		if n.Kind == Image {
			addresses = append(addresses, &n.URL)
		}
	}
	return addresses
}

// texts returns each text and address of the entry, so that it may be changed. It
// leaves out the addresses of enclosures and pictures.
func (e *Entry) texts() []*string {
	texts := []*string{&e.GUID, &e.Link, &e.Title, &e.Comments, &e.FullText.Headline, &e.FullText.ItemTitle}
	for _, list := range [][]string{e.Authors, e.Categories, e.Related} {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for i := range e.Enclosures {
		texts = append(texts, &e.Enclosures[i].Description)
	}
	for n := range e.Body.All() {
		texts = append(texts, &n.Text, &n.Title)
		if n.Kind != Image {
			texts = append(texts, &n.URL)
		}
	}
	for n := range e.FullText.Aside.All() {
		texts = append(texts, &n.Text, &n.Title, &n.URL)
	}
	return texts
}

// MaskKeys masks the keys that URL holds, and any other addresses given. The
// picture keeps a key of URL, which KeyHash warns of, and is dropped for another.
func (f *Feed) MaskKeys(addresses ...string) {
	own := urlkey.Of(f.URL)
	if own != nil {
		f.KeyHash = own.Hash()
	}
	keys := own.With(addresses...)
	if f.KeyHash == "" && keys.In(f.Image) {
		f.Image = ""
	}
	for _, text := range []*string{&f.URL, &f.Title, &f.Link, &f.Description} {
		*text = keys.Mask(*text)
	}
}

// PublicImage returns Image, unless that may hold a key.
func (f *Feed) PublicImage() string {
	if f.KeyHash != "" && urlkey.MayHold(f.Image) {
		return ""
	}
	return f.Image
}
