// A board with what every game has around it: the countdown, clocks and teams, optional moves, and the result.

import { avatar, fill, h } from "../lib/dom.js";
import { playerName, t } from "../lib/words.js";
import { createCountdown } from "./countdown.js";
import { createMoveForms } from "./move-forms.js";
import { createOptionalMoves } from "./optional-moves.js";
import { endingOf, headlineOf, isCooperative } from "./outcome.js";
import { numberText, timeText } from "./quantities.js";
import { createSeatStrip, teamName } from "./seat-strip.js";
import { shortNames } from "./short-names.js";

/** @type {(result: Result, players: Identity[], headline?: string, seat?: number, departure?: string) => Child[]} */
export function resultSummary(result, players, headline, seat, departure) {
  const { ranks, scores, ending, teams } = result;
  const why = endingOf(result, players, departure);
  const ranked = !isCooperative(result);
  const order = players
    .map((player, index) => ({ name: playerName(player), index, rank: ranks[index] ?? 0 }))
    .sort((a, b) => a.rank - b.rank || (teams?.[a.index] ?? 0) - (teams?.[b.index] ?? 0));
  const rows = order.map(({ name, index, rank }) =>
    h(
      "li",
      null,
      ranked && h("span", { class: "rank" }, rank),
      avatar(name, index),
      h("bdi", { class: "grow" }, name),
      ranked && teams && h("span", { class: "tag" }, teamName(teams[index] ?? 0)),
      ranked && h("strong", null, numberText(scores[index] ?? 0)),
    ),
  );
  return [
    h("h2", { tabindex: -1 }, headline ?? headlineOf(result, players, seat)),
    why && h("p", { class: "muted" }, why),
    ending !== "aborted" && h(ranked ? "ol" : "ul", { class: "list ranking" }, rows),
  ];
}

/** Draws one frame at a time, of a live match or of a replay. */
export class Table {
  #result = h("div", { class: "stack" });
  #card = h("section", { class: "card result stack", hidden: true });
  #status = h("p", { class: "seat-status", role: "status", hidden: true });
  /** Why the viewer's seat has left, if this page saw it happen. */
  #departure = "left";

  /** @param {LoadedGame} game @param {Omit<BoardContext, keyof Toolkit | "shortNames" | "timeText" | "moveForms">} context @param {HTMLElement} [afterwards] */
  constructor(game, context, afterwards) {
    this.players = context.players.map((player) => ({ ...player, name: playerName(player) }));
    const names = { players: this.players, shortNames: shortNames(this.players.map(({ name }) => name)) };
    this.replay = context.replay;
    this.ownRanking = game.module.ownRanking;
    const moveForms = () => createMoveForms(context.move);
    this.board = game.module.createBoard({ ...game.toolkit, ...context, ...names, timeText, moveForms });
    this.seats = game.module.ownSeats ? undefined : createSeatStrip({ ...context, players: this.players });
    this.optional = game.module.ownOptionalMoves
      ? undefined
      : createOptionalMoves(game.toolkit.t, this.players, context.moveOptional);
    // With no time of its own for a move, as in chess, the seat's clock says all that the countdown would.
    this.hasOnlyBank = Boolean(this.seats) && context.options.move_seconds < 1;
    this.countdown = context.replay || game.module.ownCountdown ? undefined : createCountdown();
    fill(this.#card, this.#result, afterwards);
    const box = h("div", { class: "board" }, this.board.element);
    // Older phones have no container units. A change inside the observer's own call would count as a loop.
    const strips = [this.seats?.element, this.optional?.element].flatMap((strip) => strip ?? []);
    const measure = () => {
      const height = strips.reduce((sum, strip) => sum + strip.offsetHeight, 0);
      box.style.setProperty("--board-width", `${box.clientWidth}px`);
      box.style.setProperty("--strips-height", `${height}px`);
    };
    this.sizes = new ResizeObserver(() => requestAnimationFrame(measure));
    for (const part of [box, ...strips]) this.sizes.observe(part);
    queueMicrotask(measure);
    const parts = [this.#status, this.countdown?.element, this.seats?.element, box, this.optional?.element];
    // In a replay the result goes below, so that the board stays put while scrubbing.
    this.element = h(
      "div",
      { class: "table stack" },
      context.replay ? [parts, this.#card] : [this.#card, parts],
    );
  }

  /** @param {Frame} frame */
  render(frame) {
    const { result, view } = frame;
    if (view !== null) this.board.render(frame);
    const leaving = frame.events.find(({ type, seat }) => type === "left" && seat === frame.seat);
    this.#departure = leaving?.reason ?? this.#departure;
    const departure = frame.left ? t(`out.${this.#departure}`) : undefined;
    Object.assign(this.#status, { textContent: departure, hidden: !departure || Boolean(result) });
    this.countdown?.set(frame);
    const saidByClock = this.hasOnlyBank && frame.clocks && !frame.wait;
    if (this.countdown) this.countdown.element.hidden = Boolean(result || saidByClock);
    this.seats?.set(frame);
    this.optional?.set(frame);
    if (result && this.#card.hidden) {
      // Ranks would make winners of all who stayed, so a board with its own says who has won then too.
      const isOwn = !result.ending || (this.ownRanking && result.ending === "abandoned");
      const headline = isOwn && view !== null ? this.board.headline?.(frame) : undefined;
      fill(
        this.#result,
        resultSummary(result, this.players, headline, this.replay ? undefined : frame.seat, departure),
      );
      if (headline && this.ownRanking) this.#result.querySelector(".ranking")?.remove();
      this.#card.hidden = false;
      if (!this.replay) this.#result.querySelector("h2")?.focus();
    }
    this.#card.hidden = !result;
  }

  /** @param {Frame} frame */
  linger(frame) {
    return frame.animate && frame.view !== null ? (this.board.linger?.(frame) ?? 0) : 0;
  }

  dispose() {
    this.sizes.disconnect();
    this.countdown?.dispose();
    this.seats?.dispose();
    this.board.dispose?.();
  }
}
