package feed

import (
	"bytes"
	"fmt"
	"strings"
)

// repairJSON returns the object that src starts with, and holds it to the
// limits. It mends what templates get wrong: control characters, a backslash
// that escapes nothing, and a comma before a closing bracket.
func repairJSON(src string) ([]byte, error) {
	out := make([]byte, 0, len(src))
	var commas []int // in each open object or array
	allCommas := 0
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '"':
			from := i
			if out, i = appendJSONString(out, src, i); !mayFollowString(src[min(i+1, len(src)):]) {
				return nil, fmt.Errorf("%w: the JSON has a quotation mark that is not escaped, or lacks a comma, at %s", ErrNotAFeed, excerpt(src[max(from, i-40):]))
			}
		case '{', '[':
			if out, commas = append(out, c), append(commas, 0); len(commas) > maxDepth {
				return nil, errTooDeep
			}
		case '}', ']':
			out = append(bytes.TrimSuffix(out, []byte(",")), c)
			if commas = commas[:len(commas)-1]; len(commas) == 0 {
				return out, nil
			}
		case ',':
			out = append(out, c)
			if commas[len(commas)-1]++; commas[len(commas)-1] >= maxItems {
				return nil, errTooManyItems
			}
			if allCommas++; allCommas >= maxValues {
				return nil, errTooManyValues
			}
		default:
			if c > ' ' {
				out = append(out, c)
			}
		}
	}
	return nil, errCutOff
}

// appendJSONString appends the string that opens at src[i], and returns where it closes.
func appendJSONString(out []byte, src string, i int) ([]byte, int) {
	out = append(out, '"')
	for i++; i < len(src) && src[i] != '"'; i++ {
		switch c := src[i]; {
		case c < ' ':
			if n := strings.IndexByte("\t\n\r", c); n >= 0 {
				out = append(out, '\\', "tnr"[n])
			}
		case c != '\\':
			out = append(out, c)
		case isEscape(src[i+1:]):
			i++
			out = append(out, c, src[i])
		case !strings.HasPrefix(src[i+1:], "'"):
			out = append(out, c, c)
		}
	}
	return append(out, '"'), i
}

// mayFollowString reports whether JSON can go on with s after a string.
func mayFollowString(s string) bool {
	s = strings.TrimLeftFunc(s, func(r rune) bool { return r <= ' ' })
	return s == "" || strings.IndexByte(",:]}", s[0]) >= 0
}

// isEscape reports whether s may follow a backslash.
func isEscape(s string) bool {
	if len(s) >= 5 && s[0] == 'u' {
		return strings.Trim(s[1:5], "0123456789abcdefABCDEF") == ""
	}
	return s != "" && strings.IndexByte(`"\/bfnrt`, s[0]) >= 0
}
