package main

import (
	"cmp"
	"encoding/xml"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// The elements of RFC 4287.
type (
	atomFeed struct {
		XMLName   xml.Name   `xml:"http://www.w3.org/2005/Atom feed"`
		ID        string     `xml:"id"`
		Title     string     `xml:"title"`
		Updated   time.Time  `xml:"updated"`
		Generator string     `xml:"generator"`
		Links     []atomLink `xml:"link"`
	}
	atomEntry struct {
		XMLName    xml.Name       `xml:"entry"`
		ID         string         `xml:"id"`
		Title      atomText       `xml:"title"`
		Published  time.Time      `xml:"published"`
		Updated    time.Time      `xml:"updated"`
		Authors    []atomPerson   `xml:"author"`
		Links      []atomLink     `xml:"link"`
		Categories []atomCategory `xml:"category"`
		Source     atomSource     `xml:"source"`
		Content    atomText       `xml:"content"`
	}
	// A source leaves out the address of its feed, which may hold a key.
	atomSource struct {
		Title string `xml:"title"`
	}
	atomText struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	}
	atomPerson struct {
		Name string `xml:"name"`
	}
	atomCategory struct {
		Term string `xml:"term,attr"`
	}
	atomLink struct {
		Rel    string `xml:"rel,attr"`
		Href   string `xml:"href,attr"`
		Type   string `xml:"type,attr,omitempty"`
		Length int64  `xml:"length,attr,omitempty"`
	}
)

func newAtomEntry(e *entry.Entry) atomEntry {
	a := atomEntry{
		ID:        "urn:rssd:" + e.ID,
		Title:     atomText{"text", e.Title},
		Published: e.Published,
		Updated:   e.Published,
		Links:     alternate(e.Link),
		Source:    atomSource{cmp.Or(e.FeedTitle, e.Feed)},
		Content:   atomText{"html", e.Body.HTML()},
	}
	if e.Updated.After(a.Updated) {
		a.Updated = e.Updated
	}
	for _, name := range e.Authors {
		a.Authors = append(a.Authors, atomPerson{name})
	}
	if a.Authors == nil { // Atom demands one
		a.Authors = []atomPerson{{a.Source.Title}}
	}
	for _, term := range e.Categories {
		a.Categories = append(a.Categories, atomCategory{term})
	}
	for _, file := range e.Enclosures {
		if !strings.Contains(file.Type, "/") { // "mp3" is no media type to Atom
			file.Type = ""
		}
		a.Links = append(a.Links, atomLink{"enclosure", file.URL, file.Type, file.Length})
	}
	return a
}

func alternate(address string) []atomLink {
	if address == "" {
		return nil
	}
	return []atomLink{{Rel: "alternate", Href: address}}
}
