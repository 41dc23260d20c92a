package feedlist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/lazy"
)

const (
	maxTag = 1 << 20 // bytes

	// Each feed repeats the names of the folders around it.
	maxDepth      = 32
	maxFolderName = 256 // bytes
)

// An outline is an element of that name that is not closed yet.
type outline struct {
	Feed
	hasChildren bool
}

// parseOPML reads with an HTML tokenizer, because what readers export is often
// not XML: it has a bare & or <, HTML entities, and names in any letter case.
func parseOPML(text string) ([]Feed, error) {
	var (
		feeds          []Feed
		open           []outline
		started, ended bool
		isGPodder      bool
	)
	text = curledValue().ReplaceAllString(text, `="$1"`)
	z := html.NewTokenizer(strings.NewReader(escapeBareAmpersands(text)))
	z.SetMaxBuf(maxTag)
	for next := 1; z.Next() != html.ErrorToken; {
		line := next
		next += bytes.Count(z.Raw(), []byte("\n"))
		z.NextIsNotRawText() // <title/> is nothing special here
		t := z.Token()
		opens := t.Type == html.StartTagToken || t.Type == html.SelfClosingTagToken
		closes := t.Type == html.EndTagToken || t.Type == html.SelfClosingTagToken

		if opens && !started && t.Data != "opml" {
			return nil, fmt.Errorf("not OPML: it starts with <%.20s> (for a feed or a web page, use rssd add)", t.Data)
		}
		if t.Data == "opml" && (opens || closes) {
			started, ended = true, closes
		}
		if t.Type == html.TextToken && strings.Contains(strings.ToLower(t.Data), "gpodder") {
			isGPodder = true // as the list's title says
		}
		if opens && t.Data == "outline" {
			f := readOutline(t, line, isGPodder)
			if err := place(&f, open); err != nil {
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			if f.URL != "" {
				feeds = append(feeds, f)
			}
			open = append(open, outline{Feed: f})
		}
		if closes && t.Data == "outline" && len(open) > 0 {
			last := open[len(open)-1]
			if open = open[:len(open)-1]; last.URL == "" && !last.hasChildren {
				last.Skip = errors.New("an empty folder, or an entry with no xmlUrl")
				feeds = append(feeds, last.Feed)
			}
		}
		if len(feeds) > maxFeeds {
			return nil, errTooMany
		}
	}
	if errors.Is(z.Err(), html.ErrBufferExceeded) {
		return nil, fmt.Errorf("too large: a tag or a text may have %d MiB at most", maxTag>>20)
	}
	if !ended {
		return nil, errors.New("the file ends before </opml>: it is cut off, or a quote is not closed")
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("line %d: this <outline>, or one inside it, is not closed", open[len(open)-1].Line)
	}
	return feeds, nil
}

// curledValue matches an attribute whose quotes a word processor has curled.
var curledValue = lazy.Regexp(`=[“”„]([^"“”<>]*)[”“]`)

// escapeBareAmpersands keeps HTML from reading "?a&copy_id=1" as "?a©_id=1".
func escapeBareAmpersands(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "&")
		if out.WriteString(before); !found {
			return out.String()
		}
		if strings.HasPrefix(strings.TrimLeftFunc(after, isInEntityName), ";") {
			out.WriteString("&")
		} else {
			out.WriteString("&amp;")
		}
		text = after
	}
}

func isInEntityName(r rune) bool { return r == '#' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// describes reports whether an outline's text is a description of what its title
// names. Most readers have the name there, as the user has changed it.
func describes(text, title string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	isSentence := strings.ContainsRune(".!?…。", last) || len(strings.Fields(text)) > 5 || len(text) > 60
	return isSentence && len(text) > len(title)
}

func readOutline(t html.Token, line int, isGPodder bool) Feed {
	attrs := dom.Attrs(t)
	f := Feed{Line: line, URL: attrs["xmlurl"], Title: cmp.Or(attrs["text"], attrs["title"])}
	if title := attrs["title"]; title != "" && (isGPodder || describes(f.Title, title)) {
		f.Title = title
	}
	if slices.ContainsFunc(t.Attr, func(a html.Attribute) bool { return strings.Contains(a.Key, `"`) }) && f.URL != "" {
		f.Title, f.Note = "", "a stray quote may have cut its title short, so the feed's own is used"
	}
	switch strings.ToLower(attrs["type"]) {
	case "rss", "atom":
		f.URL = cmp.Or(f.URL, attrs["url"])
	case "page":
		f.Page, f.Select = attrs["page"], attrs["select"]
	case "html+xpath", "html+xpath+json+dotnotation":
		f.Page = "list"
	}
	readSettings(&f, t.Attr)
	if page := cmp.Or(attrs["url"], attrs["htmlurl"]); f.URL == "" && page != "" && t.Type == html.SelfClosingTagToken {
		f.URL, f.Err = page, errors.New("a link with no xmlUrl; rssd add may find its feed")
	}
	if strings.EqualFold(attrs["iscomment"], "true") {
		f.Skip = errors.New("commented out")
	}
	for tag := range strings.FieldsFuncSeq(attrs["category"], isCategorySeparator) {
		f.Tags = append(f.Tags, strings.TrimSpace(tag))
	}
	return f
}

// A category attribute is a list of paths: "/Tech/Go,/Daily".
func isCategorySeparator(r rune) bool { return r == ',' || r == '/' }

// place puts f inside the open outlines, whose names become its first tags.
func place(f *Feed, open []outline) error {
	if len(open) == maxDepth {
		return fmt.Errorf("outlines nest over %d deep, or are not closed", maxDepth)
	}
	var folders []string
	for i, parent := range open {
		open[i].hasChildren = true
		f.Skip = cmp.Or(f.Skip, parent.Skip)
		if parent.URL != "" {
			continue
		}
		if len(parent.Title) > maxFolderName {
			return fmt.Errorf("the name of its folder is over %d bytes long", maxFolderName)
		}
		folders, f.Note = append(folders, parent.Title), cmp.Or(f.Note, parent.Note)
	}
	f.Tags = append(folders, f.Tags...)
	return nil
}
