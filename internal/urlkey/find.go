// Package urlkey finds the keys in the address of a private feed, and masks them
// in any text. It does no I/O.
//
// A key is the value of a parameter that is named like token, key, auth, secret,
// password or signature. So is a part of the path or query that looks random: it
// has 12 characters or more, and is hexadecimal, a number of 20 digits, or has about
// five characters that belong to no word or number. The ids of channels and playlists
// are public, as is a path below /public/. In doubt it is a key.
package urlkey

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Keys are the keys of one feed, in the order in which they were found.
type Keys []key

type key struct {
	value string // as it is written in the address
	name  string // if set, the value could be any word, and is a key only as this parameter
}

var (
	keyName    = regexp.MustCompile(`(?i)token|secret|passw|credential|auth($|[^o]|ori)|key($|[^w])|^(sig|signature|pass|pw|pwd|jwt)$`)
	publicName = regexp.MustCompile(`(?i)^(channels?|playlists?|list|plc)(_?id)?$`) // did:plc: starts an account at Bluesky
	base64     = regexp.MustCompile(`^[A-Za-z0-9+/]+=+$`)
)

// runsOf returns the runs of ASCII letters, digits, hyphens and underscores in text.
func runsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r != '-' && r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
	})
}

// Of returns the keys that some addresses hold. The path of a file holds none.
func Of(addresses ...string) Keys { return Keys(nil).With(addresses...) }

// With returns k, followed by the further keys that some addresses hold.
func (k Keys) With(addresses ...string) Keys {
	k = slices.Clip(k)
	for _, address := range addresses {
		if !strings.HasPrefix(strings.ToLower(address), "file:") {
			k.scan(address, 0)
		}
	}
	return k
}

// scan takes all of an address for a key if it stands too deep within others.
func (k *Keys) scan(address string, depth int) {
	if depth > maxDepth && isDistinct(address) {
		k.add(key{value: address})
		return
	}
	address, _, _ = strings.Cut(address, "#")
	path, query, _ := strings.Cut(address, "?")
	if _, rest, hasHost := strings.Cut(path, "//"); hasHost {
		_, path, _ = strings.Cut(rest, "/")
	}
	if path = unescaped(path); !strings.HasPrefix(path, "public/") {
		before := ""
		for _, part := range runsOf(path) {
			if isRandom(part) && !publicName.MatchString(before) {
				k.add(key{value: part})
			}
			before = part
		}
	}
	for _, parameter := range strings.FieldsFunc(query, func(r rune) bool { return r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(parameter, "=")
		switch plain := unescaped(value); {
		case value == "":
			k.scan(name, depth+1)
		case publicName.MatchString(name):
		case keyName.MatchString(name) && !isDistinct(value):
			k.add(key{value, name})
		case keyName.MatchString(name), base64.MatchString(plain) && isRandom(plain):
			k.add(key{value: value})
		default:
			k.scan(plain, depth+1) // it may be an address itself, as for a proxy
		}
	}
}

// These bound the work that a redirect to a huge address can make.
const maxKeys, maxDepth = 32, 8

func (k *Keys) add(found key) {
	if len(*k) < maxKeys && !IsMasked(found.value) && !slices.Contains(*k, found) {
		*k = append(*k, found)
	}
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

var (
	hexadecimal = regexp.MustCompile(`^(?i:[0-9a-f-]*[a-f][0-9a-f-]*|\d{20,})$`)
	shortWord   = regexp.MustCompile(`^([A-Z]?[a-z]{0,4}|[A-Z]{0,5})\d*$`)
	slugWord    = regexp.MustCompile(`^[A-Z]?[a-z]+$`)
	piece       = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	syllables   = regexp.MustCompile(`(?i)^[^aeiouy]{0,4}([aeiouy]+[^aeiouy]{0,5})+$`)
	vowel       = regexp.MustCompile(`(?i)[aeiouy]`)
)

func isRandom(text string) bool {
	if len(text) < 12 {
		return false
	}
	odd, parts := 0, strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == '_' })
	for _, part := range parts {
		if shortWord.MatchString(part) || len(parts) > 3 && slugWord.MatchString(part) {
			continue
		}
		for _, p := range piece.FindAllString(part, -1) {
			if !isWordOrNumber(p) {
				odd += len(p) + 1
			}
		}
	}
	return odd >= 7 || hexadecimal.MatchString(text)
}

func isWordOrNumber(text string) bool {
	if text[0] <= '9' {
		return len(text) >= 4
	}
	isShouted := len(text) > 8 && text == strings.ToUpper(text)
	return len(text) >= 3 && len(text) <= 20 && !isShouted && syllables.MatchString(text) && len(text) <= 3*len(vowel.FindAllString(text, -1))+3
}

// isDistinct reports whether a key cannot be taken for a word or a number in a text.
func isDistinct(value string) bool {
	return len(value) >= 12 || len(value) >= 8 && strings.ContainsAny(value, "0123456789") && strings.Trim(value, "0123456789") != ""
}

// MayHold reports whether an address has room for a key that is not known.
func MayHold(address string) bool {
	_, rest, _ := strings.Cut(address, "//")
	_, path, _ := strings.Cut(rest, "/")
	return strings.ContainsAny(rest, "?=%") || slices.ContainsFunc(strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '.' }), isDistinct)
}
