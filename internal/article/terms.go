package article

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/lazy"
)

var bareAddress = lazy.Regexp(`https?://[!-~]+`)

// plain returns the words of a body in lower case, less the addresses among them.
func plain(body entry.Body) string {
	return bareAddress().ReplaceAllString(strings.ToLower(body.PlainText()), "")
}

// proseOf returns text without its short lines, such as "Points: 12".
func proseOf(text string) string {
	const shortestSentence = 20
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return sizeOf(line) < shortestSentence })
	return strings.Join(lines, "\n")
}

// sizeOf counts letters. A sign of a script with no spaces says as much as two.
func sizeOf(text string) (size int) {
	for _, r := range text {
		if isUnspaced(r) {
			size += 2
		} else if unicode.IsLetter(r) {
			size++
		}
	}
	return size
}

// isUnspaced reports whether r is of a script in which spaces do not part the words.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// terms are what a text is about: the stems of its longer words, and the pairs
// of signs where it has no spaces.
type terms map[string]bool

var commonWords = strings.Fields("about after also been from have here into more only over some than that their them then there these they this were what when which will with would your")

func termsOf(text string) terms {
	const shortestWord, stem = 4, 5
	found := terms{}
	for _, word := range wordsOf(text) {
		runes := []rune(word)
		if slices.ContainsFunc(runes, isUnspaced) {
			for i := 1; i < len(runes); i++ {
				if isEnding := unicode.Is(unicode.Hiragana, runes[i]); !isEnding {
					found[string(runes[i-1:i+1])] = true
				}
			}
		} else if len(runes) >= shortestWord && !slices.Contains(commonWords, word) {
			found[strings.TrimSuffix(string(runes[:min(len(runes), stem)]), "s")] = true
		}
	}
	return found
}

// shareIn returns how many of the terms others has, from 0 to 1.
func (t terms) shareIn(others terms) float64 {
	shared := 0
	for term := range t {
		if others[term] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(t), 1))
}
