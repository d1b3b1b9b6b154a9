// The cards' art and names. Every colour has a shape of its own, and digits are drawn, so no font matters.

/** @import { Card, Color } from "./types.js" */

/** @type {Color[]} */
const COLORS = ["red", "yellow", "green", "blue"];
const TYPES = ["number", "see-through", "selection", "joker", "reboot"];

const SHAPES = {
  red: "M0-6.5 7 5.5H-7z",
  yellow: "M0-7.5 2.2-2.7 7.4-2.1 3.5 1.4 4.6 6.6 0 4-4.6 6.6-3.5 1.4-7.4-2.1-2.2-2.7z",
  green: "M-5.4-5.4H5.4V5.4H-5.4z",
  blue: "M-6.2 0A6.2 6.2 0 1 0 6.2 0 6.2 6.2 0 1 0-6.2 0z",
};
const GLYPHS = {
  1: "M-4.5-5 1.5-9.5V9.5",
  2: "M-5.5-5C-5-11 5.5-11 5.5-4.5 5.5 0-3 4-5.5 9H6",
  3: "M-5-6.5C-2-11.5 5-10 5-5 5-2 2-.7-1-.7 3-.7 5.8 1 5.8 4.5 5.8 10-3 11.5-5.7 6.5",
  joker: "M-7 8-8-1-12 0Q-9-8-3.5-1L0-10 3.5-1Q9-8 12 0L8-1 7 8z",
  reboot: "M8.5 2.5A8.8 8.8 0 1 1 6.5-6L8.5-3.5M9-10v7H2",
  "see-through": "M-12 0Q0-14 12 0 0 14-12 0zM-2 0A2 2 0 1 0 2 0 2 2 0 1 0-2 0",
  selection: "M-11 0H11M-6-5.5-11.5 0-6 5.5M6-5.5 11.5 0 6 5.5",
};

const WHOLE = "M9 3h42a6 6 0 0 1 6 6v66a6 6 0 0 1-6 6H9a6 6 0 0 1-6-6V9a6 6 0 0 1 6-6z";
const LOWER_HALF = "M57 24v51a6 6 0 0 1-6 6H9a6 6 0 0 1-6-6V60z";
const QUARTERS = [
  "M30 42H3V9a6 6 0 0 1 6-6h21z",
  "M30 42V3h21a6 6 0 0 1 6 6v33z",
  "M30 42v39H9a6 6 0 0 1-6-6V42z",
  "M30 42h27v33a6 6 0 0 1-6 6H30z",
];
const CORNERS = ["14 14.5", "46 14.5", "14 69.5", "46 69.5"];

/** @type {(card: Card) => Color[]} */
export const colorsOf = ({ color }) =>
  color === "multi" ? COLORS : /** @type {Color[]} */ (color.split("-"));

/** Equal for copies of one card. @type {(card: Card) => string} */
export const identity = ({ type, color, value }) => `${type} ${color} ${value}`;

/** Number cards by colour and value, then the rest. @type {(a: Card, b: Card) => number} */
export function byColor(a, b) {
  const place = (/** @type {Card} */ card) => {
    const colors = colorsOf(card).map((color) => COLORS.indexOf(color));
    return `${TYPES.indexOf(card.type)}${colors[0]}${colors[1] ?? colors[0]}${card.value ?? 0}`;
  };
  return Number(place(a)) - Number(place(b));
}

/** @param {Toolkit} toolkit */
export function createArt({ svg, t }) {
  /** @type {(color: Color, d?: string) => SVGElement} */
  const area = (color, d) => svg("path", { class: `area ${color}`, d });
  /** @type {(color: Color, at?: string, scale?: number) => SVGElement} */
  const shape = (color, at, scale = 1) =>
    svg("path", { class: `shape ${color}`, d: SHAPES[color], transform: `translate(${at}) scale(${scale})` });

  /** @type {(label: string | undefined, ...parts: Child[]) => SVGElement} */
  function blank(label, ...parts) {
    const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
    const edge = svg("rect", { class: "edge", x: 0.4, y: 0.4, width: 59.2, height: 83.2, rx: 8.5 });
    return svg("svg", { class: "face", viewBox: "0 0 60 84", ...meaning }, edge, parts);
  }

  /** @type {(colors: Color[]) => SVGElement[]} */
  function ground(colors) {
    const areas = colors.length > 2 ? QUARTERS : [WHOLE, LOWER_HALF];
    return colors.map((color, index) => area(color, areas[index]));
  }

  /** @param {Card} card */
  function name(card) {
    const [first, second] = colorsOf(card).map((color) => t(`nope.${color}`));
    let color = second ? t("nope.both", { first: first ?? "", second }) : (first ?? "");
    if (card.color === "multi") color = t("nope.multi");
    return t(`nope.card.${card.type}`, { color, value: card.value ?? "" });
  }

  return {
    name,

    /** @param {Card} card */
    face(card) {
      const colors = colorsOf(card);
      const marks =
        colors.length > 2
          ? colors.map((color, index) => shape(color, CORNERS[index]))
          : [colors[0], colors.at(-1)].map((color, end) => color && shape(color, CORNERS[3 * end], 1.1));
      const kind = card.type === "number" ? (card.value ?? 1) : card.type;
      const centre = svg(
        "g",
        { class: `centre-piece ${card.type}`, transform: "translate(30 42)" },
        svg("circle", { r: 17 }),
        svg("path", { d: GLYPHS[kind] }),
      );
      return blank(name(card), ground(colors), marks, centre);
    },

    back: () =>
      blank(
        undefined,
        svg("path", { class: "back", d: WHOLE }),
        svg("rect", { class: "back-line", x: 8, y: 8, width: 44, height: 68, rx: 3 }),
        svg("path", { class: "back-mark", d: "M24 20h12l-2.5 29h-7zM25 59a5 5 0 1 0 10 0 5 5 0 1 0-10 0" }),
      ),

    /** A card with colours and no value: one of those that a demand asks for. @param {Color[]} colors */
    wanted(colors) {
      const all = colors.length > 2;
      const shown = all ? COLORS : colors;
      const places = all
        ? ["16.5 23", "43.5 23", "16.5 61", "43.5 61"]
        : [colors.length > 1 ? "21 23" : "30 42", "39 61"];
      const scale = all ? 1.4 : 3.4 - 0.75 * colors.length;
      return blank(
        undefined,
        ground(shown),
        shown.map((color, index) => shape(color, places[index], scale)),
      );
    },
  };
}

/** @typedef {BoardContext & {art: ReturnType<typeof createArt>}} Kit */
