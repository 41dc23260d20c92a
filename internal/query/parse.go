// Package query parses the query language, and matches it against what is known of
// an entry. It does no I/O. docs/searching.md lists the terms. The grammar is:
//
//	query  = all { "OR" all }
//	all    = factor { ["AND"] factor }
//	factor = { "NOT" } ["-"] ( "@" name | [field ":"] ( word | phrase | "(" query ")" ) )
//
// OR, AND and NOT are words unless they are in capitals. Quotes may be curly, and a
// phrase that lacks its closing one runs to the end. Quotes, brackets, @ and the minus
// sign are special only at the start of a word, so c++, f(x) and :-) are words. A
// closing bracket ends a word if it closes a group, and is a mistake if it follows a
// letter and closes nothing.
package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rssd-dev/rssd/internal/search"
)

// The limits of a query.
const (
	MaxLength = 4096          // in bytes
	MaxDepth  = 20            // of groups, NOTs and saved searches within each other
	maxTotal  = 8 * MaxLength // with its saved searches written out
)

// An Env gives the meaning of what a query refers to.
type Env struct {
	Time   func(text string) (time.Time, error)
	Saved  func(name string) (query string, _ error)
	IsFeed func(name string) bool // may be nil; a feed's very name wins over the titles of others

	// Mute says that the query is a mute. It must hide the same entries in any list,
	// so its dates are those of publication.
	Mute bool
}

// Parse returns nil, which matches all, for a text that is blank.
func Parse(text string, env Env) (*Expr, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	return (&parser{env: env, total: new(int)}).whole(text)
}

type parser struct {
	env    Env
	within []string // the saved searches that led here
	total  *int     // the bytes of all texts so far
	depth  int

	rest    string
	groups  int // that are open
	literal int // brackets that words have opened, as in f(a, b)
}

const quoteIt = "; to search for it, put it in quotes"

var errUnopened = errors.New("a closing bracket has no opening one" + quoteIt)

func (p *parser) whole(text string) (*Expr, error) {
	if *p.total += len(text); len(text) > MaxLength {
		return nil, fmt.Errorf("it is longer than %d bytes", MaxLength)
	} else if *p.total > maxTotal {
		return nil, fmt.Errorf("with its saved searches it is longer than %d bytes", maxTotal)
	}
	p.rest = text
	e, err := p.either("")
	if err == nil && p.rest != "" {
		return nil, errUnopened
	}
	return e, err
}

// either reads up to the end or a closing bracket. Words take the field of their group.
func (p *parser) either(field string) (*Expr, error) {
	var choices, all []*Expr
	for operator := ""; ; {
		p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
		next, ends := p.operator("OR", "AND"), p.rest == "" || p.rest[0] == ')'
		switch {
		case next == "" && !ends:
			e, err := p.factor(field)
			if err != nil {
				return nil, err
			} else if e != nil {
				all, operator = append(all, e), ""
			}
			continue
		case operator != "":
			return nil, fmt.Errorf("%s needs something on each side%s", operator, quoteIt)
		case len(all) == 0 && next != "":
			return nil, fmt.Errorf("%s needs something on each side%s", next, quoteIt)
		case len(all) == 0 && p.groups > 0:
			return nil, errors.New("a bracket has nothing in it" + quoteIt)
		case len(all) == 0 && p.rest != "":
			return nil, errUnopened
		case len(all) == 0:
			return nil, errors.New("it is empty")
		case next != "AND":
			choices, all = append(choices, And(all...)), nil
		}
		if operator = next; next == "" {
			return join(or, choices), nil
		}
	}
}

// operator takes one of the words, if it comes next.
func (p *parser) operator(words ...string) string {
	for _, word := range words {
		rest, found := strings.CutPrefix(p.rest, word)
		if r, _ := utf8.DecodeRuneInString(rest); found && (endsWord(rest) || r == '(' || isQuote(r)) {
			p.rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
			return word
		}
	}
	return ""
}

func endsWord(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || r == ')' || unicode.IsSpace(r)
}

func isQuote(r rune) bool { return r == '"' || r == '“' || r == '”' || r == '„' }

// factor returns nil for what has nothing to see, such as an empty phrase.
func (p *parser) factor(field string) (*Expr, error) {
	if p.operator("NOT") != "" {
		e, err := p.nested(func() (*Expr, error) {
			if endsWord(p.rest) || p.operator("OR", "AND") != "" {
				return nil, errors.New("NOT needs something after it" + quoteIt)
			}
			return p.factor(field)
		})
		return Not(e), err
	}
	if r, size := utf8.DecodeRuneInString(p.rest); strings.ContainsRune("-\u2010\u2011\u2212", r) && !endsWord(p.rest[size:]) {
		p.rest = p.rest[size:]
		e, err := p.operand(field)
		return Not(e), err
	}
	return p.operand(field)
}

