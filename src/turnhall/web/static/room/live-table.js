// A match as it is played: updates are shown at a pace that a person can follow, and a move is sent once.

import { notify } from "../lib/notices.js";
import { t } from "../lib/words.js";
import { Table } from "./table.js";

/** Showing what has happened may use up no more than this share of the player's own time. */
const SHARE_OF_CLOCK = 0.3;
const LONGEST_BACKLOG_MS = 20_000;

/** Feeds a running match's updates to a `Table`, and sends the player's moves. */
export class LiveTable {
  ended = false;
  seated = false;
  #paused = false;
  /** @type {{frame: Frame, heard: number}[]} */
  #waiting = [];
  /** @type {Frame | undefined} */
  #shown;
  /** @type {{prompt: number, move: Json, at: number, duringWait: boolean} | undefined} */
  #sent;
  #lingering = 0;
  #inSync = false;

  /**
   * @param {LoadedGame} game @param {import("../lib/link.js").Link} link @param {NonNullable<Room["match"]>} match
   * @param {Room["options"]} options @param {Pick<BoardContext, "isHost" | "extend">} powers @param {HTMLElement} afterwards
   */
  constructor(game, link, { id, players }, options, powers, afterwards) {
    this.match = id;
    this.link = link;
    this.table = new Table(
      game,
      { players, options, replay: false, move: (move) => this.#move(move), ...powers },
      afterwards,
    );
    this.element = this.table.element;
    // The second half of a double tap would land on whatever the first has put under the finger.
    const dropSecondTap = (/** @type {MouseEvent} */ event) => {
      if (event.detail > 1 && this.#sent && performance.now() - this.#sent.at < 500) {
        event.stopPropagation();
        event.preventDefault();
      }
    };
    this.element.addEventListener("click", dropSecondTap, { capture: true });
  }

  /** @type {(update: Update, heard: number) => void} */
  push(update, heard) {
    const ms = update.wait?.ms ?? update.prompt?.ms;
    const animate = this.#inSync;
    const frame = {
      ...update,
      animate,
      events: animate ? update.events : [],
      deadline: ms === undefined ? undefined : heard + ms,
    };
    const goesOn = !animate || (this.#paused && !update.paused);
    this.ended = Boolean(update.result);
    this.#paused = Boolean(update.paused);
    this.seated = update.seat !== undefined;
    if (goesOn && this.#sent && update.prompt?.id === this.#sent.prompt) this.#send();
    if (!animate) this.#skipBacklog();
    this.#inSync = true;
    this.#waiting.push({ frame, heard });
    if (!this.#lingering) this.#showNext();
  }

  /** The link was lost, so the next update is a fresh start. */
  resync() {
    this.#inSync = false;
  }

  /**
   * Returns whether to say so. Where the game keeps its own time, a late move is no news, and a notice
   * would mark the one player who was awake.
   * @param {Refusal} refusal
   */
  refused({ code }) {
    const quiet = code === "stale_prompt" && this.#sent?.duringWait;
    this.#sent = undefined;
    this.repeat();
    return !quiet;
  }

  dispose() {
    this.#skipBacklog();
    this.table.dispose();
  }

  #skipBacklog() {
    clearTimeout(this.#lingering);
    this.#lingering = 0;
    this.#waiting = [];
  }

  #showNext() {
    this.#lingering = 0;
    const next = this.#waiting.shift();
    if (!next) return;
    const { frame, heard } = next;
    this.#shown = frame;
    this.#render(frame);
    for (const event of frame.events) {
      if (event.type === "left") notify(t("seat_left", { name: this.table.players[event.seat]?.name ?? "" }));
    }
    const latest = this.#waiting.at(-1);
    const budget = Math.min(
      (latest?.frame.prompt?.ms ?? Number.POSITIVE_INFINITY) * SHARE_OF_CLOCK,
      LONGEST_BACKLOG_MS,
    );
    const hurried = document.hidden || performance.now() - (latest?.heard ?? heard) > budget;
    const linger = hurried ? 0 : Math.min(this.table.linger(frame), budget);
    if (linger > 0) this.#lingering = setTimeout(() => this.#showNext(), linger);
    else this.#showNext();
  }

  /** @param {Frame} frame */
  #render(frame) {
    const newest = this.#waiting.at(-1)?.frame ?? frame;
    const open =
      frame.prompt &&
      frame.prompt.id === newest.prompt?.id &&
      frame.prompt.id !== this.#sent?.prompt &&
      !frame.paused;
    this.table.render({ ...frame, prompt: open ? frame.prompt : undefined, deadline: newest.deadline });
  }

  repeat() {
    if (this.#shown) this.#render({ ...this.#shown, animate: false, events: [] });
  }

  /** @param {Json} move */
  #move(move) {
    const prompt = this.#shown?.prompt?.id;
    if (prompt === undefined || prompt === this.#sent?.prompt) return;
    this.#sent = { prompt, move, at: performance.now(), duringWait: Boolean(this.#shown?.wait) };
    this.#send();
    this.repeat();
  }

  /** Without a link the move is kept, and goes out if its prompt is still open once there is one. */
  #send() {
    this.link.send("move", {
      match: this.match,
      prompt: this.#sent?.prompt,
      move: this.#sent?.move,
      ref: "move",
    });
  }
}
