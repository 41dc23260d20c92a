// Package identity decides which item of a feed is which stored entry ([Decide]),
// and which changes are edits ([Judge]). It holds the ids and hashes of the format.
// Where it cannot tell, it prefers a duplicate to a loss. It does no I/O and reads
// no clock.
//
// # Ids
//
// An entry's [ID] is made from the first of these that no other item of the document
// shares, and no entry has: its GUID, its link, the hash of its text (the title and
// body), that with its date, and that with its enclosures. Failing all, a counter is
// added. An id never changes.
//
// Items that agree in link, text, enclosures and date count as one. So do those that
// agree in all but the date, and in their authors, if their GUIDs differ only after
// "#" and their dates by less than a day. The stored one is kept, else the earliest.
//
// An item that goes by its link, and has neither the title, the body nor the date of
// that link's entry, is the next release. Its id is made from its link and date, and
// the link stands for it from then on. From: [entry.BasisLink] turns that off.
//
// # Matching
//
// An item that is byte for byte what an entry was last stored from is that entry,
// unchanged. The others go through these steps, each over all items before the next.
// An entry takes one item at most. A link is unique if no other item has it.
//
//  1. The same id and text.
//  2. The same text and date. With no date, no other item may have that text, and the
//     link's path, or the queries of the pictures and enclosures, must be the same.
//  3. The same id. A GUID that became an Atom id counts, with the same title, body or date.
//  4. GUIDs that differ only after "#", dates less than a day apart, and the same [ContentHash].
//  5. Ids that differ only in spelling, and the same title, body or date. No other item
//     may have a spelling of that id. An Atom id counts as a GUID.
//  6. The same unique link and date.
//  7. The same unique link, and the same title or body, but not both. Another item's
//     id must be stored.
//  8. A unique link with the same path, if step 2 holds once the new site is replaced
//     by the old one in the body's addresses.
//  9. The same title and exact time, which no other item or entry has. The item's id
//     is not stored, and the entry's is not listed.
//
// Last, step 9 is tried at any time, if no other item or entry has the title, and:
//
//   - the unique link and 250 bytes of words or more are the same, and it is no home page;
//   - the words are the same within 15 hours, under a unique link that differs in more
//     than its numbers and codes, and the link ends as before; if it does not, they must be
//     60 bytes or more, and the entry not pushed out: the feed still reaches back to its date,
//     or lists a stored item that is newer than this one;
//   - the date and the unique link's path are the same, on another site;
//   - the unique link is the same within 15 hours, and the id is of another basis;
//   - the entry was revised to the link that is the item's id;
//   - the audio or video has the same address and length within six days, and another
//     item's id is stored; or
//   - the item goes by its text, in which only a private feed's key was renewed.
//
// The first five need a second item in the feed, or a "tag:" id.
//
// Spelling is http or https, a leading "www.", and a final "/" or "/index.html"; steps
// 6 and 7 try a link as written, and then in any spelling. A time is exact unless it is
// midnight in some zone. An empty title or body is never the same in steps 5, 7 and 9.
// From: [entry.BasisGUID] keeps the items that have a GUID out of steps 4, 5 and 9.
//
// Another reader's copy also matches the value of its GUID under any basis, and an
// undated item with its link and title. One from Miniflux matches the item whose GUID or link
// has its hash, or else one with no GUID that has its title and date.
//
// After an upgrade, an item that goes by its text
// also matches an entry with its title and date, unless words were replaced by others.
//
// An item is left out as pruned if a deleted entry had its bytes, its id and date, its
// unique link and date, its text and date, or its id, title and text. A text with no
// date is not enough if several items have it.
//
// Items are compared with the entries that have their ids, in any spelling; with eight
// for each item that have its date; for a GUID with a "#", with eight that have its title
// within a day; for step 9, with two that have its title; and with the newest, twice as many as there are items, besides their own.
//
// # A page's list
//
// With Matching.Page, these steps take the place of those above. Two dates clash if
// they are more than two days apart.
//
//  1. The same id and text.
//  2. The same id, unless that is a title and the dates clash.
//  3. The same unique link, in any spelling, with the same exception.
//  4. The same title and date; then the same title, if the dates do not clash, and
//     either one of the two has no link of its own, or no item's id is stored and three titles are.
//  5. For an item with no link of its own, the same body and date. With no date, the
//     figures in the titles must be the same.
//
// An item with its entry's link and title is unchanged if it has lost its summary, or
// if the entry has its article.
//
// # Rotating GUIDs
//
// A fetch is suspect if none of its ids is stored, and two items have the text of an
// entry with its date or unique link, or five have the text alone. Their texts must
// differ. The repeats that would be new entries then wait. If the next fetch is suspect
// too and shares no id with it, the feed is pinned: its items are matched by text, else
// by unique link, else by steps 8 and 9, and its new ids are made from the content.
//
// # Cases that cannot be told apart
//
// Two acts of a publisher can give the same feed. A new post becomes a revision of one that has left
// the feed if it reuses that one's GUID, its link and date, its link and title, or its title and exact
// time; or if its id is another spelling, and they share a title, body or date. So does a release that
// shares a title, body or date with the one before it.
//
// A repeat of a post is not stored if step 9 finds it. Nor is it if it has no date, has no GUID and no new link, comes within a day
// under a GUID that differs only after "#", or is in a pinned feed; nor if it has the same link or
// date, and differs only in its GUID and the query of a picture or enclosure.
//
// A post is stored twice if it is edited and no step finds it, as when its address changes meanwhile; if
// it is short and its GUID and date both change; if it has no GUID and changes like a next release; if only one of its
// two listings is edited; if it is no longer among the newest when it gets a new date as a release, or
// a new GUID while it has no date; or if GUIDs and dates rotate less often than the feed is polled.
package identity
