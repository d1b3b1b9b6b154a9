// The account that this browser is logged in to. It is kept apart from who the browser plays as,
// because an account has one connection, and a second would take its bot's seats.
// It logs in with a session and never a bot token, so logging out ends the one and leaves the other.

import { api } from "../lib/api.js";
import { offerAssignments } from "../lib/navigation.js";
import { player } from "../lib/player.js";
import { recall, remember } from "../lib/storage.js";
import { keepForCommands } from "./command-token.js";

/** @type {(path: string, request?: {method?: string, body?: unknown}) => Promise<Json>} */
export function asAccount(path, request) {
  return api(path, { ...request, token: recall("login") });
}

/** @returns {Promise<Account | null>} */
export async function currentAccount() {
  const held = recall("login");
  if (!held) return null;
  try {
    const account = await asAccount("me");
    if (isBotToken(held) && canPlay(account)) await continueWith(held);
    offerAssignments(account.organiser || account.rostered);
    return account;
  } catch (error) {
    if (/** @type {Refusal} */ (error).code !== "bad_token") throw error;
    forgetLogin();
    return null;
  }
}

/** With a session's token or a bot's. @param {string} token */
export async function logIn(token) {
  // Escaping leaves a true token as it is. Without it, a stray letter would fail as if the server were down.
  const account = await api("me", { token: encodeURIComponent(token) });
  const present = await currentAccount().catch(() => null);
  // Opening one's link a second time must not end a match in another tab.
  if (token !== recall("login") && !(isBotToken(token) && present?.id === account.id)) {
    const session = isBotToken(token) && canPlay(account) ? await openSession(token) : token;
    await logOut();
    remember("login", session);
  }
  if (isBotToken(token) && !account.organiser) keepForCommands(token);
}

/** It fails, and forgets nothing, unless the server has ended the session. */
export async function logOut() {
  const held = recall("login");
  if (held && !isBotToken(held)) {
    await asAccount("auth/logout", { method: "POST" }).catch((error) => {
      if (error.code !== "bad_token") throw error;
    });
  }
  forgetLogin();
}

export function forgetLogin() {
  stopPlaying();
  remember("login", null);
  offerAssignments(false);
  keepForCommands(null);
}

export function isPlaying() {
  return recall("login") !== null && recall("token") === recall("login");
}

/** @param {Account} account */
export function startPlaying(account) {
  remember("token", recall("login"));
  remember("name", shownName(account));
  remember("new_name", null);
  player.restart();
}

/** A session's end reaches its connection too, which may have dropped the token already. */
export function stopPlaying() {
  if (isPlaying() || !recall("token"))
    for (const key of /** @type {const} */ (["token", "name"])) remember(key, null);
}

/** The data folder's token looks like one too. @param {string} token */
function isBotToken(token) {
  return token.startsWith("turnhall_");
}

/** @type {(botToken: string) => Promise<string>} */
async function openSession(botToken) {
  return (await api("auth/session", { method: "POST", token: botToken })).token;
}

/** Whether a bot token opened the session, which then ends when that is replaced or revoked. */
export function isByBotToken() {
  const held = recall("login");
  if (!held) return false;
  return isBotToken(held) || "bot" in JSON.parse(atob(held.slice(0, held.indexOf("."))));
}

/** Stay logged in, and playing, with a session that this token opens. @param {string} botToken */
export async function continueWith(botToken, playing = isPlaying()) {
  const session = await openSession(botToken);
  remember("login", session);
  if (!playing) return;
  remember("token", session);
  player.online({ yields: true }).catch(() => {}); // A bot may have the seats, and keeps them.
}

/** @param {Account} account */
export function shownName({ pseudonym, username }) {
  return pseudonym || username;
}

/** The data folder's token has an organiser's powers, but no account to play with. @param {Account} account */
export function canPlay({ id }) {
  return id !== "operator";
}
