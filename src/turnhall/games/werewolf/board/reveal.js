// After the vote: who was what, and the night retold one action at a time on the open table.

/** @import { Action, Reveal, Spread } from "./types" */

import { aboutPlaces, retell, roleChip } from "./story.js";

/** @type {(t: Translate, reveal: Reveal, me?: number) => string} */
export function outcome(t, { teams, winners }, me) {
  const winner = t(`werewolf.wins.${teams.join("_") || "nobody"}`);
  return me === undefined ? winner : t(`werewolf.you.${winners.includes(me) ? "won" : "lost"}`, { winner });
}

/** @type {(reveal: Reveal, actions: Action[]) => string[]} */
function cardsAfter({ dealt, dealt_centre }, actions) {
  let cards = [...dealt, ...dealt_centre];
  for (const { swapped } of actions) {
    cards = cards.map((card, at, before) =>
      swapped.includes(at) ? (before[swapped.find((other) => other !== at) ?? at] ?? card) : card,
    );
  }
  return cards;
}

/** @type {(context: BoardContext, reveal: Reveal, seat: number) => HTMLElement} */
function fate(context, { dealt, final, roles, votes, shots, dead, winners }, seat) {
  const { h, t, avatar, players } = context;
  const name = players[seat]?.name ?? "";
  const [first = "", last = "", role = "", vote = null, shot = null] = [
    dealt[seat],
    final[seat],
    roles[seat],
    votes[seat],
    shots[seat],
  ];
  return h(
    "li",
    null,
    avatar(name, seat),
    h(
      "div",
      { class: "grow stack tight" },
      h(
        "div",
        { class: "row" },
        h("strong", { class: "grow" }, h("bdi", null, name)),
        dead.includes(seat) && h("span", { class: "tag ww-fallen" }, t("werewolf.dead")),
        winners.includes(seat) && h("span", { class: "tag good" }, t("werewolf.won")),
      ),
      h(
        "p",
        { class: "small" },
        first !== last && [roleChip(context, first), " → "],
        roleChip(context, last),
        role !== last && [" = ", roleChip(context, role)],
      ),
      h(
        "p",
        { class: "muted small" },
        vote === null ? t("werewolf.no_vote") : aboutPlaces(context, "werewolf.did.voted", { place: vote }),
        shot !== null && [" ", aboutPlaces(context, "werewolf.did.shot", { place: shot })],
      ),
    ),
  );
}

/** @type {(context: BoardContext, reveal: Reveal) => HTMLElement} */
export function fates(context, reveal) {
  return context.h(
    "ul",
    { class: "list ww-fates" },
    reveal.dealt.map((_, seat) => fate(context, reveal, seat)),
  );
}

/**
 * Its pages are the deal, each action, and the verdict, at which it opens.
 * @type {(context: BoardContext, reveal: Reveal, show: (spread: Spread) => void, me?: number) => HTMLElement}
 */
export function createRetelling(context, reveal, show, me) {
  const { h, t, fill } = context;
  const { history, votes, dead, winners } = reveal;
  const verdict = history.length + 1;
  const caption = h("div", { class: "ww-told", "aria-live": "polite" });
  const controls = h("div", { class: "row tight" });

  /** @type {(page: number, forwards?: boolean) => void} */
  function turnTo(page, forwards = false) {
    const action = history[page - 1];
    const cards = cardsAfter(reveal, history.slice(0, page));
    if (action) {
      const marked = [...action.swapped, ...action.seen.map(({ position }) => position)];
      show({ cards, marked, swapping: forwards ? action.swapped : undefined });
    } else {
      show(page ? { cards, votes, dead, winners } : { cards });
    }
    fill(
      caption,
      action
        ? retell(context, action, me)
        : h("p", { class: "grow centre" }, t(page ? "werewolf.story.dawn" : "werewolf.story.deal")),
    );
    const back = {
      class: "icon",
      "data-key": "back",
      "aria-label": t("werewolf.story.back"),
      "aria-disabled": !page,
    };
    const next = { class: "primary grow", "data-key": "next" };
    fill(
      controls,
      h("button", { type: "button", ...back, onclick: () => page && turnTo(page - 1) }, "‹"),
      h(
        "button",
        { type: "button", ...next, onclick: () => turnTo((page + 1) % (verdict + 1), true) },
        page === verdict
          ? t("werewolf.story.start")
          : t("werewolf.story.next", { page: page + 1, pages: verdict }),
      ),
    );
  }

  turnTo(verdict);
  return h("div", { class: "ww-retelling" }, controls, caption);
}
