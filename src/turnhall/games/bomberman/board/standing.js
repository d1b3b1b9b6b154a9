// How the match stands: the rounds that are left, and each player's score and equipment.

import { createFigure, picture, write } from "./pieces.js";

/** @import { Player, View } from "./view.js" */

const LAST_ROUNDS = 15;
const EQUIPMENT = /** @type {const} */ ([
  ["stock", "extra"],
  ["reach", "reach"],
  ["hat", "spare-hat"],
  ["stun", "star"],
]);

/** @param {Toolkit} toolkit */
export function createClock({ h, t }) {
  const [game, bar, left] = [h("span"), h("div", { class: "bar" }), h("span", { role: "timer" })];
  const element = h("div", { class: "countdown" }, game, h("div", { class: "track" }, bar), left);
  return {
    element,
    /** @param {Frame<View>} frame */
    draw({ view, result }) {
      const count = result ? 0 : view.rounds - Math.max(view.round, 1) + 1;
      write(game, t("bomberman.game", { game: view.game, games: view.games }));
      write(left, t("bomberman.rounds_left", { count }));
      bar.style.scale = `${count / view.rounds} 1`;
      element.classList.toggle("urgent", count > 0 && count <= Math.min(LAST_ROUNDS, view.rounds / 4));
    },
  };
}

/** @param {BoardContext} toolkit @param {string} name @param {number} seat */
function createRow(toolkit, name, seat) {
  const { h, t, shortNames, replay } = toolkit;
  const figure = createFigure(toolkit, seat);
  const [score, role] = [h("strong", { class: "score" }), h("span", { class: "unseen" })];
  const note = h("span", { class: "note" });
  const items = EQUIPMENT.map(([field, art]) => {
    const [label, count] = [t(`bomberman.${field}`), h("span")];
    const parts = [picture(toolkit, art), h("span", { class: "unseen" }, label), count];
    return { field, count, element: h("span", { class: `item ${field}-count`, title: label }, parts) };
  });
  const element = h(
    "li",
    null,
    figure.element,
    h(
      "span",
      { class: "who" },
      h("bdi", { title: name, "data-short": shortNames[seat] }, h("span", null, name)),
      note,
      role,
    ),
    score,
    h(
      "span",
      { class: "kit" },
      items.map((item) => item.element),
    ),
  );
  return {
    element,
    /** @param {Frame<View>} frame */
    draw({ view, seat: viewer }) {
      const player = /** @type {Player} */ (view.players[seat]);
      figure.update(player, seat === view.fox);
      element.classList.toggle("scoring", seat === view.fox);
      element.classList.toggle("mine", seat === viewer);
      element.classList.toggle("gone", !player.present);
      write(score, player.score);
      write(role, seat === view.fox ? t("bomberman.fox") : "");
      write(note, player.present ? (seat === viewer && !replay ? t("you") : "") : t("bomberman.gone"));
      for (const { field, count, element: item } of items) {
        write(count, player[field]);
        item.hidden = !player.present || (field !== "stock" && !player[field]);
      }
    },
  };
}

/** @param {BoardContext} context */
export function createScores(context) {
  const rows = context.players.map(({ name }, seat) => createRow(context, name, seat));
  return {
    element: context.h(
      "ul",
      { class: "scores", "aria-label": context.t("bomberman.scores") },
      rows.map((row) => row.element),
    ),
    /** @param {Frame<View>} frame */
    draw(frame) {
      for (const row of rows) row.draw(frame);
    },
  };
}
