package urlkey

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The masks are HIDDEN-KEY, HIDDEN-2-KEY and so on. They need no escaping anywhere,
// and stored entries hold them, so they are part of the format.
const maskStart, maskEnd = "HIDDEN-", "KEY"

func mask(i int) string {
	if i == 0 {
		return maskStart + maskEnd
	}
	return maskStart + strconv.Itoa(i+1) + "-" + maskEnd
}

// IsMasked reports whether a text holds a mask.
func IsMasked(text string) bool {
	_, rest, found := strings.Cut(text, maskStart)
	return found && strings.Contains(rest, maskEnd)
}

// Masked returns an address with its own keys masked.
func Masked(address string) string { return Of(address).Mask(address) }

// Mask replaces each key in a text, however much of it is percent-encoded. The
// longest go first, since one may hold another.
func (k Keys) Mask(text string) string {
	for _, key := range slices.SortedStableFunc(slices.Values(k), func(a, b key) int { return len(b.value) - len(a.value) }) {
		masked := mask(slices.Index(k, key))
		if key.name == "" {
			text = strings.ReplaceAll(text, key.value, masked) // also behind a stray percent sign
		}
		text = key.replace(text, masked)
	}
	return text
}

// replace replaces each spelling of k. If k has a name, that must precede it, and no letter or digit follow.
func (k key) replace(text, masked string) string {
	name := ""
	if k.name != "" {
		name, _ = decoded(k.name + "=")
	}
	value, _ := decoded(k.value)
	plain, offset := decoded(text)
	var out strings.Builder
	copied := 0
	for end := 0; ; {
		i := strings.Index(plain[end:], name+value)
		if i < 0 {
			break
		}
		end += i + len(name) + len(value)
		if name == "" || end == len(plain) || plain[end] == '-' || len(runsOf(plain[end:end+1])) == 0 {
			out.WriteString(text[copied:offset(end-len(value))] + masked)
			copied = offset(end)
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// decoded undoes all layers of percent-encoding, and reads a plus as the space that it
// may be. offset tells where a place in the result is in text.
func decoded(text string) (_ string, offset func(int) int) {
	if !strings.Contains(text, "%") {
		return strings.ReplaceAll(text, "+", " "), func(i int) int { return i }
	}
	plain, offsets := make([]byte, 0, len(text)), make([]int32, 0, len(text)+1)
	for i := range len(text) {
		plain, offsets = append(plain, text[i]), append(offsets, int32(i))
		for n := len(plain); n >= 3 && plain[n-3] == '%'; n -= 2 {
			c, err := strconv.ParseUint(string(plain[n-2:]), 16, 8)
			if err != nil {
				break
			}
			plain, offsets = append(plain[:n-3], byte(c)), offsets[:n-2]
		}
	}
	offsets = append(offsets, int32(len(text)))
	return strings.ReplaceAll(string(plain), "+", " "), func(i int) int { return int(offsets[i]) }
}

// In reports whether a text holds one of the keys.
func (k Keys) In(text string) bool { return k.Mask(text) != text }

// Unmask puts each key in the place of its mask. After a key was renewed, that
// gives the text as the publisher would send it today.
func (k Keys) Unmask(text string) string {
	for i := 0; i < len(k) && IsMasked(text); i++ {
		text = strings.ReplaceAll(text, mask(i), k[i].value)
	}
	return text
}

// Defuse respells an address that only looks masked. Otherwise whoever can get a
// link into a feed could have Unmask put the key in it.
func Defuse(address string) string {
	if !IsMasked(address) {
		return address
	}
	return strings.ReplaceAll(address, maskStart, strings.ReplaceAll(maskStart, "-", "%2D"))
}

// Hash tells one set of keys from another, and is too short to tell the keys.
// It is empty if there are none.
func (k Keys) Hash() string {
	if len(k) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, key := range k {
		fmt.Fprintln(hash, key.value)
	}
	return fmt.Sprintf("%.3x", hash.Sum(nil))
}

// SameButForKeys reports whether old is an address with other keys in the places of k.
func (k Keys) SameButForKeys(address, old string) bool {
	now, then := runsOf(address), runsOf(old)
	return k.In(address) && slices.EqualFunc(now, then, func(a, b string) bool { return a == b || k.In(a) })
}
