// The connection: it says hello, notices when it has died in silence, and comes back by itself.

/** @import { ClientStatus, Credentials, ErrorReply, Options, Receiver, Reply, Transport } from "./index.js" */

import { Refused, refusal } from "./refused.js";

const PING_MS = 5000;
const PONG_MS = 5000;
const WAKING_PONG_MS = 900;
const WELCOME_MS = 10_000;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 1500;

/** It only has to differ from that of the player's other clients. */
export function randomId() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** It ends with a slash. @param {string | URL} server */
function rootOf(server) {
  const address = new URL(server, globalThis.location?.href);
  if (!/^(http|ws)s?:$/.test(address.protocol)) {
    throw new TypeError(`the server's address must begin with http:// or https://, and is ${server}`);
  }
  return address.origin.replace(/^ws/, "http") + address.pathname.replace(/\/?$/, "/");
}

/** @type {(address: string, given: Options["WebSocket"], receiver: Receiver) => Transport} */
function socketTransport(address, given, receiver) {
  if (!given && !globalThis.WebSocket) {
    throw new TypeError("there is no global WebSocket, as before Node 22, so give the option WebSocket");
  }
  /** @type {WebSocket | undefined} */
  let socket;
  return {
    open() {
      socket = /** @type {WebSocket} */ (new (given ?? WebSocket)(address));
      socket.onopen = () => receiver.opened();
      socket.onmessage = (event) => receiver.received(JSON.parse(event.data));
      // Node's own socket does not always follow an error with a close.
      socket.onclose = socket.onerror = () => receiver.lost();
    },
    send(frame) {
      // A socket stops sending some time before it says that it has closed.
      if (socket?.readyState !== 1) return false;
      socket.send(frame);
      return true;
    },
    close() {
      if (!socket) return;
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.onerror = () => {}; // The package `ws` throws an error that nobody listens for.
      socket.close();
      socket = undefined;
    },
  };
}

/**
 * After `interrupted`, nothing that was sent before it will be answered.
 * @typedef {{received(message: Reply): void, interrupted(): void, statusChanged(): void}} Owner
 */

export class Connection {
  /** @type {ClientStatus} */
  status = "connecting";
  /** @type {Refused | undefined} */
  error;
  /** @type {Credentials} */
  credentials;
  #root;
  #address;
  #owner;
  #transport;
  /** What every hello says. */
  #settings;
  /** It tells a ticket that comes late that its socket has gone. */
  #attempt = 0;
  #failures = 0;
  /** The one timeout that is running: for a welcome, for a pong, or before the next attempt. */
  #timer = 0;
  #heartbeat;
  #listening = new AbortController();

