// A match as it is played: updates are shown at a pace that a person can follow, and a move is sent once.

import { button } from "../lib/dom.js";
import { notify } from "../lib/notices.js";
import { t } from "../lib/words.js";
import { Playback } from "./playback.js";
import { Table } from "./table.js";

/** With more than this still to be shown, the viewer may skip ahead. */
const LONG_BACKLOG_MS = 6000;

/** Feeds a running match's updates to a `Table`, and sends the player's moves. */
export class LiveTable {
  ended = false;
  seated = false;
  /** Whether the viewer has a part in the match, and so something to give up. */
  plays = false;
  #paused = false;
  #playback = new Playback((frame) => this.#show(frame));
  #skip = button(t("skip_ahead"), () => this.#playback.hurry(), { class: "skip-ahead", hidden: true });
  /** @type {Frame | undefined} */
  #shown;
  /** @type {{prompt: number, move: Json, at: number, duringWait: boolean} | undefined} */
  #sent;
  /** The id of the latest prompt. @type {number | undefined} */
  #prompt;
  /** Whether the server is holding that prompt's clock, until it is on the screen. */
  #clockIsHeld = false;
  #inSync = false;

  /**
   * @param {LoadedGame} game @param {Channel} link @param {Room & {match: object}} room
   * @param {Pick<BoardContext, "isHost" | "extend">} powers @param {HTMLElement} afterwards
   */
  constructor(game, link, { match, options, rated }, powers, afterwards) {
    this.match = match.id;
    this.game = game;
    this.link = link;
    this.rated = rated;
    this.table = new Table(
      game,
      { players: match.players, options, replay: false, move: (move) => this.#move(move), ...powers },
      afterwards,
    );
    this.element = this.table.element;
    this.element.append(this.#skip);
    // The second half of a double tap would land on whatever the first has put under the finger.
    const dropSecondTap = (/** @type {MouseEvent} */ event) => {
      if (event.detail > 1 && this.#sent && performance.now() - this.#sent.at < 500) {
        event.stopPropagation();
        event.preventDefault();
      }
    };
    this.element.addEventListener("click", dropSecondTap, { capture: true });
  }

  /** Returns whether the update has a new prompt. @type {(update: Update, heard: number) => boolean} */
  push(update, heard) {
    const { prompt, wait } = update;
    const ms = wait?.ms ?? prompt?.ms;
    const animate = this.#inSync;
    const frame = {
      ...update,
      animate,
      left: update.out === "left",
      events: animate ? update.events : [],
      deadline: ms === undefined ? undefined : heard + ms,
      bankMs: wait ? undefined : prompt?.bank_ms,
    };
    const goesOn = !animate || (this.#paused && !update.paused);
    this.ended = Boolean(update.result);
    this.#paused = Boolean(update.paused);
    this.seated = update.seat !== undefined;
    this.plays = this.seated && !update.out && !this.ended;
    if (goesOn && this.#sent && prompt?.id === this.#sent.prompt) this.#send();
    if (!animate) this.#playback.clear();
    this.#inSync = true;

    const isNew = Boolean(prompt) && prompt?.id !== this.#prompt;
    if (prompt?.id !== this.#prompt) this.#clockIsHeld = false;
    this.#prompt = prompt?.id;
    if (isNew && this.#playback.busy && !wait && !this.rated) {
      this.#clockIsHeld = this.link.send("catching_up", {
        match: this.match,
        prompt: prompt?.id,
        ref: "quiet",
      });
    }
    this.#playback.push(frame, this.table.linger(frame), this.#clockIsHeld);
    this.#offerToSkip();
    return isNew;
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
    this.#playback.clear();
    this.table.dispose();
  }

  #offerToSkip() {
    if (!this.#playback.newest) this.#skip.hidden = true;
    else if (this.#playback.backlogMs > LONG_BACKLOG_MS) this.#skip.hidden = false;
  }

  /** @param {Frame} frame */
  #show(frame) {
    if (this.#clockIsHeld && frame.prompt && frame.prompt.id === this.#prompt) {
      this.#clockIsHeld = false;
      this.link.send("delivered", { match: this.match, prompt: this.#prompt, ref: "quiet" });
      frame.deadline = performance.now() + frame.prompt.ms;
    }
    this.#shown = frame;
    this.#render(frame);
    this.#offerToSkip();
    for (const event of frame.events) {
      const notice = this.#noticeOf(event, frame);
      if (notice) notify(notice);
    }
  }

  /** @type {(event: Json, frame: Frame) => string | null | undefined} */
  #noticeOf({ type, seat }, frame) {
    const { module, toolkit } = this.game;
    if (type === "timed_out")
      return module.timeoutNotice ? module.timeoutNotice(frame, toolkit.t) : t("timed_out");
    if (type === "left" && seat !== frame.seat)
      return t("seat_left", { name: this.table.players[seat]?.name ?? "" });
  }

  /** @param {Frame} frame */
  #render(frame) {
    const newest = this.#playback.newest ?? frame;
    const open =
      frame.prompt &&
      frame.prompt.id === newest.prompt?.id &&
      frame.prompt.id !== this.#sent?.prompt &&
      !frame.paused;
    const deadline = this.#clockIsHeld ? undefined : newest.deadline;
    this.table.render({ ...frame, prompt: open ? frame.prompt : undefined, deadline, bankMs: newest.bankMs });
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
