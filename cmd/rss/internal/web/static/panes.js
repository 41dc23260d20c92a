// Lists and entries take each other's place without a page load, and stay up to date.
import { ahead, all, article, cursor, fetchEntry, fetchPane, focus, here, href, ignore, is, listPath, LoggedOut, neighbour, one, parse, request, rows, say, scroller, setCursor, swapping } from "./page.js";
import { known, mark, paint, sending } from "./marks.js";

/** The lists that Back can return to. @type {Map<string, {pane: HTMLElement, top: number}>} */
const lists = new Map();

/** Gives a list's address one spelling. @param {string} address */
function listAt(address) {
  const url = new URL(address, location.href);
  url.search = String(new URLSearchParams([...url.searchParams].filter(([name]) => name === "q" || name === "all")));
  return url.pathname + url.search.replace(/^\?all=$/, "?all");
}

export let listAddress = listAt(swapping() && listPath.test(location.pathname) ? here() : (one("#list")?.dataset.in ?? "/"));
export let shown = here();
let visits = 0;

/** Shows a list or an entry. If that fails, the browser loads the page, which says why or asks for the password.
 * @param {string} address @param {boolean} [returning] whether Back or Forward led here */
export async function go(address, returning) {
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
export function arrive(markRead) {
  const entry = article();
  if (entry) {
    const row = rows().find((row) => row.dataset.id === entry.dataset.id);
    setCursor(row);
    const id = entry.dataset.id ?? "";
    paint(id, known.get(id) ?? {});
    const unseen = is(entry, "unread") || is(entry, "changed") || is(row, "changed");
    if (markRead && unseen) mark(entry, "read");
    const next = Object.assign(document.createElement("button"), { type: "button", textContent: "Next", onclick: () => advance(1, false, read) });
    if (row) one('[action="/mark"]', entry)?.append(next);
    for (const player of entry.querySelectorAll("audio, video")) remember(/** @type {HTMLMediaElement} */ (player));
  }
  watchEnd();
  lookAhead();
}

/** Makes a player start where it was left. @param {HTMLMediaElement} player */
function remember(player) {
  const key = `place ${article()?.dataset.id} ${all("#entry audio, #entry video").indexOf(player)}`;
  player.currentTime = Number(localStorage.getItem(key));
  player.ontimeupdate = () => {
    if (player.ended) localStorage.removeItem(key);
    else if (player.readyState) localStorage.setItem(key, String(player.currentTime));
  };
}

const end = new IntersectionObserver((seen) => seen.some((link) => link.isIntersecting) && more(), { rootMargin: "100%" });

function watchEnd() {
  end.disconnect();
  for (const link of all("#list [rel=next], #list li:nth-last-child(15)")) end.observe(link);
}

/** Adds the list's next page, and tells whether there was one. Rows are only ever added at the end, so none jumps. */
export async function more() {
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

/** Fetches the entries that the keys lead to from the cursor, and the list's next page if that is near. */
function lookAhead() {
  const list = rows();
  const at = list.findIndex((row) => row === cursor());
  const near = list.slice(Math.max(at - 1, 0), at + 4);
  for (const row of [...near, neighbour(1, true)]) if (row) fetchEntry(href(one("a", row)));
  if (at > list.length - 6) more();
}

/** @param {HTMLElement} [row] */
export function select(row) {
  if (!row) return;
  setCursor(row);
  focus(one("a", row));
  lookAhead();
}

/** @param {HTMLElement} [row] */
export function read(row) {
  if (!row) return;
  setCursor(row);
  go(href(one("a", row)));
}

/** Goes to a neighbour, fetching more of the list if need be. @param {number} step @param {boolean} unread @param {typeof read} action */
export async function advance(step, unread, action) {
  for (let pages = 0; pages < 20 && step > 0 && !neighbour(step, unread); pages++) if (!(await more())) break;
  const row = neighbour(step, unread);
  if (row) action(row);
  else say(`There are no more ${unread ? "unread " : ""}entries.`);
  return !!row;
}

// Keeping up

let sideHTML = "";
let loggedOut = false;

/** Brings the counts, and the marks of the entries in sight, up to date. */
export async function refresh() {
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
    /** @type {Record<string, import("./marks.js").Marks>} */
    const marks = ids.size ? await (await request("/marks?" + ids)).json() : {};
    if (sent === sending) for (const id in marks) paint(id, marks[id]);
  } catch (error) {
    if (error instanceof LoggedOut && !loggedOut) say("The session has ended. Reload the page to log in.");
    loggedOut = error instanceof LoggedOut;
  }
}

export async function poll() {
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
