package feed

import "strings"

// attrs are the attributes of a tag, as written.
type attrs string

// all yields each attribute's name in lower case, and its trimmed value.
func (a attrs) all(yield func(name, value string) bool) {
	const space = " \t\r\n"
	for rest := string(a); ; {
		name, value, found := strings.Cut(rest, "=")
		if value = strings.TrimLeft(value, space); !found || value == "" {
			return
		}
		name = strings.TrimRight(name, space)
		name = name[strings.LastIndexAny(name, space)+1:]
		if quote := value[:1]; quote == `"` || quote == "'" {
			value, rest, _ = strings.Cut(value[1:], quote)
		} else {
			value, rest, _ = strings.Cut(value, " ")
		}
		if !yield(strings.ToLower(name), strings.TrimSpace(unescape(value))) {
			return
		}
	}
}

func (a attrs) get(name string) string {
	for n, value := range a.all {
		if n == name {
			return value
		}
	}
	return ""
}
