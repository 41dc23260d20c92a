package main

import (
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// An entryRow is an entry in JSON. A list that is empty is [], never null.
type entryRow struct {
	ID         string         `json:"id"`
	Feed       string         `json:"feed"`
	Title      string         `json:"title"`
	Link       string         `json:"link"`
	Published  *string        `json:"published"`
	Updated    *string        `json:"updated"`
	Edited     *string        `json:"edited"`
	Revision   int            `json:"revision"`
	Path       string         `json:"path"`
	Unread     bool           `json:"unread"`
	Starred    bool           `json:"starred"`
	Authors    []string       `json:"authors"`
	Categories []string       `json:"categories"`
	Tags       []string       `json:"tags"`
	Enclosures []enclosureRow `json:"enclosures"`
	Comments   string         `json:"comments"`
	Related    []string       `json:"related"`
	Image      string         `json:"image"`
	FirstSeen  *string        `json:"first_seen"`
	Withdrawn  *withdrawalRow `json:"withdrawn"`
	Snippet    *string        `json:"snippet,omitempty"`
}

type withdrawalRow struct {
	Reason entry.WithdrawalReason `json:"reason"`
	Since  *string                `json:"since"`
}

type enclosureRow struct {
	URL         string `json:"url"`
	Type        string `json:"type"`
	Length      int64  `json:"length"`
	Seconds     int64  `json:"duration"`
	Description string `json:"description"`
}

// newEntryRow returns the row of an entry whose feed has the given tags.
func newEntryRow(e *entry.Entry, mark rssd.Mark, tags []string, w *entry.Withdrawal) entryRow {
	var withdrawn *withdrawalRow
	if w != nil {
		withdrawn = &withdrawalRow{w.Reason, jsonTime(w.Since)}
	}
	files := []enclosureRow{}
	for _, file := range e.Enclosures {
		files = append(files, enclosureRow{file.URL, file.Type, file.Length, int64(file.Duration / time.Second), file.Description})
	}
	return entryRow{
		ID: e.ID, Feed: e.Feed, Title: e.Title, Link: e.Link,
		Published: jsonTime(e.Published), Updated: jsonTime(e.Updated), Edited: jsonTime(e.LastEdit().Time), FirstSeen: jsonTime(e.FirstSeen),
		Revision: e.Revision, Path: e.Path, Unread: !mark.Read, Starred: mark.Starred,
		Authors: jsonList(e.Authors), Categories: jsonList(e.Categories), Tags: jsonList(tags),
		Enclosures: files, Comments: e.Comments, Related: jsonList(e.Related), Image: e.Image, Withdrawn: withdrawn,
	}
}

func jsonList(list []string) []string { return append([]string{}, list...) }

// jsonTime returns a time as the documents have it, and null for none.
func jsonTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}
