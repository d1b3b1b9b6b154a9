// The person at this browser: their one connection, on whatever page is open, and the rooms that they are in.

import { field, form, h } from "./dom.js";
import { chooseName, deviceId, forgetPlayer, keepWelcome, nameInput, savedIdentity } from "./identity.js";
import { Link, offline } from "./link.js";
import { explain, openDialog, problemLine } from "./notices.js";
import { recall, remember } from "./storage.js";
import { t } from "./words.js";

/** The refusals of a hello that another name can mend. */
export const NAME_PROBLEMS = ["name_taken", "bad_message"];

/** Listeners hear every message, and `{type: "link", state, refusal}` when the connection changes. */
class Player {
  /** @type {Identity | undefined} */
  me;
  /** @type {Link | undefined} */
  #link;
  /** @type {Set<(message: Json) => void>} */
  #listeners = new Set();
  /** Whether the token in use came with a link. It is kept only once the server has accepted it. */
  #borrowed = false;

  get state() {
    return this.#link?.state;
  }

  get client() {
    return this.#link?.client;
  }

  /** The rooms that they are in or watch, by code. @returns {ReadonlyMap<string, Room>} */
  get rooms() {
    return this.client?.getSnapshot().rooms ?? new Map();
  }

  /** The latest update of each of those rooms. @returns {ReadonlyMap<string, ReceivedUpdate>} */
  get updates() {
    return this.client?.getSnapshot().updates ?? new Map();
  }

  get token() {
    return this.client?.token ?? recall("token");
  }

  /** Returns a function that ends the listening. @param {(message: Json) => void} listener */
  listen(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** @type {Link["send"]} */
  send(type, fields, how) {
    return this.#link?.send(type, fields, how) ?? false;
  }

  /** @type {Link["ask"]} */
  ask(type, fields) {
    return this.#link?.ask(type, fields) ?? Promise.reject(offline());
  }

  /** Go online if this browser has played before, and neither a bot nor another phone has the seats. */
  start() {
    if (!this.#link && (recall("token") || recall("site_user"))) this.#open(savedIdentity(), true);
  }

  /** Call when the saved identity has changed. */
  restart() {
    if (this.#link || recall("token")) this.#open(savedIdentity(), false);
  }

  /**
   * Be online as the saved identity, or with the token `seat`. With `yields`, fail rather than take any seats.
   * @param {{yields?: boolean, seat?: string | null}} how @returns {Promise<Identity>}
   */
  online({ yields = false, seat } = {}) {
    const unchanged = !seat && this.token === recall("token") && !recall("new_name");
    if (this.me && this.state === "online" && unchanged) return Promise.resolve(this.me);
    return new Promise((resolve, reject) => {
      this.#open(seat ? { token: seat } : savedIdentity(), yields);
      this.#borrowed = Boolean(seat);
      const stop = this.listen(({ type, player, refusal }) => {
        if (type !== "welcome" && !refusal) return;
        stop();
        if (!refusal) resolve(player);
        else if (refusal.code === "bad_token" && !seat && !recall("site_user"))
          resolve(this.online({ yields }));
        else reject(refusal);
      });
    });
  }

  /** Like `online`, but it first asks for a name if there is none. It stays pending if none is given. */
  async connect() {
    try {
      return recall("name") || recall("site_user") ? await this.online() : await this.askName();
    } catch (error) {
      if (!NAME_PROBLEMS.includes(/** @type {Refusal} */ (error).code)) throw error;
      return this.askName(explain(error));
    }
  }

  /**
   * Somebody who goes to another room has done with those in which no match is running, unless they are slow.
   * @param {string} but
   */
  leaveIdleRooms(but) {
    for (const { code, status, rated, slow, members } of this.rooms.values()) {
      const idle = !["playing", "paused", "held"].includes(status) && !rated && !slow;
      if (idle && code !== but && members.some(({ id }) => id === this.me?.id)) {
        this.send("leave", { code }, { quiet: true });
      }
    }
  }

  /** @returns {Promise<Identity>} */
  askName(problem = "") {
    return new Promise((resolve) => {
      const [input, said] = [nameInput(), problemLine(problem)];
      const submit = async () => {
        chooseName(input.value.trim());
        try {
          resolve(await this.online());
          dialog.close();
        } catch (error) {
          said.textContent = explain(error);
        }
      };
      const parts = [field(t("your_name"), input), said, h("button", { class: "primary" }, t("go_on"))];
      const dialog = openDialog(t("who_are_you"), form(submit, { class: "stack" }, parts));
    });
  }

  /** @type {(identity: Credentials, yields: boolean) => void} */
  #open(identity, yields) {
    const hello = { ...identity, device: deviceId(), yields };
    const onState = (/** @type {string} */ state, /** @type {Refusal | undefined} */ refusal) =>
      this.#hear({ type: "link", state, refusal });
    this.#borrowed = false;
    if (this.#link) this.#link.connect(hello);
    else this.#link = new Link(hello, (message) => this.#hear(message), onState);
  }

  /** @param {Json} message */
  #hear(message) {
    if (message.type === "welcome") {
      this.me = message.player;
      keepWelcome(message, this.#borrowed || recall("name") !== null);
    } else if (message.refusal) {
      this.#onRefusal(message.refusal);
    }
    for (const listener of [...this.#listeners]) listener(message);
  }

  /** @param {Refusal} refusal */
  #onRefusal({ code }) {
    if (this.#borrowed) return;
    // Another tab may have saved a newer token meanwhile.
    if (code === "bad_token" && this.token === recall("token")) forgetPlayer();
    if (NAME_PROBLEMS.includes(code)) for (const key of NAME_KEYS) remember(key, null);
  }
}

const NAME_KEYS = /** @type {const} */ (["name", "new_name"]);

export const player = new Player();
