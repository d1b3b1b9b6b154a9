// The token that pages put in commands for the reader to copy.
// Only the tab that was given a bot token knows it, and only for as long as that log-in lasts.

import { recall } from "../lib/storage.js";

const KEY = `turnhall:${new URL(document.baseURI).pathname}:command`;

/** @typedef {{login: string | null, token: string}} Kept */

/** A copy in memory, which still serves this page if storage is blocked. @type {Kept | null} */
let kept = null;

/** Call it once the log-in is in place, and with null when that ends. @param {string | null} token */
export function keepForCommands(token) {
  kept = token === null ? null : { login: recall("login"), token };
  try {
    if (kept) sessionStorage.setItem(KEY, JSON.stringify(kept));
    else sessionStorage.removeItem(KEY);
  } catch {}
}

/**
 * The bot token if this tab knows it. Otherwise the session's, which works too, but ends with logging out.
 * @returns {{token: string, lasting: boolean} | null} null if nobody is logged in
 */
export function commandToken() {
  const login = recall("login");
  try {
    kept ??= JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  } catch {}
  if (kept && kept.login !== login) keepForCommands(null);
  if (!login) return null;
  return kept ? { token: kept.token, lasting: true } : { token: login, lasting: false };
}
