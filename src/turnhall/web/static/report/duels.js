// A cross-table for any format and size of table: how each two entrants did in the matches that they shared.

import { createCrossTable } from "../contest/cross-table.js";
import { hint } from "../contest/parts.js";
import { reportOf } from "../contest/reports.js";
import { Series } from "../contest/series.js";
import { h } from "../lib/dom.js";
import { t } from "./words.js";

/** A browser takes seconds to lay out a larger one. */
const MOST_ROWS = 150;

/** One made-up pairing for each two who have met. @type {(pairings: Pairing[], shown: Set<number>) => Pairing[]} */
function duelsIn(pairings, shown) {
  /** @type {Map<string, Pairing>} */
  const duels = new Map();
  for (const { entrants, legs, decided } of pairings) {
    for (const [one, own] of entrants.entries()) {
      for (const [other, rival] of entrants.entries()) {
        if (own >= rival || !shown.has(own) || !shown.has(rival)) continue;
        const duel = duels.get(`${own} ${rival}`) ?? newDuel(duels.size, [own, rival]);
        duels.set(`${own} ${rival}`, duel);
        duel.decided &&= decided;
        for (const leg of legs.filter(({ teams }) => !teams || teams[one] !== teams[other])) {
          duel.legs.push({
            ...leg,
            teams: undefined,
            leg: duel.legs.length,
            ranks: [leg.ranks[one] ?? 0, leg.ranks[other] ?? 0],
          });
        }
      }
    }
  }
  return [...duels.values()].map(scored);
}

/** @type {(pairing: number, entrants: number[]) => Pairing} */
function newDuel(pairing, entrants) {
  return { pairing, round: 1, entrants, legs: [], leg_wins: [], decided: true, winners: [] };
}

/** @type {(duel: Pairing) => Pairing} */
function scored(duel) {
  const ahead = (/** @type {number} */ side) =>
    duel.legs.filter(({ ranks }) => (ranks[side] ?? 0) < (ranks[1 - side] ?? 0)).length;
  const winners = duel.entrants.filter((_, side) => ahead(side) > ahead(1 - side));
  return { ...duel, leg_wins: [ahead(0), ahead(1)], winners };
}

/** @returns {TournamentPanel} */
export function createDuels() {
  const [table, pairingsOf] = [createCrossTable(), reportOf("pairings")];
  const element = h("div", { class: "card stack" }, table.element);
  let drawn = false;
  return {
    element,
    async update(whole) {
      if (drawn) return;
      drawn = true;
      const { tournament, standings } = whole;
      const pairings = await pairingsOf(whole);
      // Two who are level have drawn, whatever a knockout made of that.
      /** @type {Scoreboard} */
      const board = {
        ...whole,
        tournament: { ...tournament, format: "round-robin" },
        standings: standings.slice(0, MOST_ROWS),
      };
      const areDuels =
        tournament.format === "round-robin" && tournament.seats === 2 && !tournament.until_sure;
      /** @type {Pairing[]} */
      const duels = areDuels
        ? pairings
        : duelsIn(pairings, new Set(board.standings.map(({ entrant }) => entrant)));
      table.update(
        duels.map((duel) => new Series(duel, board)),
        board,
      );
      if (!areDuels) element.append(hint(t("report.duels")));
      if (standings.length > MOST_ROWS) element.append(hint(t("report.only_first", { number: MOST_ROWS })));
    },
  };
}
