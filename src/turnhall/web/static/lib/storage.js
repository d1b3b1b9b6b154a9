// What the browser remembers. Servers under different sub-paths of one host keep theirs apart.

const prefix = `turnhall:${new URL(document.baseURI).pathname}:`;

/** @typedef {"name" | "new_name" | "token" | "login" | "language" | "room" | "kicked"} Key */

/** @type {(key: Key) => string | null} */
export function recall(key) {
  return localStorage.getItem(prefix + key);
}

/** @type {(key: Key, value: string | null) => void} */
export function remember(key, value) {
  if (value === null) localStorage.removeItem(prefix + key);
  else localStorage.setItem(prefix + key, value);
}
