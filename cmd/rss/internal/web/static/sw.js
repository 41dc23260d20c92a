// The service worker. It keeps what /offline.json lists, and answers from that while the server
// does not. Marks that cannot be sent wait in a queue, each with the time at which it was made.

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {boolean} unread
 * @property {boolean} starred
 * @property {string[]} lists those that have it while it is unread, as listAt spells them
 * @property {string} page the address of its pane, which changes when that does
 * @property {string[]} pictures
 *
 * @typedef {object} Index
 * @property {Entry[]} entries newest first
 * @property {string} list the list pane, with a row for each entry
 * @property {Record<string, string>} titles of the lists, by address, in HTML
 * @property {string[]} files what every page needs
 *
 * @typedef {Entry & {gain: number}} Marked gain is what marks since the last sync add to the unread counts
 */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

// The caches. In the last two, a key is a form's address with its fields as the query.
const KEPT = "kept";
const QUEUED = "queued"; // what the server has yet to hear
const SENT = "sent"; // marks that it has heard, and the kept index may not show

const INDEX = "/offline.json";
const PAGES = ["/", "/settings"]; // the first lends its layout to all lists and entries; the second can log out
const STARRED = "/search?q=is:starred";

let reachable = true;

/** How many milliseconds to wait for the server. Out of its reach, a request often hangs. */
const patience = () => (reachable ? 3000 : 500);

