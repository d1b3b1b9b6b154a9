// What the browser remembers. Servers under different sub-paths of one host keep theirs apart.
//
// Where storage is blocked, the tab remembers instead. Its entry in the history outlasts a reload,
// and `window.name` carries the values from one of our pages to the next. So it is too for a site's user,
// who must not take the place of the browser's own player. A frame never acts as that player either.

import { randomId } from "../client/connection.js";
import { arrivingTicket, framed, userOf } from "./embedding.js";

const prefix = `turnhall:${new URL(document.baseURI).pathname}:${framed ? "framed:" : ""}`;

/** @typedef {"name" | "new_name" | "token" | "login" | "language" | "device" | "called" | "has_assignments" | "ticket" | "site_user"} Key */

/** @type {Partial<Record<Key, string | null>> | undefined} */
const inTab =
  storageWorks() && arrivingTicket === null && !history.state?.remembered && !window.name.startsWith(prefix)
    ? undefined
    : takeOver();

function storageWorks() {
  try {
    localStorage.setItem(prefix, "");
    localStorage.removeItem(prefix);
    return true;
  } catch {
    return false;
  }
}

function takeOver() {
  const handed = window.name.startsWith(prefix) && JSON.parse(window.name.slice(prefix.length));
  window.name = ""; // Another site that is opened in this tab could read it.
  addEventListener("click", ({ target, defaultPrevented, ctrlKey, metaKey, shiftKey }) => {
    const link = target instanceof Element && target.closest("a[href]:not([download])");
    if (link && !(defaultPrevented || ctrlKey || metaKey || shiftKey)) handOn();
  });
  const values = arrivingTicket === null ? handed || history.state?.remembered || {} : signIn(arrivingTicket);
  history.replaceState({ remembered: values }, "");
  return values;
}

/** One user's tabs and frames share a connection, if they can agree on a device. @param {string} ticket */
function signIn(ticket) {
  const [key, fresh] = [`${prefix}site_device`, randomId()];
  if (storageWorks() && !localStorage.getItem(key)) localStorage.setItem(key, fresh);
  const device = `${storageWorks() ? localStorage.getItem(key) : fresh}:${userOf(ticket)}`;
  return { ticket, site_user: "yes", device };
}

function handOn() {
  if (inTab) window.name = prefix + JSON.stringify(inTab);
}

/** @type {(key: Key) => string | null} */
export function recall(key) {
  return inTab ? (inTab[key] ?? null) : localStorage.getItem(prefix + key);
}

/** @type {(key: Key, value: string | null) => void} */
export function remember(key, value) {
  if (inTab) history.replaceState({ remembered: Object.assign(inTab, { [key]: value }) }, "");
  else if (value === null) localStorage.removeItem(prefix + key);
  else localStorage.setItem(prefix + key, value);
}

/** Opens another page of the site, as the same person. @type {(path: string, replace?: boolean) => void} */
export function goTo(path, replace = false) {
  handOn();
  if (replace) location.replace(path);
  else location.assign(path);
}
