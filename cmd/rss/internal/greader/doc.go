// Package greader serves a tree to apps that speak the Google Reader API, as
// FreshRSS and Miniflux answer it. It writes marks and, with [Manage], feeds.d.
//
// A request passes the guard (guard.go), is read into a selection (form.go,
// stream.go), which is found (query.go, searches.go) in a view of the tree (view.go, arrivals.go); files are
// opened to render items (item.go, atom.go, address.go) and to mark them (mark.go).
//
// # The protocol
//
// The calls are at / and under /api/greader.php/. Log in with Passwd at accounts/ClientLogin, and send
// the value of Auth with each call, as Authorization: GoogleLogin auth=…. The parameter T is not
// needed. These are under reader/api/0/:
//
//   - token, user-info: Answer with constants
//   - subscription/list, tag/list, unread-count: List the feeds, the labels and their counts
//   - subscription/export: Gives the feeds as OPML, with the keys in their addresses masked
//   - stream/items/ids, stream/contents: Give a page of a stream, as ids or as items
//   - stream/items/contents: Gives the items i
//   - edit-tag: Adds the states a to the items i, and removes the states r. It needs POST
//   - mark-all-as-read: Marks what is in the stream s and had arrived by ts, or all of it. It needs
//     POST
//   - subscription/quickadd: Subscribes to the address quickadd. A failure has numResults 0, and an error
//   - subscription/edit: ac is subscribe, edit or unsubscribe, for the feeds s. t is a title, and a and r
//     are the labels to enter and to leave
//   - rename-tag, disable-tag: Rename the label s to dest, or remove it, in all subscriptions
//
// reader/atom/<stream> gives a page as Atom. Other lists are JSON, whatever output says.
//
// A stream is feed/<name>, user/-/label/<tag>, or user/-/state/com.google/ with reading-list, starred,
// read or kept-unread. An unknown feed, label or state is empty, and an unknown item is passed over.
// A label is a feed's first tag, or a saved search with its @. These parameters select from a stream:
//
//   - s: The stream; by default the reading list. It may also end the path of stream/contents/
//   - it, xt: Only what is also in this stream, and only what is not. Both may be repeated
//   - ot, nt: What arrived at or after this time, and at or before it. On the stream read, ot also
//     admits what was marked since
//   - r=o: The oldest first
//   - n, c: n items, 20 by default, that follow c, the continuation of the page before
//
// Streams are in order of arrival, and then of publication. A continuation is a place in that order,
// so paging skips and repeats nothing while entries arrive or are marked.
//
// ot, nt and ts go by arrival, so a late post with an old date reaches the app, and "mark all as read"
// spares what the app has not seen. They may be in seconds, milliseconds, microseconds or nanoseconds.
//
// An entry's arrival, which is also its timestampUsec, is when its first file was placed in the tree
// that is served: the file's ctime. Files of a feed that were placed together, as by one poll, are
// one arrival. What came with the tree, when that was copied or restored, arrived when it was
// first stored. So nothing has to be kept over a restart, but the start looks at each entry's file.
//
// An item's id, in hexadecimal, is 1 and then the first 13 digits of the entry's id, so it is the same
// on every machine, and has 16 digits in decimal. Of 9,000 trees with a million entries, one has two that
// share an id. It is accepted in decimal, padded to 16 hexadecimal digits, and as
// tag:google.com,2005:reader/item/ with those.
//
// # Limits
//
//   - A request's headers, with its address: 64 KiB, within 10 seconds
//   - Its body: 1 MiB, which holds over 15,000 ids, within 30 seconds. That of a login: 8 KiB
//   - Its parameters other than i: 200, with 16 KiB in all
//   - An answer: 5 minutes
//   - An idle connection: 2 minutes
//   - A page: 50,000 ids or 10,000 items. A larger n gives that many, and a continuation
//
// Package login has the rules for passwords and tokens. A login that has waited ten seconds for its
// turn gets 429. Only a wrong password or token gets 401, and a change that is not allowed gets 422.
//
// A title that could be taken for HTML gets full-width signs, since some apps would drop the tag.
package greader
