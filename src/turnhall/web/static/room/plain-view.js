// Any view as elements: lists of lists as grids, lists of like objects as tables, and the rest by name.

import { h } from "../lib/dom.js";
import { inWords, isPlain, playerIn, spaced, suitClass } from "./plain-words.js";

/** A longer text, such as a position in some notation, is set in small type. */
const LONG_TEXT = 40;

/** A field with such a name is not a board, whatever its shape. */
const OF_CARDS = /hand|cards/;

/** @typedef {{cells: Json[][], columns?: string[], rows?: string[]}} Grid */

/** @type {(value: Json) => boolean} */
const isMark = (value) => isPlain(value) && [...String(value ?? "")].length <= 2;

/** The names that all of a list's objects have, in the same order. @type {(list: Json[]) => string[] | undefined} */
function sharedFields(list) {
  if (!list.length || list.some((one) => isPlain(one) || Array.isArray(one))) return;
  const fields = Object.keys(list[0]);
  return fields.length && list.every((one) => Object.keys(one).join() === fields.join()) ? fields : undefined;
}

/**
 * Rows of short marks are a board. They are lists, or objects whose first field names the row, and
 * whose others are one-letter columns.
 * @type {(value: Json) => Grid | undefined}
 */
function gridOf(value) {
  if (!Array.isArray(value) || value.length < 3) return;
  const [name, ...columns] = sharedFields(value) ?? [];
  const isLettered = name && !/seats?$/.test(name) && columns.every(isMark);
  const cells = isLettered ? value.map((row) => columns.map((column) => row[column])) : value;
  const fits = (/** @type {Json} */ row) =>
    Array.isArray(row) && row.length > 2 && row.length === cells[0].length && row.every(isMark);
  if (!cells.every(fits)) return;
  return isLettered ? { cells, columns, rows: value.map((row) => inWords(row[name], [])) } : { cells };
}

/** A cell with a name, such as "e4", has it as `data-square`. @type {(grid: Grid, before?: Grid) => HTMLElement} */
function drawGrid({ cells, columns, rows }, before) {
  const cell = (/** @type {number} */ y) => (/** @type {Json} */ mark, /** @type {number} */ x) => {
    const attributes = {
      class: before && before.cells[y]?.[x] !== mark ? "changed" : null,
      "data-square": columns && `${columns[x]}${rows?.[y]}`,
    };
    return h("td", attributes, h("span", { class: suitClass(String(mark)) }, String(mark ?? "")));
  };
  const heads = columns?.map((column) => h("th", { scope: "col" }, column));
  return h(
    "table",
    { class: "plain-grid", style: { "--columns": cells[0]?.length, "--rows": cells.length } },
    heads && h("thead", null, h("tr", null, h("td"), heads)),
    h(
      "tbody",
      null,
      cells.map((row, y) => h("tr", null, rows && h("th", { scope: "row" }, rows[y]), row.map(cell(y)))),
    ),
  );
}

/** `earlier` is the view before, against which a grid marks its changes. @type {(view: Json, earlier: Json, players: Identity[]) => Child} */
export function drawView(view, earlier, players) {
  /** @type {(value: Json, field: string) => Child} */
  function drawPlain(value, field) {
    const text = inWords(value === "" ? null : value, players, field);
    return h("bdi", { class: text.length > LONG_TEXT ? "small muted" : suitClass(text) }, text);
  }

  /** @type {(list: Json[], field: string) => Child} */
  function drawCells(list, field) {
    if (!list.length || playerIn(list[0], players, field)) return drawPlain(list, field);
    // A flat list with a square number of cells is most likely a board, unless it is a hand of cards.
    const side = Math.sqrt(list.length);
    const square = Number.isInteger(side) && side > 2 && side < 12 && !OF_CARDS.test(field);
    return h(
      "div",
      { class: square ? "plain-cells square" : "plain-cells", style: { "--side": side } },
      list.map((cell) => h("span", null, drawPlain(cell, field))),
    );
  }

  /** @type {(list: Json[], fields: string[]) => Child} */
  function drawTable(list, fields) {
    const heads = fields.map((name) => h("th", { scope: "col" }, spaced(name)));
    const row = (/** @type {Json} */ one) => fields.map((name) => h("td", null, draw(one[name], name)));
    const rows = list.map((one) => h("tr", null, row(one)));
    return h(
      "table",
      { class: "plain-table" },
      h("thead", null, h("tr", null, heads)),
      h("tbody", null, rows),
    );
  }

  /** @type {(value: Json, field: string, before?: Json) => Child} */
  function draw(value, field, before) {
    if (isPlain(value)) return drawPlain(value, field);
    if (!Array.isArray(value)) {
      const entries = Object.entries(value).map(([name, inner]) => [
        h("dt", null, spaced(name)),
        h("dd", null, draw(inner, name, before?.[name])),
      ]);
      return h("dl", { class: "plain-view" }, entries);
    }
    if (value.every(isPlain)) return drawCells(value, field);
    const [grid, fields] = [OF_CARDS.test(field) ? undefined : gridOf(value), sharedFields(value)];
    if (grid) return drawGrid(grid, gridOf(before));
    if (fields) return drawTable(value, fields);
    return h(
      "div",
      { class: "stack tight" },
      value.map((inner) => h("div", null, draw(inner, field))),
    );
  }

  return draw(view, "", earlier);
}
