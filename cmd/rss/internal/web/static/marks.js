// Read and star: shown at once, sent in order, and undone.
import { all, ignore, is, LoggedOut, one, press, request, say } from "./page.js";

/** @typedef {"read" | "unread" | "star" | "unstar"} Mark */
/** @typedef {{unread?: boolean, starred?: boolean}} Marks */

/** The latest marks, which a pane that was fetched earlier may lack. @type {Map<string, Marks>} */
export const known = new Map();
/** @type {[HTMLElement, Mark][]} */
const undos = [];
/** Marks are sent one after another, so that the last one wins. When they pause, the window gets the event "marked". */
export let sending = Promise.resolve();

/** @type {Record<Mark, {marks: Marks, opposite: Mark, label: string, done: string}>} */
const kinds = {
  read: { marks: { unread: false }, opposite: "unread", label: "Mark read", done: "Marked as read." },
  unread: { marks: { unread: true }, opposite: "read", label: "Mark unread", done: "Marked as unread." },
  star: { marks: { starred: true }, opposite: "unstar", label: "Star", done: "Starred." },
  unstar: { marks: { starred: false }, opposite: "star", label: "Unstar", done: "Star removed." },
};

/** Shows an entry's marks in its row and its page. @param {string} id @param {Marks} marks */
export function paint(id, marks) {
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
export function mark(item, as) {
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
  setTimeout(() => sent === sending && dispatchEvent(new Event("marked")), 300);
}

/** Sets a mark that the user asked for. @param {HTMLElement | undefined} item @param {Mark} as */
export function choose(item, as) {
  if (!item) return;
  undos.push([item, kinds[as].opposite]);
  mark(item, as);
  say(kinds[as].done);
}

export function undo() {
  const last = undos.pop();
  if (!last) return press('[action="/undo"] button', "There is nothing to undo.");
  mark(...last);
  say(kinds[last[1]].done);
}
