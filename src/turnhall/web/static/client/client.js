// The client: it takes each of the server's messages to the rooms, the requests and the moves, and only then
// tells its listeners.

/** @import * as api from "./index.js" */
/** @import { Refused } from "./refused.js" */

import { Connection } from "./connection.js";
import { Moves } from "./moves.js";
import { refusal } from "./refused.js";
import { encode, Requests, UNAVAILABLE_MS } from "./requests.js";
import { Rooms } from "./rooms.js";

/** @type {typeof api.connect} */
export const connect = (url, options) => /** @type {api.Client<api.Json>} */ (new Client(url, options));

/** @implements {api.Client} */
class Client {
  #connection;
  #rooms = new Rooms();
  #requests = new Requests((frame) => this.#connection.send(frame));
  #moves = new Moves(this.#requests, this.#rooms, (path, signal) => this.#connection.get(path, signal));
  /** @type {api.Identity | undefined} */
  #me;
  /** What was asked to watch each room, by its code. @type {Map<string, api.Fields<"watch">>} */
  #watched = new Map();
  /** By code, for the rooms that could not be watched again just now. @type {Map<string, number>} */
  #watchTimers = new Map();
  /** @type {api.Snapshot | undefined} */
  #snapshot;
  /** By the event's name. @type {Map<string, Set<(event: never) => void>>} */
  #listeners = new Map();

