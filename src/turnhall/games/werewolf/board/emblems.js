// The art. Every emblem has the same two colours, so that the glow of a phone says nothing about a card.

/** @type {(x: number, y: number, r: number, tall?: number) => string} */
const disc = (x, y, r, tall = r) =>
  `M${x - r} ${y}a${r} ${tall} 0 1 0 ${2 * r} 0a${r} ${tall} 0 1 0 ${-2 * r} 0z`;
/** @type {(x: number, y: number, width: number) => string} */
const brick = (x, y, width) => `M${x} ${y}h${width}v9h${-width}z`;
/** @type {(x: number, y: number) => string} */
const ghost = (x, y) => `M${x} ${y}a12 12 0 0 1 24 0v23l-4-4-4 4-4-4-4 4-4-4-4 4z`;
/** @type {(x: number, y: number, r: number) => string} */
const spark = (x, y, r) =>
  `M${x} ${y - r}q0 ${r} ${r} ${r}q${-r} 0 ${-r} ${r}q0 ${-r} ${-r} ${-r}q${r} 0 ${r} ${-r}z`;

/**
 * Paths on a square of 48, painted in the order written. `cut` has the colour of the card.
 * @type {Record<string, {cream?: string, amber?: string, cut?: string}>}
 */
const ART = {
  doppelganger: {
    amber: ghost(20, 15),
    cream: ghost(4, 22),
    cut: disc(12, 23, 2, 3) + disc(20, 23, 2, 3) + disc(30, 14, 1.8, 2.6) + disc(37, 14, 1.8, 2.6),
  },
  werewolf: {
    cream: "M7 3l12 10h10L41 3l2 21 3 4-8 3-7 7-7 8-7-8-7-7-8-3 3-4z",
    amber: "M10 10l6 5-6.5 4zM38 10l-6 5 6.5 4z",
    cut: "M12 22l9 3.5-2 3.5-5.5-2zM36 22l-9 3.5 2 3.5 5.5-2zM20 35h8l-4 5z",
  },
  minion: {
    amber: "M15 9l2-8 4 8zM27 9l4-8 2 8zM4 20l1-8 5 6zM38 18l5-6 1 8z",
    cream: `M24 24c6 0 8 6 11 9 5 6 1 12-5 11-5-1-7-1-12 0-6 1-10-5-5-11 3-3 5-9 11-9z${disc(18, 16, 4.5, 6)}${disc(30, 16, 4.5, 6)}${disc(8, 26, 4, 5.5)}${disc(40, 26, 4, 5.5)}`,
  },
  mason: {
    cream: brick(3, 34, 13) + brick(18, 34, 12) + brick(32, 34, 13) + brick(9, 23, 14) + brick(25, 23, 14),
    amber: "M15 6h18l-3 15H18z",
  },
  seer: {
    cream: disc(24, 20, 17),
    amber: "M13 36q11 7 22 0l4 9H9z",
    cut: spark(21, 21, 10) + spark(32, 13, 4),
  },
  robber: {
    amber: "M10 18a14 14 0 0 1 28 0z",
    cream: "M2 23q11-4 22 0 11-4 22 0 0 17-12 17-7 0-10-6-3 6-10 6Q2 40 2 23z",
    cut: "M8 28q8-3 12 3-8 6-12-3zM40 28q-8-3-12 3 8 6 12-3z",
  },
  witch: {
    cream: `M12 37l8-26 10-8 9 9-9-1 6 26z${disc(24, 38, 22, 6)}`,
    amber: `M14.5 28q9.5 3 19.5 0l1.5 6q-11.5 4-23 0z${spark(8, 14, 5)}`,
  },
  troublemaker: {
    cream: "M4 23Q6 8 22 8h10V2l13 10-13 10v-7H22Q10 15 4 23z",
    amber: "M44 25Q42 40 26 40H16v6L3 36l13-10v7h10q12 0 18-8z",
  },
  drunk: {
    amber: "M8 16h25v4h6q6 0 6 6v6q0 6-6 6h-6v4q0 3-3 3H11q-3 0-3-3z",
    cream: "M10 19a6 6 0 0 1-1-12 8 8 0 0 1 13-1 7 7 0 0 1 10 2 5.5 5.5 0 0 1 0 11h-8v4a3 3 0 0 1-6 0v-4z",
    cut: "M33 24h6q2 0 2 2v6q0 2-2 2h-6zM13 28h2.5v12H13zM25.5 28H28v12h-2.5z",
  },
  insomniac: {
    cream:
      "M2 29q22-26 44 0-22 26-44 0zM22.5 4h3v9h-3zM8 9l2.6-1.5 4.5 8-2.6 1.5zM40 9l-2.6-1.5-4.5 8 2.6 1.5z",
    amber: disc(24, 29, 10),
    cut: disc(24, 29, 5),
  },
  villager: {
    cream: "M9 24l15-13 15 13v20H9zM32 6h6v12h-6z",
    amber: "M24 3l22 20-4 4-18-16L6 27l-4-4z",
    cut: "M19 44V34a5 5 0 0 1 10 0v10z",
  },
  tanner: {
    amber: "M4 2h3v44H4zM41 2h3v44h-3zM2 4h44v3H2zM2 41h44v3H2z",
    cream:
      "M7 8q11 7 14 1h6q3 6 14-1-2 9-7 11-2 5 0 10 5 2 7 11-11-7-14-3l-3 3-3-3q-3-4-14 3 2-9 7-11 2-5 0-10-5-2-7-11z",
    cut: disc(21, 20, 2.5) + disc(27, 27, 3) + disc(20, 29, 1.5),
  },
  hunter: {
    cream: "M13 2q40 22 0 44l-1-3q29-19 0-38zM12 3h1.8v42H12z",
    amber: "M2 19h5l4 3.5h26V18l10 6-10 6v-4.5H11L7 29H2l3-5z",
  },
  moon: { amber: "M24 6a18 18 0 1 0 18 22A15 15 0 0 1 24 6z", cream: spark(36, 13, 6) },
  dead: {
    cream: "M24 4c11 0 18 7 18 17 0 6-3 10-7 12v10H13V33c-4-2-7-6-7-12C6 11 13 4 24 4z",
    cut: `${disc(16.5, 22, 5)}${disc(31.5, 22, 5)}M19 36h3v7h-3zM26 36h3v7h-3z`,
  },
  won: { amber: "M3 12l12 10 9-16 9 16 12-10-5 28H8z" },
};

/** @type {(toolkit: Toolkit, name: string) => SVGElement} */
export function emblem({ svg }, name) {
  const paths = Object.entries(ART[name] ?? {}).map(([ink, d]) => svg("path", { class: `ww-${ink}`, d }));
  return svg("svg", { class: "ww-emblem", viewBox: "0 0 48 48", "aria-hidden": true }, paths);
}
