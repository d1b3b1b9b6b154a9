// A round robin between two at a table. The cells are made once, and only those that change are redrawn.

import { fill, h } from "../lib/dom.js";
import { drawer, hint, scroller } from "./parts.js";
import { alphabetical, t } from "./words.js";

/** @typedef {import("./series.js").Series} Series */
/** @typedef {{entrant: number, name: string}} Side */

const POINTS = { win: "1", draw: "½", loss: "0", open: "" };
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {(series: Series, side: number) => HTMLElement} */
function result(series, side) {
  const { entrants, legs, leg_wins } = series.pairing;
  const verdict = series.verdict(entrants[side] ?? 0);
  const score =
    legs.length > 1 || verdict === "open" ? `${leg_wins[side]}–${leg_wins[1 - side]}` : POINTS[verdict];
  const said = series.running ? t("status.running") : `${t(`verdict.${verdict}`)}, ${score}`;
  const label = `${series.names[side]} – ${series.names[1 - side]}: ${said}`;
  const attributes = {
    class: series.running ? "running" : verdict,
    title: label,
    "aria-label": label,
    tabindex: -1,
    "data-key": `pairing-${series.pairing.pairing}-${side}`,
  };
  return series.opener(!series.running && score, attributes);
}

/** The table is one stop for the tab key, and the arrows go from result to result. @param {KeyboardEvent} event */
function moveFocus(event) {
  const [arrow, area] = [ARROWS[event.key], /** @type {HTMLElement} */ (event.currentTarget)];
  if (!arrow) return;
  const from = /** @type {HTMLElement} */ (event.target).closest("td");
  let next = from ? null : area.querySelector("td > *");
  if (from) {
    const { rows } = /** @type {HTMLTableElement} */ (from.closest("table"));
    let [row, column] = [/** @type {HTMLTableRowElement} */ (from.parentElement).rowIndex, from.cellIndex];
    while (!next && rows[row]?.cells[column]) {
      [row, column] = [row + arrow[0], column + arrow[1]];
      next = rows[row]?.cells[column]?.querySelector("td > *") ?? null;
    }
  }
  if (next instanceof HTMLElement) {
    event.preventDefault();
    next.focus();
  }
}

/** The rows are in order of rank only at the end, so that none moves while it is being read. @type {(board: Scoreboard) => Side[]} */
export function rowOrder({ tournament, standings }) {
  const rows = standings.map(({ entrant, name }) => ({ entrant, name }));
  return tournament.status === "finished" ? rows : rows.sort((a, b) => alphabetical(a.name, b.name));
}

/**
 * A table with a numbered row for each side. Without `named` columns, the same sides are its columns, by number.
 * @type {(rows: Side[], cell: (own: Side, other: Side) => HTMLElement, named?: Side[]) => HTMLElement}
 */
export function gridOfSides(rows, cell, named = []) {
  const columns = named.length ? named : rows;
  const heads = columns.map(({ name }, index) =>
    h("th", { scope: "col", title: name }, named.length ? name : index + 1),
  );
  const lines = rows.map((own, index) => {
    const label = h("div", null, h("span", null, index + 1), h("bdi", null, own.name));
    return h(
      "tr",
      null,
      h("th", { scope: "row", title: own.name }, label),
      columns.map((other) => cell(own, other)),
    );
  });
  const corner = h("th", { scope: "col" }, t("column.name"));
  return h("table", null, h("thead", null, h("tr", null, corner, heads)), h("tbody", null, lines));
}

export function createCrossTable() {
  const area = scroller(t("cross_table"), "cross-table");
  area.addEventListener("keydown", moveFocus);
  /** @type {Map<string, {element: HTMLElement, drawn: string}>} */
  const cells = new Map();
  /** @type {(own: Side, other: Side) => HTMLElement} */
  const emptyCell = (own, other) => {
    const element = h("td", { class: own === other ? "self" : null });
    cells.set(`${own.entrant} ${other.entrant}`, { element, drawn: "" });
    return element;
  };
  const drawGrid = drawer(area, (/** @type {Side[]} */ order) => gridOfSides(order, emptyCell));

  /** @type {(all: Series[], board: Scoreboard) => void} */
  const update = (all, board) => {
    const { tournament } = board;
    area.classList.toggle(
      "real-names",
      tournament.entrants.some(({ real }) => real),
    );
    drawGrid(rowOrder(board));
    for (const series of all) {
      const { entrants } = series.pairing;
      const facts = JSON.stringify([series.pairing, series.running, tournament.status === "cancelled"]);
      for (const side of [0, 1]) {
        const cell = cells.get(`${entrants[side]} ${entrants[1 - side]}`);
        if (!cell || cell.drawn === facts) continue;
        cell.drawn = facts;
        fill(cell.element, series.begun && result(series, side));
      }
    }
  };
  return { element: h("div", { class: "stack" }, area, hint(t("cross_table.how"))), update };
}
