// Package withdrawal decides whether a publisher was seen to take a post down.
// It does no I/O.
//
// An item is unlisted if it was in the feed's last listing and is not in this one,
// and all of these hold:
//
//   - At least five items remain that are older, by the dates that they have now.
//   - The recent listings, up to ten, were in order of date, in either direction.
//     Items with no date are passed over, and a repeated listing counts once.
//   - The feed has no habit of dropping items in this way, as a changing selection
//     has, however it is sorted. A listing that is the third within ten to drop some
//     withdraws nothing for ten listings. Each further one adds ten, up to fifty.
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
	"math/bits"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	olderItems     = 5
	recentListings = 10
	habit          = 3 // so many recent listings that drop items are no accident
	longestDoubt   = 5 * recentListings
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
	Disorder int    `json:"disorder,omitempty"` // for how many listings, with this one, nothing is withdrawn
	Drops    uint16 `json:"drops,omitempty"`    // a bit for each recent listing that dropped items; the lowest is this one
}

// Next returns the listing that follows l, and the keys of the items that it withdraws.
// It asks for the words of an item only where the dates leave it open.
func (l Listing) Next(items []Item, words func(key uint32) (title, body string)) (next Listing, unlisted []uint32) {
	next = Listing{Packed: make([]byte, 0, 8*len(items)), Disorder: max(l.Disorder-1, 0), Drops: l.Drops << 1 % (1 << recentListings)}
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
		return l, nil
	}
	rising := slices.IsSorted(dates)
	slices.Reverse(dates)
	if !rising && !slices.IsSorted(dates) {
		next.Disorder = max(next.Disorder, recentListings)
	}
	dropped, fresh := changes(l, next)
	if next.Disorder == 0 && len(dropped) > 0 {
		dropped = notReissued(dropped, fresh, words)
	}
	if len(dropped) > 0 {
		next.Drops |= 1
		if bits.OnesCount16(next.Drops) >= habit {
			next.Disorder = min(next.Disorder+recentListings, longestDoubt)
		}
	}
	if next.Disorder > 0 {
		return next, nil
	}
	return next, dropped
}

// Dates returns the date of each key in seconds, or 0 if it has none.
func (l Listing) Dates() map[uint32]uint32 {
	dates := make(map[uint32]uint32, len(l.Packed)/8)
	for rest := l.Packed; len(rest) >= 8; rest = rest[8:] {
		dates[binary.BigEndian.Uint32(rest)] = binary.BigEndian.Uint32(rest[4:])
	}
	return dates
}

// changes returns the keys that were dropped, as far as dates can tell, and the new ones.
func changes(last, this Listing) (dropped, fresh []uint32) {
	before, now := last.Dates(), this.Dates()
	var remaining []uint32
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
			dropped = append(dropped, key)
		}
	}
	slices.Sort(dropped)
	return dropped, fresh
}

// notReissued returns the dropped items that no fresh one resembles.
func notReissued(dropped, fresh []uint32, words func(key uint32) (title, body string)) []uint32 {
	if len(dropped)*len(fresh) > maxComparisons {
		return nil
	}
	var news []likeness
	for _, key := range fresh {
		news = append(news, likenessOf(words(key)))
	}
	return slices.DeleteFunc(dropped, func(key uint32) bool {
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
