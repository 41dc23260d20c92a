// Every page works without these scripts. They add speed, keys and offline use. This one starts them.
import { entryPath, here, href, ignore, listPath, one, swapping } from "./page.js";
import { choose } from "./marks.js";
import { arrive, go, more, poll, refresh, shown } from "./panes.js";
import { onKey, toList } from "./keys.js";

/** @param {HTMLElement} link */
function loadEmbed(link) {
  const frame = document.createElement("iframe");
  // The server has chosen the frame's rights, by its host.
  const { src, sandbox = "", allow = "", referrerpolicy = "no-referrer" } = link.dataset;
  Object.assign(frame, { sandbox, allow, referrerPolicy: referrerpolicy, src, className: "embed", title: link.textContent });
  link.replaceWith(frame);
  frame.focus();
}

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
  if (action === "/mark" && item) choose(item, /** @type {import("./marks.js").Mark} */ (fields.get("as")));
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
  addEventListener("marked", refresh);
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
