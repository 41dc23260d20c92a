package entry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// A Diff is what changed between two revisions, as [Compare] finds it. It is
// empty if they read the same.
type Diff []Hunk

// A Hunk is a stretch of changes that lie close together, with the unchanged
// lines around and between them. Lines are those of [Item.DiffText], where a
// paragraph is one line.
type Hunk struct {
	FromLine, ToLine int // where it starts in each revision, from 1
	Passages         []Passage
}

// A Passage is some whole lines, each with its line feed, as they were and as
// they are. Before and After are equal if the lines did not change, and one is
// empty if they were only added or only removed.
type Passage struct {
	Before, After string

	// Pieces cut both texts into the words that changed and those that did
	// not. There are none if the texts are equal or have little in common.
	Pieces []Piece
}

// A Piece is a part of a [Passage]. It changed if Before and After differ.
type Piece struct{ Before, After string }

// Two lines of context are a blank one and the paragraph beyond it.
const contextLines = 2

// Compare returns what changed in the title, authors, link, enclosures and body
// of an entry, from one revision to another. Words are Unicode's, so Chinese
// and Japanese are compared by the character. The time it takes is about in
// proportion to the size of the entries, however much they differ.
//
// Enclosed pictures are left out, but for a line such as "Picture: changed".
func Compare(from, to *Entry) Diff {
	was, is := diffTexts(from.itemBeside(to), to.itemBeside(from))
	before, after := slices.Collect(strings.Lines(was)), slices.Collect(strings.Lines(is))
	var diff Diff
	for rest := changes(before, after); len(rest) > 0; {
		near := 1
		for near < len(rest) && rest[near].Start-rest[near-1].End <= 2*contextLines {
			near++
		}
		diff = append(diff, newHunk(before, after, rest[:near]))
		rest = rest[near:]
	}
	return diff
}

// itemBeside returns e's item, with the feed's words that it keeps aside in sight if the
// other revision shows them. Otherwise a diff would not tell what those words replaced.
func (e *Entry) itemBeside(other *Entry) Item {
	it := e.Item
	if e.FullText.FeedWords != WordsAside || other.FullText.FeedWords != WordsAbove {
		return it
	}
	words := slices.DeleteFunc(slices.Clone(e.FullText.Aside), func(block Node) bool { // the body has its pictures
		return len(block.Children) == 1 && (block.Children[0].Kind == Image || block.Children[0].Kind == Embed)
	})
	if len(words) > 0 {
		it.Body = slices.Concat(Body{{Kind: Quote, Children: words}}, it.Body)
	}
	return it
}

// diffTexts returns the texts to compare. The address of a thumbnail tells a
// reader nothing, so they only say what became of it.
func diffTexts(from, to Item) (before, after string) {
	var news string
	switch was, is := takePictures(&from), takePictures(&to); {
	case slices.Equal(was, is):
	case len(was) == 0:
		news = "added"
	case len(is) == 0:
		news = "removed"
	default:
		news = "changed"
	}
	return from.DiffText(), to.diffText(news)
}

// takePictures removes the enclosures that are pictures, and returns what tells them apart.
func takePictures(it *Item) (pictures []string) {
	var others []Enclosure
	for _, file := range it.Enclosures {
		if file.kind() == "image" {
			pictures = append(pictures, file.withoutQuery(), file.Type)
		} else {
			others = append(others, file)
		}
	}
	it.Enclosures = others
	return pictures
}

func newHunk(before, after []string, near []change) Hunk {
	lead := min(contextLines, near[0].Start)
	at := near[0].Start - lead
	hunk := Hunk{FromLine: at + 1, ToLine: near[0].ReplStart - lead + 1}
	keep := func(lines []string) {
		if text := strings.Join(lines, ""); text != "" {
			hunk.Passages = append(hunk.Passages, Passage{Before: text, After: text})
		}
	}
	for _, c := range near {
		keep(before[at:c.Start])
		was, is := strings.Join(before[c.Start:c.End], ""), strings.Join(after[c.ReplStart:c.ReplEnd], "")
		hunk.Passages = append(hunk.Passages, Passage{was, is, compareWords(was, is)})
		at = c.End
	}
	keep(before[at:min(at+contextLines, len(before))])
	return hunk
}

// compareWords cuts two texts into pieces. For texts that have little in common
// it returns none, since all would stand out.
func compareWords(before, after string) (pieces []Piece) {
	if before == "" || after == "" {
		return nil
	}
	a, b := splitWords(before), splitWords(after)
	at := 0
	keep := func(words []string) {
		if text := strings.Join(words, ""); text != "" {
			pieces = append(pieces, Piece{text, text})
		}
	}
	for _, c := range changes(a, b) {
		keep(a[at:c.Start])
		pieces = append(pieces, Piece{strings.Join(a[c.Start:c.End], ""), strings.Join(b[c.ReplStart:c.ReplEnd], "")})
		at = c.End
	}
	keep(a[at:])
	if keptSize(pieces) <= min(len(before), len(after))/4 {
		return nil
	}
	return pieces
}

// keptSize returns how many bytes did not change. The space between two removed
// words does not count: any two texts have that in common.
func keptSize(pieces []Piece) (size int) {
	spaces := 0 // since the last removed word, if nothing else was kept
	afterRemoved := false
	for _, p := range pieces {
		switch {
		case p.Before == "":
		case p.Before != p.After:
			spaces, afterRemoved = 0, true
		case afterRemoved && strings.TrimSpace(p.Before) == "":
			spaces += len(p.Before)
		default:
			size += spaces + len(p.Before)
			spaces, afterRemoved = 0, false
		}
	}
	return size + spaces
}

// splitWords cuts text into words and what stands between them. The address
// after an image is one word.
func splitWords(text string) (words []string) {
	for word, state := "", -1; text != ""; {
		if n := len(words); n > 1 && words[n-2] == "]" && strings.HasPrefix(text, "<http") {
			end := strings.IndexAny(text, " \n") // every line has its line feed
			end = cmp.Or(strings.IndexByte(text[:max(end, 0)], '>')+1, 1)
			word, text, state = text[:end], text[end:], -1
		} else {
			word, text, state = uniseg.FirstWordInString(text, state)
		}
		words = append(words, word)
	}
	return words
}

// WordCounts returns how many words were added and removed from one revision to
// another. A word here is whatever stands between spaces.
func WordCounts(from, to *Entry) (added, removed int) {
	return extent(changes(strings.Fields(from.DiffText()), strings.Fields(to.DiffText())))
}
