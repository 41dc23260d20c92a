// Package feed reads RSS, Atom and JSON Feed as publishers really write them.
// It does no I/O, and knows nothing of what is stored.
//
// A forgiving scan cuts XML into elements (scan.go), so that a flaw costs no
// other item. These become items and their fields (xml.go), of which the reader
// of each format makes a draft (rss_atom.go, extensions.go), with the sources of
// each field in their order. JSON is mended, and gofeed reads it (json.go). Every
// draft is then cleaned in the same way (item.go), while its body stays in the
// document until somebody asks for it (text.go).
//
// docs/architecture.md says why gofeed reads no XML.
//
// # Fields
//
// The first source with a usable value counts, but enclosures, categories and related
// addresses are gathered from all. A GUID is only trimmed, and stands in for a missing
// link if it is a whole http or https address. A body gives way to a later one that holds
// its words, up to any closing ellipsis, and says more; its pictures are kept. If it has words,
// and is content beside a summary or has links that the other lacks, the other must be half as
// long again, and longer by 100 letters. An itunes:summary that does not hold the body follows it,
// if it has 100 letters more than twice as many. Enclosures with one address count once,
// and Flash players not at all. An item with no id, link, title, date, body or enclosure
// is left out.
//
// Addresses are resolved against xml:base. Without one, an item's link is resolved against
// the feed's address, or for a file the feed's link, and all else against the item's link.
// For a link post ([IsLinkPost]) that is the feed's link, unless the entry has an Atom source.
//
// # Dates
//
// Besides RFC 822 and RFC 3339, loose spellings, numbers, Unix time, and months in seven
// more languages are read (date.go). An offset beats a zone's name; CST is American, BST
// British and IST Indian; a missing or unknown zone is UTC. The year 1, the Unix epoch in
// any zone and 04/09/2025 are no date, though with AM or PM the month comes first.
//
// # Flaws
//
// Text around the document, control characters and end tags that close nothing are
// dropped. A bare & or < is text. HTML's entities and escaped halves of UTF-16 are decoded,
// and those of a DOCTYPE stay as written. HTML may be unescaped, or in CDATA twice. Without
// its end tag, a field ends at the next field and an item at the next item, and a quote,
// CDATA section or comment left open harms only its item. An element in the wrong case or
// namespace is what its name suggests. In JSON, a field of the wrong type is dropped, and raw
// line ends, stray backslashes and trailing commas are mended. A document that is cut off fails.
//
// # Encodings
//
// A byte order mark decides. Else JSON is UTF-8, and XML goes by its declaration, then by the
// Content-Type, and then is UTF-8. The header comes later than in RFC 7303, since it is often
// a server's default. Names mean what they do to a browser. An unknown one is ignored, as is
// UTF-16 declared in ASCII. Nothing is guessed, and an invalid byte becomes U+FFFD.
//
// # Limits
//
// A feed may have 50,000 items and 512 levels of nesting; a JSON Feed 2,000,000 values; and an XML
// item 10,000 fields, and 4 MiB of GUID, authors and categories. The addresses and authors of all
// items, resolved and inherited, may take 1 MiB and eight times the feed's size, up to 64 MiB; once
// the addresses in bodies pass that, further bodies keep only their words. A feed's title is cut at
// 512 bytes, its description at 16 KiB and its authors at 2 KiB, and a link, picture or base of over 4
// KiB is ignored.
package feed
