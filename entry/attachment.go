package entry

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// An attachment is an address that an item has beside its link and its body,
// fit to print.
type attachment struct {
	kind, url   string // as in a [Reference]
	mediaType   string
	label       string // such as "audio/mpeg, 26:53" or "comments"
	description string
}

// attachments returns them in the order of their numbers, on which scripts
// rely: a further kind goes last.
func (it *Item) attachments() (list []attachment) {
	add := func(a attachment) {
		a.url, a.label = safeURL(a.url), cmp.Or(a.label, a.kind)
		if a.url != "" {
			list = append(list, a)
		}
	}
	body := "" // its words, once they are needed
	for _, file := range it.Enclosures {
		a := attachment{kind: "enclosure", url: file.URL, mediaType: oneLine(file.Type), label: file.label() + prefixed(", ", file.PlayingTime())}
		description := oneLine(file.Description)
		if description != "" && body == "" {
			body = oneLine(it.Body.PlainText())
		}
		if description != body && description != oneLine(it.Title) {
			a.description = description
		}
		add(a)
	}
	add(attachment{kind: "comments", url: it.Comments})
	for _, url := range it.Related {
		add(attachment{kind: "related", url: url})
	}
	add(attachment{kind: "picture", url: it.Image})
	return list
}

// attachmentList returns the attachments as a list of links.
func (it *Item) attachmentList() Node {
	list := Node{Kind: List}
	for _, a := range it.attachments() {
		note := " (" + a.label + ")" + prefixed(": ", a.description)
		list.Children = append(list.Children, Node{Kind: ListItem, Children: []Node{bareLink(a.url), {Text: note}}})
	}
	return list
}

// MainEnclosure returns the enclosure to play or open: the first sound or video, else
// the first file that is no picture. It is zero if there is none.
func (it *Item) MainEnclosure() (main Enclosure) {
	for _, file := range it.Enclosures {
		switch kind := file.kind(); {
		case kind == "audio" || kind == "video":
			return file
		case kind != "image":
			main = cmp.Or(main, file)
		}
	}
	return main
}

// MediaKinds returns which of "audio", "video" and "image" the item carries: as an
// enclosure, as its picture, in its body, or as a link to a video site's player.
func (it *Item) MediaKinds() (kinds []string) {
	add := func(kind string) {
		if (kind == "audio" || kind == "video" || kind == "image") && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	for _, file := range it.Enclosures {
		add(file.kind())
	}
	if it.Image != "" {
		add("image")
	}
	if isPlayer(it.Link) {
		add("video")
	}
	for n := range it.Body.All() {
		switch {
		case n.Kind == Image:
			add("image")
		case n.Kind == Embed && isPlayer(n.URL):
			add("video")
		case n.Kind == Embed:
			add(kindByName(n.URL))
		}
	}
	return kinds
}

func isPlayer(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	return slices.ContainsFunc([]string{"youtube.com/watch", "youtube.com/shorts/", "youtube.com/embed/", "youtube-nocookie.com/", "youtu.be/", "player.vimeo.com/"},
		func(start string) bool { return strings.HasPrefix(strings.TrimPrefix(rest, "www."), start) })
}

// kind returns the first half of an enclosure's type. If that is none of audio,
// video and image, the file's name may tell.
func (e Enclosure) kind() string {
	kind, _, _ := strings.Cut(strings.ToLower(e.Type), "/")
	if kind == "audio" || kind == "video" || kind == "image" {
		return kind
	}
	return cmp.Or(kindByName(e.URL), kind)
}

// kindByName returns "image", "audio" or "video" if an address names such a file.
func kindByName(address string) string {
	if u, err := url.Parse(address); err == nil {
		address = u.Path
	}
	switch strings.ToLower(path.Ext(address)) {
	case ".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg":
		return "image"
	case ".mp3", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".flac", ".wav":
		return "audio"
	case ".mp4", ".m4v", ".mov", ".webm", ".ogv":
		return "video"
	}
	return ""
}

func (e Enclosure) withoutQuery() string {
	address, _, _ := strings.Cut(e.URL, "?")
	return address
}

// label names an enclosure by its type, such as "audio/mpeg".
func (e Enclosure) label() string {
	mediaType, _, _ := strings.Cut(oneLine(e.Type), ";")
	return cmp.Or(mediaType, "enclosure")
}

// PlayingTime returns the Duration as a player writes it: 4:05, or 1:02:03. It is
// empty if the feed states none.
func (e Enclosure) PlayingTime() string {
	d := e.Duration
	if d <= 0 {
		return ""
	}
	hours, minutes, seconds := int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60
	if hours == 0 {
		return fmt.Sprintf("%d:%02d", minutes, seconds)
	}
	return fmt.Sprintf("%d:%02d:%02d", hours, minutes, seconds)
}