worker.addEventListener("install", (event) => {
  // A first worker follows a login, which a logout that is left in the queue must not end.
  if (!worker.registration.active) event.waitUntil(caches.delete(QUEUED));
  worker.skipWaiting();
});
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("message", (event) => event.data === "sync" && event.waitUntil(sync()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  // A private feed's file leads to another host, which the policy lets a page load, but not a worker.
  if (origin !== location.origin || /^\/entry\/[^/]+\/file\//.test(pathname)) return;
  if (request.method === "GET") {
    if (pathname === "/login") event.waitUntil(sync()); // which drops what is kept, if the session has ended
    if (!pathname.startsWith("/media/")) event.respondWith(get(request));
    else if (request.destination === "image") event.respondWith(kept(pathname).then((copy) => copy ?? fetch(request)));
  } else if (request.mode !== "navigate" || request.referrer.startsWith(origin + "/")) {
    // Another site's form goes straight to the server, which could not refuse it if it came from here.
    if (pathname === "/mark") event.respondWith(mark(request));
    else if (pathname === "/logout") event.respondWith(logOut(request));
    else event.respondWith(ask(request).finally(() => event.waitUntil(sync())).catch(() => unavailable(request)));
  }
});

// Talking to the server

/**
 * Is like fetch, and also fails if a proxy says that the server is down. Our own answers have a policy.
 * @param {RequestInfo} request
 * @param {RequestInit} [options]
 */
async function reach(request, options) {
  const response = await fetch(request, options);
  if ([502, 503, 504].includes(response.status) && !response.headers.has("Content-Security-Policy")) throw new Error("down");
  reachable = true;
  return response;
}

/**
 * Sends a request after what is queued, so that the answer shows that.
 * @param {Request} request
 * @param {RequestInit} [options]
 */
const ask = (request, options) => sendQueued().then(() => reach(request, options));

/** @param {Response} response to a request that follows no redirect */
const wantsLogin = (response) => response.status === 401 || response.type === "opaqueredirect";

/** @param {string} name */
const keysOf = async (name) => ((await caches.has(name)) ? (await caches.open(name)).keys() : []);

/** @param {string} name @param {RequestInfo} key */
const note = async (name, key) => (await caches.open(name)).put(key, new Response());

/** @type {Promise<void> | undefined} */
let sending;
const sendQueued = () => (sending ??= sendEach().finally(() => (sending = undefined)));

async function sendEach() {
  for (const key of await keysOf(QUEUED)) {
    const { pathname, searchParams: body } = new URL(key.url);
    const signal = AbortSignal.timeout(10_000);
    const response = await reach(pathname, { method: "POST", body, headers: { "X-Script": "1" }, redirect: "manual", signal });
    if (pathname === "/mark") {
      if (wantsLogin(response) || response.status >= 500) continue; // it can be sent later
      if (response.ok) await note(SENT, key);
    }
    await (await caches.open(QUEUED)).delete(key);
  }
}

/**
 * Returns an answer if it comes in time.
 * @param {Promise<Response>} answer
 * @returns {Promise<Response | undefined>}
 */
async function inTime(answer) {
  const response = await Promise.race([answer.catch(() => {}), new Promise((done) => setTimeout(done, patience()))]);
  reachable = Boolean(response);
  return response;
}

/**
 * Sends a change now or never. If it came late, it would outdo those that were made meanwhile.
 * @param {Request} request
 */
async function post(request) {
  const control = new AbortController();
  const response = await inTime(ask(request, { signal: control.signal }));
  if (!response) control.abort();
  return response;
}

/** @param {Request} request */
async function get(request) {
  const answer = ask(request);
  return (await inTime(answer)) ?? (await recall(new URL(request.url))) ?? answer.catch(() => unavailable(request));
}

/** @param {Request} request */
async function mark(request) {
  const at = String(Date.now());
  const fields = new URLSearchParams();
  (await request.clone().formData()).forEach((value, name) => fields.append(name, String(value)));
  const back = new URL(fields.get("back") ?? "/", location.origin);
  if (!fields.has("at")) fields.set("at", at);

  const response = await post(request);
  if (!response || response.status < 400) await note(response ? SENT : QUEUED, "/mark?" + fields);
  if (response) return response;
  if (request.headers.has("X-Script")) return new Response(null, { status: 204 });
  return Response.redirect(back.origin === location.origin ? back : "/", 303);
}

/** @param {Request} request */
async function logOut(request) {
  const response = await post(request);
  await Promise.all([KEPT, QUEUED, SENT].map((name) => caches.delete(name)));
  if (response) return response;
  await note(QUEUED, "/logout"); // only the server can take back the cookie
  return Response.redirect("/login", 303);
}

// Keeping

/** @param {string} address */
const kept = (address) => caches.match(address, { cacheName: KEPT, ignoreVary: true });

/** Brings the cache up to date. If that fails, the next sync carries on. */
const sync = () => navigator.locks.request(KEPT, update).catch(() => {});

async function update() {
  await sendQueued();
  const sent = await keysOf(SENT);
  const cache = await caches.open(KEPT); // if a logout deletes it, what is still put goes with it
  /** @param {string} address */
  const load = (address) => reach(address, { redirect: "manual", signal: AbortSignal.timeout(60_000) });

  const listed = await load(INDEX);
  if (wantsLogin(listed)) await Promise.all([caches.delete(KEPT), caches.delete(SENT)]);
  if (!listed.ok) return;
  /** @type {Index} */
  const { entries, files } = await listed.clone().json();
  const pages = [...files, ...entries.map((entry) => entry.page)];
  const pictures = entries.flatMap((entry) => entry.pictures);

  /** @param {string} address */
  const absolute = (address) => new URL(address, location.origin).href;
  const had = new Set((await cache.keys()).map((key) => key.url));
  /** @param {string} address */
  const keep = async (address) => {
    const response = await load(address);
    if (response.ok) await cache.put(address, response);
  };
  /** @param {string[]} addresses */
  const keepNew = async (addresses) => {
    const lacking = [...new Set(addresses)].filter((address) => !had.has(absolute(address))).values();
    await Promise.all([1, 2, 3].map(async () => {
      for (const address of lacking) await keep(address); // the three share one iterator
    }));
  };

  // The index comes after its pages. Pictures come last, since they may fill the room that there is.
  await keepNew(pages);
  await Promise.all(PAGES.map(keep));
  await cache.put(INDEX, listed);
  for (const key of sent) await (await caches.open(SENT)).delete(key);
  const wanted = new Set([INDEX, ...PAGES, ...pages, ...pictures].map(absolute));
  for (const address of had) if (!wanted.has(address)) await cache.delete(address, { ignoreVary: true });
  await keepNew(pictures);
}

// Answering without the server

/**
 * Returns what the server would say, as far as that is kept.
 * @param {URL} url
 */
async function recall(url) {
  const [listed, home] = await Promise.all([kept(INDEX), kept("/")]);
  if (!listed || !home) return;
  /** @type {Index} */
  const index = await listed.json();
  const file = index.files.find((address) => address.startsWith(url.pathname + "?"));
  if (file) return kept(file);
  if (url.pathname === "/settings") return kept(url.pathname);

  const entries = await withMarks(index.entries);
  if (url.pathname === "/marks") {
    const asked = entries.filter(({ id }) => url.searchParams.getAll("id").includes(id));
    return Response.json(Object.fromEntries(asked.map(({ id, unread, starred }) => [id, { unread, starred }])));
  }

  const layout = await home.text();
  const id = /^\/entry\/([0-9a-f]+)$/.exec(url.pathname)?.[1];
  const beside = new URL(url.searchParams.get("in") ?? "/", url);
  const shown = !id ? url : listAt(beside) in index.titles ? beside : new URL("/", url);
  /** @type {Record<string, string | undefined>} */
  const panes = {
    side: sidePane(layout.match(PANES.side)?.[0] ?? "", entries, shown),
    list: listPane(index, entries, shown),
    entry: id ? await entryPane(entries.filter((entry) => entry.id.startsWith(id)), shown) : layout.match(PANES.entry)?.[0],
  };
  const part = url.searchParams.get("part");
  let html = part ? panes[part] : panes.list && panes.entry && layout;
  if (!html) return;
  if (!part) {
    for (const [name, pane] of Object.entries(PANES)) html = html.replace(pane, () => panes[name] ?? "");
    if (id) html = html.replace('data-view="list"', 'data-view="entry"');
    html = html.replace(/<title>[^<]*/, "<title>Offline · rss");
  }
  const headers = new Headers(home.headers); // with the Content-Security-Policy
  for (const name of ["Content-Length", "Content-Encoding", "ETag"]) headers.delete(name);
  return new Response(html, { headers });
}

// A feed's text is escaped, and its markup has none of these elements, so patterns can find them.
const PANES = {
  side: /<nav id="side".*?<\/nav>/s,
  list: /<section id="list".*?<\/section>/s,
  entry: /<main id="entry".*<\/main>/s,
};

/**
 * Applies the marks that were made since the last sync.
 * @param {Entry[]} listed
 * @returns {Promise<Marked[]>}
 */
async function withMarks(listed) {
  const marks = [...(await keysOf(SENT)), ...(await keysOf(QUEUED))].map((key) => new URL(key.url).searchParams);
  marks.sort((a, b) => Number(a.get("at")) - Number(b.get("at")));
  const entries = new Map(listed.map((entry) => [entry.id, { ...entry }]));
  for (const fields of marks) {
    const as = fields.get("as");
    for (const entry of fields.getAll("id").map((id) => entries.get(id))) {
      if (entry && (as === "read" || as === "unread")) entry.unread = as === "unread";
      if (entry && (as === "star" || as === "unstar")) entry.starred = as === "star";
    }
  }
  return [...entries.values()].map((entry, i) => ({ ...entry, gain: Number(entry.unread) - Number(listed[i].unread) }));
}

/**
 * Puts an entry's marks into the classes of its row or its article.
 * @param {string} html
 * @param {Entry} entry
 */
function classed(html, { unread, starred }) {
  return html.replace(/(data-id="[^>]*class=")([^"]*)/, (_, start, /** @type {string} */ names) => {
    const others = names.split(" ").filter((name) => name !== "unread" && name !== "starred");
    return start + [unread && "unread", starred && "starred", ...others].filter(Boolean).join(" ");
  });
}

/**
 * Returns one spelling for the address of a list.
 * @param {URL} url
 */
const listAt = (url) => decodeURIComponent(url.pathname).toLowerCase() + (url.searchParams.has("q") ? "?q=" + url.searchParams.get("q") : "");

/**
 * Returns the address of a list's first page, fit for an attribute.
 * @param {URL} url
 */
const firstPage = (url) => (listAt(url) === STARRED ? STARRED : url.pathname.replaceAll("&", "%26") + (url.searchParams.has("all") ? "?all" : ""));

/**
 * Brings the counts of the side pane up to date, and says which list is shown.
 * @param {string} pane
 * @param {Marked[]} entries
 * @param {URL} shown
 */
function sidePane(pane, entries, shown) {
  const link = /<a href="([^"]*)"[^>]*>(<bdi>[^<]*<\/bdi>)(?: <span class="count">(\d+)<\/span>)?/g;
  return pane.replace(link, (_, href, name, before = "0") => {
    const list = listAt(new URL(href.replaceAll("&amp;", "&"), shown));
    const gain = entries.reduce((sum, entry) => sum + (entry.lists.includes(list) ? entry.gain : 0), 0);
    const count = list === STARRED ? entries.filter((entry) => entry.starred).length : Number(before) + gain;
    const current = list === listAt(shown) ? ' aria-current="page"' : "";
    return `<a href="${href}"${current}>${name}` + (count > 0 ? ` <span class="count">${count}</span>` : "");
  });
}

