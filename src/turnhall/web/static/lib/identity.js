// Who this browser plays as: a guest's token, kept for as long as the name stays the same.

import { h } from "./dom.js";
import { recall, remember } from "./storage.js";

/** @returns {{name?: string, token?: string} | null} */
export function savedIdentity() {
  const token = recall("token");
  const name = recall("name");
  if (token) return { token };
  return name ? { name } : null;
}

/** @type {(name: string) => void} */
export function chooseName(name) {
  if (name !== recall("name")) {
    remember("token", null);
    remember("room", null);
  }
  remember("name", name);
}

/** @type {(welcome: {token: string, player: Identity}) => void} */
export function keepWelcome({ token, player }) {
  remember("token", token);
  remember("name", player.name);
}

export function nameInput() {
  const limits = { required: true, maxlength: 32, pattern: ".*\\S.*" };
  return h("input", { name: "name", autocomplete: "nickname", value: recall("name") ?? "", ...limits });
}
