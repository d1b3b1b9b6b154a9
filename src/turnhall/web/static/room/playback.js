// Shows a match's frames one after another, each for as long as it needs to be seen. None is skipped.

/** The server holds a prompt's clock for 2.5 s a step, and for at most 120 steps. This stays inside that. */
const HELD_MS_PER_FRAME = 2200;
const HELD_FRAMES = 120;
/** Where the clock cannot be held, playback may use this share of it. */
const SHARE_OF_CLOCK = 0.3;
/** Somebody who is not to move is kept no further behind the match than this. */
const LONGEST_BACKLOG_MS = 60_000;

/** A queue of frames. When there is too little time for them, all are shown faster. */
export class Playback {
  /** @type {{frame: Frame, linger: number}[]} */
  #waiting = [];
  #needed = 0;
  /** When the last of the waiting frames must be on the screen. */
  #due = 0;
  #timer = 0;

  /** @param {(frame: Frame) => void} show */
  constructor(show) {
    this.show = show;
    document.addEventListener("visibilitychange", () => document.hidden && this.hurry());
  }

  /** Whether a frame that came now would have to wait. */
  get busy() {
    return this.#timer !== 0;
  }

  get backlogMs() {
    return this.#needed;
  }

  get newest() {
    return this.#waiting.at(-1)?.frame;
  }

  /** @type {(frame: Frame, linger: number, clockIsHeld: boolean) => void} */
  push(frame, linger, clockIsHeld) {
    const now = performance.now();
    this.#waiting.push({ frame, linger });
    this.#needed += linger;
    if (clockIsHeld) this.#due = now + Math.min(this.#waiting.length, HELD_FRAMES) * HELD_MS_PER_FRAME;
    else this.#due = now + Math.min((frame.prompt?.ms ?? Infinity) * SHARE_OF_CLOCK, LONGEST_BACKLOG_MS);
    if (!this.busy) this.#showNext();
  }

  /** Go through all that waits at once. */
  hurry() {
    clearTimeout(this.#timer);
    this.#due = 0;
    this.#showNext();
  }

  clear() {
    clearTimeout(this.#timer);
    [this.#timer, this.#waiting, this.#needed] = [0, [], 0];
  }

  #showNext() {
    this.#timer = 0;
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) {
      const pace = document.hidden ? 0 : Math.min((this.#due - performance.now()) / this.#needed, 1);
      this.#needed -= next.linger;
      this.show(next.frame);
      if (next.linger * pace > 0) {
        this.#timer = setTimeout(() => this.#showNext(), next.linger * pace);
        return;
      }
    }
  }
}
