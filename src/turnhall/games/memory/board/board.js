// Memory. The view hides a miss and removes a pair at once, so the board holds both up for a moment.

import { createTiles } from "./tiles.js";

const HIDDEN = 0;
const REMOVED = -1;
const PLAYERS_IN_A_ROW = 4;
const FLIP_MS = 700;
const HOLD_MS = { matched: 1100, missed: 1600 };

/** @typedef {{board: number[], turn: number, scores: number[]}} View */
/** @typedef {{type: keyof typeof HOLD_MS, faces: Map<number, number>}} Held */

/** @type {(frame: Frame<View>) => {type: Held["type"], tiles: [number, number]} | undefined} */
const outcomeOf = ({ events }) => events.find(({ type }) => type in HOLD_MS);
/** @type {(frame: Frame<View>) => {tile: number, value: number} | undefined} */
const flipOf = ({ events }) => events.find(({ type }) => type === "flipped");

/** @type {(frame: Frame<View>, before?: View) => Held | undefined} */
function heldBy(frame, before) {
  const [outcome, flip] = [outcomeOf(frame), flipOf(frame)];
  if (!outcome || !flip) return undefined;
  const [first, second] = outcome.tiles;
  const faces = new Map([[first, before?.board[first] ?? HIDDEN]]).set(second, flip.value);
  return [...faces.values()].every((face) => face > 0) ? { type: outcome.type, faces } : undefined;
}

export const optionBounds = { move_seconds: { minimum: 5 } };

/** @param {View} view */
export const turnOf = ({ turn }) => turn;

/** @type {(frame: Frame<View>, t: Translate) => string} */
export const timeoutNotice = (_, t) => t("memory.timed_out");

/** @type {BoardModule["createBoard"]} */
export function createBoard(context) {
  const { h, t, fill, avatar, players, shortNames, replay } = context;
  const crowded = players.length > 2;
  const tiles = createTiles(context);
  const standing = h("ul", { class: "standing", "aria-label": t("room.players") });
  const status = h("p", { class: "status" });
  const news = h("p", { class: "news" });
  /** @type {View | undefined} */
  let lastView;
  let holding = 0;

  /** @type {(frame: Frame<View>) => Child} */
  function statusOf({ view, seat, result, paused }) {
    if (result) return t(view.board.every((value) => value === REMOVED) ? "memory.cleared" : "result.over");
    if (paused) return t("paused");
    if (seat === view.turn && !replay)
      return t(Math.max(...view.board) > 0 ? "memory.second" : "memory.first");
    // Only the name is cut short, so the line never wraps and the tiles never move.
    const [before, after] = t("memory.turn_of").split("{name}");
    return [before, h("bdi", null, players[view.turn]?.name), after];
  }

  /** @type {(view: View, held?: Held) => Child} */
  function newsOf({ board }, held) {
    if (held) {
      const [first = "", second = ""] = [...held.faces.values()].map((face) => t(`memory.face.${face}`));
      return t(`memory.${held.type}`, { face: first, first, second });
    }
    const count = board.filter((value) => value !== REMOVED).length / 2;
    return count > 0 && t("memory.left", { count });
  }

  /** For those who cannot see it, which tile has just turned. @param {Frame<View>} frame */
  function spokenFlip(frame) {
    const flip = flipOf(frame);
    return (
      flip && h("span", { class: "unseen" }, tiles.describe(flip.tile, { state: "up", face: flip.value }))
    );
  }

  /** @param {Frame<View>} frame */
  function drawStanding({ view, seat, result }) {
    const rows = players.map(({ name }, index) => {
      const count = view.scores[index] ?? 0;
      return h(
        "li",
        { "aria-current": !result && index === view.turn },
        avatar(name, index),
        h("bdi", { title: name }, crowded ? shortNames[index] : name),
        index === seat && !replay && players.length > 1 && h("small", null, t("you")),
        h("strong", { "aria-hidden": true }, count),
        h("span", { class: "unseen" }, t("memory.pairs", { count })),
      );
    });
    fill(standing, rows);
    standing.hidden = Boolean(result) && !replay; // the result has the scores
  }

  /** @type {(frame: Frame<View>, held?: Held) => void} */
  function drawTiles({ view, prompt, secrets, animate, result }, held) {
    const cells = view.board.map((value, index) => {
      const playable = Boolean(prompt?.moves?.includes(index));
      const face = held?.faces.get(index) ?? value;
      if (face > 0) return /** @type {const} */ ({ state: "up", face, mark: held?.type, playable });
      const state = value === HIDDEN ? "down" : "gone";
      return /** @type {const} */ ({ state, face: secrets?.values[index], playable });
    });
    tiles.draw(cells, animate || !replay);
    tiles.element.hidden = Boolean(result) && !replay && cells.every(({ state }) => state === "gone");
  }

  standing.classList.toggle("crowded", crowded);
  return {
    element: h(
      "div",
      { class: "memory", style: { "--rows": Math.ceil(players.length / PLAYERS_IN_A_ROW) } },
      standing,
      h("div", { class: "announced", role: "status" }, status, news),
      tiles.element,
    ),
    /** @param {Frame<View>} frame */
    render(frame) {
      clearTimeout(holding);
      const held = heldBy(frame, replay ? frame.past?.().at(-1)?.view : lastView);
      lastView = frame.view;
      drawStanding(frame);
      drawTiles(frame, held);
      fill(status, statusOf(frame));
      fill(news, spokenFlip(frame), " ", newsOf(frame.view, held));
      news.className = `news ${held?.type ?? ""}`;
      // A replay keeps them up until its next step.
      if (held && !replay) holding = setTimeout(() => drawTiles(frame), HOLD_MS[held.type]);
    },
    /** @param {Frame<View>} frame */
    linger(frame) {
      // Whoever is to move may go on as soon as they have seen enough.
      if (frame.prompt || !flipOf(frame)) return 0;
      const outcome = outcomeOf(frame);
      return outcome ? HOLD_MS[outcome.type] : FLIP_MS;
    },
    dispose: () => clearTimeout(holding),
  };
}
