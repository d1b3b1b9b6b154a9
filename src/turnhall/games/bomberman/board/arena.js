// The map and all that stands on it. Only what differs from the last drawing is touched.

import { createFigure } from "./pieces.js";
import { beside, DIRECTIONS, dueSoon, withinReach } from "./view.js";

/** @import { Cell, Player, View } from "./view.js" */

/** @type {Record<string, string>} */
const ART = { w: "crate", r: "reach", b: "extra", h: "spare-hat" };

/** @typedef {Cell & {look: string, label?: number}} Mark */

/** @type {(toolkit: Toolkit, mark: Mark) => HTMLElement} */
function drawMark({ h }, { x, y, look, label }) {
  return h("div", { class: `cell ${look}`, "data-label": label, style: { "--x": x, "--y": y } });
}

/**
 * Marks that stay keep their elements, and so their animations.
 * @param {Toolkit} toolkit
 */
function createMarks(toolkit) {
  const element = toolkit.h("div", { class: "layer" });
  /** @type {Map<string, HTMLElement>} */
  const drawn = new Map();
  return {
    element,
    /** @param {Mark[]} marks */
    draw(marks) {
      const wanted = new Map(marks.map((mark) => [`${mark.x} ${mark.y} ${mark.look} ${mark.label}`, mark]));
      for (const [key, old] of drawn) {
        if (wanted.delete(key)) continue;
        old.remove();
        drawn.delete(key);
      }
      for (const [key, mark] of wanted) drawn.set(key, element.appendChild(drawMark(toolkit, mark)));
    },
  };
}

/**
 * A layer for each row, so that a special taken on the largest map redraws a hundredth of it.
 * @param {Toolkit} toolkit @param {number} height @param {Record<string, string>} art By tile.
 */
function createTerrain(toolkit, height, art) {
  const rows = Array.from({ length: height }, () => ({ tiles: "", marks: createMarks(toolkit) }));
  return {
    element: toolkit.h(
      "div",
      { class: "layer" },
      rows.map(({ marks }) => marks.element),
    ),
    /** @param {string[]} map */
    draw(map) {
      for (const [y, row] of rows.entries()) {
        if (row.tiles === map[y]) continue;
        row.tiles = map[y] ?? "";
        row.marks.draw(
          [...row.tiles].flatMap((tile, x) => (art[tile] ? { x, y, look: `art-${art[tile]}` } : [])),
        );
      }
    },
  };
}

/** @param {Toolkit} toolkit @param {number} seat */
function createPawn(toolkit, seat) {
  const figure = createFigure(toolkit, seat);
  const element = toolkit.h("div", { class: "pawn" }, figure.element);
  let at = { x: 0, y: 0 };
  return {
    element,
    /** @param {Frame<View>} frame @param {number} glideMs */
    draw({ view, seat: viewer }, glideMs) {
      const player = /** @type {Player} */ (view.players[seat]);
      const distance = Math.abs(player.x - at.x) + Math.abs(player.y - at.y);
      if (distance) {
        // A teleport must not slide through the walls.
        element.style.transitionDuration = `${distance === 1 ? glideMs : 0}ms`;
        element.style.translate = `${player.x * 100}% ${player.y * 100}%`;
        at = player;
      }
      element.hidden = !player.present;
      element.classList.toggle("own", seat === viewer);
      figure.update(player, seat === view.fox);
    },
  };
}

/** @type {(frame: Frame<View>) => Mark[]} */
function groundMarks({ view, seat }) {
  const soon = dueSoon(view);
  const threats = view.bombs.flatMap((bomb) =>
    withinReach(view, bomb).map(({ x, y }) => ({
      x,
      y,
      look: soon.has(bomb) ? "threat soon" : "threat",
    })),
  );
  const me = seat === undefined ? undefined : view.players[seat];
  const step = DIRECTIONS.find((direction) => direction === view.sealed);
  return me && step ? [...threats, { ...beside(me, step), look: `intent arrow to-${step}` }] : threats;
}

/** @type {(frame: Frame<View>) => Mark[]} */
function raisedMarks({ view, secrets }) {
  /** @type {(Cell & {special: string})[]} */
  const buried = secrets?.buried ?? [];
  return [
    ...buried.map(({ x, y, special }) => ({ x, y, look: `buried art-${ART[special]}` })),
    ...(view.last?.blasts ?? []).map(([x, y]) => ({ x, y, look: "blast art-blast" })),
  ];
}

/** @type {(view: View) => Mark[]} */
function bombMarks(view) {
  const soon = dueSoon(view);
  return view.bombs.map((bomb) => {
    const { x, y, fuse } = bomb;
    const underfoot = view.players.some((player) => player.present && player.x === x && player.y === y);
    const looks = ["bomb art-bomb", soon.has(bomb) && "soon", underfoot && "underfoot"];
    return { x, y, look: looks.filter(Boolean).join(" "), label: fuse };
  });
}

/** @param {BoardContext} context */
export function createArena(context) {
  const { h, t, players, options } = context;
  // Solid walls are most of the map and never change. On a layer of their own they are painted once.
  const walls = createTerrain(context, options.height, { W: "wall" });
  const terrain = createTerrain(context, options.height, ART);
  const [ground, raised, bombs] = [createMarks(context), createMarks(context), createMarks(context)];
  const pawns = players.map((_, seat) => createPawn(context, seat));
  const element = h(
    "div",
    { class: "arena", role: "img", tabindex: -1 },
    h(
      "div",
      { class: "floor" },
      [walls, terrain, ground, raised, ...pawns, bombs].map((part) => part.element),
    ),
  );

  /** @type {(frame: Frame<View>) => string} */
  function describe({ view, seat }) {
    /** @type {(key: string, cell?: Cell) => string} */
    const place = (key, cell) => (cell ? t(`bomberman.${key}`, { x: cell.x, y: cell.y }) : "");
    const me = seat === undefined || seat === view.fox ? undefined : view.players[seat];
    return `${place("fox_at", view.players[view.fox])} ${place("you_at", me)}`.trim();
  }

  return {
    element,
    /** @param {Frame<View>} frame @param {number} glideMs */
    draw(frame, glideMs) {
      walls.draw(frame.view.map);
      terrain.draw(frame.view.map);
      ground.draw(groundMarks(frame));
      raised.draw(raisedMarks(frame));
      bombs.draw(bombMarks(frame.view));
      for (const pawn of pawns) pawn.draw(frame, glideMs);
      element.setAttribute("aria-label", describe(frame));
    },
  };
}
