package feedsd

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/storefs"
)

// Expect announces a call of [Registry.FreeName], so that the first of several
// feeds of a host is named like the others.
func (r *Registry) Expect(address, hint string) {
	if u, err := ParseURL(address); err == nil && !isUsable(hint) {
		r.expected[hostName(u)]++
	}
}

// FreeName returns the name that a valid address had in the store before, or else
// one that is not in use. That is made from hint, or from the file's name, or from the
// host and, if other feeds would have that name too, the rest of the address.
func (r *Registry) FreeName(address, hint string) string {
	keys := urlkey.Of(address)
	if name := r.former[urlKey(keys.Mask(address))+keys.Hash()]; name != "" && r.claimed[name] == "" {
		return name
	}
	if isUsable(hint) {
		return r.numbered(storefs.Slug(keys.Mask(hint)))
	}
	if file, err := fetch.FilePath(address); err == nil {
		return r.numbered(storefs.FeedName(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))))
	}
	u, _ := ParseURL(address)
	name := hostName(u)
	if r.isTaken(name) || r.expected[name] > 1 {
		name = qualified(name, tellingWords(u, keys))
	}
	return r.numbered(name)
}

func isUsable(hint string) bool { return storefs.Slug(hint) != storefs.Slug("") }

func (r *Registry) isTaken(name string) bool { return r.claimed[name] != "" || r.stored[name] }

func hostName(u *url.URL) string {
	return storefs.FeedName(strings.TrimPrefix(strings.ToLower(u.Hostname()), "www."))
}

var (
	secret     = regexp.MustCompile(`HIDDEN-(\d+-)?KEY|//[^/]*@`) // a key's mask, or the password of an address within the address
	commonWord = regexp.MustCompile(`^(feeds?|rss2?|atom|rdf|xml|json|index|default|php|aspx?|html?|https?|www)$`)
)

// tellingWords returns the words of an address's path and of the values in its
// query, without its keys and the words that any feed's address may have.
func tellingWords(u *url.URL, keys urlkey.Keys) (words []string) {
	parts := []string{u.EscapedPath()}
	for parameter := range strings.FieldsFuncSeq(keys.Mask(u.RawQuery), func(r rune) bool { return r == '&' || r == ';' }) {
		parts = append(parts, parameter[strings.Index(parameter, "=")+1:])
	}
	for _, part := range parts {
		plain, _ := url.PathUnescape(part)
		for piece := range strings.SplitSeq(secret.ReplaceAllString(keys.Mask(plain), "/"), "/") {
			if isUsable(piece) {
				words = append(words, strings.Split(storefs.Slug(piece), "-")...)
			}
		}
	}
	return slices.DeleteFunc(words, commonWord.MatchString)
}

// qualified adds words to a host's name. Where not all fit, the last tell the most.
func qualified(host string, words []string) string {
	words = words[max(0, len(words)-30):]
	for i := range words {
		name := host + "-" + strings.Join(words[i:], "-")
		valid := storefs.FeedName(name)
		if valid == name || valid == strings.ReplaceAll(name, ".", "-") || i == len(words)-1 {
			return valid
		}
	}
	return host
}

// numbered returns name, or if that is in use, name-2, name-3 and so on.
func (r *Registry) numbered(name string) string {
	stem := fmt.Sprintf("%.40s", name) // a slug of full length has no room for a number
	for r.isTaken(name) {
		r.suffix[stem] = max(r.suffix[stem], 1) + 1
		name = storefs.FeedName(strings.TrimRight(stem, "-") + "-" + strconv.Itoa(r.suffix[stem]))
	}
	return name
}
