// A round robin between two at a table. The cells are made once, and only those that change are redrawn.

import { fill, h } from "../lib/dom.js";
import { drawer, hint, scroller } from "./parts.js";
import { alphabetical, t } from "./words.js";

/** @typedef {import("./series.js").Series} Series */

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

export function createCrossTable() {
  const area = scroller(t("cross_table"), "cross-table");
  area.addEventListener("keydown", moveFocus);
  /** @type {Map<string, {element: HTMLElement, drawn: string}>} */
  const cells = new Map();
  const drawGrid = drawer(area, (/** @type {{entrant: number, name: string}[]} */ order) => {
    const cell = (/** @type {number} */ own, /** @type {number} */ other) => {
      const element = h("td", { class: own === other ? "self" : null });
      cells.set(`${own} ${other}`, { element, drawn: "" });
      return element;
    };
    const heads = order.map(({ name }, index) => h("th", { scope: "col", title: name }, index + 1));
    const rows = order.map(({ entrant, name }, index) =>
      h(
        "tr",
        null,
        h(
          "th",
          { scope: "row", title: name },
          h("div", null, h("span", null, index + 1), h("bdi", null, name)),
        ),
        order.map((other) => cell(entrant, other.entrant)),
      ),
    );
    const corner = h("th", { scope: "col" }, t("column.name"));
    return h("table", null, h("thead", null, h("tr", null, corner, heads)), h("tbody", null, rows));
  });

  /** @type {(all: Series[], board: Scoreboard) => void} */
  const update = (all, { tournament, standings }) => {
    area.classList.toggle(
      "real-names",
      tournament.entrants.some(({ real }) => real),
    );
    const order = standings.map(({ entrant, name }) => ({ entrant, name }));
    // In order of rank only at the end, so that a row does not move while it is being read.
    drawGrid(tournament.status === "finished" ? order : order.sort((a, b) => alphabetical(a.name, b.name)));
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
