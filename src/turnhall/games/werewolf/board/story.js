// Night actions in words, for one player's notes and for the reveal alike.

/** @import { Action } from "./types" */

import { emblem } from "./emblems.js";
import { placeName } from "./table.js";

/**
 * A sentence whose placeholders are places, each kept apart from the direction of the text around it.
 * @type {(context: BoardContext, key: string, places: Record<string, number | undefined>) => Child[]}
 */
export function aboutPlaces(context, key, places) {
  const pieces = context.t(key).split(/\{(\w+)\}/);
  return pieces.map((piece, index) =>
    index % 2 ? context.h("bdi", null, placeName(context, places[piece] ?? 0)) : piece,
  );
}

/** @type {(toolkit: Toolkit, role: string) => HTMLElement} */
export function roleChip(toolkit, role) {
  return toolkit.h("span", { class: "ww-chip" }, emblem(toolkit, role), toolkit.t(`werewolf.role.${role}`));
}

/** @type {(context: BoardContext, action: Action) => HTMLElement} */
export function describe(context, { kind, role, seen, swapped, timed_out }) {
  const { h, t } = context;
  const [first, second] = swapped;
  const verb = kind === "copy" || kind === "meet" ? kind : "saw";
  const lines = [
    ...(swapped.length ? [aboutPlaces(context, "werewolf.did.swap", { first, second })] : []),
    ...seen.map((card) => [
      aboutPlaces(context, `werewolf.did.${verb}`, { place: card.position }),
      " ",
      roleChip(context, card.role),
    ]),
  ];
  if (!lines.length) lines.push([t(kind === "meet" ? `werewolf.alone.${role}` : "werewolf.did.nothing")]);
  if (timed_out) lines.push([t(seen.length || swapped.length ? "werewolf.did.random" : "werewolf.did.late")]);
  return h(
    "span",
    { class: "ww-deed" },
    lines.map((line) => h("span", null, line, " ")),
  );
}

/** @type {(context: BoardContext, action: Action) => Child[]} */
export function retell(context, action) {
  const { h, t } = context;
  const who = h(
    "strong",
    null,
    h("bdi", null, placeName(context, action.seat)),
    " · ",
    t(`werewolf.role.${action.role}`),
  );
  return [emblem(context, action.role), h("span", { class: "grow" }, who, " ", describe(context, action))];
}
