// Who this browser plays as. A guest keeps one token, and so stays the same player under a new name.

import { h } from "./dom.js";
import { recall, remember } from "./storage.js";

const REMEMBERED_KICKS = 20;

/** @returns {Credentials | null} */
export function savedIdentity() {
  const [token, name] = [recall("token"), recall("name")];
  if (token) return { token, new_name: recall("new_name") };
  return name ? { name } : null;
}

/** An account cannot be renamed, so its player becomes a guest. @type {(name: string) => void} */
export function chooseName(name) {
  if (name === recall("name")) return;
  if (recall("token") === recall("login")) forgetPlayer();
  remember("name", name);
  remember("new_name", name);
}

export function forgetPlayer() {
  remember("token", null);
  remember("room", null);
}

/** @type {(welcome: {token: string, player: Identity}) => void} */
export function keepWelcome({ token, player }) {
  remember("token", token);
  remember("name", player.name);
  remember("new_name", null);
}

/**
 * The codes of the rooms from which anybody in this browser was kicked. The server bars only that one
 * player, and a spectator is a new guest each time, so the browser has to keep the others out.
 */
export function kickedFrom() {
  return recall("kicked")?.split(" ") ?? [];
}

/** @param {string} code */
export function rememberKick(code) {
  remember("kicked", [...new Set([code, ...kickedFrom()])].slice(0, REMEMBERED_KICKS).join(" "));
}

export function nameInput() {
  const limits = { required: true, maxlength: 32, pattern: ".*\\S.*" };
  return h("input", { name: "name", autocomplete: "nickname", value: recall("name") ?? "", ...limits });
}
