// The WebSocket: it says hello, notices when a link has died in silence, and comes back by itself.

import { Refused } from "./api.js";

const PING_MS = 5000;
const PONG_MS = 5000;
const WAKING_PONG_MS = 900;

/** @typedef {"connecting" | "online" | "replaced" | "refused"} LinkState */

/** One player's connection. Its owner hears each message, and each change of its state. */
export class Link {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, {resolve: (reply: Json) => void, reject: (error: Error) => void}>} */
  #asked = new Map();
  #nextRef = 1;
  #failures = 0;
  #silence = 0;
  #retry = 0;
  /** @type {LinkState} */
  state = "connecting";

  /**
   * @param {Credentials} identity
   * @param {(message: Json) => void} onMessage
   * @param {(state: LinkState, refusal?: Refusal) => void} onState
   */
  constructor(identity, onMessage, onState) {
    this.identity = identity;
    this.onMessage = onMessage;
    this.onState = onState;
    setInterval(() => this.#probe(PONG_MS), PING_MS);
    // A phone that wakes still believes in its old socket.
    const wake = () => {
      if (document.hidden) return;
      if (this.state === "connecting") this.connect();
      clearTimeout(this.#silence);
      this.#silence = 0;
      this.#probe(WAKING_PONG_MS);
    };
    for (const event of ["visibilitychange", "resume"]) document.addEventListener(event, wake);
    addEventListener("online", wake);
    addEventListener("pageshow", (event) => event.persisted && wake());
    this.connect();
  }

  connect() {
    this.#drop();
    this.#setState("connecting");
    const socket = new WebSocket(new URL("ws", document.baseURI).href.replace(/^http/, "ws"));
    this.#socket = socket;
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", ref: "hello", ...this.identity }));
    socket.onmessage = (event) => this.#hear(JSON.parse(event.data));
    socket.onclose = () => this.#retryLater();
    this.#silence = setTimeout(() => this.connect(), 2 * PONG_MS);
  }

  /** @type {(type: string, fields?: object) => boolean} */
  send(type, fields) {
    if (this.state === "online") this.#socket?.send(JSON.stringify({ type, ...fields }));
    return this.state === "online";
  }

  /**
   * For a request whose answer carries its `ref`.
   * @type {(type: string, fields: object) => Promise<Json>}
   */
  ask(type, fields) {
    return new Promise((resolve, reject) => {
      const ref = this.#nextRef++;
      if (this.send(type, { ...fields, ref })) this.#asked.set(ref, { resolve, reject });
      else reject(new Refused({ code: "offline", message: "" }));
    });
  }

  /** @param {Json} message */
  #hear(message) {
    clearTimeout(this.#silence);
    this.#silence = 0;
    if (message.type === "welcome") {
      this.identity = { token: message.token };
      this.#failures = 0;
      this.#setState("online");
    } else if (message.type === "error" && (message.code === "replaced" || message.ref === "hello")) {
      this.#drop();
      if (message.code === "unavailable") this.#retryLater();
      else this.#setState(message.code === "replaced" ? "replaced" : "refused", message);
      return;
    }
    const asker = this.#asked.get(message.ref);
    this.#asked.delete(message.ref);
    if (asker && message.type === "error") {
      asker.reject(new Refused(message));
    } else if (message.ref !== "ping") {
      this.onMessage(message);
      asker?.resolve(message);
    }
  }

  /** @param {number} patience */
  #probe(patience) {
    if (!this.#silence && this.send("ping", { ref: "ping" })) {
      this.#silence = setTimeout(() => this.connect(), patience);
    }
  }

  #retryLater() {
    this.#drop();
    this.#setState("connecting");
    this.#retry = setTimeout(() => this.connect(), Math.min(200 * 2 ** this.#failures++, 1500));
  }

  #drop() {
    clearTimeout(this.#silence);
    clearTimeout(this.#retry);
    this.#silence = 0;
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = null;
    }
    for (const { reject } of this.#asked.values()) reject(new Refused({ code: "offline", message: "" }));
    this.#asked.clear();
  }

  /** @type {(state: LinkState, refusal?: Refusal) => void} */
  #setState(state, refusal) {
    if (state !== this.state) {
      this.state = state;
      this.onState(state, refusal);
    }
  }
}
