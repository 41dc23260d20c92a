package feedsd

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/when"
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// The codecs of the plain values.
var (
	URL      = plain(readURL, verbatim[string])  // an address that can be polled, or nothing
	Name     = plain(readName, verbatim[string]) // of a feed's folder
	Line     = plain(readLine, verbatim[string]) // text, with one space between words
	Bool     = plain(readBool, strconv.FormatBool)
	Count    = numberFrom(1)
	Number   = numberFrom(0)
	Interval = plain(readInterval, formatInterval) // a length of time, or auto
	Period   = plain(readPeriod, formatInterval)   // a length of time, or 0 for none
)

// OneOf is the codec of a choice among words in lower case.
func OneOf[T ~string](words ...T) *Codec[T] {
	return plain(func(el Element) (T, error) {
		word := T(strings.ToLower(el.Text))
		if !slices.Contains(words, word) {
			return "", el.mustBe(enumerate(words, "or"))
		}
		return word, nil
	}, verbatim)
}

// plain returns the codec of an element that has no attributes.
func plain[T comparable](read func(Element) (T, error), format func(T) string) *Codec[T] {
	return &Codec[T]{Read: read, Write: func(value T) Element { return Element{Text: format(value)} }}
}

func verbatim[T ~string](value T) string { return string(value) }

func (el Element) mustBe(what string) error {
	return fmt.Errorf("<%s> must be %s, not %q", el.Name, what, el.Text)
}

func readURL(el Element) (string, error) {
	var err error
	switch {
	case el.Text == "":
	case fetch.IsFile(el.Text):
		_, err = fetch.FilePath(el.Text)
	case strings.HasPrefix(el.Text, "/"):
		err = errors.New("the URL must start with http:// or https://, or for a file with file:///")
	default:
		_, err = ParseURL(el.Text)
	}
	return el.Text, err
}

func readName(el Element) (string, error) {
	if el.Text == "" {
		return "", nil
	}
	return storefs.FeedName(el.Text), nil
}

func readLine(el Element) (string, error) { return strings.Join(strings.Fields(el.Text), " "), nil }

func readBool(el Element) (bool, error) {
	switch strings.ToLower(el.Text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, el.mustBe("true or false")
}

func numberFrom(least int) *Codec[int] {
	return plain(func(el Element) (int, error) {
		n, err := strconv.Atoi(el.Text)
		if err != nil || n < least {
			return 0, el.mustBe(fmt.Sprintf("a whole number from %d up, in digits alone", least))
		}
		return n, nil
	}, strconv.Itoa)
}

func readInterval(el Element) (time.Duration, error) {
	if strings.EqualFold(el.Text, "auto") {
		return schedule.Auto, nil
	}
	return when.ParseInterval(el.Text)
}

var noTime = regexp.MustCompile(`(?i)^(0+ *[smhdw]?|false|no|off)$`)

func readPeriod(el Element) (time.Duration, error) {
	if noTime.MatchString(el.Text) {
		return 0, nil
	}
	return when.ParseInterval(el.Text)
}

// formatInterval writes d as a person would: "1h30m" for "1h30m0s".
func formatInterval(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d == 0:
		return "0"
	case d == schedule.Auto:
		return "auto"
	case d%day == 0:
		return strconv.Itoa(int(d/day)) + "d"
	case d%time.Hour == 0:
		return strings.TrimSuffix(d.String(), "0m0s")
	case d%time.Minute == 0:
		return strings.TrimSuffix(d.String(), "0s")
	}
	return d.String()
}

// ParseURL checks an address on the web. Its errors never repeat
// a password.
func ParseURL(address string) (*url.URL, error) {
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	if scheme != "http" && scheme != "https" {
		return nil, errors.New("the URL must start with http:// or https://")
	}
	u, err := url.Parse(address)
	switch {
	case err != nil && strings.Contains(address, "@"):
		// The parser quotes what it stumbled over, and that may be the password.
		return nil, errors.New("the URL is not valid: percent-encode any space, /, ?, # or % in its user and password")
	case err != nil:
		return nil, fmt.Errorf("the URL is not valid: %w", errors.Unwrap(err))
	case mayHidePassword(address, u.Hostname()):
		return nil, errors.New("it is unclear where the URL's host starts: percent-encode any /, ? or # in its password, and write an @ after the host as %40")
	case u.Hostname() == "":
		return nil, errors.New("the URL has no host")
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil {
		return nil, errors.New("the URL has a port above 65535")
	}
	return u, nil
}

// mayHidePassword reports whether an address could be one whose password holds a
// bare /, ? or #. In "https://ann:12/34@example.org", a parser sees the host
// ann and a path, which is no secret.
func mayHidePassword(address, host string) bool {
	_, authority, rest := splitAddress(address)
	if _, err := netip.ParseAddr(host); err == nil || strings.EqualFold(host, "localhost") {
		return false
	}
	if strings.Contains(host, ".") {
		rest = strings.ReplaceAll(rest, "/@", "") // the way that many sites name an account
	}
	return strings.Contains(authority, ":") && strings.Contains(rest, "@")
}

// splitAddress cuts an address into "https://", "ann:pw@host:port" and the rest.
func splitAddress(address string) (scheme, authority, rest string) {
	_, authority, _ = strings.Cut(address, "://")
	scheme = strings.TrimSuffix(address, authority)
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority, rest = authority[:end], authority[end:]
	}
	return scheme, authority, rest
}

// WithoutUser returns an address as it was written, less its user and password.
func WithoutUser(address string) string {
	scheme, authority, rest := splitAddress(address)
	return scheme + authority[strings.LastIndexByte(authority, '@')+1:] + rest
}

// SameURL reports whether two addresses are spellings of one.
func SameURL(a, b string) bool { return urlKey(a) == urlKey(b) }

// urlKey returns a string that is the same for all spellings of an address,
// with or without a user and password, and by http or https.
func urlKey(address string) string {
	if file, err := fetch.FilePath(address); err == nil {
		return "file:" + filepath.Clean(file)
	}
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	usualPort := ":80"
	if u.Scheme == "https" {
		usualPort = ":443"
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	u.Path = cmp.Or(u.Path, "/")
	u.RawQuery = fetch.EscapeQuery(u.RawQuery)
	u.Scheme, u.User, u.Fragment = "", nil, ""
	return u.String()
}

// Pattern is a regular expression.
var Pattern = &Codec[*regexp.Regexp]{Read: readPattern, Write: patternElement}

func readPattern(el Element) (*regexp.Regexp, error) {
	if el.Text == "" {
		return nil, fmt.Errorf("<%s> has no pattern", el.Name)
	}
	pattern, err := regexp.Compile(PlainSpaces(el.Text))
	if err != nil {
		return nil, fmt.Errorf("<%s> has a bad pattern: %w", el.Name, err)
	}
	return pattern, nil
}

// PlainSpaces puts a space for each no-break space and the like. They look the same,
// so a pattern must not tell them apart.
func PlainSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, text)
}

func patternElement(pattern *regexp.Regexp) Element {
	if pattern == nil {
		return Element{}
	}
	text := pattern.String()
	if text != strings.TrimSpace(text) {
		text = "(?:" + text + ")" // or its spaces would be read as padding
	}
	return Element{Text: text}
}
