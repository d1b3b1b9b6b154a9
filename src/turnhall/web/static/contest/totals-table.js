// Matches won, drawn and lost, added up: against a gauntlet's baselines, or among those who meet many times.

import { h } from "../lib/dom.js";
import { gridOfSides, rowOrder } from "./cross-table.js";
import { drawer, hint, scroller } from "./parts.js";
import { meanScore } from "./series.js";
import { isCooperative } from "./teams.js";
import { t } from "./words.js";

/** @typedef {import("./cross-table.js").Side} Side */
/** @typedef {Record<string, [won: number, drawn: number, lost: number] | string>} Totals */

/** @type {(pairings: Pairing[]) => Totals} */
function addUp(pairings) {
  /** @type {Record<string, [number, number, number]>} */
  const totals = {};
  for (const { entrants, legs } of pairings) {
    for (const side of entrants.length === 2 ? [0, 1] : []) {
      const key = `${entrants[side]} ${entrants[1 - side]}`;
      const sums = totals[key] ?? [0, 0, 0];
      for (const { ranks } of legs) {
        const lead = (ranks[1 - side] ?? 0) - (ranks[side] ?? 0);
        sums[lead > 0 ? 0 : lead < 0 ? 2 : 1]++;
      }
      totals[key] = sums;
    }
  }
  return totals;
}

/** In a cooperative game, the mean score of each two who have shared a table. @type {(pairings: Pairing[]) => Totals} */
function meanScores(pairings) {
  /** @type {Record<string, Leg[]>} */
  const shared = {};
  for (const { entrants, legs } of pairings) {
    const keys = entrants.flatMap((one) =>
      entrants.filter((other) => other !== one).map((other) => `${one} ${other}`),
    );
    for (const key of keys) shared[key] = [...(shared[key] ?? []), ...legs];
  }
  return Object.fromEntries(Object.entries(shared).map(([key, legs]) => [key, meanScore(legs) || ""]));
}

/** @param {(entrant: number) => void} showResults */
export function createTotalsTable(showResults) {
  const area = scroller(t("cross_table"), "cross-table totals");
  const how = hint("");

  /** @type {(own: Side, other: Side, totals: Totals) => HTMLElement} */
  function cell(own, other, totals) {
    const total = totals[`${own.entrant} ${other.entrant}`] ?? "";
    const [won, drawn, lost] = typeof total === "string" ? [0, 0, 0] : total;
    const score = typeof total === "string" ? total : won + drawn + lost > 0 && `${won}–${drawn}–${lost}`;
    const attributes = {
      type: "button",
      class: won > lost ? "win" : won < lost ? "loss" : "draw",
      "aria-label": `${own.name} – ${other.name}: ${score}`,
      "data-key": `totals-${own.entrant}-${other.entrant}`,
      onclick: () => showResults(own.entrant),
    };
    const kind = own.entrant === other.entrant ? "self" : null;
    return h("td", { class: kind }, score && h("button", attributes, score));
  }

  const draw = drawer(
    area,
    (/** @type {Side[]} */ rows, /** @type {Side[]} */ baselines, /** @type {Totals} */ totals) =>
      gridOfSides(rows, (own, other) => cell(own, other, totals), baselines),
  );

  /** @type {(all: import("./series.js").Series[], board: Scoreboard) => void} */
  const update = (all, board) => {
    const { tournament } = board;
    area.classList.toggle(
      "real-names",
      tournament.entrants.some(({ real }) => real),
    );
    const everybody = tournament.entrants.map(({ name }, entrant) => ({ entrant, name }));
    const baselines = everybody.slice(everybody.length - (tournament.baselines ?? 0));
    const cooperative = isCooperative(tournament);
    how.textContent = t(cooperative ? "totals.scores" : "totals.how");
    draw(rowOrder(board), baselines, (cooperative ? meanScores : addUp)(all.map(({ pairing }) => pairing)));
  };
  return { element: h("div", { class: "stack" }, area, how), update };
}
