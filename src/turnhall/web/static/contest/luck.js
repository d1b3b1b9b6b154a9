// The part of any table of standings that says how much of its order may be luck.

import { t } from "./words.js";

/** @type {(row: Luck) => string} */
export function rankRange({ rank_low, rank_high }) {
  return rank_low === rank_high ? String(rank_low) : `${rank_low}–${rank_high}`;
}

/** @type {() => import("./parts.js").Column<Luck>[]} */
export function luckColumns() {
  return [
    { title: t("column.rank_range"), cell: rankRange },
    { title: t("column.tier"), cell: (row) => row.tier },
  ];
}

/** @type {(rows: Luck[], index: number) => boolean} */
export function beginsTier(rows, index) {
  return index > 0 && rows[index]?.tier !== rows[index - 1]?.tier;
}

/** Draws a line between one tier and the next. @type {(table: HTMLElement, rows: Luck[]) => HTMLElement} */
export function withTierLines(table, rows) {
  table.classList.add("with-luck");
  for (const [index, line] of table.querySelectorAll("tbody tr").entries())
    line.classList.toggle("new-tier", beginsTier(rows, index));
  return table;
}