  /** @param {string | URL} server @param {Options} options @param {Owner} owner */
  constructor(server, options, owner) {
    const { WebSocket, transport, device = randomId(), history, concurrency } = options;
    this.#root = rootOf(server);
    this.#address = `${this.#root.replace(/^http/, "ws")}ws`;
    this.#owner = owner;
    this.#settings = { device: device || undefined, history, concurrency };
    this.credentials = options;
    /** @type {Receiver} */
    const receiver = {
      opened: () => this.#sayHello(),
      received: (message) => this.#receive(message),
      lost: () => this.#retryLater(),
    };
    const socket = (/** @type {Receiver} */ hearer) => socketTransport(this.#address, WebSocket, hearer);
    this.#transport = transport ? transport(receiver, socket) : socket(receiver);
    this.#open();
    this.#heartbeat = setInterval(() => this.#timer || this.#probe(PONG_MS), PING_MS);
    if (globalThis.document) this.#followPage();
  }

  /** Returns whether the frame is on its way. @param {string} frame */
  send(frame) {
    return this.status === "online" && this.#transport.send(frame);
  }

  /** @type {(path: string, signal: AbortSignal) => Promise<Response>} */
  get(path, signal) {
    return fetch(this.#root + path, { signal });
  }

  connect(credentials = this.credentials) {
    if (this.status === "closed") return;
    this.credentials = credentials;
    this.#drop(true);
    this.#open();
    if (this.status !== "connecting") this.#setStatus("connecting");
  }

  close() {
    if (this.status === "closed") return;
    clearInterval(this.#heartbeat);
    this.#listening.abort();
    this.#drop();
    this.#setStatus("closed", refusal("closed", "the client has been closed"));
  }

  #followPage() {
    const until = { signal: this.#listening.signal };
    // A phone that wakes still believes in its old socket.
    const wake = () => {
      if (document.hidden) return;
      if (this.status === "online") this.#probe(WAKING_PONG_MS);
      else if (this.status === "connecting") this.connect();
    };
    for (const event of ["visibilitychange", "resume"]) document.addEventListener(event, wake, until);
    addEventListener("online", wake, until);
    // The timer runs only if the browser brings the page back.
    const leave = () => ["online", "connecting"].includes(this.status) && this.#retryLater();
    addEventListener("pagehide", leave, until);
  }

  #open() {
    this.#transport.open();
    this.#after(WELCOME_MS, () => this.#retryLater());
  }

  /** A ticket is fetched only now, so that it is fresh, and the site is left alone while the server is down. */
  async #sayHello() {
    const { name, token, ticket, new_name, yields } = this.credentials;
    const attempt = this.#attempt;
    /** @type {object} */
    let who = token ? { token, new_name } : { name };
    if (ticket && !token) {
      this.#after(WELCOME_MS, () => this.#retryLater(refusal("offline", "no ticket has come from the site")));
      try {
        const fresh = await ticket();
        if (attempt !== this.#attempt) return;
        if (!fresh) return this.#giveUp(refusal("bad_token", "the site has given no ticket"));
        who = { ticket: fresh };
        this.#after(WELCOME_MS, () => this.#retryLater());
      } catch (error) {
        if (attempt === this.#attempt)
          this.#retryLater(refusal("offline", `no ticket could be had: ${error}`));
        return;
      }
    }
    this.#transport.send(JSON.stringify({ type: "hello", ref: "hello", ...who, yields, ...this.#settings }));
  }

  /** @param {Reply} message */
  #receive(message) {
    if (this.status === "closed") return;
    if (message.type === "welcome") {
      this.#owner.interrupted();
      // Only a person's own act takes the seats from another device, and a reconnect is none.
      const yields = Boolean(this.#settings.device);
      this.credentials = { token: message.token, ticket: this.credentials.ticket, yields };
      [this.status, this.error, this.#failures] = ["online", undefined, 0];
    } else if (message.type === "error" && this.#endsConnection(message)) {
      return this.#turnedAway(new Refused(message));
    }
    if (this.status !== "online") return;
    this.#stopTimer();
    this.#owner.received(message);
  }

  /** An error without a `ref` is the server's last word, unless it could not read a request. @param {ErrorReply} error */
  #endsConnection({ ref, code }) {
    return ref === "hello" || (ref === undefined && (code !== "bad_message" || this.status !== "online"));
  }

  /** @param {Refused} error */
  #turnedAway(error) {
    const { token, ticket, yields } = this.credentials;
    if (error.code === "unavailable") this.#retryLater(error);
    else if (error.code === "bad_token" && token && ticket) this.connect({ ticket, yields });
    else this.#giveUp(error);
  }

  /** @param {Refused} error */
  #giveUp(error) {
    this.#drop();
    this.#setStatus(error.code === "replaced" ? "replaced" : "refused", error);
  }

  /** @param {number} patience */
  #probe(patience) {
    if (this.status !== "online") return;
    this.send('{"type":"ping","ref":"ping"}');
    this.#after(patience, () => this.connect());
  }

  /** The pause varies, so that a restarted server's clients do not all come at once. */
  #retryLater(error = refusal("offline", `${this.#address} cannot be reached, or does not allow this site`)) {
    if (this.status === "closed") return;
    this.#drop();
    const pause = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    this.#after(pause * (1 + Math.random() / 2), () => this.connect());
    this.#setStatus("connecting", error);
  }

  #drop(reopening = false) {
    this.#attempt++;
    this.#stopTimer();
    this.#transport.close(reopening);
    this.#owner.interrupted();
  }

  /** @type {(ms: number, then: () => void) => void} */
  #after(ms, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, ms);
  }

  #stopTimer() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  /** @type {(status: ClientStatus, error?: Refused) => void} */
  #setStatus(status, error) {
    if (status === this.status && error?.message === this.error?.message) return;
    [this.status, this.error] = [status, error];
    this.#owner.statusChanged();
  }
}
