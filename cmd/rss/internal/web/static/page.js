// What the scripts find in the page, and how they fetch its panes.

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
/** @type {(selector: string, within?: ParentNode) => HTMLElement | undefined} */
export const one = (selector, within) => all(selector, within)[0];
/** @type {(link?: Element) => string} */
export const href = (link) => link?.getAttribute("href") ?? "";
/** @type {(item: Element | undefined, state: string) => boolean} */
export const is = (item, state) => !!item?.classList.contains(state);

export const here = () => location.pathname + location.search;
export const rows = () => all("#list li[data-id]");
export const article = () => one("#entry article[data-id]");
export const listPath = /^\/($|feed\/|tag\/|search$)/;
export const entryPath = /^\/entry\/[^/]+(\/history)?$/;
/** Whether the page has the panes that the script replaces. */
export const swapping = () => !!one("#list");
export const ignore = () => {};

/** Shows a message for a while, which a screen reader speaks. @param {string} text */
export function say(text) {
  const message = new Text(text);
  one("#status")?.replaceChildren(message);
  setTimeout(() => message.remove(), 3000);
}

/** What scrolls a pane: itself or, on a small screen, the page. @param {HTMLElement} [pane] */
export const scroller = (pane) => (pane && getComputedStyle(pane).overflowY !== "visible" ? pane : document.documentElement);

/** @param {HTMLElement} [element] @param {boolean} [preventScroll] */
export function focus(element, preventScroll) {
  if (element && element.tabIndex < 0) element.tabIndex = -1;
  element?.focus({ preventScroll });
}

/** @param {string} selector @param {string} otherwise */
export function press(selector, otherwise) {
  const control = one(selector);
  if (control) control.click();
  else say(otherwise);
}

export const cursor = () => one("#list li[aria-current], #list li:has([aria-current])");

/** @param {HTMLElement} [row] */
export function setCursor(row) {
  for (const old of all("#list [aria-current]")) old.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

/** The row after the cursor, or before it. @param {number} step 1 or -1 @param {boolean} [unread] */
export function neighbour(step, unread) {
  const list = step > 0 ? rows() : rows().reverse();
  return list.slice(list.findIndex((row) => row === cursor()) + 1).find((row) => !unread || is(row, "unread"));
}

// Fetching

export class LoggedOut extends Error {}

/** Makes a GET or, given a body, a POST. @param {string | URL} address @param {URLSearchParams} [body] */
export async function request(address, body) {
  const post = body && { method: "POST", body, keepalive: true };
  const response = await fetch(address, { ...post, cache: "no-cache", headers: { "X-Script": "1" } });
  if (response.status === 401 || new URL(response.url, location.href).pathname === "/login") throw new LoggedOut();
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

/** Fetches the HTML of one pane. @param {string} address @param {string} part */
export async function fetchPane(address, part) {
  const url = new URL(address, location.href);
  url.searchParams.set("part", part);
  return (await request(url)).text();
}

/** Builds a pane, which loads no picture until it is in the page. @param {string} html @param {string} part */
export function parse(html, part) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const pane = one("#" + part, template.content);
  if (!pane) throw new Error("The page is not available.");
  return pane;
}

/** Entries fetched ahead, by address, oldest first. @type {Map<string, Promise<string>>} */
export const ahead = new Map();

/** @param {string} address */
export function fetchEntry(address) {
  let html = ahead.get(address);
  if (!html) {
    ahead.set(address, (html = fetchPane(address, "entry")));
    html.catch(() => ahead.delete(address));
    if (ahead.size > 20) ahead.delete([...ahead.keys()][0]);
  }
  return html;
}