/** @param {Index} index @param {Entry[]} entries @param {URL} url */
function listPane(index, entries, url) {
  const list = listAt(url);
  if (!(list in index.titles)) return;
  const rows = new Map([...index.list.matchAll(/<li data-id="(\w+)".*?<\/li>/gs)].map(([row, id]) => [id, row]));
  const items = entries
    .filter((entry) => (list === STARRED ? entry.starred : entry.lists.includes(list) && (entry.unread || url.searchParams.has("all"))))
    .map((entry) => classed(rows.get(entry.id) ?? "", entry).replace(/\?in=[^"]*/, "?in=" + encodeURIComponent(firstPage(url))));
  const note = `<p class="empty">The server cannot be reached. This device has ${items.length || "none"} of these entries.</p>`;
  return index.list
    .replace(/data-in="[^"]*/, () => 'data-in="' + firstPage(url))
    .replace(/(<h2[^>]*>)[^<]*/, (_, tag) => `${tag}${index.titles[list]} (offline)`)
    .replace(/(role="search".*?<\/form>).*/s, (_, search) => `${search}</header><ol>${items.join("")}</ol>${note}</section>`);
}

/** @param {Entry[]} found @param {URL} list */
async function entryPane(found, list) {
  const pane = found.length === 1 && (await (await kept(found[0].page))?.text());
  if (pane) return classed(pane, found[0]).replace(/(class="back" href=")[^"]*/, (_, start) => start + firstPage(list));
}

/** @param {Request} request */
function unavailable(request) {
  const reason = "The server cannot be reached, and this needs it.";
  if (request.mode !== "navigate") return new Response(reason, { status: 503 });
  const html = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Offline · rss</title><link rel="stylesheet" href="/static/style.css"><body data-view="other">
<main id="entry"><p role="alert">${reason}</p><p><a href="/">Go to the unread entries</a></p></main>`;
  return new Response(html, { status: 503, headers: { "Content-Type": "text/html" } });
}
