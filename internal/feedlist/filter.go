package feedlist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/internal/lazy"
)

// A Search is a query feed of newsboat, in rssd's query language.
type Search struct{ Name, Query string }

// translateSearches gives each query feed its Search, or else says why it has none.
func translateSearches(feeds []Feed) {
	var spaced []string
	for _, f := range feeds {
		for _, tag := range f.Tags {
			if strings.Contains(tag, " ") {
				spaced = append(spaced, tag)
			}
		}
	}
	slices.Sort(spaced)
	spaced = slices.Compact(spaced)
	for i, f := range feeds {
		rest, isQuery := strings.CutPrefix(f.URL, "query:")
		if !isQuery || f.Skip == nil || f.Err != nil {
			continue
		}
		title, expression, _ := strings.Cut(rest, ":")
		name := strings.Trim(fmt.Sprintf("%.60s", notInName().ReplaceAllString(strings.ToLower(title), "-")), "-")
		name = cmp.Or(name, "query-"+strconv.Itoa(f.Line)) // as for a title that is an emoji
		if query, err := translate(expression, spaced); err != nil {
			feeds[i].Skip = fmt.Errorf("%w; write it anew with rss saved add", err)
		} else {
			feeds[i].Search = &Search{name, query}
		}
	}
}

var (
	notInName  = lazy.Regexp(`[^\pL\pM\pN_]+`)
	filterWord = lazy.Regexp(`"(?:[^"\\]|\\.)*"|[\w:.-]+|[=!]~|[=!<>]=|!#|\S`)

	// Regular expressions that only list words. In an address a bare dot is meant as a dot.
	plainWords = lazy.Regexp(`^(?:[\pL\pM\pN_/@-]|\\[.+])+(?:\|(?:[\pL\pM\pN_/@-]|\\[.+])+)*$`)
	bareDot    = lazy.Regexp(`\\?\.`)

	errNoFilter = errors.New("its filter cannot be read")
)

// A filter is what is left to read of an expression in newsboat's filter language.
type filter struct {
	words      []string
	spacedTags []string
}

func translate(expression string, spacedTags []string) (string, error) {
	const maxLength = 2000
	if len(expression) > maxLength {
		return "", errors.New("its filter is too long")
	}
	f := filter{filterWord().FindAllString(expression, -1), spacedTags}
	parts, joint, err := f.chain()
	if err == nil && len(f.words) > 0 {
		err = errNoFilter
	}
	return strings.Join(parts, joint), err
}

func (f *filter) next() (word string) {
	if len(f.words) > 0 {
		word, f.words = f.words[0], f.words[1:]
	}
	return word
}

// chain reads comparisons and groups up to a closing bracket.
func (f *filter) chain() (parts []string, joint string, _ error) {
	for {
		part, err := f.part()
		if err != nil {
			return nil, "", err
		}
		parts = append(parts, part)
		if len(f.words) == 0 || f.words[0] == ")" {
			return parts, joint, nil
		}
		next, known := map[string]string{"and": " ", "or": " OR "}[f.next()]
		if !known {
			return nil, "", errNoFilter
		} else if joint != "" && joint != next {
			return nil, "", errors.New("it mixes and with or, and has no brackets to say which goes first")
		}
		joint = next
	}
}

func (f *filter) part() (string, error) {
	attribute := f.next()
	if attribute == "(" {
		parts, joint, err := f.chain()
		if err == nil && f.next() != ")" {
			err = errNoFilter
		}
		return group(parts, joint), err
	}
	operator, value := f.next(), f.next()
	if value == "" {
		return "", errNoFilter
	}
	positive, negated := map[string]string{"!=": "=", "!~": "=~", "!#": "#"}[operator]
	if !negated {
		positive = strings.Replace(operator, "==", "=", 1)
	}
	query := f.comparison(attribute, positive, strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`))
	if query == "" {
		return "", fmt.Errorf("no query means just the same as %s %s %s", attribute, operator, value)
	} else if rest, isNegative := strings.CutPrefix(query, "-"); negated && isNegative {
		return rest, nil
	} else if negated {
		return "-" + query, nil
	}
	return query, nil
}

// comparison returns one term or group, or "" if none is exact.
func (f *filter) comparison(attribute, operator, value string) string {
	switch attribute + " " + operator {
	case "unread =":
		return map[string]string{"yes": "is:unread", "no": "is:read"}[value]
	case "flags =":
		return map[string]string{"": "-is:starred"}[value] // any flag is imported as a star
	case "tags #":
		if value == "" || strings.ContainsAny(value, ` "\()`) || strings.ContainsAny(value[:1], "~!") {
			return ""
		}
		terms := []string{"tag:" + value}
		for _, tag := range f.spacedTags { // newsboat takes each of their words for a tag
			if slices.Contains(strings.Fields(tag), value) {
				terms = append(terms, `tag:"`+tag+`"`)
			}
		}
		return group(terms, " OR ")
	case "link =~":
		value = bareDot().ReplaceAllString(value, `\.`)
		fallthrough
	case "title =~", "author =~":
		if strings.HasPrefix(value, "(") && strings.HasSuffix(value, ")") {
			value = value[1 : len(value)-1]
		}
		if !plainWords().MatchString(value) {
			return ""
		}
		return group(strings.Split(attribute+":"+strings.NewReplacer(`\`, "", "|", "|"+attribute+":").Replace(value), "|"), " OR ")
	}
	if attribute == "age" {
		return ageQuery(operator, value)
	}
	return ""
}

// ageQuery goes by whole days, rounded down, as newsboat does.
func ageQuery(operator, value string) string {
	first, second, isRange := strings.Cut(value, ":")
	if !isRange {
		second = first
	}
	a, errA := strconv.ParseUint(first, 10, 15)
	b, errB := strconv.ParseUint(second, 10, 15)
	if errA != nil || errB != nil || isRange != (operator == "between") {
		return ""
	}
	var least, limit uint64 // 0 for no bound
	switch operator {
	case "<":
		limit = a
	case "<=":
		limit = a + 1
	case ">":
		least = a + 1
	case ">=":
		least = a
	case "=", "between":
		least, limit = min(a, b), max(a, b)+1
	}
	var terms []string
	if limit > 0 {
		terms = append(terms, fmt.Sprintf("since:%dd", limit))
	}
	if least > 0 {
		terms = append(terms, fmt.Sprintf("before:%dd", least))
	}
	return group(terms, " ")
}

func group(terms []string, joint string) string {
	if len(terms) < 2 {
		return strings.Join(terms, "")
	}
	return "(" + strings.Join(terms, joint) + ")"
}
