// What a held card says: the role, the team and how it wins, and the player's notes on the night.

/** @import { View } from "./types" */

import { teamOf } from "./box.js";
import { emblem } from "./emblems.js";
import { aboutPlaces, describe, roleChip } from "./story.js";

/** @type {(view: View) => string | undefined} */
const copiedRole = ({ actions }) => actions.find(({ kind }) => kind === "copy")?.seen[0]?.role;

/**
 * The role that a seat has if nobody else has moved its card. Undefined once it has taken a card unseen.
 * @type {(view: View, seat: number) => string | undefined}
 */
function lastKnownRole(view, seat) {
  const known = new Map([[seat, view.dealt ?? undefined]]);
  for (const { swapped, seen } of view.actions) {
    const [first, second] = swapped;
    if (first !== undefined && second !== undefined) {
      const [a, b] = [known.get(first), known.get(second)];
      known.set(first, b).set(second, a);
    }
    for (const { position, role } of seen) known.set(position, role);
  }
  const card = known.get(seat);
  return card === "doppelganger" ? (copiedRole(view) ?? card) : card;
}

/**
 * The team of a role, and how it wins. A Doppelganger card whose copy is not known gives neither away.
 * @type {(t: Translate, role: string | undefined) => [string, string]}
 */
export function teamAndGoal(t, role) {
  if (!role || role === "doppelganger")
    return [t("werewolf.team.unknown"), t(`werewolf.goal.${role ?? "unknown"}`)];
  return [t(`werewolf.team.${teamOf(role)}`), t(`werewolf.goal.${role === "minion" ? role : teamOf(role)}`)];
}

/** @type {(context: BoardContext, view: View, seat: number) => Child} */
export function cardFace(context, view, seat) {
  const { h, t } = context;
  const { dealt, actions, vote, shot } = view;
  const role = lastKnownRole(view, seat);
  const [team, goal] = teamAndGoal(t, role);
  const notes = actions.map((action) =>
    h("li", null, h("b", null, action.step), describe(context, action, seat)),
  );
  const card = [
    h(
      "div",
      { class: "ww-dealt" },
      emblem(context, dealt ?? ""),
      h(
        "div",
        null,
        h("p", { class: "muted" }, t("werewolf.dealt")),
        h("strong", null, t(`werewolf.role.${dealt}`)),
      ),
    ),
    role && role !== dealt && h("p", { class: "ww-now" }, t("werewolf.now"), " ", roleChip(context, role)),
    h("p", null, t(`werewolf.you_do.${copiedRole(view) ?? dealt}`)),
    h("p", { class: "ww-caption" }, team),
    h("p", null, goal),
  ];
  const night = view.phase !== "reading" && [
    h("p", { class: "ww-caption" }, t("werewolf.notes")),
    notes.length ? h("ol", { class: "ww-notes" }, notes) : h("p", null, t("werewolf.no_notes")),
    vote !== null && h("p", null, aboutPlaces(context, "werewolf.you.voted", { place: vote })),
    shot !== null && h("p", null, aboutPlaces(context, "werewolf.you.shot", { place: shot })),
  ];
  return [
    h("div", null, card),
    h("div", null, night, h("p", { class: "muted ww-caveat" }, t("werewolf.may_have_moved"))),
  ];
}
