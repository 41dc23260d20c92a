// Every page works without this script. It adds speed, keys and offline use.
"use strict";

/** @typedef {"read" | "unread" | "star" | "unstar"} Mark */
/** @typedef {{unread?: boolean, starred?: boolean}} Marks */

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
/** @type {(selector: string, within?: ParentNode) => HTMLElement | undefined} */
const one = (selector, within) => all(selector, within)[0];
/** @type {(link?: Element) => string} */
const href = (link) => link?.getAttribute("href") ?? "";
/** @type {(item: Element | undefined, state: string) => boolean} */
const is = (item, state) => !!item?.classList.contains(state);

const here = () => location.pathname + location.search;
const rows = () => all("#list li[data-id]");
const article = () => one("#entry article[data-id]");
const listPath = /^\/($|feed\/|tag\/|search$)/;
const entryPath = /^\/entry\/[^/]+(\/history)?$/;
/** Whether the page has the panes that the script replaces. */
const swapping = () => !!one("#list");
const ignore = () => {};

/** Shows a message for a while, which a screen reader speaks. @param {string} text */
function say(text) {
  const message = new Text(text);
  one("#status")?.replaceChildren(message);
  setTimeout(() => message.remove(), 3000);
}

// Requests

class LoggedOut extends Error {}

/** Makes a GET or, given a body, a POST. @param {string | URL} address @param {URLSearchParams} [body] */
async function request(address, body) {
  const post = body && { method: "POST", body, keepalive: true };
  const response = await fetch(address, { ...post, cache: "no-cache", headers: { "X-Script": "1" } });
  if (response.status === 401 || new URL(response.url, location.href).pathname === "/login") throw new LoggedOut();
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

/** Fetches the HTML of one pane. @param {string} address @param {string} part */
async function fetchPane(address, part) {
  const url = new URL(address, location.href);
  url.searchParams.set("part", part);
  return (await request(url)).text();
}

/** Builds a pane, which loads no picture until it is in the page. @param {string} html @param {string} part */
function parse(html, part) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const pane = one("#" + part, template.content);
  if (!pane) throw new Error("The page is not available.");
  return pane;
}

/** Entries fetched ahead, by address, oldest first. @type {Map<string, Promise<string>>} */
const ahead = new Map();

/** @param {string} address */
function fetchEntry(address) {
  let html = ahead.get(address);
  if (!html) {
    ahead.set(address, (html = fetchPane(address, "entry")));
    html.catch(() => ahead.delete(address));
    if (ahead.size > 20) ahead.delete([...ahead.keys()][0]);
  }
  return html;
}

/** Fetches the entries that the keys lead to from the cursor, and the list's next page if that is near. */
function lookAhead() {
  const list = rows();
  const at = list.findIndex((row) => row === cursor());
  const near = list.slice(Math.max(at - 1, 0), at + 4);
  for (const row of [...near, neighbour(1, true)]) if (row) fetchEntry(href(one("a", row)));
  if (at > list.length - 6) more();
}

// Panes

/** The lists that Back can return to. @type {Map<string, {pane: HTMLElement, top: number}>} */
const lists = new Map();

/** Gives a list's address one spelling. @param {string} address */
function listAt(address) {
  const url = new URL(address, location.href);
  url.search = String(new URLSearchParams([...url.searchParams].filter(([name]) => name === "q" || name === "all")));
  return url.pathname + url.search.replace(/^\?all=$/, "?all");
}

let listAddress = listAt(swapping() && listPath.test(location.pathname) ? here() : (one("#list")?.dataset.in ?? "/"));
let shown = here();
let visits = 0;

/** What scrolls a pane: itself or, on a small screen, the page. @param {HTMLElement} [pane] */
const scroller = (pane) => (pane && getComputedStyle(pane).overflowY !== "visible" ? pane : document.documentElement);

/** @param {HTMLElement} [element] @param {boolean} [preventScroll] */
function focus(element, preventScroll) {
  if (element && element.tabIndex < 0) element.tabIndex = -1;
  element?.focus({ preventScroll });
}

/** Shows a list or an entry. If that fails, the browser loads the page, which says why or asks for the password.
 * @param {string} address @param {boolean} [returning] whether Back or Forward led here */
