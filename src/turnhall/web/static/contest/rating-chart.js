// How the entrants' strengths have moved. Three are picked out, each by its own dashes and mark.

import { h, svg } from "../lib/dom.js";
import { drawer, hint, nothingYet } from "./parts.js";
import { reportOf } from "./reports.js";
import { entrantChoices } from "./results.js";
import { figure, strength, t } from "./words.js";

/** @typedef {[mean: number, deviation: number][]} Line */

const MARKS = ["M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "M-5-5h10v10h-10z", "M0-6.5 6.5 5h-13z"];
const MARGIN = { left: 30, right: 44, top: 12, bottom: 28 };

/** @type {(slot: number, x: number, y: number) => SVGElement} */
function mark(slot, x, y) {
  return svg("path", { class: "mark", d: MARKS[slot], transform: `translate(${x} ${y})` });
}

/** @type {(lines: Line[], picked: (Line | undefined)[], width: number) => SVGElement} */
function chart(lines, picked, width) {
  const height = Math.min(Math.max(width * 0.4, 260), 400);
  const ends = lines.flatMap((line) =>
    line.flatMap(([mean, deviation]) => [mean - deviation, mean + deviation]),
  );
  const low = Math.floor(ends.reduce((a, b) => Math.min(a, b)) / 5) * 5;
  const high = Math.ceil(ends.reduce((a, b) => Math.max(a, b)) / 5) * 5;
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const y = (/** @type {number} */ value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top);
  /** The points of a line, moved by so many deviations. @type {(line: Line, shift: number) => string[]} */
  const trace = (line, shift) =>
    (line.length === 1 ? [...line, ...line] : line).map(
      ([mean, deviation], index, all) =>
        `${MARGIN.left + (index / (all.length - 1)) * (right - MARGIN.left)},${y(mean + shift * deviation)}`,
    );

  const grid = [];
  for (let value = low; value <= high; value += high - low > 50 ? 10 : 5) {
    grid.push(
      svg("path", { class: "grid", d: `M${MARGIN.left} ${y(value)}H${right}` }),
      svg("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }, figure(value)),
    );
  }
  const pickedOut = picked.map((line, slot) => {
    const [mean, deviation] = line?.at(-1) ?? [];
    if (!line || mean === undefined || deviation === undefined) return null;
    const x = right + 10 + 13 * slot;
    return svg(
      "g",
      { class: `slot-${slot}` },
      svg("polygon", { class: "band", points: [...trace(line, 1), ...trace(line, -1).reverse()].join(" ") }),
      svg("polyline", { class: "mean", points: trace(line, 0).join(" ") }),
      svg("path", { class: "whisker", d: `M${x} ${y(mean + deviation)}V${y(mean - deviation)}` }),
      mark(slot, x, y(mean)),
    );
  });
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": t("chart") },
    grid,
    svg("text", { x: MARGIN.left, y: height - 6 }, t("chart.first")),
    svg("text", { x: right, y: height - 6, "text-anchor": "end" }, t("chart.latest")),
    lines.map((line) => svg("polyline", { class: "other", points: trace(line, 0).join(" ") })),
    pickedOut,
  );
}

/** @type {(tournament: Tournament, redraw: () => void) => TournamentPanel} */
export function createRatingChart({ entrants }, redraw) {
  const plot = h("div", { class: "plot" });
  const drawPlot = drawer(
    plot,
    (/** @type {Line[]} */ lines, /** @type {number[]} */ picks, /** @type {number} */ width) =>
      lines.some((line) => line.length)
        ? chart(
            lines,
            picks.map((entrant) => lines[entrant]),
            width,
          )
        : nothingYet(t("no_ratings")),
  );
  let followsLeaders = true;
  const onchange = () => {
    followsLeaders = false;
    redraw();
  };
  const keys = MARKS.slice(0, entrants.length).map((_, slot) => {
    const select = h(
      "select",
      { "aria-label": t("chart.line", { number: slot + 1 }), onchange },
      entrantChoices(entrants),
    );
    const figures = h("span", { class: "tally small" });
    const sample = svg(
      "svg",
      { viewBox: "0 0 48 16", class: `slot-${slot}`, "aria-hidden": true },
      svg("path", { class: "mean", d: "M0 8H42" }),
      mark(slot, 41, 8),
    );
    return { select, figures, element: h("li", { class: "row tight" }, sample, select, figures) };
  });
  const ratings = reportOf("ratings");
  addEventListener("resize", redraw);
  return {
    element: h(
      "div",
      { class: "card stack rating-chart" },
      plot,
      h(
        "ul",
        null,
        keys.map(({ element }) => element),
      ),
      hint(t("chart.how")),
    ),
    async update(board) {
      /** @type {Line[]} */
      const lines = await ratings(board);
      const picks = keys.map(({ select, figures }, slot) => {
        if (followsLeaders && document.activeElement !== select)
          select.value = String(board.standings[slot]?.entrant);
        const latest = lines[Number(select.value)]?.at(-1);
        figures.textContent = latest ? strength(...latest) : "–";
        return Number(select.value);
      });
      if (plot.clientWidth) drawPlot(lines, picks, plot.clientWidth);
    },
  };
}