func (p *parser) nested(parse func() (*Expr, error)) (*Expr, error) {
	if p.depth == MaxDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

func (p *parser) operand(field string) (*Expr, error) {
	name, rest, found := strings.Cut(p.rest, ":")
	if name = strings.ToLower(name); found && isField(name) && !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, ":") {
		if field, p.rest = name, rest; endsWord(rest) {
			return nil, lacksValue(field)
		}
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	switch {
	case r == '(':
		return p.nested(func() (*Expr, error) { return p.group(field) })
	case isQuote(r):
		phrase := p.rest[size:]
		p.rest = ""
		if end := strings.IndexFunc(phrase, isQuote); end >= 0 {
			_, size = utf8.DecodeRuneInString(phrase[end:])
			phrase, p.rest = phrase[:end], phrase[end+size:]
		}
		return p.term(field, phrase, true)
	}
	word, err := p.word()
	if err != nil {
		return nil, err
	} else if r == '@' && field == "" && word != "@" {
		return p.nested(func() (*Expr, error) { return p.savedSearch(word[1:]) })
	}
	return p.term(field, word, false)
}

func (p *parser) group(field string) (*Expr, error) {
	p.rest, p.groups = p.rest[1:], p.groups+1
	e, err := p.either(field)
	if err != nil {
		return nil, err
	} else if p.rest == "" {
		return nil, errors.New("a bracket is not closed" + quoteIt)
	}
	p.rest, p.groups = p.rest[1:], p.groups-1
	return e, nil
}

func (p *parser) word() (word string, _ error) {
	end, last := len(p.rest), ' '
	for at, r := range p.rest {
		if unicode.IsSpace(r) || r == ')' && p.literal == 0 && p.groups > 0 {
			end = at
			break
		}
		switch {
		case r == '(' && last != '-' && last != ':': // no sad face
			p.literal++
		case r == ')' && p.literal > 0:
			p.literal--
		case r == ')' && unicode.IsLetter(last):
			return "", errUnopened
		}
		last = r
	}
	word, p.rest = p.rest[:end], p.rest[end:]
	return word, nil
}

func (p *parser) savedSearch(name string) (*Expr, error) {
	within := append(slices.Clip(p.within), name)
	if slices.Contains(p.within, name) {
		return nil, fmt.Errorf("saved searches go round in a circle: @%s", strings.Join(within, ", @"))
	}
	text, err := p.env.Saved(name)
	if err != nil {
		return nil, err
	}
	e, err := (&parser{env: p.env, within: within, total: p.total, depth: p.depth}).whole(text)
	if err != nil && len(p.within) == 0 {
		return nil, fmt.Errorf("in @%s: %w", name, err)
	}
	return e, err
}

// The fields that take words, and those that take one of some choices.
var (
	wordFields = map[string]search.Field{
		"": search.TitleOrBody, "title": search.Title, "author": search.Author, "link": search.Link, "category": search.Category,
	}
	choices = map[string][]Kind{
		"is":     {Unread, Read, Starred, Edited, Changed, Muted, Withdrawn},
		"has":    {"has:audio", "has:video", "has:image"},
		"edited": {editedTitle, editedBody},
	}
)

func isField(name string) bool {
	return wordFields[name] != search.TitleOrBody || choices[name] != nil || slices.Contains([]Kind{Feed, Tag, Since, Before, was}, Kind(name))
}

func lacksValue(field string) error {
	if choices[field] != nil {
		return fmt.Errorf("%s: needs its value right behind the colon; %s", field, choicesOf(field))
	}
	return fmt.Errorf("%s: needs its value right behind the colon%s", field, quoteIt)
}

func choicesOf(field string) string {
	var names []string
	for _, kind := range choices[field] {
		names = append(names, string(kind))
	}
	return "the choices are " + strings.Join(names, ", ")
}

func (p *parser) term(field, value string, quoted bool) (_ *Expr, err error) {
	typed := search.AsTyped(value)
	if typed == "" && field == "" {
		return nil, nil
	} else if typed == "" {
		return nil, lacksValue(field)
	}
	if in, ok := wordFields[field]; ok {
		kind := Head
		if field == "" {
			kind = Words
		}
		return &Expr{kind: kind, term: search.NewTerm(in, value, quoted)}, nil
	}
	e := &Expr{kind: Kind(field), value: strings.TrimSpace(value)}
	switch e.kind {
	case was:
		e.term = search.NewTerm(search.TitleOrBody, value, quoted)
	case Tag:
	case Feed:
		if p.env.IsFeed == nil || !p.env.IsFeed(e.value) {
			e.title = typed
		}
	case Since, Before:
		if e.time, err = p.env.Time(value); err != nil {
			return nil, fmt.Errorf("%s:%.40s: %w", field, value, err)
		}
		e.published = p.env.Mute
	default:
		if e.kind = Kind(field + ":" + typed); !slices.Contains(choices[field], e.kind) {
			return nil, fmt.Errorf("there is no %.40q; %s", e.kind, choicesOf(field))
		} else if field == "has" {
			e.kind, e.term = Head, search.NewTerm(search.Media, typed, true)
		}
	}
	return e, nil
}
