// Package feedlist reads the lists in which feed readers keep subscriptions,
// OPML and newsboat's urls file, and those that people type or save from a
// spreadsheet. It writes OPML.
//
// # OPML
//
//   - xmlUrl → the URL; feed:// is read as http://
//   - text, else title → <title>, and the name. Delete that element to follow the feed's own title
//   - title before text, in gPodder's lists and wherever text is longer and reads as a sentence
//   - the folders around a feed → a tag each
//   - category="/Tech/Go,/Daily" → the tags Tech, Go and Daily
//   - a feed in several folders → one subscription with all their tags
//   - an empty folder, isComment="true" → skipped
//   - a link with no xmlUrl → unusable; try rssd add on it
//   - miniflux:disabled, a negative frss:ttl → <paused>
//   - miniflux:crawler, frss:cssFullContent → <fulltext>
//   - type="HTML+XPath" → <page>list</page>
//   - Miniflux's block and keep rules on a title, link, author or tag → <skip> and <only>, as does a
//     block rule of plain words on the content. Keep rules are taken all together, or not at all
//   - any other attribute of those two programs → nothing, and a note that names it
//
// OPML need not be well-formed: a bare & or <, HTML entities and any letter case are fine. The
// encoding is that of the byte order mark, else of the XML declaration, else UTF-8. If a file is cut
// off, has an unclosed outline or is not valid in its encoding, it is refused whole.
//
// # A urls file
//
//   - the first word of a line → the URL. A further address on the line is another feed
//   - word, a,b, "two words" → tags. Curly and single quotes work too
//   - "~Title" → <title>, and the name
//   - ! → nothing. rssd cannot hide a feed, so it adds the feed and prints a note
//   - query: → a [Search] if it has only these, joined by and, or and brackets: unread; age; tags with #;
//     flags against ""; and title, author or link with =~ and a word, or several between bars
//   - exec:, filter: → unusable, since rssd runs no commands
//
// # Limits
//
//   - A list: 16 MiB, and 50,000 entries
//   - OPML: 1 MiB for one XML tag, 32 levels of folders, and 256 bytes for a folder's name
//   - urls: 1,000 words a line
package feedlist
