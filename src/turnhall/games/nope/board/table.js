// What lies open: the players, the two piles and the demand.

import { byColor } from "./cards.js";
import { nameTag } from "./names.js";

/** @import { Kit } from "./cards.js" */
/** @import { Card, View } from "./types.js" */

/** @type {(kit: Kit, frame: Frame<View>) => HTMLElement[]} */
export function seats(kit, { view, seat: mine, result }) {
  const { h, t, art, avatar, players, replay } = kit;
  return players.map(({ name }, seat) => {
    const count = view.hand_sizes[seat] ?? 0;
    const gone = (view.left.includes(seat) && "nope.left") || (view.out.includes(seat) && "nope.out");
    const holding = [
      art.back(),
      h("span", { "aria-hidden": true }, count),
      h("span", { class: "unseen" }, t("nope.cards", { count })),
    ];
    const isMe = seat === mine && !replay;
    return h(
      "li",
      { class: gone ? "gone" : null, "aria-current": seat === view.turn && !result },
      avatar(name, seat),
      h("span", { class: "name" }, isMe ? t("nope.you") : nameTag(kit, seat)),
      h("span", { class: "holding" }, gone ? t(gone) : holding),
    );
  });
}

/** @type {(kit: Kit, frame: Frame<View>) => HTMLElement[]} */
export function piles({ h, t, art }, { view, events, animate }) {
  const happening = animate ? events : [];
  const laid = view.last_move?.cards ?? [];
  const shown = laid.length > 2 ? laid : [view.under, view.top].filter((card) => card !== null);
  const landing = happening.some(({ type }) => type === "laid") ? laid.length : 0;
  const fan = shown.map((card, index) => {
    const depth = shown.length - 1 - index;
    const style = { "--depth": depth, "--wait": Math.max(landing - 1 - depth, 0) };
    const inView = depth === 0 || (depth === 1 && view.top.type === "see-through");
    const classes = [depth < landing && "landing", !inView && "covered"].filter(Boolean).join(" ");
    return h("span", { class: classes, style }, art.face(card));
  });
  const drawing = happening.some(({ type, count }) => type === "took" && count);
  return [
    h(
      "div",
      {
        class: view.pile ? "draw-pile" : "draw-pile empty",
        role: "img",
        "aria-label": t("nope.pile", { count: view.pile }),
      },
      art.back(),
      drawing && h("span", { class: "leaving" }, art.back()),
      h("span", { class: "flag" }, view.pile),
    ),
    h("div", { class: "discards", role: "group", "aria-label": t("nope.discards") }, fan),
  ];
}

/** @type {(kit: Kit, view: View) => Child[]} */
export function demand({ h, t, art, options }, { demand: { colors, count }, top, top_choice }) {
  const [first = "", second = ""] = colors.map((color) => t(`nope.${color}`));
  const two = colors.length === 2;
  const apart = two && count > 1 && options.rules === "boxed";
  let words = first;
  if (colors.length > 2) words = t("nope.any");
  else if (two && count === 1) words = t("nope.either", { first, second });
  else if (two) words = t(apart ? "nope.apart" : "nope.mixed", { first, second });
  const symbols = (apart ? colors.map((color) => [color]) : [colors]).map((group) =>
    h(
      "span",
      null,
      Array.from({ length: count }, () => art.wanted(group)),
    ),
  );
  let heading = "nope.demand";
  if (top.type === "see-through") heading = "nope.demand.through";
  else if (top_choice) heading = "nope.demand.chosen";
  return [
    h("span", { class: "caption" }, t(heading)),
    h("span", { class: apart ? "symbols apart" : "symbols" }, symbols),
    h("p", null, h("strong", null, t("nope.cards", { count })), " ", words),
  ];
}

/** The hands that a replay shows: the chosen seat's, or all of them. @type {(kit: Kit, frame: Frame<View>) => Child[]} */
export function openHands(kit, { view, seat: chosen, secrets }) {
  const { h, art, avatar, players } = kit;
  return players.map(({ name }, seat) => {
    /** @type {Card[] | null} */
    const hand = secrets?.hands[seat] ?? (seat === chosen ? view.hand : null);
    if (!hand?.length) return null;
    return h(
      "li",
      null,
      h("p", null, avatar(name, seat), nameTag(kit, seat)),
      h("div", null, [...hand].sort(byColor).map(art.face)),
    );
  });
}
