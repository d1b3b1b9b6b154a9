// The WebSocket: it says hello, notices when a link has died in silence, and comes back by itself.
//
// The server gives a player one connection, so the tabs of one browser share it over a channel. The tab that
// connected last holds the socket. It passes on all that it hears, and sends the other tabs' requests.
// If it closes or falls asleep, their pings go unanswered, and one of them connects in its place.

import { Refused } from "./api.js";
import { randomId } from "./identity.js";

const PING_MS = 5000;
const PONG_MS = 5000;
const WAKING_PONG_MS = 900;

/** @typedef {"connecting" | "online" | "replaced" | "refused"} LinkState */

/** One player's connection. Its owner hears each message, and each change of its state. */
export class Link {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {BroadcastChannel | undefined} */
  #tabs;
  /** It begins each `ref`, so that every tab knows its own answers. */
  #tab = `${randomId()}:`;
  /** When the socket whose messages count was welcomed. */
  #since = 0;
  /** @type {Map<string, {resolve: (reply: Json) => void, reject: (error: Error) => void}>} */
  #asked = new Map();
  #nextRef = 1;
  #failures = 0;
  #silence = 0;
  #retry = 0;
  /** @type {LinkState} */
  state = "connecting";

  /**
   * With a `device` in `identity`, the link is shared with that device's other tabs.
   * @param {Credentials} identity
   * @param {(message: Json) => void} onMessage
   * @param {(state: LinkState, refusal?: Refusal) => void} onState
   */
  constructor(identity, onMessage, onState) {
    this.identity = identity;
    this.onMessage = onMessage;
    this.onState = onState;
    if (identity.device) {
      this.#tabs = new BroadcastChannel(`turnhall:${identity.device}`);
      this.#tabs.onmessage = ({ data }) => this.#hearTab(data);
    }
    setInterval(() => this.#probe(PONG_MS), PING_MS);
    for (const event of ["visibilitychange", "resume"]) document.addEventListener(event, () => this.#wake());
    addEventListener("online", () => this.#wake());
    addEventListener("pagehide", () => this.#drop());
    this.connect();
  }

  connect(identity = this.identity) {
    this.identity = identity;
    this.#drop(true);
    this.#setState("connecting");
    const socket = new WebSocket(new URL("ws", document.baseURI).href.replace(/^http/, "ws"));
    this.#socket = socket;
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", ref: "hello", ...identity }));
    socket.onmessage = (event) => this.#hearSocket(JSON.parse(event.data));
    socket.onclose = () => this.#retryLater();
    this.#silence = setTimeout(() => this.connect(), 2 * PONG_MS);
  }

  /** @type {(type: string, fields?: {ref?: string, [field: string]: unknown}) => boolean} */
  send(type, fields) {
    if (this.state !== "online" || this.#isClosing) return false;
    const request = JSON.stringify({ type, ...fields, ref: this.#tab + (fields?.ref ?? "") });
    if (this.#socket) this.#socket.send(request);
    else this.#tabs?.postMessage({ since: this.#since, request });
    return true;
  }

  /**
   * For a request whose answer carries its `ref`.
   * @type {(type: string, fields: object) => Promise<Json>}
   */
  ask(type, fields) {
    return new Promise((resolve, reject) => {
      const ref = String(this.#nextRef++);
      if (this.send(type, { ...fields, ref })) this.#asked.set(ref, { resolve, reject });
      else reject(new Refused({ code: "offline", message: "" }));
    });
  }

  /** A socket stops sending some time before it says that it has closed. */
  get #isClosing() {
    return this.#socket !== null && this.#socket.readyState > WebSocket.OPEN;
  }

  /** A phone that wakes still believes in its old socket. */
  #wake() {
    if (document.hidden) return;
    if (this.state === "online") {
      clearTimeout(this.#silence);
      this.#silence = 0;
      this.#probe(WAKING_PONG_MS);
    } else if (this.state === "connecting") this.connect();
  }

  /** @param {Json} message */
  #hearSocket(message) {
    if (message.type === "welcome") this.#since = Math.max(Date.now(), this.#since + 1);
    if (this.state === "online" || message.type === "welcome") {
      this.#tabs?.postMessage({ since: this.#since, message });
    }
    this.#hear(message);
  }

  /** @param {{since: number, message?: Json, request?: string}} news With neither, the socket has gone. */
  #hearTab({ since, message, request }) {
    if (since < this.#since || (this.#socket && this.state !== "online")) return;
    if (request) {
      if (!this.#isClosing) this.#socket?.send(request);
    } else if (message?.type === "welcome") {
      this.#drop(true);
      this.#since = since;
      this.#hear(message);
    } else if (message && since === this.#since) {
      if (!this.#socket) this.#hear(message);
    } else if (since > this.#since || (!this.#socket && this.state === "online")) {
      this.#retryLater(); // The holder has gone, or this tab has missed its welcome.
    }
  }

  /** @param {Json} heard */
  #hear(heard) {
    clearTimeout(this.#silence);
    this.#silence = 0;
    const { type, code } = heard;
    if (type === "welcome") {
      const { device } = this.identity;
      // Only a person's own act takes the seats from another phone, and a reconnect is none.
      this.identity = { token: heard.token, device, yields: Boolean(device) };
      this.#failures = 0;
      this.#setState("online");
    } else if (type === "error" && (heard.ref ?? "hello") === "hello") {
      this.#drop(true);
      if (code === "unavailable") this.#retryLater();
      else this.#setState(code === "replaced" ? "replaced" : "refused", heard);
      return;
    }
    const ref = heard.ref?.startsWith(this.#tab) ? heard.ref.slice(this.#tab.length) : undefined;
    const [message, asker] = [{ ...heard, ref }, this.#asked.get(ref)];
    this.#asked.delete(ref);
    if (asker && type === "error") {
      asker.reject(new Refused(message));
    } else if (type !== "error" || (ref !== undefined && ref !== "ping")) {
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

  /** The tabs wait for different times, so that the first one's welcome stops the others. */
  #retryLater() {
    this.#drop();
    this.#setState("connecting");
    const pause = Math.min(200 * 2 ** this.#failures++, 1500) * (1 + Math.random() / 2);
    this.#retry = setTimeout(() => this.connect(), pause);
  }

  /** @param {boolean} quietly Whether the other tabs are about to hear what follows this socket. */
  #drop(quietly = false) {
    clearTimeout(this.#silence);
    clearTimeout(this.#retry);
    this.#silence = 0;
    if (this.#socket) {
      if (!quietly && this.state === "online") this.#tabs?.postMessage({ since: this.#since });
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