async function go(address, returning) {
  const url = new URL(address, location.href);
  const isList = listPath.test(url.pathname);
  const listed = rows().some((row) => href(one("a", row)) === address);
  const wanted = listed ? listAddress : listAt(isList ? address : (url.searchParams.get("in") ?? listAddress));
  const visit = ++visits;
  const old = one("#list");
  if (!old) return location.assign(url);
  if (old.offsetParent) lists.set(listAddress, { pane: old, top: scroller(old).scrollTop });
  let list = wanted === listAddress ? old : lists.get(wanted)?.pane;
  let entry;
  try {
    if (!list || (isList && !returning)) {
      await sending;
      list = parse(await fetchPane(wanted, "list"), "list");
      lists.delete(wanted);
      ahead.clear();
      known.clear();
    }
    if (!isList) entry = parse(await fetchEntry(address), "entry");
  } catch {
    if (visit === visits) location.assign(url);
    return;
  }
  if (visit !== visits) return;
  if (!returning && url.href !== location.href) history.pushState(null, "", url);
  if (lists.size > 10) lists.delete([...lists.keys()][0]);
  shown = here();
  listAddress = wanted;
  const menu = one("#side:target"); // only a new element stops being the target
  if (!location.hash) menu?.replaceWith(menu.cloneNode(true));
  if (list !== old) old.replaceWith(list);
  if (entry) one("#entry")?.replaceWith(entry);
  else one("#entry")?.replaceChildren();
  document.body.dataset.view = entry ? "entry" : "list";
  scroller(list).scrollTop = lists.get(wanted)?.top ?? 0;
  if (entry) scroller(entry).scrollTop = 0;
  const heading = one("h1, h2", entry ?? list);
  const title = /** @type {HTMLElement} */ (heading?.cloneNode(true) ?? document.createElement("h1"));
  for (const gone of all("del", title)) gone.remove();
  document.title = `${title.textContent} · rss`;
  focus(entry ? heading : (one("[aria-current] a", list) ?? heading), true);
  arrive(!returning);
  if (isList || list !== old) refresh();
}

/** Readies the panes that were just shown. @param {boolean} markRead */
function arrive(markRead) {
  const entry = article();
  if (entry) {
    const row = rows().find((row) => row.dataset.id === entry.dataset.id);
    setCursor(row);
    const id = entry.dataset.id ?? "";
    paint(id, known.get(id) ?? {});
    const unseen = is(entry, "unread") || is(entry, "changed") || is(row, "changed");
    if (markRead && unseen) mark(entry, "read");
    const next = Object.assign(document.createElement("button"), { type: "button", textContent: "Next", onclick: keys.J });
    if (row) one('[action="/mark"]', entry)?.append(next);
    for (const player of entry.querySelectorAll("audio, video")) remember(/** @type {HTMLMediaElement} */ (player));
  }
  watchEnd();
  lookAhead();
}

const cursor = () => one("#list li[aria-current], #list li:has([aria-current])");

