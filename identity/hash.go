package identity

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// Every hash in this file is part of the format: stored trees hold them, and a
// change here would revise or duplicate entries that nobody touched.

// ID returns the id of the entry that a value identifies within a feed.
func ID(feed string, basis entry.Basis, value string) string {
	return spelt(sha256.Sum256(append(appendFields(make([]byte, 0, 256), feed, string(basis)), value...)))
}

// TextHash returns the hash of an item's title and body. It leaves out the
// parts of addresses that servers change from one request to the next.
func TextHash(title string, body entry.Body) string {
	return hashOf(title, hashBody(body, steadyURL))
}

// ContentHash returns the hash of all that counts as an edit: the item's link,
// authors and enclosures, and the title and body that textHash stands for.
func ContentHash(it entry.Item, textHash string) string {
	fields := []string{textHash, withoutTokens(it.Link), strconv.Itoa(len(it.Authors))}
	fields = append(fields, it.Authors...)
	for _, file := range it.Enclosures {
		fields = append(fields, withoutQuery(file.URL), file.Type)
	}
	return hashOf(fields...)
}

func hashOf(fields ...string) string {
	return spelt(sha256.Sum256(appendFields(make([]byte, 0, 512), fields...)))
}

// hashBody hashes a body, with each address as address gives it.
func hashBody(body entry.Body, address func(*entry.Node) string) string {
	hash, fields := sha256.New(), make([]byte, 0, 1024)
	for n := range body.All() {
		fields = appendFields(fields[:0], n.Kind.String(), strconv.Itoa(len(n.Children)), n.Text)
		switch n.Kind {
		case entry.Link, entry.Image, entry.Embed:
			fields = appendFields(fields, address(n), n.Title)
		case entry.Heading:
			fields = appendFields(fields, strconv.Itoa(int(n.Level)))
		case entry.List:
			fields = appendFields(fields, strconv.FormatBool(n.Ordered), strconv.Itoa(int(n.Offset)))
		case entry.CodeBlock:
			fields = appendFields(fields, n.Language)
		case entry.Cell:
			fields = appendFields(fields, strconv.FormatBool(n.Header))
		}
		hash.Write(fields)
	}
	return spelt([sha256.Size]byte(hash.Sum(nil)))
}

// appendFields ends each with a NUL, which no document can hold.
func appendFields(data []byte, fields ...string) []byte {
	for _, field := range fields {
		data = append(append(data, field...), 0)
	}
	return data
}

func spelt(sum [sha256.Size]byte) string {
	return string(hex.AppendEncode(append(make([]byte, 0, 80), "sha256:"...), sum[:]))
}

func exactURL(n *entry.Node) string { return n.URL }

func steadyURL(n *entry.Node) string {
	if n.Kind == entry.Image {
		return withoutQuery(n.URL)
	}
	return withoutTokens(n.URL)
}

func withoutQuery(url string) string {
	return withoutParameters(url, func(string) bool { return true })
}

func withoutTokens(url string) string {
	return withoutParameters(url, func(parameter string) bool {
		switch name, _, _ := strings.Cut(parameter, "="); strings.ToLower(name) {
		case "token", "sig", "signature", "expires", "nonce":
			return true
		}
		return false
	})
}

func withoutParameters(url string, drop func(parameter string) bool) string {
	address, _, _ := strings.Cut(url, "#")
	path, query, hasQuery := strings.Cut(address, "?")
	if !hasQuery {
		return url
	}
	if kept := slices.DeleteFunc(strings.Split(query, "&"), drop); len(kept) > 0 {
		path += "?" + strings.Join(kept, "&")
	}
	return path + url[len(address):]
}
