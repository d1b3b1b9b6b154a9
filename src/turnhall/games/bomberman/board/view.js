// The shape of the game's view, and the little geometry that drawing and steering need.

/** @typedef {{x: number, y: number}} Cell */
/** @typedef {Cell & {score: number, reach: number, stock: number, stun: number, hat: number, present: boolean}} Player */
/** @typedef {Cell & {owner: number, fuse: number, reach: number}} Bomb */
/**
 * @typedef {object} View
 * @property {number} game
 * @property {number} games
 * @property {number} round
 * @property {number} rounds
 * @property {number} fox
 * @property {string[]} map
 * @property {Player[]} players
 * @property {Bomb[]} bombs
 * @property {{game: number, round: number, blasts: [number, number][]} | null} last
 * @property {string | null} sealed
 */
/** @typedef {keyof typeof STEPS} Direction */

const STEPS = { w: { x: 0, y: -1 }, a: { x: -1, y: 0 }, s: { x: 0, y: 1 }, d: { x: 1, y: 0 } };
export const DIRECTIONS = /** @type {Direction[]} */ (Object.keys(STEPS));
export const IDLE = "n";
export const LAY = "b";
const SHORT_FUSE = 2;

/** @type {(from: Cell, direction: Direction) => Cell} */
export function beside({ x, y }, direction) {
  return { x: x + STEPS[direction].x, y: y + STEPS[direction].y };
}

/** @type {(view: View, cell: Cell) => boolean} */
export function isWall({ map }, { x, y }) {
  return map[y]?.[x]?.toLowerCase() === "w";
}

/** @type {(frame: Frame<View>) => boolean} */
export function isCountingDown({ view, result }) {
  return view.round === 0 && !result;
}

/**
 * The viewer's own player, while it is on the board.
 * @type {(frame: Frame<View>) => Player | undefined}
 */
export function ownPlayer({ view, seat }) {
  const player = seat === undefined ? undefined : view.players[seat];
  return player?.present ? player : undefined;
}

/** @type {(view: View, bomb: Bomb) => Cell[]} */
export function withinReach(view, bomb) {
  /** @type {Cell[]} */
  const cells = [bomb];
  for (const direction of DIRECTIONS) {
    let cell = beside(bomb, direction);
    for (let distance = 1; distance <= bomb.reach && !isWall(view, cell); distance++) {
      cells.push(cell);
      cell = beside(cell, direction);
    }
  }
  return cells;
}

/**
 * The bombs with a short fuse, and all that these will set off.
 * @type {(view: View) => Set<Bomb>}
 */
export function dueSoon(view) {
  const due = new Set(view.bombs.filter(({ fuse }) => fuse <= SHORT_FUSE));
  for (const bomb of due) {
    for (const { x, y } of withinReach(view, bomb)) {
      const other = view.bombs.find((one) => one.x === x && one.y === y);
      if (other) due.add(other);
    }
  }
  return due;
}