/** @param {HTMLElement} [row] */
function setCursor(row) {
  for (const old of all("#list [aria-current]")) old.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

/** The row after the cursor, or before it. @param {number} step 1 or -1 @param {boolean} [unread] */
function neighbour(step, unread) {
  const list = step > 0 ? rows() : rows().reverse();
  return list.slice(list.findIndex((row) => row === cursor()) + 1).find((row) => !unread || is(row, "unread"));
}

const end = new IntersectionObserver((seen) => seen.some((link) => link.isIntersecting) && more(), { rootMargin: "100%" });

function watchEnd() {
  end.disconnect();
  for (const link of all("#list [rel=next], #list li:nth-last-child(15)")) end.observe(link);
}

/** Adds the list's next page, and tells whether there was one. Rows are only ever added at the end, so none jumps. */
async function more() {
  const link = one("#list [rel=next]");
  if (!link) return false;
  const page = await fetchPane(href(link), "list").then((html) => parse(html, "list")).catch(ignore);
  if (!page || !link.isConnected) return !!page;
  const have = new Set(rows().map((row) => row.dataset.id));
  const fresh = all("li[data-id]", page).filter((row) => !have.has(row.dataset.id));
  one("#list ol")?.append(...fresh);
  if (link === document.activeElement && fresh[0]) focus(one("a", fresh[0]));
  link.replaceWith(...all("[rel=next]", page));
  watchEnd();
  return true;
}

// Marks

/** The latest marks, which a pane that was fetched earlier may lack. @type {Map<string, Marks>} */
const known = new Map();
/** @type {[HTMLElement, Mark][]} */
const undos = [];
/** Marks are sent one after another, so that the last one wins. */
let sending = Promise.resolve();

/** @type {Record<Mark, {marks: Marks, opposite: Mark, label: string, done: string}>} */
const kinds = {
  read: { marks: { unread: false }, opposite: "unread", label: "Mark read", done: "Marked as read." },
  unread: { marks: { unread: true }, opposite: "read", label: "Mark unread", done: "Marked as unread." },
  star: { marks: { starred: true }, opposite: "unstar", label: "Star", done: "Starred." },
  unstar: { marks: { starred: false }, opposite: "star", label: "Unstar", done: "Star removed." },
};

/** Shows an entry's marks in its row and its page. @param {string} id @param {Marks} marks */
function paint(id, marks) {
  known.set(id, { ...known.get(id), ...marks });
  for (const item of all(`[data-id="${id}"]`)) {
    for (const [state, on] of Object.entries(marks)) item.classList.toggle(state, on);
    for (const button of item.querySelectorAll("button")) {
      const as = /** @type {Mark} */ (button.value);
      const done = as in kinds && Object.entries(kinds[as].marks).every(([state, on]) => is(item, state) === on);
      if (done) button.textContent = kinds[(button.value = kinds[as].opposite)].label;
    }
  }
}

/** Shows a mark at once, and takes it back if it cannot be stored. @param {HTMLElement} item a row or an article @param {Mark} as */
function mark(item, as) {
  const { id = "", rev } = item.dataset;
  const before = { unread: is(item, "unread"), starred: is(item, "starred") };
  const body = new URLSearchParams({ id, as });
  if (rev && as === "read") {
    body.set("rev", rev);
    one(`#list [data-id="${id}"]`)?.classList.remove("changed");
  }
  paint(id, kinds[as].marks);
  const sent = (sending = sending.then(() => request("/mark", body)).then(ignore, (error) => {
    paint(id, before);
    if (error instanceof LoggedOut) location.reload();
    else say(`The mark was not stored. ${error.message}`);
  }));
  setTimeout(() => sent === sending && refresh(), 300);
}

/** Sets a mark that the user asked for. @param {HTMLElement | undefined} item @param {Mark} as */
function choose(item, as) {
  if (!item) return;
  undos.push([item, kinds[as].opposite]);
  mark(item, as);
  say(kinds[as].done);
}

function undo() {
  const last = undos.pop();
  if (!last) return press('[action="/undo"] button', "There is nothing to undo.");
  mark(...last);
  say(kinds[last[1]].done);
}

let sideHTML = "";
let loggedOut = false;

/** Brings the counts, and the marks of the entries in sight, up to date. */
async function refresh() {
  const sent = sending;
  const visit = visits;
  await sent;
  const inSight = all("[data-id]").filter((item) => {
    const { top, bottom } = item.getBoundingClientRect();
    return item === article() || (bottom > 0 && top < innerHeight);
  });
  const ids = new URLSearchParams(inSight.map((item) => ["id", item.dataset.id ?? ""]));
  try {
    const html = await fetchPane(listAddress, "side");
    if (visit === visits && html !== sideHTML) showSide((sideHTML = html));
    /** @type {Record<string, Marks>} */
    const marks = ids.size ? await (await request("/marks?" + ids)).json() : {};
    if (sent === sending) for (const id in marks) paint(id, marks[id]);
  } catch (error) {
    if (error instanceof LoggedOut && !loggedOut) say("The session has ended. Reload the page to log in.");
    loggedOut = error instanceof LoggedOut;
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, 3000);
}

/** Replaces the side pane's content, keeping its focus, its folds and its place. @param {string} html */
function showSide(html) {
  const side = one("#side");
  if (!side) return;
  const fresh = parse(html, "side");
  const focused = side.contains(document.activeElement) && document.activeElement;
  const folds = all("details", side);
  all("details", fresh).forEach((fold, i) => folds[i] && fold.toggleAttribute("open", folds[i].hasAttribute("open")));
  const top = side.scrollTop;
  side.replaceChildren(...fresh.childNodes);
  side.scrollTop = top;
  if (focused) focus(all(focused.tagName, side).find((other) => href(other) === href(focused)), true);
}

// Players and embeds

/** Makes a player start where it was left. @param {HTMLMediaElement} player */
function remember(player) {
  const key = `place ${article()?.dataset.id} ${all("#entry audio, #entry video").indexOf(player)}`;
  player.currentTime = Number(localStorage.getItem(key));
  player.ontimeupdate = () => {
    if (player.ended) localStorage.removeItem(key);
    else if (player.readyState) localStorage.setItem(key, String(player.currentTime));
  };
}

/** @param {HTMLElement} link */
function loadEmbed(link) {
  const frame = document.createElement("iframe");
  // The server has chosen the frame's rights, by its host.
  const { src, sandbox = "", allow = "", referrerpolicy = "no-referrer" } = link.dataset;
  Object.assign(frame, { sandbox, allow, referrerPolicy: referrerpolicy, src, className: "embed", title: link.textContent });
  link.replaceWith(frame);
  frame.focus();
}

// Keys

const inSide = () => !!document.activeElement?.closest("#side");
const reading = () => document.body.dataset.view !== "list" && !document.activeElement?.closest("#side, #list");
/** The entry that a key acts on. */
const subject = () => (reading() && article()) || cursor();

/** @param {string} selector @param {string} otherwise */
function press(selector, otherwise) {
  const control = one(selector);
  if (control) control.click();
  else say(otherwise);
}

/** @param {HTMLElement} [row] */
function select(row) {
  if (!row) return;
  setCursor(row);
  focus(one("a", row));
  lookAhead();
}

/** @param {HTMLElement} [row] */
function read(row) {
  if (!row) return;
  setCursor(row);
  go(href(one("a", row)));
}

/** Goes to a neighbour, fetching more of the list if need be. @param {number} step @param {boolean} unread @param {typeof read} action */
async function advance(step, unread, action) {
  for (let pages = 0; pages < 20 && step > 0 && !neighbour(step, unread); pages++) if (!(await more())) break;
  const row = neighbour(step, unread);
  if (row) action(row);
  else say(`There are no more ${unread ? "unread " : ""}entries.`);
  return !!row;
}

/** Moves in the pane that has the focus. @param {number} step 1, -1 or an infinity */
function move(step) {
  const list = inSide() ? all("#side a").filter((link) => link.offsetParent) : rows();
  const at = list.findIndex((item) => item === (inSide() ? document.activeElement : cursor()));
  const next = list[Math.max(0, Math.min(at + step, list.length - 1))];
  if (reading()) scroller(one("#entry")).scrollTop += Math.max(-1e9, Math.min(step * 60, 1e9));
  else if (inSide()) focus(next);
  else select(next);
}

/** Pages through the entry, and then opens the next unread one, in the next feed if need be. */
async function readOn() {
  const pane = scroller(one("#entry"));
  if (!reading()) return read(cursor() ?? rows()[0]);
  if (pane.scrollTop + pane.clientHeight < pane.scrollHeight - 2) return pane.scrollBy(0, pane.clientHeight * 0.9);
  if (await advance(1, true, read)) return;
  const feeds = all('#side a[href^="/feed/"]');
  const at = feeds.findIndex((link) => link.hasAttribute("aria-current"));
  const next = feeds.slice(at + 1).find((link) => parseInt(one(".count", link)?.textContent ?? ""));
  if (at < 0 || !next) return;
  await go(href(next));
  say(document.title);
  await advance(1, true, read);
}

async function toList() {
  if (!swapping()) return go(listAddress);
  if (one("#side:target")) await go(listAddress);
  if (!one("#list")?.offsetParent) {
    history.pushState(null, "", listAddress);
    await go(listAddress, true);
  }
  select(cursor() ?? rows()[0]);
}

function toSide() {
  if (!one("#side")?.offsetWidth) location.hash = "side";
  focus(one("#side [aria-current]") ?? one("#side a"));
}

/** Acts on the address of the entry's own web page. @param {(address: string) => unknown} action */
async function withOriginal(action) {
  try {
    const pane = subject() === article() ? one("#entry") : parse(await fetchEntry(href(one("a", cursor()))), "entry");
    const address = href(one("header h1 a", pane));
    if (address) await action(address);
    else say("The entry has no address.");
  } catch {
    say("The address is not available.");
  }
}

function showHistory() {
  const id = subject()?.dataset.id;
  if (id) go(`/entry/${id}/history?in=${encodeURIComponent(listAddress)}`);
}

function refreshFeeds() {
  const started = request("/feeds/refresh", new URLSearchParams());
  started.then(() => say("Refreshing the feeds. Press r to list what comes."), () => say("The feeds cannot be refreshed from here."));
}

/** @type {Record<string, () => unknown>} */
const keys = {
  " ": readOn,
  j: () => move(1),
  k: () => move(-1),
  g: () => lastKey === "g" && move(-Infinity),
  G: () => move(Infinity),
  J: () => advance(1, false, read),
  K: () => advance(-1, false, read),
  n: () => advance(1, true, reading() ? read : select),
  N: () => advance(-1, true, reading() ? read : select),
  h: () => (reading() ? toList() : toSide()),
  l: () => (inSide() ? one("#side :focus")?.click() : reading() || read(cursor())),
  q: toList,
  Escape: toList,
  m: () => {
    choose(subject(), is(subject(), "unread") ? "read" : "unread");
    if (!reading()) select(neighbour(1));
  },
  s: () => choose(subject(), is(subject(), "starred") ? "unstar" : "star"),
  A: () => press('[action="/mark-all"] button', "There is nothing to mark."),
  u: undo,
  d: showHistory,
  "[": () => press("#entry [rel=prev], #entry .timeline > li > p > a", "There is no older revision."),
  "]": () => press("#entry [rel=next]", "There is no newer revision."),
  o: () => withOriginal((address) => open(address, "_blank", "noreferrer")),
  y: () => withOriginal((address) => navigator.clipboard.writeText(address).then(() => say("Copied the address."))),
  p: () => {
    const player = /** @type {HTMLMediaElement | undefined} */ (one("#entry audio, #entry video"));
    if (player?.paused) player.play().catch(() => say("It cannot be played."));
    else player?.pause();
  },
  r: () => go(listAddress),
  R: refreshFeeds,
  "/": async () => {
    await toList();
    one("[name=q]")?.focus();
  },
  "?": () => document.querySelector("dialog")?.showModal(),
};
let lastKey = "";

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  // AltGr, which some keyboards need for [ and ], can count as Ctrl and Alt together.
  if (event.metaKey || (event.ctrlKey && !event.altKey) || one("dialog[open]")) return;
  if (event.altKey && /^\w/.test(event.key)) return;
  if (target.closest("input, textarea, select") && event.key !== "Escape") return;
  if (event.key === " " && (event.shiftKey || target.closest("button, summary, audio, video"))) return;
  if (!keys[event.key] || (!swapping() && [" ", "Escape"].includes(event.key))) return;
  event.preventDefault();
  const row = rows().find((row) => row.contains(target));
  if (row) setCursor(row); // Tab may have moved the focus
  keys[event.key]();
  lastKey = event.key;
}