  /** @param {string | URL} url @param {api.Options} options */
  constructor(url, options) {
    if (!(options?.name || options?.token || options?.ticket)) {
      throw new TypeError("connect needs a name, a token or a ticket");
    }
    if (options.ticket && typeof options.ticket !== "function") {
      throw new TypeError("ticket must be a function that fetches a fresh one");
    }
    this.#connection = new Connection(url, options, {
      received: (message) => this.#receive(message),
      interrupted: () => {
        this.#rooms.interrupt();
        this.#requests.interrupt();
        for (const timer of this.#watchTimers.values()) clearTimeout(timer);
        this.#watchTimers.clear();
      },
      statusChanged: () => this.#statusChanged(),
    });
  }

  get token() {
    return this.#connection.credentials.token ?? undefined;
  }

  getSnapshot = () => {
    this.#snapshot ??= Object.freeze({
      ...this.#status,
      me: this.#me,
      rooms: this.#rooms.states.copy,
      updates: this.#rooms.updates.copy,
    });
    return this.#snapshot;
  };

  subscribe = (/** @type {() => void} */ listener) => this.on("snapshot", () => listener());

  /** @type {(name: string, listener: (event: never) => void) => () => void} */
  on(name, listener) {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** @type {api.Client["create"]} */
  create(game, settings) {
    return this.request("create", { ...settings, game });
  }

  /** @type {api.Client["join"]} */
  join(code, settings) {
    return this.request("join", { ...settings, code });
  }

  /** @type {api.Client["watch"]} */
  watch(code, settings) {
    return this.request("watch", { ...settings, code });
  }

  /** @type {api.Client["leave"]} */
  leave(code) {
    return this.request("leave", { code });
  }

  /** @type {api.Client["request"]} */
  request(type, fields) {
    return new Promise((resolve, reject) => {
      if (this.#ending) throw this.#ending;
      const whyOffline = () => this.#connection.error?.message ?? "the server has not answered";
      const asked = { ...fields, type };
      const answered = (/** @type {api.Json} */ answer) => {
        if (type === "watch" && this.#rooms.states.get(answer?.code))
          this.#watched.set(answer.code, /** @type {api.Json} */ (asked));
        resolve(answer);
      };
      this.#requests.sendSoon(encode(asked), { resolve: answered, reject }, whyOffline);
    });
  }

  /** @type {api.Client["move"]} */
  move({ match, prompt }, move, note) {
    return this.#ending ? Promise.reject(this.#ending) : this.#moves.make(match, prompt?.id, move, note);
  }

  /** @type {api.Client["moveOptional"]} */
  moveOptional({ match, optional }, move, note) {
    return this.#ending ? Promise.reject(this.#ending) : this.#moves.make(match, optional?.id, move, note);
  }

  /** @type {api.Client["reconnect"]} */
  reconnect(credentials = { ...this.#connection.credentials, yields: false }) {
    this.#connection.connect(credentials);
  }

  close() {
    this.#connection.close();
  }

  get #status() {
    const { status, error } = this.#connection;
    return { status, error: /** @type {api.Refused | undefined} */ (error) };
  }

  /** Why the client has stopped connecting, if it has. */
  get #ending() {
    return this.#connection.status === "connecting" ? undefined : this.#connection.error;
  }

  #statusChanged() {
    if (this.#ending) {
      this.#requests.rejectUnsent(this.#ending);
      this.#moves.rejectAll(this.#ending);
      this.#rooms.keepOnly([]);
    }
    this.#changed();
    this.#emit("status", this.#status);
  }

  /** @param {api.Reply} message */
  #receive(message) {
    let asks = false;
    if (message.type === "update") asks = this.#takeUpdate(message);
    else if (message.type === "room") this.#takeRoom(message);
    else if (message.type === "left") this.#takeLeft(message);
    else if (message.type === "welcome") this.#takeWelcome(message);
    this.#requests.receive(message);
    if (message.type === "error" || message.type === "pong") return;
    this.#emit(message.type, message);
    this.#emit("message", message);
    if (asks && !this.#ending) this.#emit("prompt", message);
  }

  /** Returns whether it brings a prompt that is news. @param {api.Update} message */
  #takeUpdate(message) {
    const update = Object.assign(message, { receivedAt: performance.now() });
    const { match, prompt, paused } = update;
    const earlier = this.#rooms.latest(match);
    this.#rooms.setUpdate(update);
    this.#moves.review(match);
    const isNews = earlier?.prompt?.id !== prompt?.id || Boolean(earlier?.paused);
    const asks = prompt !== undefined && isNews && !paused && !this.#moves.has(match, prompt.id);
    this.#changed();
    return asks;
  }

  /** @param {api.RoomState} room */
  #takeRoom(room) {
    const earlier = this.#rooms.states.get(room.code)?.match;
    this.#rooms.setRoom(room);
    if (earlier) this.#moves.review(earlier.id);
    this.#changed();
  }

  /** @param {api.Left} left */
  #takeLeft({ code }) {
    const match = this.#rooms.states.get(code)?.match;
    this.#watched.delete(code);
    this.#rooms.remove(code);
    if (match) this.#moves.review(match.id);
    this.#changed();
  }

  /** @param {api.Welcome} welcome */
  #takeWelcome({ player, rooms }) {
    if (this.#me && this.#me.id !== player.id) {
      // The new player may sit in the same match, and have a prompt of the same number.
      this.#moves.rejectAll(refusal("replaced", "the client now speaks for another player"));
      this.#rooms.keepOnly([]);
      this.#watched.clear();
    }
    this.#me = player;
    this.#rooms.keepOnly([...rooms, ...this.#watched.keys()]);
    this.#moves.reviewAll();
    this.#requests.sendUnsent();
    for (const code of this.#watched.keys()) if (!rooms.includes(code)) this.#watchAgain(code);
    this.#statusChanged();
  }

  /** Naming the match brings its result, if that was missed. @param {string} code */
  #watchAgain(code) {
    const asked = this.#watched.get(code);
    if (!asked) return;
    const match = this.#rooms.states.get(code)?.match?.id;
    const reject = (/** @type {Refused} */ error) => {
      if (["unconfirmed", "unavailable", "rate_limited"].includes(error.code)) {
        this.#watchTimers.set(
          code,
          setTimeout(() => this.#watchAgain(code), UNAVAILABLE_MS),
        );
      } else if (this.#watched.has(code)) {
        const reason =
          error.cause === "kicked" ? "kicked" : error.code === "no_such_room" ? "closed" : "absent";
        this.#receive({ type: "left", code, reason });
      }
    };
    this.#requests.sendNow(encode({ ...asked, type: "watch", match }), { resolve() {}, reject }, true);
  }

  #changed() {
    this.#snapshot = undefined;
    this.#emit("snapshot", undefined);
  }

  /** A listener's error is reported as uncaught, and keeps nothing from the others. @type {(name: string, event: unknown) => void} */
  #emit(name, event) {
    for (const listener of [...(this.#listeners.get(name) ?? [])]) {
      try {
        listener(/** @type {never} */ (event));
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
