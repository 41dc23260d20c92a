package urlkey

import (
	"crypto/sha256"
	"fmt"
	"net/url"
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

// Mask replaces each key in a text, whether it is percent-encoded or not.
func (k Keys) Mask(text string) string {
	for i, key := range k {
		plain := unescaped(key.value)
		for _, spelling := range slices.Compact([]string{key.value, plain, url.QueryEscape(plain), url.QueryEscape(key.value)}) {
			if !strings.Contains(text, spelling) {
				continue
			}
			if key.name == "" {
				text = strings.ReplaceAll(text, spelling, mask(i))
				continue
			}
			for _, before := range []string{key.name + "=", key.name + "%3D", key.name + "%3d"} {
				text = replaceWhole(text, before+spelling, before+mask(i))
			}
		}
	}
	return text
}

// replaceWhole replaces old where no letter or digit follows it.
func replaceWhole(text, old, new string) string {
	parts := strings.Split(text, old)
	for i := 1; i < len(parts); i++ {
		if next := parts[i]; next != "" && next[0] != '-' && run.MatchString(next[:1]) {
			parts[i] = old + next
		} else {
			parts[i] = new + next
		}
	}
	return strings.Join(parts, "")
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
	now, then := run.FindAllString(address, -1), run.FindAllString(old, -1)
	return k.In(address) && slices.EqualFunc(now, then, func(a, b string) bool { return a == b || k.In(a) })
}
