// Keeps each move until the server has taken it or never will.
//
// A move names its prompt by number, and the server takes one move for each number. So sending it again is
// safe, and the work here is to settle its promise rightly. After a lost connection, the first update tells:
//
// - An answer has arrived if `ack` is its number. It is sent again if its prompt is still open.
// - An optional move has arrived if `optional.id` has passed its number. With no optional moves in the update,
//   it is sent again, and the server's refusal says whether it had been made.
// - If the player's room has closed or begun another match, no update comes. Then the finished match's log tells.

/** @import { Update } from "./index.js" */
/** @import { Requests } from "./requests.js" */
/** @import { Rooms } from "./rooms.js" */
/** @import { Refused } from "./refused.js" */

import { refusal } from "./refused.js";
import { encode, UNAVAILABLE_MS } from "./requests.js";

const LOG_MS = 10_000;

/**
 * `ref` is set while an answer is due, and `mayHaveArrived` once one has been lost. `reading` ends the request for the log.
 * @typedef {{match: string, seat?: number, prompt: number, text: string, ref?: string, mayHaveArrived?: boolean,
 *   timer?: number, reading?: AbortController, resolve(): void, reject(error: Refused): void}} Move
 */

const tooLate = () => refusal("stale_prompt", "that prompt is not open any more");
const held = () => refusal("paused", "the match is on hold");
const unconfirmed = () => refusal("unconfirmed", "the connection was lost, and the move may have been made");

export class Moves {
  #requests;
  #rooms;
  #get;
  /** By match, and then by prompt. @type {Map<string, Map<number, Move>>} */
  #kept = new Map();

  /** @param {Requests} requests @param {Rooms} rooms @param {(path: string, signal: AbortSignal) => Promise<Response>} get */
  constructor(requests, rooms, get) {
    this.#requests = requests;
    this.#rooms = rooms;
    this.#get = get;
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
    if (move.reading) return;
    const update = this.#rooms.current(move.match);
    if (!update) this.#awaitUpdate(move);
    else if (move.prompt >= 0) this.#reviewAnswer(move, update);
    else if (!move.ref) this.#reviewOptional(move, update);
  }

  /** By a ping's answer, all that is on its way has come. Without a link, the next welcome asks again. @param {Move} move */
  #awaitUpdate(move) {
    const isOpen = () =>
      this.#kept.get(move.match)?.get(move.prompt) === move &&
      !move.reading &&
      !this.#rooms.current(move.match);
    const resolve = () => {
      if (!isOpen()) return;
      // If a cluster's node has died with the move, not even a refusal has come.
      if (move.ref || move.mayHaveArrived) this.#readLog(move);
      else this.#settle(move, this.#rooms.isHeld(move.match) ? held() : tooLate());
    };
    const reject = () => isOpen() && this.#reviewLater(move);
    this.#requests.sendNow(encode({ type: "ping" }), { resolve, reject }, true);
  }

  /** There is no log of a match that still runs, and a page may not be allowed to read it. @param {Move} move */
  async #readLog(move) {
    clearTimeout(move.timer);
    move.mayHaveArrived = true;
    move.reading = new AbortController();
    move.timer = setTimeout(() => move.reading?.abort(), LOG_MS);
    try {
      const response = await this.#get(`api/matches/${move.match}`, move.reading.signal);
      /** @type {{log: {type: string, seat?: number, prompt?: number}[]}} */
      const { log } = await response.json();
      const isIt = (/** @type {(typeof log)[0]} */ { type, seat, prompt }) =>
        type === "move" && seat === move.seat && prompt === move.prompt;
      this.#settle(move, log.some(isIt) ? undefined : tooLate());
    } catch {
      this.#settle(move, unconfirmed());
    }
  }

  /** @param {Move} move */
  #reviewLater(move) {
    clearTimeout(move.timer);
    move.timer = setTimeout(() => this.#review(move), UNAVAILABLE_MS);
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
    else if (result) this.#readLog(move);
    else this.#send(move);
  }

  /** An answer needs no ping, since its `ack` comes with the next update. @param {Move} move */
  #send(move) {
    clearTimeout(move.timer);
    move.seat = this.#rooms.latest(move.match)?.seat;
    const asker = {
      resolve: () => this.#settle(move),
      reject: (/** @type {Refused} */ error) => this.#refused(move, error),
    };
    move.ref = this.#requests.sendNow(move.text, asker, move.prompt < 0);
  }

  /** @type {(move: Move, error: Refused) => void} */
  #refused(move, error) {
    move.ref = undefined;
    if (move.reading) return;
    if (error.code === "unconfirmed" || error.code === "unavailable") {
      // A server that is stopping, or cannot save just now, will take the move later.
      move.mayHaveArrived ||= error.code === "unconfirmed";
      this.#reviewLater(move);
    } else if (move.prompt < 0 && move.mayHaveArrived) {
      const isRunning = this.#rooms.has(move.match) && !this.#rooms.latest(move.match)?.result;
      if (error.cause === "made_already") this.#settle(move);
      else if (isRunning) this.#settle(move, error);
      else this.#readLog(move);
    } else this.#settle(move, error);
  }

  /** @type {(move: Move, error?: Refused) => void} */
  #settle(move, error) {
    const moves = this.#kept.get(move.match);
    if (moves?.get(move.prompt) !== move) return;
    clearTimeout(move.timer);
    move.reading?.abort();
    if (move.ref) this.#requests.forget(move.ref);
    moves.delete(move.prompt);
    if (!moves.size) this.#kept.delete(move.match);
    if (error) move.reject(error);
    else move.resolve();
  }
}
