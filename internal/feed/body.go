package feed

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/entry"
)

// footerSize is how many bytes of letters a generator may add to a summary, as with
// "The post … appeared first on …".
const footerSize = 100

// fullestBody maps the first text that is not empty, or a later one that holds
// its words and says more. Long show notes follow a text that they do not hold.
func fullestBody(contents, summaries []text, base string) (body entry.Body, origin entry.Origin, degraded bool) {
	origin = entry.OriginNone
	var chosen entry.Body // body, less the pictures that it has taken over
	for i, t := range slices.Concat(contents, summaries) {
		if hasLetters(chosen, len(t.src)) {
			continue // too short to say more, so not worth mapping
		}
		next, nextDegraded := t.body(base)
		if len(next) == 0 {
			continue
		}
		nextOrigin := entry.OriginSummary
		if i < len(contents) {
			nextOrigin = entry.OriginContent
		}
		if len(body) == 0 {
			body, origin, degraded, chosen = next, nextOrigin, nextDegraded, next
		} else if said, says := wordingOf(chosen), wordingOf(next); said.givesWayTo(says, origin != nextOrigin) {
			body = append(picturesOnlyIn(body, next, said.letters == ""), next...)
			origin, degraded, chosen = nextOrigin, nextDegraded, next
		} else if t.isShowNotes && len(says.letters) > 2*len(said.letters)+footerSize {
			return append(body, next...), origin, degraded || nextDegraded
		}
	}
	return body, origin, degraded
}

// A wording is what a body says, apart from its captions.
type wording struct {
	letters  string // and digits, in lower case
	opening  string // those before the ellipsis of a teaser, else all
	isTeaser bool
	hasLinks bool
}

// teaserEnd matches an ellipsis, and what may invite the reader to go on.
var teaserEnd = regexp.MustCompile(`(?:\.\.\.|…)[^.…]{0,20}$`)

func wordingOf(body entry.Body) (w wording) {
	body = slices.DeleteFunc(slices.Clone(body), func(n entry.Node) bool { return n.Kind == entry.Caption })
	words := body.PlainText()
	end := teaserEnd.FindString(words[max(0, len(words)-100):])
	w.letters, w.isTeaser = lettersOf(words), end != ""
	w.opening = strings.TrimSuffix(w.letters, lettersOf(end))
	for n := range body.All() {
		w.hasLinks = w.hasLinks || n.Kind == entry.Link
	}
	return w
}

// hasLetters reports whether the wording of a body has so many bytes of letters.
// It reads no further than it must, since most bodies are far longer than their summary.
func hasLetters(body entry.Body, size int) bool {
	for i := 0; i < len(body) && size > 0; i++ {
		if body[i].Kind != entry.Caption {
			size -= len(lettersOf(body[i : i+1].PlainText()))
		}
	}
	return size <= 0
}

func lettersOf(words string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, words)
}

// givesWayTo reports whether other holds w, and adds enough to it. That takes more
// if links may be lost, or if the feed ranks other lower, as a summary.
func (w wording) givesWayTo(other wording, isRankedLower bool) bool {
	enough := len(w.letters)
	if enough > 0 && (isRankedLower || w.hasLinks && !other.hasLinks && !w.isTeaser) {
		enough += max(enough/2, footerSize)
	}
	return len(other.letters) > enough && strings.Contains(other.letters, w.opening)
}

// picturesOnlyIn returns the pictures and players of body that other lacks. If body has
// no words and other has none of them, that is all of it, with its links and captions.
func picturesOnlyIn(body, other entry.Body, isWordless bool) (pictures entry.Body) {
	shown := map[string]bool{}
	for n := range other.All() {
		shown[n.URL] = shown[n.URL] || n.Kind != entry.Link
	}
	isShared := false
	for n := range body.All() {
		switch {
		case n.Kind != entry.Image && n.Kind != entry.Embed:
		case shown[n.URL]:
			isShared = true
		case n.Kind == entry.Image:
			pictures = append(pictures, entry.Node{Kind: entry.Paragraph, Children: []entry.Node{*n}})
		default:
			pictures = append(pictures, *n)
		}
	}
	if isWordless && !isShared {
		return body
	}
	return pictures
}
