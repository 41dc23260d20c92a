// Package withdrawal decides whether a publisher was seen to take a post down.
// It does no I/O.
//
// An item is unlisted if it was in the feed's last listing and is not in this one,
// and all of these hold:
//
//   - At least five items remain that are older, by the dates that they have now.
//   - The recent listings, up to ten, were in order of date, in either direction.
//     Items with no date are passed over, and a repeated listing counts once.
//   - No new item has its date, nearly its title, or its opening. Titles are near if
//     they share 70% of their pairs of letters, or one holds nearly all of the other.
//     An opening is the first 80 letters and digits.
//
// A page is gone if it answers 404 or 410 at two looks in a row, unless
// [MostAreMissing].
package withdrawal

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	olderItems     = 5
	recentListings = 10
	openingLength  = 80
	maxComparisons = 1 << 18 // a feed that changes more at once was rebuilt
)

// An Item is one item of a listing.
type Item struct {
	Key  uint32    // the same in every listing
	Date time.Time // as this listing has it; zero if it has none
}

// A Listing is what is remembered of the items that a feed last had. The zero
// Listing is that of a feed of which nothing is known.
type Listing struct {
	Packed   []byte `json:"items,omitempty"`    // four bytes of key and four of date for each
	Disorder int    `json:"disorder,omitempty"` // for how many listings, with this one, one out of order is recent
}

// Next returns the listing that follows l.
func (l Listing) Next(items []Item) Listing {
	next := Listing{Packed: make([]byte, 0, 8*len(items)), Disorder: max(l.Disorder-1, 0)}
	var dates []uint32
	for _, it := range items {
		var date uint32
		if seconds := it.Date.Unix(); seconds > 0 && seconds <= math.MaxUint32 {
			date = uint32(seconds)
			dates = append(dates, date)
		}
		next.Packed = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(next.Packed, it.Key), date)
	}
	if bytes.Equal(next.Packed, l.Packed) {
		return l
	}
	rising := slices.IsSorted(dates)
	slices.Reverse(dates)
	if !rising && !slices.IsSorted(dates) {
		next.Disorder = recentListings
	}
	return next
}

// Dates returns the date of each key in seconds, or 0 if it has none.
func (l Listing) Dates() map[uint32]uint32 {
	dates := make(map[uint32]uint32, len(l.Packed)/8)
	for rest := l.Packed; len(rest) >= 8; rest = rest[8:] {
		dates[binary.BigEndian.Uint32(rest)] = binary.BigEndian.Uint32(rest[4:])
	}
	return dates
}

// Unlisted returns the keys of the items that were withdrawn between two listings.
// It asks for the words of an item only where the dates leave it open.
func Unlisted(last, this Listing, words func(key uint32) (title, body string)) []uint32 {
	if this.Disorder > 0 {
		return nil
	}
	before, now := last.Dates(), this.Dates()
	var remaining, fresh, vanished []uint32
	freshDates := map[uint32]bool{}
	for key, date := range now {
		if _, remains := before[key]; !remains {
			fresh, freshDates[date] = append(fresh, key), true
		} else if date != 0 {
			remaining = append(remaining, date)
		}
	}
	slices.Sort(remaining)
	for key, date := range before {
		older, _ := slices.BinarySearch(remaining, date)
		if _, remains := now[key]; !remains && older >= olderItems && !freshDates[date] {
			vanished = append(vanished, key)
		}
	}
	if len(vanished) == 0 || len(vanished)*len(fresh) > maxComparisons {
		return nil
	}
	var news []likeness
	for _, key := range fresh {
		news = append(news, likenessOf(words(key)))
	}
	slices.Sort(vanished)
	return slices.DeleteFunc(vanished, func(key uint32) bool {
		return slices.ContainsFunc(news, likenessOf(words(key)).resembles)
	})
}

// A likeness is what a post keeps when it is issued again.
type likeness struct {
	pairs   map[[2]rune]bool // of neighbouring letters in its title
	opening string
}

func likenessOf(title, body string) likeness {
	l := likeness{pairs: map[[2]rune]bool{}, opening: string(letters(body, openingLength))}
	var previous rune
	for _, r := range letters(title, 200) {
		l.pairs[[2]rune{previous, r}], previous = true, r
	}
	return l
}

// letters returns the first n letters and digits of a text, in lower case.
func letters(text string, n int) (first []rune) {
	for _, r := range text {
		if len(first) == n {
			break
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			first = append(first, unicode.ToLower(r))
		}
	}
	return first
}

func (a likeness) resembles(b likeness) bool {
	shared := 0
	for pair := range a.pairs {
		if b.pairs[pair] {
			shared++
		}
	}
	fewer := min(len(a.pairs), len(b.pairs))
	nearTitle := shared > 0 && 20*shared >= 7*(len(a.pairs)+len(b.pairs)) || fewer >= 10 && 10*shared >= 9*fewer
	short, long := min(a.opening, b.opening), max(a.opening, b.opening) // a prefix sorts first
	return nearTitle || short != "" && short == long || len(short) >= openingLength/2 && strings.HasPrefix(long, short)
}

// MostAreMissing reports whether missing pages say more of their site than of their
// posts. Three or more are measured against the pages that were looked at, and
// fewer against all the feed's entries, since they may be all that is watched.
func MostAreMissing(missing, looked, entries int) bool {
	return 2*missing > looked && (missing >= 3 || 2*missing > entries)
}
