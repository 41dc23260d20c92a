package feed

import (
	"bytes"
	"strings"
)

// repairJSON returns the object that src starts with, and holds it to the
// limits. It mends what templates get wrong: control characters, a backslash
// that escapes nothing, and a comma before a closing bracket.
func repairJSON(src string) ([]byte, error) {
	out := make([]byte, 0, len(src))
	var commas []int // in each open object or array
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '"':
			out, i = appendJSONString(out, src, i)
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

// isEscape reports whether s may follow a backslash.
func isEscape(s string) bool {
	if len(s) >= 5 && s[0] == 'u' {
		return strings.Trim(s[1:5], "0123456789abcdefABCDEF") == ""
	}
	return s != "" && strings.IndexByte(`"\/bfnrt`, s[0]) >= 0
}
