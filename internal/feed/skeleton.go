package feed

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// A skeleton is an item, or the head of a feed, as well-formed XML for gofeed.
//
// Texts, Atom ids and addresses are set aside, and a number stands for each.
// gofeed would copy and parse them at great cost, forget whether they are
// HTML, and resolve them wrongly.
type skeleton struct {
	isAtom bool
	native string // the prefix of the root

	xml    []byte
	aside  []text
	fields int
}

// read makes the skeleton anew, of some fields inside the given elements, and
// has one of gofeed's parsers read it.
func read[Feed any](s *skeleton, parse func(io.Reader) (*Feed, error), fields []element, in scope, inside ...string) (*Feed, error) {
	s.xml, s.aside, s.fields = s.xml[:0], s.aside[:0], 0
	for _, name := range inside {
		s.open(name, "", in)
	}
	if err := s.addFields(fields, in, 0); err != nil {
		return nil, err
	}
	if len(s.xml) > maxSkeleton {
		return nil, errLongFields
	}
	for _, name := range slices.Backward(inside) {
		s.close(name)
	}
	feed, err := parse(bytes.NewReader(s.xml))
	if err != nil {
		return nil, fmt.Errorf("%w: gofeed: %w", ErrNotAFeed, err)
	}
	return feed, nil
}

// text returns what a number stands for, or else an empty text.
func (s *skeleton) text(number string) text {
	if i, err := strconv.ParseUint(number, 10, 31); err == nil && int(i) < len(s.aside) {
		return s.aside[i]
	}
	return text{}
}

// texts returns what the numbers stand for, less those that are empty.
func (s *skeleton) texts(numbers ...string) (texts []text) {
	for _, number := range numbers {
		if number != "" {
			texts = append(texts, s.text(number))
		}
	}
	return texts
}

func (s *skeleton) setAside(t text) string {
	s.aside = append(s.aside, t)
	return strconv.Itoa(len(s.aside) - 1)
}

// name returns an element's name with the usual prefix, or with none if it
// belongs to the format itself. It is empty for a namespace of no use.
func (s *skeleton) name(e element, in scope) string {
	_, local := splitName(e.name)
	switch prefix := in.prefix(e.name); {
	case prefix == "" || prefix == s.native || prefix == "atom" && s.isAtom:
		if local == "author" && !s.isAtom {
			return "atom:author" // of RSS's own, gofeed would keep only the last
		}
		return local
	case slices.Contains([]string{"atom", "content", "dc", "media", "itunes"}, prefix):
		return prefix + ":" + local
	}
	return ""
}

func (s *skeleton) addFields(fields []element, outer scope, depth int) error {
	seen := make([]string, 0, 8)
	for _, e := range fields {
		in := outer.enter(e.attrs)
		name := s.name(e, in)
		if name == "" || e.role <= itemRole || slices.Contains(seen, name) {
			continue
		}
		if s.fields++; s.fields > maxFields {
			return errTooManyFields
		}
		if name == "media:group" || name == "media:content" || name == "source" && s.isAtom {
			if err := s.addGroup(name, e, in, depth); err != nil {
				return err
			}
			continue
		}
		value := s.value(name, e, in)
		if e.role == textRole || e.role == dateRole {
			if value == "" {
				continue
			}
			seen = append(seen, name)
			e.attrs = "" // told that a number is HTML, gofeed would parse it
		}
		s.open(name, e.attrs, in)
		if name == "author" && s.isAtom {
			s.xml = append(xmltext.AppendText(append(s.xml, "<name>"...), value), "</name>"...)
		} else {
			s.xml = xmltext.AppendText(s.xml, value)
		}
		s.close(name)
	}
	return nil
}

func (s *skeleton) addGroup(name string, e element, in scope, depth int) error {
	if depth > 1 { // nothing of use lies deeper than a media:content in a media:group
		return nil
	}
	fields, err := elements(e.content, 0)
	if err != nil {
		return err
	}
	s.open(name, e.attrs, in)
	defer s.close(name)
	return s.addFields(fields, in, depth+1)
}

// open writes a start tag, with the attributes that are of use.
func (s *skeleton) open(name string, a attrs, in scope) {
	s.xml = append(append(s.xml, '<'), name...)
	seen := make([]string, 0, 8)
	for key, value := range a.all {
		if slices.Contains(seen, key) {
			continue
		}
		switch key {
		case "href", "url":
			value = s.setAside(text{src: value, base: in.base})
		case "rel", "type", "length", "filesize", "term", "label", "ispermalink":
		default:
			continue
		}
		if seen = append(seen, key); key == "ispermalink" {
			key = "isPermaLink"
		}
		s.xml = append(xmltext.AppendAttr(append(s.xml, " "+key+`="`...), value), '"')
	}
	s.xml = append(s.xml, '>')
}

func (s *skeleton) close(name string) { s.xml = append(append(append(s.xml, "</"...), name...), '>') }

// value returns what gofeed is to read in an element.
func (s *skeleton) value(name string, e element, in scope) string {
	t := text{src: e.content, isXML: true, base: in.base}
	switch {
	case isBlank(e.content):
		return ""
	case e.role == plainRole:
		return t.value()
	case e.role == nameRole:
		return nameIn(e.content)
	case e.role == dateRole:
		if date := parseDate(t.value()); !date.IsZero() {
			return date.Format(time.RFC3339)
		}
	case e.role == linkRole:
		return s.setAside(t)
	case e.role == textRole:
		prefix, _ := splitName(name)
		return s.setAside(t.declared(e.attrs, prefix == "" && s.isAtom || prefix == "atom" || prefix == "media"))
	}
	return ""
}

// nameIn returns the <name> in an element's content, else the <email>, else
// the content itself.
func nameIn(content string) string {
	if !strings.Contains(content, "<") {
		return unescape(content)
	}
	children, _ := elements(content, 0)
	if len(children) == 0 {
		return fromXML(content, htmlFormat)
	}
	parts := map[string]string{}
	for _, e := range children {
		_, local := splitName(e.name)
		parts[local] = fromXML(e.content, htmlFormat)
	}
	return cmp.Or(parts["name"], parts["email"])
}
