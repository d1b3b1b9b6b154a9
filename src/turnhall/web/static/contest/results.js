// Every pairing: as a cross-table, a bracket or round by round, or else one entrant's alone.

import { field, h } from "../lib/dom.js";
import { createCrossTable } from "./cross-table.js";
import { drawer, nothingYet, scroller } from "./parts.js";
import { reportOf } from "./reports.js";
import { Series } from "./series.js";
import { isCooperative } from "./teams.js";
import { createTotalsTable } from "./totals-table.js";
import { alphabetical, t } from "./words.js";

const LARGEST_CROSS_TABLE = 100;

/** @typedef {{element: HTMLElement, picker?: HTMLElement, update: (all: Series[], board: Scoreboard) => void}} Layout */

/** @type {(all: Series[]) => Series[][]} */
function byRound(all) {
  /** @type {Series[][]} */
  const rounds = [];
  for (const series of all) {
    const index = series.pairing.round - 1;
    rounds[index] ??= [];
    rounds[index].push(series);
  }
  return rounds;
}

/** @type {(number: number) => string} */
function roundName(number) {
  return t("round", { number });
}

/** Like `drawer`, for facts that are series. @type {(element: HTMLElement, draw: (all: Series[]) => Child) => (all: Series[]) => void} */
function seriesDrawer(element, draw) {
  /** @type {Series[]} */
  let latest = [];
  const redraw = drawer(element, (/** @type {unknown} */ _facts) => draw(latest));
  return (all) => {
    latest = all;
    redraw(all.map(({ pairing, running, board }) => [pairing, running, board.tournament.status, board.you]));
  };
}

/** @returns {Layout} */
export function createBracket() {
  const element = scroller(t("bracket"), "bracket");
  const draw = seriesDrawer(element, (all) => {
    const rounds = byRound(all).map((round) => round.map((series) => series.card()));
    const inPairs = all[0]?.board.tournament.seats === 2;
    // Between two, the shape of the rounds to come is known.
    for (let size = (rounds.at(-1)?.length ?? 0) / 2; inPairs && size >= 1; size /= 2) {
      rounds.push(Array.from({ length: size }, () => h("div", { class: "pairing to-come" }, t("to_come"))));
    }
    return rounds.map((cards, index) =>
      h(
        "section",
        { class: inPairs ? "joined" : null },
        h("h2", null, cards.length === 1 ? t("final") : roundName(index + 1)),
        h(
          "ol",
          null,
          cards.map((card) => h("li", null, card)),
        ),
      ),
    );
  });
  let roundShown = 1;
  return {
    element,
    update(all) {
      draw(all);
      // A phone has room for one round, which should be the one that is being played.
      const round = all.at(-1)?.pairing.round ?? 1;
      const column = /** @type {HTMLElement | undefined} */ (element.children[round - 1]);
      if (round === roundShown || !column?.offsetWidth) return;
      element.scrollLeft = column.offsetLeft + column.offsetWidth - element.clientWidth;
      roundShown = round;
    },
  };
}

/** @type {(redraw: () => void) => Layout} */
function createRounds(redraw) {
  const select = h("select", { onchange: redraw }, h("option", { value: "" }, t("round.current")));
  const element = h("div", { class: "stack" });
  const draw = seriesDrawer(element, (round) => [
    h("h2", null, roundName(round[0]?.pairing.round ?? 1)),
    h(
      "div",
      { class: "pairings" },
      round.map((series) => series.card()),
    ),
  ]);
  return {
    element,
    picker: field(t("round.choose"), select),
    update(all) {
      const rounds = byRound(all);
      while (select.length <= rounds.length)
        select.append(h("option", { value: select.length }, roundName(select.length)));
      const current = rounds.find((round) => round.some(({ pairing }) => !pairing.decided)) ?? rounds.at(-1);
      draw((select.value ? rounds[Number(select.value) - 1] : current) ?? []);
    },
  };
}

/** @type {(entrants: Identity[]) => HTMLOptionElement[]} */
export function entrantChoices(entrants) {
  return entrants
    .map(({ name }, value) => h("option", { value }, name))
    .sort((a, b) => alphabetical(a.text, b.text));
}

/**
 * Without `mayBeGrid` it is never a cross-table, for a page that has one elsewhere.
 * @type {(tournament: Tournament, redraw: () => void, voidMatch?: VoidMatch, mayBeGrid?: boolean) => TournamentPanel & {choose: (entrant: number) => void}}
 */
export function createResults(tournament, redraw, voidMatch, mayBeGrid = true) {
  const { format, seats, entrants, until_sure } = tournament;
  const choose = (/** @type {number} */ entrant) => {
    whose.value = String(entrant);
  };
  /** @returns {Layout} */
  function chooseLayout() {
    const fitsGrid = mayBeGrid && seats === 2 && entrants.length <= LARGEST_CROSS_TABLE;
    const showsScores = isCooperative(tournament) && entrants.length <= LARGEST_CROSS_TABLE;
    if (format === "gauntlet" || showsScores || (fitsGrid && until_sure))
      return createTotalsTable((entrant) => {
        choose(entrant);
        redraw();
      });
    if (format === "knockout") return createBracket();
    return fitsGrid && format === "round-robin" ? createCrossTable() : createRounds(redraw);
  }
  const layout = chooseLayout();
  const whose = h(
    "select",
    { onchange: redraw },
    h("option", { value: "" }, t("everyone")),
    entrantChoices(entrants),
  );
  const own = h("div", { class: "pairings" });
  const drawOwn = seriesDrawer(own, (all) =>
    all.length
      ? all.map((series) => series.card(roundName(series.pairing.round)))
      : nothingYet(t("no_results")),
  );
  const pairings = reportOf("pairings");
  const pickers = h("div", { class: "row pickers" }, field(t("results_of"), whose), layout.picker);
  return {
    element: h("div", { class: "card stack" }, pickers, layout.element, own),
    choose,
    async update(board) {
      /** @type {Pairing[]} */
      const rows = await pairings(board);
      const all = rows.map((pairing) => new Series(pairing, board, voidMatch));
      own.hidden = !whose.value;
      for (const part of [layout.element, layout.picker]) part?.toggleAttribute("hidden", !own.hidden);
      if (own.hidden) layout.update(all, board);
      else drawOwn(all.filter(({ pairing }) => pairing.entrants.includes(Number(whose.value))));
    },
  };
}
