// Turns presses and held directions into one move for each prompt.
//
// A press goes out at once, or with the next prompt if this one is answered or about to close. A held
// direction goes out as late in the round as it can, so that letting go stops the walk where one is seen.

import { beside, DIRECTIONS, IDLE, isCountingDown, isWall, ownPlayer } from "./view.js";

/** @import { Direction, View } from "./view.js" */

/** The time allowed for a move to reach the server before its prompt closes. */
const TRAVEL_MS = 100;
/** How long before a round's earliest end the board answers for a player who has pressed nothing. */
const LEAD_MS = 40;
/** A tap is over by now, and so does not count as holding. */
const TAP_MS = 200;
/** Enough for "lay, then run". With more, the player would be watching old presses play out. */
const KEPT_PRESSES = 2;

export class Steering {
  /** @type {string[]} */
  #presses = [];
  /** @type {Map<string, Direction>} By the key or finger that holds it, the newest last. */
  #held = new Map();
  /** @type {Frame<View> | undefined} */
  #frame;
  /** @type {number | undefined} */
  #begun;
  #closesAt = 0;
  #repeatsAt = 0;
  #timer = 0;

  /** @param {BoardContext} context */
  constructor({ move, options }) {
    this.move = move;
    // Where the round's two limits are close, the slack is for the network, and silence should not use it up.
    this.keepsTime = options.move_seconds <= 2 * options.min_round_seconds;
  }

  get active() {
    const frame = this.#frame;
    return Boolean(frame && ownPlayer(frame) && !frame.result && !frame.paused);
  }

  /** @param {Frame<View>} frame */
  see(frame) {
    this.#frame = frame;
    if (!this.active) {
      this.#begun = undefined;
      this.#presses = [];
      this.releaseAll();
    }
    // A refusal shows a prompt again. Answering that by itself could go on for ever.
    if (!frame.prompt || frame.prompt.id === this.#begun) return;
    const { id, ms } = frame.prompt;
    const now = performance.now();
    this.#begun = id;
    this.#closesAt = now + ms - Math.min(TRAVEL_MS, ms / 4);
    clearTimeout(this.#timer);
    if (this.#presses.length) {
      this.#sendPress();
    } else if (document.hidden) {
      this.#carryOn(); // a hidden page's timers are too slow
    } else {
      const earliestEnd = frame.wait ? (frame.deadline ?? now) : now;
      const wanted = Math.max(earliestEnd - LEAD_MS, this.#repeatsAt);
      const due = Math.min(wanted, this.#closesAt - LEAD_MS);
      this.#timer = setTimeout(() => this.#carryOn(), due - now);
    }
  }

  /** @param {string} move */
  press(move) {
    // Trying the buttons in the countdown must not lay a bomb at its end. A held direction still counts.
    if (!this.active || (this.#frame && isCountingDown(this.#frame))) return;
    this.#repeatsAt = performance.now() + TAP_MS;
    this.#presses.splice(KEPT_PRESSES - 1, 1, move);
    this.#sendPress();
  }

  /** @param {string} holder @param {Direction} direction */
  hold(holder, direction) {
    if (this.#held.get(holder) === direction) return;
    this.#held.delete(holder);
    this.#held.set(holder, direction);
    this.press(direction);
  }

  /** @param {string} holder */
  release(holder) {
    this.#held.delete(holder);
  }

  releaseAll() {
    this.#held.clear();
  }

  dispose() {
    clearTimeout(this.#timer);
  }

  get #open() {
    return Boolean(this.#frame?.prompt) && performance.now() < this.#closesAt;
  }

  #sendPress() {
    const move = this.#open && this.#presses.shift();
    if (!move) return;
    const blocked = DIRECTIONS.some((direction) => direction === move && !this.#isClear(direction));
    this.#send((blocked && this.#heldStep()) || move);
  }

  #carryOn() {
    const move = this.#heldStep() ?? (this.keepsTime && IDLE);
    if (move && this.#open) this.#send(move);
  }

  /** With two directions held, the walk goes on along a wall and turns at the first gap. */
  #heldStep() {
    const held = [...this.#held.values()];
    return held.findLast((direction) => this.#isClear(direction)) ?? held.at(-1);
  }

  /** @param {Direction} direction */
  #isClear(direction) {
    const me = this.#frame && ownPlayer(this.#frame);
    return Boolean(this.#frame && me && !isWall(this.#frame.view, beside(me, direction)));
  }

  /** @param {string} move */
  #send(move) {
    // Without this, a held key would race through a match whose rounds have no shortest time.
    if (!this.keepsTime) this.#repeatsAt = performance.now() + TAP_MS;
    if (this.#frame?.prompt?.moves?.includes(move)) this.move(move);
  }
}