// Events

/** @param {MouseEvent} event */
function onClick(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const inside = swapping() && link.origin === location.origin && !link.hash && !link.target;
  if (link.matches(".embed[data-src]")) loadEmbed(link);
  else if (link.matches("#list [rel=next]")) more().then((added) => added || location.assign(link.href));
  else if (inside && link.matches("#entry .back")) toList();
  else if (inside && (listPath.test(link.pathname) || entryPath.test(link.pathname))) go(href(link));
  else return;
  event.preventDefault();
}

/** @param {SubmitEvent} event */
function onSubmit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const action = form.getAttribute("action");
  const fields = new FormData(form, event.submitter);
  const item = /** @type {HTMLElement | null} */ (form.closest("[data-id]"));
  if (action === "/logout") localStorage.clear();
  if (action === "/mark" && item) choose(item, /** @type {Mark} */ (fields.get("as")));
  else if (action === "/search" && swapping()) go("/search?" + new URLSearchParams({ q: String(fields.get("q")) }));
  else return;
  event.preventDefault();
}

function sync() {
  navigator.serviceWorker?.ready.then((registration) => registration.active?.postMessage("sync"));
}

if (one("#side")) {
  addEventListener("click", onClick);
  addEventListener("submit", onSubmit);
  addEventListener("keydown", onKey);
  addEventListener("popstate", () => here() !== shown && (swapping() ? go(here(), true) : location.reload()));
  addEventListener("online", sync);
  navigator.serviceWorker?.register("/sw.js").then(sync, ignore);
  setInterval(sync, 5 * 60_000);
}
if (swapping()) {
  addEventListener("visibilitychange", () => document.hidden || refresh());
  setTimeout(poll, 3000);
}
// Only a first visit marks, so that an entry that was marked as unread stays so.
arrive(/** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]).type === "navigate");
