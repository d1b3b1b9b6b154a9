// The cards on the table: two rows of players, and the centre between them.

/** @import { Spread } from "./types" */

import { CENTRE_CARDS } from "./box.js";
import { emblem } from "./emblems.js";

const SWAP_MS = 700;
/** With up to so many players, a phone has room for names of this length. */
const [MOST_WITH_ROOM, LONGEST_WITH_ROOM] = [6, 12];

/** @type {(context: BoardContext, position: number) => string} */
function placeName({ players, t }, position) {
  return players[position]?.name ?? t("werewolf.centre", { number: position - players.length + 1 });
}

/**
 * A name for a tight place. On a phone, the styles show its short form if it needs one.
 * @type {(context: BoardContext, position: number) => HTMLElement}
 */
export function nameTag(context, position) {
  const { h, players, shortNames } = context;
  const [name, short] = [placeName(context, position), shortNames[position]];
  const fits = players.length <= MOST_WITH_ROOM && name.length <= LONGEST_WITH_ROOM;
  if (!short || short === name || fits) return h("bdi", null, name);
  return h(
    "bdi",
    null,
    h("span", { class: "ww-long" }, name),
    h("span", { class: "ww-short", "aria-hidden": true }, short),
  );
}

/** @type {(context: BoardContext, tap: (position: number) => void) => {element: HTMLElement, draw(spread: Spread, me?: number): void}} */
export function createTable(context, tap) {
  const { h, t, fill, avatar, players } = context;
  const element = h("div", {
    class: players.length > MOST_WITH_ROOM ? "ww-table ww-full" : "ww-table",
    role: "group",
    "aria-label": t("werewolf.table"),
  });
  const seats = [...players.keys()];
  const centre = Array.from({ length: CENTRE_CARDS }, (_, index) => seats.length + index);
  const half = Math.ceil(seats.length / 2);

  /** @type {(position: number, spread: Spread, me?: number) => HTMLElement} */
  function place(position, { cards, marked, open, votes, dead, winners }, me) {
    const [role, player] = [cards?.[position], players[position]];
    const received = votes?.filter((vote) => vote === position).length;
    /** @type {(kind: string, sign: Child, label: string) => HTMLElement} */
    const badge = (kind, sign, label) =>
      h("span", { class: `ww-badge ww-${kind}`, role: "img", "aria-label": label }, sign);
    const face = role
      ? [emblem(context, role), h("span", { class: "ww-label" }, t(`werewolf.role.${role}`))]
      : player
        ? avatar(player.name, position)
        : emblem(context, "moon");
    const parts = [
      h(
        "span",
        { class: `ww-card${role ? " ww-up" : ""}` },
        face,
        dead?.includes(position) && badge("dead", emblem(context, "dead"), t("werewolf.dead")),
        winners?.includes(position) && badge("won", emblem(context, "won"), t("werewolf.won")),
        received ? badge("votes", received, t("werewolf.votes", { count: received })) : null,
      ),
      h(
        "span",
        { class: "ww-name" },
        nameTag(context, position),
        position === me && h("small", null, t("you")),
      ),
    ];
    const isMarked = Boolean(marked?.includes(position));
    const attributes = { class: `ww-place${isMarked ? " ww-marked" : ""}`, "data-key": `place-${position}` };
    if (!open) return h("div", attributes, parts);
    const states = { "aria-pressed": isMarked, "aria-disabled": !open.includes(position) };
    return h("button", { type: "button", onclick: () => tap(position), ...attributes, ...states }, parts);
  }

  /** @param {number[]} pair */
  function animateSwap(pair) {
    const cards = pair.flatMap(
      (position) => element.querySelector(`[data-key=place-${position}] .ww-card`) ?? [],
    );
    const origins = cards.map((card) => card.getBoundingClientRect()).reverse();
    cards.forEach((card, index) => {
      const [from, to] = [/** @type {DOMRect} */ (origins[index]), card.getBoundingClientRect()];
      const translate = [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"];
      card.animate({ translate, zIndex: [2, 2] }, { duration: SWAP_MS, easing: "ease-in-out" });
    });
  }

  return {
    element,
    draw(spread, me) {
      /** @type {(name: string, positions: number[]) => HTMLElement} */
      const row = (name, positions) =>
        h(
          "div",
          { class: name },
          positions.map((position) => place(position, spread, me)),
        );
      fill(
        element,
        row("ww-seats", seats.slice(0, half)),
        row("ww-centre", centre),
        row("ww-seats", seats.slice(half)),
      );
      if (spread.swapping && !matchMedia("(prefers-reduced-motion: reduce)").matches)
        animateSwap(spread.swapping);
    },
  };
}
