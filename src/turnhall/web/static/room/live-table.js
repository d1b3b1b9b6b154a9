// A match as it is played: updates are shown at a pace that a person can follow, and a move is sent once.

import { button } from "../lib/dom.js";
import { explain, notify } from "../lib/notices.js";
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
  /** @type {{prompt: number, move: Json, duringWait: boolean} | undefined} */
  #sent;
  /** An optional move, until the server has taken or refused it. @type {{prompt: number, move: Json} | undefined} */
  #sentOptional;
  #lastMoveAt = -Infinity;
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
      missed: animate ? undefined : update.events,
      deadline: ms === undefined ? undefined : heard + ms,
      bankMs: wait ? undefined : prompt?.bank_ms,
      clocks: update.clocks?.map((clock) =>
        clock.running && !update.paused ? { ...clock, deadline: heard + clock.ms } : clock,
      ),
    };
    const goesOn = !animate || (this.#paused && !update.paused);
    this.ended = Boolean(update.result);
    this.#paused = Boolean(update.paused);
    this.seated = update.seat !== undefined;
    this.plays = this.seated && !update.out && !this.ended;
    // An optional move's number changes once it is made, so one that still has its number may be sent again.
    if (update.optional?.id !== this.#sentOptional?.prompt) this.#sentOptional = undefined;
    if (goesOn && this.#sentOptional) this.#send(this.#sentOptional, "optional");
    if (goesOn && this.#sent && prompt?.id === this.#sent.prompt) this.#send(this.#sent, "move");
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
   * Says why a request was refused, and offers a refused move's choices again. Where the game keeps its
   * own time, a late move is no news, and a notice would mark the one player who was awake.
   * @param {Refusal} refusal
   */
  refused(refusal) {
    const [{ ref }, isLate] = [refusal, refusal.code === "stale_prompt"];
    const quiet = ref === "move" && isLate && this.#sent?.duringWait;
    if (ref === "move") this.#sent = undefined;
    if (ref === "optional") this.#sentOptional = undefined;
    if (ref === "move" || ref === "optional") this.repeat();
    if (ref === "optional" && isLate) notify(t("optional_crossed"));
    else if (!quiet) notify(explain(refusal, this.game.toolkit.t));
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
      frame.prompt.id !== this.#sent?.prompt &&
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
    if (!optional || optional.id !== newest.optional?.id || newest.paused || this.#sentOptional) return;
    const lasting = new Set(newest.optional.moves.map((move) => JSON.stringify(move)));
    const moves = optional.moves.filter((move) => lasting.has(JSON.stringify(move)));
    return moves.length ? { id: optional.id, moves } : undefined;
  }

  repeat() {
    if (this.#shown) this.#render({ ...this.#shown, animate: false, events: [], missed: undefined });
  }

  /** @param {Json} move */
  #move(move) {
    const prompt = this.#shown?.prompt?.id;
    if (prompt === undefined || prompt === this.#sent?.prompt) return;
    this.#sent = { prompt, move, duringWait: Boolean(this.#shown?.wait) };
    this.#lastMoveAt = performance.now();
    this.#send(this.#sent, "move");
    this.repeat();
  }

  /** @param {Json} move */
  #moveOptional(move) {
    const prompt = this.#shown?.optional?.id;
    if (prompt === undefined || this.#sentOptional) return;
    this.#sentOptional = { prompt, move };
    this.#lastMoveAt = performance.now();
    this.#send(this.#sentOptional, "optional");
    this.repeat();
  }

  /**
   * Without a link the move is kept, and goes out if its prompt is still open once there is one.
   * @type {(sent: {prompt: number, move: Json}, ref: "move" | "optional") => void}
   */
  #send({ prompt, move }, ref) {
    this.link.send("move", { match: this.match, prompt, move, ref });
  }
}
