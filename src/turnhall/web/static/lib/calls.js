// The bar at the top of every page that says where the player is needed.

import { fill, h } from "./dom.js";

const bar = /** @type {HTMLElement} */ (document.querySelector(".calls"));
/** @type {Map<string, {text: string, href: string}>} */
const calls = new Map();

/** Shows, changes or with null removes the call that has this key. @type {(key: string, call: {text: string, href: string} | null) => void} */
export function call(key, call) {
  if (JSON.stringify(call) === JSON.stringify(calls.get(key) ?? null)) return;
  if (call) calls.set(key, call);
  else calls.delete(key);
  bar.hidden = !calls.size;
  fill(
    bar,
    [...calls].map(([name, { text, href }]) => h("a", { href, "data-key": name }, text)),
  );
}
