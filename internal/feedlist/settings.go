package feedlist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd/internal/lazy"
)

// A Rule matches one field of an item, as a subscription's filter does.
type Rule struct {
	Field   string
	Pattern *regexp.Regexp
}

// readSettings carries over what FreshRSS and Miniflux say of a feed in attributes
// of their own, and names the rest in its Note. It shows no value but a rule's,
// since one may be a cookie or a key.
func readSettings(f *Feed, attrs []html.Attribute) {
	var left []string
	var keepRules, keepList string
	for _, a := range attrs {
		program, name, _ := strings.Cut(a.Key, ":")
		value := strings.TrimSpace(a.Val)
		if program != "frss" && program != "miniflux" || value == "" || value == "false" {
			continue
		}
		switch {
		case name == "disabled", name == "ttl" && value[0] == '-': // FreshRSS calls that muted
			f.Paused = true
		case name == "crawler":
			f.FullText = true
		case name == "cssfullcontent":
			f.FullText, left = true, append(left, "the selector for full text")
		case name == "blocklistrules", name == "blockfilterentryrules":
			rules, unfit := minifluxRules(a.Val, name == "blocklistrules", false)
			f.Block, left = append(f.Block, rules...), append(left, quoted("the block rule", unfit)...)
		case name == "keepfilterentryrules":
			keepRules = value
		case name == "keeplistrules":
			keepList = a.Val
		case name == "filtersactionread": // a filter would lose what this only marks
			left = append(left, quoted("marking as read", strings.Split(value, "\n"))...)
		case name == "priority" && value == "main": // the default
		case strings.HasPrefix(name, "xpath"), strings.HasPrefix(name, "json"):
			left = append(left, "the paths to its items")
		default:
			left = append(left, cmp.Or(settingNames[name], name))
		}
	}
	// Miniflux reads the older kind only if there is none of the newer. Some of the
	// rules alone would drop what the others keep.
	if rules, unfit := minifluxRules(cmp.Or(keepRules, keepList), keepRules == "", true); len(unfit) == 0 {
		f.Keep = rules
	} else {
		left = append(left, quoted("any keep rule, because of", unfit)...)
	}
	if len(left) > 0 {
		slices.Sort(left)
		f.Note = strings.TrimPrefix(f.Note+"; not carried over: "+strings.Join(slices.Compact(left), ", "), "; ")
	}
}

var settingNames = map[string]string{
	"ttl": "the refresh interval", "opmlurl": "the list that fills its folder",
	"cssfullcontentconditions": "the conditions for full text",
	"cssfullcontentfilter":     "the content filter", "csscontentfilter": "the content filter",
	"scraperrules": "scraper rules", "rewriterules": "rewrite rules", "urlrewriterules": "URL rewrite rules",
	"useragent": "the user agent", "hideglobally": "hiding its entries", "fetchviaproxy": "the proxy",
}

func quoted(what string, rules []string) (named []string) {
	for _, rule := range rules {
		named = append(named, what+" `"+strings.Join(strings.Fields(rule), " ")+"`")
	}
	return named
}

var (
	ruleFields = map[string]string{"EntryTitle": "title", "EntryURL": "link", "EntryAuthor": "author", "EntryTag": "category"}
	onlyWords  = lazy.Regexp(`^(?:\(\?i\))?(?:[\pL\pN |()'-]|\\b)+$`)
)

// minifluxRules translates either one pattern for all short fields, or lines such as
// EntryTitle=pattern. It also returns those that would mean something else here.
func minifluxRules(text string, isPattern, keeps bool) (rules []Rule, unfit []string) {
	add := func(rule, pattern string, fields ...string) {
		if strings.TrimSpace(pattern) != pattern { // a subscription's file would lose that space
			pattern = "(?:" + pattern + ")"
		}
		re, err := regexp.Compile(pattern)
		if err != nil || fields[0] == "" || re.MatchString("") {
			unfit = append(unfit, rule)
			return
		}
		for _, field := range fields {
			rules = append(rules, Rule{field, re})
		}
	}
	if isPattern && text != "" {
		add(text, text, "title", "link", "author", "category")
		return rules, unfit
	}
	for line := range strings.Lines(text) {
		kind, pattern, isRule := strings.Cut(line, "=")
		kind, pattern = strings.TrimSpace(kind), strings.TrimSpace(pattern)
		switch {
		case !isRule:
		case kind == "EntryContent" && !keeps && onlyWords().MatchString(pattern): // Miniflux searches the markup too
			add(line, pattern, "body")
		default:
			add(line, pattern, ruleFields[kind])
		}
	}
	return rules, unfit
}
