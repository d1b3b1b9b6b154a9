// Who this browser plays as. A guest keeps one token, and so stays the same player under a new name.

import { randomId } from "../client/connection.js";
import { h } from "./dom.js";
import { recall, remember } from "./storage.js";
import { t } from "./words.js";

const NAME_CHARACTERS = 32;

/** All tabs of one browser have the same one. */
export function deviceId() {
  const id = recall("device") ?? randomId();
  remember("device", id);
  return id;
}

/** Somebody who has only watched has given no name, and is lent one. @returns {Credentials} */
export function savedIdentity() {
  const [token, ticket] = [recall("token"), recall("ticket")];
  if (ticket !== null) return { ticket };
  return token ? { token, new_name: recall("new_name") } : { name: recall("name") ?? spectatorName() };
}

export function spectatorName() {
  return `${t("spectator")} ${Date.now() % 1000}`;
}

/** An account cannot be renamed, so its player becomes a guest. @type {(name: string) => void} */
export function chooseName(name) {
  if (name === recall("name")) return;
  if (recall("token") === recall("login")) forgetPlayer();
  remember("name", name);
  remember("new_name", name);
}

/** A site's user must not go on as a guest of the same name. */
export function forgetPlayer() {
  if (!recall("site_user")) remember("token", null);
}

/** @type {(welcome: {token: string, player: Identity}, isNamed: boolean) => void} */
export function keepWelcome({ token, player }, isNamed) {
  remember("token", token);
  remember("ticket", null);
  if (isNamed || recall("site_user")) remember("name", player.name);
  remember("new_name", null);
}

export function nameInput() {
  const limits = { required: true, maxlength: NAME_CHARACTERS, pattern: ".*\\S.*" };
  return h("input", { name: "name", autocomplete: "nickname", value: recall("name") ?? "", ...limits });
}
