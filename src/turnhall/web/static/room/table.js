// A board with what every game has around it: the countdown, and the result.

import { avatar, fill, h } from "../lib/dom.js";
import { language, listOf, playerName, t } from "../lib/words.js";
import { shortNames } from "./short-names.js";

const URGENT_SECONDS = 10;

/** @param {number} ms */
function minutesAndSeconds(ms) {
  const seconds = Math.ceil(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** The move's own time runs out first, and then the bank beside it. The bar stands for both. */
function createCountdown() {
  const bar = h("div", { class: "bar" });
  const digits = h("span", { role: "timer", "aria-label": t("time_left") });
  const bank = h("span", { class: "bank", hidden: true });
  const element = h("div", { class: "countdown idle" }, h("div", { class: "track" }, bar), digits, bank);
  let deadline = 0;
  let bankMs = 0;
  let span = 1;
  let paused = false;
  const tick = () => {
    const left = Math.max(deadline - performance.now(), 0);
    const seconds = Math.ceil(left / 1000);
    digits.textContent = paused ? t("paused") : minutesAndSeconds(Math.max(left - bankMs, 0));
    bank.hidden = !bankMs;
    if (bankMs) bank.textContent = t("time_bank", { time: minutesAndSeconds(Math.min(left, bankMs)) });
    if (!paused) bar.style.setProperty("scale", `${left / span} 1`);
    element.classList.toggle("urgent", !paused && seconds <= URGENT_SECONDS && span > 3000 * URGENT_SECONDS);
  };
  const timer = setInterval(tick, 100);
  return {
    element,
    /** @param {Frame} frame */
    set(frame) {
      const next = frame.deadline ?? 0;
      if (Math.abs(next - deadline) > 500) span = Math.max(next - performance.now(), 1);
      [deadline, paused] = [next, Boolean(frame.paused)];
      bankMs = frame.bankMs ?? 0;
      element.classList.toggle("idle", !frame.deadline && !paused);
      tick();
    },
    dispose: () => clearInterval(timer),
  };
}

/** Why a match was not played out. @type {(result: Result, departure?: string) => string | undefined} */
function endingOf({ ending, reason }, departure) {
  if (reason) return t.sentence(reason) ?? (language === "en" ? reason : undefined);
  return departure ?? (ending && t(`result.${ending}`));
}

/** @type {(result: Result, players: Identity[], seat?: number) => string} */
function plainHeadline({ ranks, ending }, players, seat) {
  const winners = players.filter((_, index) => ranks[index] === 1).map(playerName);
  if (ending === "aborted") return t("result.aborted");
  if (players.length === 1) return t("result.over");
  if (winners.length === players.length) return t("result.draw");
  if (seat !== undefined && ranks[seat] === 1) return t("result.you_win");
  return t("result.wins", { names: listOf(winners), count: winners.length });
}

/** @type {(result: Result, players: Identity[], headline?: string, seat?: number, departure?: string) => Child[]} */
export function resultSummary(result, players, headline, seat, departure) {
  const { ranks, scores, ending } = result;
  const why = endingOf(result, departure);
  const order = players
    .map((player, index) => ({ name: playerName(player), index, rank: ranks[index] ?? 0 }))
    .sort((a, b) => a.rank - b.rank);
  const rows = order.map(({ name, index, rank }) =>
    h(
      "li",
      null,
      h("span", { class: "rank" }, rank),
      avatar(name, index),
      h("bdi", { class: "grow" }, name),
      h("strong", null, scores[index]),
    ),
  );
  return [
    h("h2", { tabindex: -1 }, headline ?? plainHeadline(result, players, seat)),
    why && h("p", { class: "muted" }, why),
    ending !== "aborted" && h("ol", { class: "list ranking" }, rows),
  ];
}

/** Draws one frame at a time, of a live match or of a replay. */
export class Table {
  #result = h("div", { class: "stack" });
  #card = h("section", { class: "card result stack", hidden: true });
  #status = h("p", { class: "seat-status", role: "status", hidden: true });
  /** Why the viewer's seat has left, if this page saw it happen. */
  #departure = "left";

  /** @param {LoadedGame} game @param {Omit<BoardContext, keyof Toolkit | "shortNames">} context @param {HTMLElement} [afterwards] */
  constructor(game, context, afterwards) {
    this.players = context.players.map((player) => ({ ...player, name: playerName(player) }));
    const names = { players: this.players, shortNames: shortNames(this.players.map(({ name }) => name)) };
    this.replay = context.replay;
    this.ownRanking = game.module.ownRanking;
    this.board = game.module.createBoard({ ...game.toolkit, ...context, ...names });
    this.countdown = context.replay || game.module.ownCountdown ? undefined : createCountdown();
    fill(this.#card, this.#result, afterwards);
    const box = h("div", { class: "board" }, this.board.element);
    // Older phones have no container units. A change inside the observer's own call would count as a loop.
    const measure = () => box.style.setProperty("--board-width", `${box.clientWidth}px`);
    this.sizes = new ResizeObserver(() => requestAnimationFrame(measure));
    this.sizes.observe(box);
    queueMicrotask(measure);
    const parts = [this.#status, this.countdown?.element, box];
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
    if (this.countdown) this.countdown.element.hidden = Boolean(result);
    if (result && this.#card.hidden) {
      const headline = result.ending || view === null ? undefined : this.board.headline?.(frame);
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
    this.board.dispose?.();
  }
}
