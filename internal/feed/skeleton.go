package feed

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// A role says how an element goes into a skeleton.
type role int

const (
	noRole role = iota // it is left out
	channelRole
	itemRole
	groupRole  // it holds other fields
	plainRole  // gofeed reads it as it is
	personRole // a name, or an element that holds one
	dateRole   // it is rewritten in the one form that gofeed reads fast and right
	linkRole   // it is set aside
	textRole   // it is set aside, and only the first of its name counts
)

// roleOf returns the role of an element, by its name in lower case.
func roleOf(name string) role {
	switch _, local := splitName(name); local {
	case "channel":
		return channelRole
	case "item", "entry":
		return itemRole
	case "group", "source":
		return groupRole
	case "guid", "category", "subject", "creator", "enclosure", "name", "email", "language", "ttl":
		return plainRole
	case "author":
		return personRole
	case "pubdate", "published", "issued", "created", "date", "updated", "modified":
		return dateRole
	case "link":
		return linkRole
	case "id", "title", "subtitle", "tagline", "description", "summary", "content", "encoded":
		return textRole
	}
	return noRole
}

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

// build makes the skeleton anew, of these fields between two strings of tags.
func (s *skeleton) build(before string, fields []element, in scope, after string) (io.Reader, error) {
	s.xml, s.aside, s.fields = append(s.xml[:0], before...), s.aside[:0], 0
	err := s.addFields(fields, in, 0)
	s.xml = append(s.xml, after...)
	return bytes.NewReader(s.xml), err
}

// text returns what a number stands for, or else an empty text.
func (s *skeleton) text(number string) text {
	if i, err := strconv.ParseUint(number, 10, 31); err == nil && int(i) < len(s.aside) {
		return s.aside[i]
	}
	return text{}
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
			seen, e.attrs = append(seen, name), ""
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

func (s *skeleton) open(name string, a attrs, in scope) {
	s.xml = append(append(s.xml, '<'), name...)
	for key, value := range a.all {
		switch key {
		case "href", "url":
			value = s.setAside(text{src: value, base: in.base})
		case "ispermalink":
			key = "isPermaLink"
		case "rel", "type", "length", "filesize", "term", "label":
		default:
			continue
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
	case e.role == personRole:
		return personName(e)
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

// personName returns the name in an author element, else the address in it,
// else its own text.
func personName(author element) string {
	children, _ := elements(author.content, 0)
	parts := map[string]string{}
	for _, e := range children {
		_, local := splitName(e.name)
		parts[local] = text{src: e.content, isXML: true}.value()
	}
	if len(children) > 0 || hasInlineHTML(author.content) && !strings.Contains(author.content, "href") {
		return cmp.Or(parts["name"], parts["email"])
	}
	return fromXML(author.content, htmlFormat)
}

// declared returns t in the format that its element's attributes declare. It
// is empty if that is no text at all, such as an image.
func (t text) declared(a attrs, isPlainByDefault bool) text {
	switch kind, _, _ := strings.Cut(strings.ToLower(a.get("type")), ";"); {
	case strings.Contains(kind, "html"):
		t.format = htmlFormat
	case strings.Contains(kind, "/") && !strings.HasPrefix(kind, "text/"):
		return text{}
	case isPlainByDefault:
		t.format = plainFormat
	}
	if a.get("mode") == "base64" { // Atom 0.3
		decoded, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(t.value()), ""))
		t.src, t.isXML = string(decoded), false
	}
	return t
}
