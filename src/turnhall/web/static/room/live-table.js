// A match as it is played: updates are shown at a pace that a person can follow, and moves go to the client.

import { button } from "../lib/dom.js";
import { explain, notify } from "../lib/notices.js";
import { t } from "../lib/words.js";
import { Playback } from "./playback.js";
import { Table } from "./table.js";

/** With more than this still to be shown, the viewer may skip ahead. */
const LONG_BACKLOG_MS = 6000;
/** The page says what has become of the connection, and the board what has become of the move. */
const SHOWN_ELSEWHERE = ["unconfirmed", "replaced", "bad_token"];

/** Feeds a running match's updates to a `Table`, and sends the player's moves. */
export class LiveTable {
  ended = false;
  seated = false;
  /** Whether the viewer has a part in the match, and so something to give up. */
  plays = false;
  #playback = new Playback((frame) => this.#show(frame));
  #skip = button(t("skip_ahead"), () => this.#playback.hurry(), { class: "skip-ahead", hidden: true });
  /** @type {Frame | undefined} */
  #shown;
  /** The id of the last prompt that was answered, unless the answer was refused. @type {number | undefined} */
  #answered;
  /** The same for optional moves. @type {number | undefined} */
  #madeOptional;
  #lastMoveAt = -Infinity;
  /** The id of the latest prompt. @type {number | undefined} */
  #prompt;
  /** Whether the server is holding that prompt's clock, until it is on the screen. */
  #clockIsHeld = false;
  #inSync = false;
  #disposed = false;

