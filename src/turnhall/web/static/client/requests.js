// Pairs requests with their answers.
//
// Many requests have no answer of their own. So each is followed by a ping in the same frame, whose pong comes
// after all that the request has caused. A request that has met no error by then has been done.

/** @import { Reply } from "./index.js" */

import { randomId } from "./connection.js";
import { Refused, refusal } from "./refused.js";

const CONNECTING_MS = 10_000;
/** What the server cannot do just now is tried again after this long. */
export const UNAVAILABLE_MS = 1000;
/** The server closes the connection at a far longer message, and a move would then be sent again for ever. */
const MESSAGE_BYTES = 256 * 1024;
const PING_MARK = "+";

/** @typedef {{resolve(answer?: Reply): void, reject(error: Refused): void, answer?: Reply}} Asker */

/** A request is encoded at once, so that the caller may go on to change its parts. @param {object} request */
export function encode(request) {
  let text;
  try {
    text = JSON.stringify({ ...request, ref: undefined });
  } catch (error) {
    throw refusal("bad_message", `that cannot be sent as JSON: ${error}`);
  }
  if (text.length > MESSAGE_BYTES / 3 && new TextEncoder().encode(text).length > MESSAGE_BYTES) {
    throw refusal("bad_message", `a message has at most ${MESSAGE_BYTES} bytes`);
  }
  return text;
}

export class Requests {
  #send;
  /** It begins each `ref`, so that clients which share a socket know their own answers. */
  #prefix = `${randomId()}:`;
  #count = 0;
  /** By `ref`, the oldest first. @type {Map<string, Asker>} */
  #unanswered = new Map();
  /** @type {Set<{text: string, asker: Asker, timer: number}>} */
  #unsent = new Set();

  /** @param {(frame: string) => boolean} send */
  constructor(send) {
    this.#send = send;
  }

  /**
   * Returns the request's `ref`, or nothing if there is no connection.
   * @type {(text: string, asker: Asker, withPing: boolean) => string | undefined}
   */
  sendNow(text, asker, withPing) {
    const ref = this.#prefix + ++this.#count;
    const request = `${text.slice(0, -1)},"ref":"${ref}"}`;
    if (!this.#send(withPing ? `[${request},{"type":"ping","ref":"${ref}${PING_MARK}"}]` : request)) return;
    this.#unanswered.set(ref, asker);
    return ref;
  }

  /** @type {(text: string, asker: Asker, whyOffline: () => string) => void} */
  sendSoon(text, asker, whyOffline) {
    if (!this.#unsent.size && this.sendNow(text, asker, true)) return;
    const giveUp = () => {
      this.#unsent.delete(waiting);
      asker.reject(refusal("offline", whyOffline()));
    };
    const waiting = { text, asker, timer: setTimeout(giveUp, CONNECTING_MS) };
    this.#unsent.add(waiting);
  }

  sendUnsent() {
    for (const waiting of this.#unsent) {
      if (!this.sendNow(waiting.text, waiting.asker, true)) return;
      clearTimeout(waiting.timer);
      this.#unsent.delete(waiting);
    }
  }

  /** @param {Refused} error */
  rejectUnsent(error) {
    for (const { asker, timer } of this.#unsent) {
      clearTimeout(timer);
      asker.reject(error);
    }
    this.#unsent.clear();
  }

  /** @param {string} ref */
  forget(ref) {
    this.#unanswered.delete(ref);
  }

  /** @param {Reply} message */
  receive(message) {
    const given = "ref" in message ? String(message.ref) : undefined;
    // The server could not read a request or its `ref`, and it answers in order.
    const mark = given ?? (message.type === "error" ? this.#unanswered.keys().next().value : undefined);
    if (mark === undefined) return;
    const isPing = mark.endsWith(PING_MARK);
    const ref = isPing ? mark.slice(0, -PING_MARK.length) : mark;
    const asker = this.#unanswered.get(ref);
    if (!asker) return;
    if (isPing || message.type === "error") this.forget(ref);
    if (message.type !== "error") {
      if (isPing) asker.resolve(asker.answer);
      else asker.answer = message;
    } else if (isPing) abandon(asker);
    else asker.reject(new Refused(message));
  }

  /** No more answers will come to what has been sent. */
  interrupt() {
    const askers = [...this.#unanswered.values()];
    this.#unanswered.clear();
    askers.forEach(abandon);
  }
}

/** @param {Asker} asker */
function abandon(asker) {
  if (asker.answer) asker.resolve(asker.answer);
  else asker.reject(refusal("unconfirmed", "no answer came, so the request may or may not have been done"));
}
