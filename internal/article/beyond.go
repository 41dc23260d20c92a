package article

import (
	"index/suffixarray"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/lazy"
)

var (
	// sentenceEnd leaves out the point of 3.1 or example.org, but not that of
	// two paragraphs which a feed ran together.
	sentenceEnd = lazy.Regexp(`\n|[。！？]+|(?:…|\.\.\.+)[\])]?|[.!?]+["”’')]*(?:\s|(\p{Lu}))`)

	// readMore matches the key of a sentence that only leads to the page.
	readMore = lazy.Regexp(`^(?:continuereading|(?:readmore|readon|readtherest|more|weiterlesen|lirelasuite|leermás|続きを読む)$)`)
)

// beyond returns what a feed's body says that known does not, wherever the feed
// cut it off. A block that is all new keeps its markup. Of one that is partly
// known, the new sentences are left as plain text.
func beyond(body, known entry.Body) (rest entry.Body) {
	const longKey = 20 // a shorter one may occur anywhere by chance
	if len(body) == 0 {
		return nil
	}
	isSentence, text := map[string]bool{}, []byte("^")
	for _, sentence := range sentences(known.PlainText()) {
		key := keyOf(sentence)
		isSentence[key], text = true, append(text, key...)
	}
	index := suffixarray.New(text)

	lead := "^" // the key of the sentence before, if that is known
	for _, block := range body {
		var fresh []string
		isWhole := true
		for _, sentence := range sentences(entry.Body{block}.PlainText()) {
			key := keyOf(sentence)
			sought := key
			if len(key) < longKey {
				sought = lead + key
			}
			switch {
			case key == "":
			case readMore().MatchString(key):
				isWhole = false
			case isSentence[key] || len(index.Lookup([]byte(sought), 1)) > 0:
				isWhole, lead = false, key[max(0, len(key)-longKey):]
			default:
				fresh, lead = append(fresh, sentence), "^"
			}
		}
		switch {
		case len(fresh) == 0:
		case isWhole:
			rest = append(rest, block)
		default:
			rest = append(rest, entry.Node{Kind: entry.Paragraph, Children: []entry.Node{{Text: strings.Join(fresh, " ")}}})
		}
	}
	return rest
}

func sentences(text string) (list []string) {
	start := 0
	for _, at := range sentenceEnd().FindAllStringSubmatchIndex(text, -1) {
		end := at[1]
		if at[2] >= 0 {
			end = at[2]
		}
		list, start = append(list, strings.TrimSpace(text[start:end])), end
	}
	return append(list, strings.TrimSpace(text[start:]))
}

// keyOf returns the letters and numbers of a text, in lower case. A space ends
// each number, so that 5 is not the start of 50.
func keyOf(text string) string {
	var key strings.Builder
	inNumber := false
	for _, r := range text + " " {
		if inNumber && !unicode.IsDigit(r) {
			key.WriteByte(' ')
		}
		inNumber = unicode.IsDigit(r)
		if inNumber || unicode.IsLetter(r) {
			key.WriteRune(unicode.ToLower(r))
		}
	}
	return key.String()
}
