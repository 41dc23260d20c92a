// The keys, which follow those of the TUI.
import { all, article, cursor, fetchEntry, focus, href, is, neighbour, one, parse, press, request, rows, say, scroller, setCursor, swapping } from "./page.js";
import { choose, undo } from "./marks.js";
import { advance, go, listAddress, read, select } from "./panes.js";

const inSide = () => !!document.activeElement?.closest("#side");
const reading = () => document.body.dataset.view !== "list" && !document.activeElement?.closest("#side, #list");
/** The entry that a key acts on. */
const subject = () => (reading() && article()) || cursor();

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

export async function toList() {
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
export function onKey(event) {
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
