// Keeps each move until the server has taken it or never will.
//
// A move names its prompt by number, and the server takes one move for each number. So sending it again is
// safe, and the work here is to settle its promise rightly. After a lost connection, the first update tells:
//
// - An answer has arrived if `ack` is its number. It is sent again if its prompt is still open.
// - An optional move has arrived if `optional.id` has passed its number. With no optional moves in the update,
//   it is sent again, and the server's refusal says whether it had been made.
// - If the player's room has closed or begun another match, no update comes, and the move is `unconfirmed`.

/** @import { Update } from "./index.js" */
/** @import { Requests } from "./requests.js" */
/** @import { Rooms } from "./rooms.js" */
/** @import { Refused } from "./refused.js" */

import { refusal } from "./refused.js";
import { encode } from "./requests.js";

const UNAVAILABLE_MS = 1000;

/**
 * `ref` is set while an answer is due, and `mayHaveArrived` once one has been lost.
 * @typedef {{match: string, prompt: number, text: string, ref?: string, mayHaveArrived?: boolean, timer?: number,
 *   resolve(): void, reject(error: Refused): void}} Move
 */

const tooLate = () => refusal("stale_prompt", "that prompt is not open any more");
const unconfirmed = () => refusal("unconfirmed", "the connection was lost, and the move may have been made");

export class Moves {
  #requests;
  #rooms;
  /** By match, and then by prompt. @type {Map<string, Map<number, Move>>} */
  #kept = new Map();

  /** @param {Requests} requests @param {Rooms} rooms */
  constructor(requests, rooms) {
    this.#requests = requests;
    this.#rooms = rooms;
  }

  /** @type {(match: string, prompt: number) => boolean} */
  has(match, prompt) {
    return Boolean(this.#kept.get(match)?.has(prompt));
  }

  /** @type {(match: string, prompt: number | undefined, move: unknown, note?: string) => Promise<void>} */
  make(match, prompt, move, note) {
    return new Promise((resolve, reject) => {
      if (prompt === undefined) throw refusal("stale_prompt", "that update asks for no such move");
      if (this.has(match, prompt)) throw refusal("stale_prompt", "a move for that prompt is on its way");
      const text = encode({ type: "move", match, prompt, move, note });
      const kept = { match, prompt, text, resolve, reject };
      this.#kept.set(match, (this.#kept.get(match) ?? new Map()).set(prompt, kept));
      this.#review(kept);
    });
  }

  /** Call when a match has an update, or is no longer the player's. @param {string} match */
  review(match) {
    for (const move of this.#kept.get(match)?.values() ?? []) this.#review(move);
  }

  reviewAll() {
    for (const match of this.#kept.keys()) this.review(match);
  }

  /** @param {Refused} error */
  rejectAll(error) {
    for (const moves of this.#kept.values()) {
      for (const move of moves.values()) this.#settle(move, move.mayHaveArrived ? unconfirmed() : error);
    }
  }

  /** @param {Move} move */
  #review(move) {
    const update = this.#rooms.current(move.match);
    if (update && move.prompt >= 0) this.#reviewAnswer(move, update);
    else if (update && !move.ref) this.#reviewOptional(move, update);
    else if (this.#rooms.has(move.match)) return;
    else if (move.ref) this.#awaitRefusal(move);
    else this.#settle(move, move.mayHaveArrived ? unconfirmed() : tooLate());
  }

  /** No `ack` will come any more. If a cluster's node has died with the move, nor may a refusal. @param {Move} move */
  #awaitRefusal(move) {
    const giveUp = () =>
      this.#kept.get(move.match)?.get(move.prompt) === move && this.#settle(move, unconfirmed());
    this.#requests.sendNow(encode({ type: "ping" }), { resolve: giveUp, reject: giveUp }, true);
  }

  /** @type {(move: Move, update: Update) => void} */
  #reviewAnswer(move, { prompt, ack = -1 }) {
    if (prompt?.id === move.prompt) {
      if (!move.ref) this.#send(move);
    } else if (ack === move.prompt && (move.ref || move.mayHaveArrived)) this.#settle(move);
    // A later `ack` means that the player has gone on elsewhere, and hides what became of this prompt.
    else this.#settle(move, ack > move.prompt && move.mayHaveArrived ? unconfirmed() : tooLate());
  }

  /** @type {(move: Move, update: Update) => void} */
  #reviewOptional(move, { optional, result }) {
    if (optional?.id === move.prompt) {
      move.mayHaveArrived = false;
      this.#send(move);
    } else if (!move.mayHaveArrived) this.#settle(move, tooLate());
    else if (optional) this.#settle(move);
    else if (result) this.#settle(move, unconfirmed());
    else this.#send(move);
  }

  /** An answer needs no ping, since its `ack` comes with the next update. @param {Move} move */
  #send(move) {
    clearTimeout(move.timer);
    const asker = {
      resolve: () => this.#settle(move),
      reject: (/** @type {Refused} */ error) => this.#refused(move, error),
    };
    move.ref = this.#requests.sendNow(move.text, asker, move.prompt < 0);
  }

  /** @type {(move: Move, error: Refused) => void} */
  #refused(move, error) {
    move.ref = undefined;
    if (error.code === "unconfirmed" || error.code === "unavailable") {
      // A server that is stopping, or cannot save just now, will take the move later.
      move.mayHaveArrived ||= error.code === "unconfirmed";
      move.timer = setTimeout(() => this.#review(move), UNAVAILABLE_MS);
    } else if (move.prompt < 0 && move.mayHaveArrived) {
      const isRunning = this.#rooms.has(move.match) && !this.#rooms.latest(move.match)?.result;
      if (error.cause === "made_already") this.#settle(move);
      else this.#settle(move, isRunning ? error : unconfirmed());
    } else this.#settle(move, error);
  }

  /** @type {(move: Move, error?: Refused) => void} */
  #settle(move, error) {
    clearTimeout(move.timer);
    if (move.ref) this.#requests.forget(move.ref);
    const moves = this.#kept.get(move.match);
    moves?.delete(move.prompt);
    if (!moves?.size) this.#kept.delete(move.match);
    if (error) move.reject(error);
    else move.resolve();
  }
}
