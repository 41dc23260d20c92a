package fetch

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxRefreshDelay = 30        // seconds; a page that stays longer is meant to be read
	refreshWithin   = 256 << 10 // bytes from the start of a page

	// What a page that is larger than this has in <noscript> is a stand-in for
	// browsers without scripts, and the page itself is what was asked for.
	maxStub = 2 << 10
)

// refreshOf returns where a web page sends its reader by <meta http-equiv="refresh">,
// if it does, and whether at once. Any other document costs a look at its start.
func refreshOf(body []byte) (target string, instant bool) {
	if len(body) == 0 || bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("{")) {
		return "", false
	}
	z := html.NewTokenizer(bytes.NewReader(body[:min(len(body), refreshWithin)]))
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		name, _ := z.TagName()
		switch atom.Lookup(name) {
		case 0: // no HTML: a feed, whose items may hold anything
			return "", false
		case atom.Noscript:
			if len(body) <= maxStub {
				z.NextIsNotRawText()
			}
		case atom.Meta:
			if attrs := attributes(z); strings.EqualFold(strings.TrimSpace(attrs["http-equiv"]), "refresh") {
				return parseRefresh(attrs["content"])
			}
		}
	}
	return "", false
}

func attributes(z *html.Tokenizer) map[string]string {
	attrs := map[string]string{}
	for more := true; more; {
		var key, value []byte
		key, value, more = z.TagAttr()
		attrs[string(key)] = string(value)
	}
	return attrs
}

var refreshSyntax = regexp.MustCompile(`(?is)^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

// parseRefresh reads a value such as "0; url=/feed.xml".
func parseRefresh(content string) (target string, instant bool) {
	m := refreshSyntax.FindStringSubmatch(content)
	if m == nil {
		return "", false
	}
	delay, err := strconv.ParseFloat(m[1], 64)
	if err != nil || delay > maxRefreshDelay {
		return "", false
	}
	return strings.TrimSpace(m[2] + m[3] + m[4]), delay < 1
}
