// Package semantic turns what publishers write, HTML or plain text, into the
// small vocabulary of an [entry.Body], and cleans their titles and addresses.
//
// Markup that means the same gives the same body, so two bodies differ only
// where the publisher changed something that a reader can see. All that the
// package returns is valid UTF-8, and has no control characters other than the
// tabs and line feeds of a code block. It does no I/O.
//
// # From HTML
//
// An element maps to the word of the vocabulary that means the same: b to strong; i, cite, dfn and var
// to emphasis; s, del and the style line-through to strike; kbd, samp, tt and TeX to code; pre to a
// block of code; iframe, video, audio and object, unless it is Flash, to embed. Loose text is a
// paragraph, and a table's caption goes before the table.
//
// HTML is parsed as a browser parses it, so unclosed and misnested tags come out as the author saw
// them.
//
//   - Any other element is replaced by its content, unless it is written out or dropped as below.
//   - White space collapses to one space, and that includes no-break spaces. It is removed at the ends
//     of a block and around a break. Line ends are kept where a white-space style keeps them, and a
//     div with white-space: pre is code. Control characters are removed, and a byte that is not UTF-8
//     becomes U+FFFD.
//   - Empty elements are removed, except cell, embed and separator. An element that holds only a
//     zero-width space or joiner counts as empty.
//   - Inline elements that are alike are merged if they touch or are nested, so <b>a</b><b>b</b> is
//     one strong. Different kinds keep the order of their nesting. An inline element that surrounds
//     blocks is repeated inside each block.
//   - Code takes its language from a language-* class on the pre, on its code, or on one of the two
//     elements around it. Syntax highlighting is removed. An image in a pre is moved after the block.
//   - A table is taken for page layout, and replaced by its content, if it has one row or one column,
//     holds another table, or has the role presentation or none. In any other table, rssd adds empty
//     cells for colspan and rowspan, so that the columns line up.
//   - An image takes the first usable address in data-src, data-lazy-src, data-original, data-srcset,
//     src and srcset. From a set, it takes the largest candidate. If noscript repeats the image, it is
//     stored once.
//
// Quotes, lists and tables can nest about 80 levels deep. Deeper ones are replaced by their content,
// so that XML tools can read every file with their default limits.
//
// # What is written out
//
// A browser shows some things only by their position, or adds signs of its own. rssd spells those out.
//
//   - A formula that has its TeX, as from KaTeX, MathJax 2, Wikipedia or Substack → The TeX, as code
//   - Other MathML → A line of text, such as (x+2)/3, x^2 or √2
//   - <ruby>川<rt>かわ</rt></ruby> → 川(かわ)
//   - <q>no</q> → “no”, and single marks within those
//   - A link that marks a footnote by its role or class, or a number that touches a word and links to
//     a #fragment → The link, with its text as sup
//   - A span of the class sidenote or marginnote → Its text in brackets
//   - A checkbox → [x] or [ ]
//   - dl → Each term in strong, and a list of its definitions
//   - <ol reversed>, <li value> → The true numbers, with a further list wherever they do not go up by
//     one
//   - <ol type="a">, and Roman numerals → A list with no numbers, whose items start with a., b. and so
//     on
//   - An image of an emoji → Its alt. The image must have a class such as emoji; or its alt is one
//     emoji, and its size or address shows that it is no photo
//   - Substack's galleries, mentions and quoted posts, which are empty without its scripts → The
//     images, the name, or a quote
//
// # What is dropped
//
// rssd drops what no reader of the page would see. It has no style sheets to go by, so in doubt it
// keeps the text.
//
//   - script, style, form, svg, template, title, noembed, noframes, a dialog that is not open,
//     comments, and images of at most 1×1 pixel. But kept: A script that holds TeX
//   - What has the attribute hidden, or the style display: none or visibility: hidden. But kept: Tab
//     panels, hidden="until-found", hidden with a style that shows it, players, and images that wait
//     to be loaded
//   - What has aria-hidden="true" and repeats its neighbour, as the drawn half of a KaTeX formula
//     does. But kept: Any other text with that attribute, and text for screen readers alone
//   - Buttons, the options of a select, and the controls of Ghost's and other common players. But
//     kept: A button that belongs to a heading, link or sentence, or holds an image or more than 40
//     characters
//   - Line numbers in or beside code, as Chroma, Rouge, Pygments, GitHub and other highlighters write
//     them. But kept: Numbers that are not marked as such, unless they count from 1 in a pre of their
//     own, or fill the first of two columns within a pre
//   - The # or ¶ beside a heading, Wikipedia's edit links, and WordPress's download button and the
//     hidden frame of a post that it embeds. But kept: The parts of an address that Mastodon hides
//
// # Degraded bodies
//
// rssd does not map HTML that is nested more than 512 deep, has over half a million elements, or would
// grow to many times its size. It stores the text as plain paragraphs, sets degraded="true" on
// content, and logs entry.content-degraded.
//
// All the bodies of one poll share 256 MiB of memory for their markup, which is enough for some 2.5
// million elements and runs of text. A body that does not fit in what is left is degraded to a single
// paragraph.
//
// # From plain text
//
// Atom text, JSON Feed's content_text and media descriptions are plain text, so nothing in them is
// read as markup. A blank line starts a paragraph, and any other line end becomes a break. After the
// first quarter of a million lines, line ends become spaces.
//
// Prose that was wrapped at a fixed width flows again. rssd takes a text for that if its longest line
// has 50 to 120 characters, most of its lines are nearly as long, and some end in the middle of a
// sentence. Even then a short line keeps its end, and so does one before a bullet, a number, a time, a
// label or an address. Lists and verse therefore keep their lines. In a media description, entities
// such as &nbsp; are decoded.
//
// An RSS description is read as HTML if it has a tag; Vec<T>, Box<S> and <desk@example.org> do not
// count as tags. Otherwise its entities are decoded, and it is read as plain text. Show notes are
// often plain lines with a link among them. So a description with tags keeps its lines by the same
// rules, unless it has a br or a block, or a line ends inside an element. Such lines are also kept
// where they stand outside the blocks, as above a footer.
//
// A description with no tags is unescaped once more if it then opens with an element, or with
// sentences and a p or br, and ends with an element or a new sentence.
// A text that only names tags, or has examples among its words, keeps them.
//
// # Titles
//
// A title is stored as one line of plain text. If the feed declares it to be text, it keeps all its
// tags. RSS does not declare whether a title is HTML, so there rssd removes a tag only if it is
// plainly markup. That means a tag that is closed, a line break, or an inline element with attributes,
// such as <img src="…">.
//
// # Addresses
//
// A relative address is resolved against the base that the caller gives. One that starts with the
// base's host takes the base's scheme, and any other that starts with www. takes https. Then it is cleaned:
//
//   - A link must be http, https or mailto, or else only its text is kept. An image or embed must be
//     http or https, so an image with a data: address is dropped. An address of over 1 MiB is dropped
//     too.
//   - The tracking parameters utm_*, fbclid, gclid, mc_cid and mc_eid are removed. The others keep
//     their order.
//   - A user and password are removed, the scheme and host are put in lower case, and a space becomes
//     %20. Everything else stays as it was written.
package semantic
