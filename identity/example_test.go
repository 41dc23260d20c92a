package identity_test

import (
	"fmt"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

// A list is the simplest Archive. It may give more entries than it is asked for.
type list []*entry.Entry

func (l list) Len() int                                                { return len(l) }
func (l list) Dated(time.Time, string, int) []*entry.Entry             { return l }
func (l list) Newest(int) []*entry.Entry                               { return l }
func (l list) Titled(string, time.Time, time.Time, int) []*entry.Entry { return l }
func (l list) Pruned(string) bool                                      { return false }
func (l list) Head(e *entry.Entry, _ int) (entry.Entry, bool)          { return *e, true }
func (l list) Whole(e *entry.Entry, _ int) (entry.Entry, bool)         { return *e, true }

func (l list) Find(basis entry.Basis, value string) *entry.Entry {
	for _, e := range l {
		if e.Basis == basis && e.GUID == value {
			return e
		}
	}
	return nil
}

// A publisher corrects a title, and gives the post a new GUID as well.
func ExampleDecide() {
	now := time.Date(2026, 7, 13, 12, 0, 0, 0, time.UTC)
	rules := identity.Matching{Feed: "blog"}
	post := entry.Item{GUID: "41", Link: "https://example.org/release", Title: "Verison 2", Published: now}

	first := identity.Decide([]identity.Item{{Item: post}}, list{}, rules, now).Writes[0]
	fmt.Println(first.Basis, first.GUID, first.Revision, first.Title)

	post.GUID, post.Title = "42", "Version 2"
	second := identity.Decide([]identity.Item{{Item: post}}, list{&first}, rules, now).Writes[0]
	fmt.Println(second.Basis, second.GUID, second.Revision, second.Title)
	// Output:
	// guid 41 1 Verison 2
	// guid 41 2 Version 2
}

// The same as: printf 'blog\0guid\0%s' 41 | sha256sum
func ExampleID() {
	fmt.Println(identity.ID("blog", entry.BasisGUID, "41"))
	// Output: sha256:fc537bb494704aeb4492f4a25977a46ecc7e381151f590089610b64f3ef06814
}