  /**
   * @param {LoadedGame} game @param {Channel} link @param {Room & {match: object}} room
   * @param {Pick<BoardContext, "isHost" | "extend">} powers @param {HTMLElement} afterwards
   */
  constructor(game, link, { match, options, rated }, powers, afterwards) {
    this.match = match.id;
    this.game = game;
    this.link = link;
    this.rated = rated;
    const moves = {
      move: (/** @type {Json} */ move) => this.#move(move),
      moveOptional: (/** @type {Json} */ move) => this.#moveOptional(move),
    };
    const { players } = match;
    const teams = players[0]?.team === undefined ? undefined : players.map(({ team = 0 }) => team);
    this.table = new Table(game, { players, teams, options, replay: false, ...moves, ...powers }, afterwards);
    this.element = this.table.element;
    this.element.append(this.#skip);
    // The second half of a double tap would land on whatever the first has put under the finger.
    const dropSecondTap = (/** @type {MouseEvent} */ event) => {
      if (event.detail > 1 && performance.now() - this.#lastMoveAt < 500) {
        event.stopPropagation();
        event.preventDefault();
      }
    };
    this.element.addEventListener("click", dropSecondTap, { capture: true });
  }

  /** Returns whether the update has a new prompt. @param {ReceivedUpdate} update */
  push(update) {
    const { prompt, wait, receivedAt } = update;
    const ms = wait?.ms ?? prompt?.ms;
    const animate = this.#inSync;
    const frame = {
      ...update,
      animate,
      left: update.out === "left",
      events: animate ? update.events : [],
      missed: animate ? undefined : update.events,
      deadline: ms === undefined ? undefined : receivedAt + ms,
      bankMs: wait ? undefined : prompt?.bank_ms,
      clocks: update.clocks?.map((clock) =>
        clock.running && !update.paused ? { ...clock, deadline: receivedAt + clock.ms } : clock,
      ),
    };
    this.ended = Boolean(update.result);
    this.seated = update.seat !== undefined;
    this.plays = this.seated && !update.out && !this.ended;
    if (!animate) this.#playback.clear();
    this.#inSync = true;

    const isNew = Boolean(prompt) && prompt?.id !== this.#prompt;
    if (prompt?.id !== this.#prompt) this.#clockIsHeld = false;
    this.#prompt = prompt?.id;
    if (isNew && this.#playback.busy && !wait && !this.rated) {
      this.#clockIsHeld = this.#sayOfPrompt("catching_up");
    }
    this.#playback.push(frame, this.table.linger(frame), this.#clockIsHeld);
    this.#offerToSkip();
    return isNew;
  }

  /** The link was lost, so the next update is a fresh start. */
  resync() {
    this.#inSync = false;
  }

  dispose() {
    this.#disposed = true;
    this.#playback.clear();
    this.table.dispose();
  }

  /** @param {"catching_up" | "delivered"} type */
  #sayOfPrompt(type) {
    return this.link.send(type, { match: this.match, prompt: this.#prompt }, { quiet: true });
  }

  #offerToSkip() {
    if (!this.#playback.newest) this.#skip.hidden = true;
    else if (this.#playback.backlogMs > LONG_BACKLOG_MS) this.#skip.hidden = false;
  }

  /** @param {Frame} frame */
  #show(frame) {
    if (this.#clockIsHeld && frame.prompt && frame.prompt.id === this.#prompt) {
      this.#clockIsHeld = false;
      this.#sayOfPrompt("delivered");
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
    if (type === "timed_out") {
      if (module.timeoutNotice) return module.timeoutNotice(frame, toolkit.t);
      return t(frame.result ? "log.timed_out" : "timed_out"); // A fallen flag makes no move.
    }
    if (type === "left" && seat !== frame.seat)
      return t("seat_left", { name: this.table.players[seat]?.name ?? "" });
  }

  /** @param {Frame} frame */
  #render(frame) {
    const newest = this.#playback.newest ?? frame;
    const open =
      frame.prompt &&
      frame.prompt.id === newest.prompt?.id &&
      frame.prompt.id !== this.#answered &&
      !frame.paused;
    const deadline = this.#clockIsHeld ? undefined : newest.deadline;
    // The viewer's own clock is held and let go with their prompt.
    const clocks = newest.clocks?.map((clock, seat) =>
      seat === frame.seat && clock.deadline && !newest.wait ? { ...clock, deadline } : clock,
    );
    const [prompt, optional] = [open ? frame.prompt : undefined, this.#openOptional(frame, newest)];
    this.table.render({ ...frame, prompt, optional, deadline, clocks, bankMs: newest.bankMs });
  }

  /** The shown frame's optional moves that can still be made. @type {(shown: Frame, newest: Frame) => Frame["optional"]} */
  #openOptional({ optional }, newest) {
    if (!optional || optional.id !== newest.optional?.id || newest.paused) return;
    if (optional.id === this.#madeOptional) return;
    const lasting = new Set(newest.optional.moves.map((move) => JSON.stringify(move)));
    const moves = optional.moves.filter((move) => lasting.has(JSON.stringify(move)));
    return moves.length ? { id: optional.id, moves } : undefined;
  }

  repeat() {
    if (this.#shown) this.#render({ ...this.#shown, animate: false, events: [], missed: undefined });
  }

  /** @param {Json} move */
  #move(move) {
    const frame = this.#shown;
    if (!frame?.prompt || frame.prompt.id === this.#answered) return;
    this.#answered = frame.prompt.id;
    this.#lastMoveAt = performance.now();
    this.link.client?.move(frame, move).catch((refusal) => {
      if (this.#answered === frame.prompt?.id) this.#answered = undefined;
      // Where the game keeps its own time, a late move is no news, and a notice would mark who was awake.
      this.#refused(refusal, frame.wait ? "" : t("error.stale_prompt"));
    });
    this.repeat();
  }

  /** @param {Json} move */
  #moveOptional(move) {
    const frame = this.#shown;
    if (!frame?.optional || frame.optional.id === this.#madeOptional) return;
    this.#madeOptional = frame.optional.id;
    this.#lastMoveAt = performance.now();
    this.link.client?.moveOptional(frame, move).catch((refusal) => {
      if (this.#madeOptional === frame.optional?.id) this.#madeOptional = undefined;
      this.#refused(refusal, t("optional_crossed"));
    });
    this.repeat();
  }

  /** Offers the choices again, and says why. @type {(refusal: Refusal, ifLate: string) => void} */
  #refused(refusal, ifLate) {
    if (this.#disposed) return;
    this.repeat();
    if (SHOWN_ELSEWHERE.includes(refusal.code)) return;
    const notice = refusal.code === "stale_prompt" ? ifLate : explain(refusal, this.game.toolkit.t);
    if (notice) notify(notice);
  }
}
