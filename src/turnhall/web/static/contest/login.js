// The account that this browser is logged in to. It is kept apart from who the browser plays as,
// because an account has one connection, and a second would take its bot's seats.

import { api } from "../lib/api.js";
import { recall, remember } from "../lib/storage.js";

/** @type {(path: string, request?: {method?: string, body?: unknown}) => Promise<Json>} */
export function asAccount(path, request) {
  return api(path, { ...request, token: recall("login") });
}

/** @returns {Promise<Account | null>} */
export async function currentAccount() {
  if (!recall("login")) return null;
  return asAccount("me").catch((error) => {
    if (error.code !== "bad_token") throw error;
    logOut();
    return null;
  });
}

/** @param {string} token */
export async function logIn(token) {
  // Escaping leaves a true token as it is. Without it, a stray letter would fail as if the server were down.
  await api("me", { token: encodeURIComponent(token) });
  if (token !== recall("login")) logOut();
  remember("login", token);
}

export function logOut() {
  stopPlaying();
  remember("login", null);
}

export function isPlaying() {
  return recall("login") !== null && recall("token") === recall("login");
}

/** @param {Account} account */
export function startPlaying(account) {
  remember("token", recall("login"));
  remember("name", shownName(account));
  remember("room", null);
}

export function stopPlaying() {
  if (isPlaying()) for (const key of /** @type {const} */ (["token", "name", "room"])) remember(key, null);
}

/** Whether the log-in is a bot token, and so ends when that is replaced or revoked. */
export function isByBotToken() {
  return Boolean(recall("login")?.startsWith("turnhall_"));
}

/** @param {string} token */
export function followNewToken(token) {
  if (!isByBotToken()) return;
  if (isPlaying()) remember("token", token);
  remember("login", token);
}

/** @param {Account} account */
export function shownName({ pseudonym, username }) {
  return pseudonym || username;
}

/** The data folder's token has an organiser's powers, but no account to play with. @param {Account} account */
export function canPlay({ id }) {
  return id !== "operator";
}
