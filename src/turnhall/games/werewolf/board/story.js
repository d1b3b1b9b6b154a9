// Night actions in words, for one player's notes and for the reveal alike.

/** @import { Action } from "./types" */

import { emblem } from "./emblems.js";
import { nameTag } from "./table.js";

/**
 * A sentence whose placeholders are places, each kept apart from the direction of the text around it.
 * @type {(context: BoardContext, key: string, places: Record<string, number | undefined>) => Child[]}
 */
export function aboutPlaces(context, key, places) {
  const pieces = context.t(key).split(/\{(\w+)\}/);
  return pieces.map((piece, index) => (index % 2 ? nameTag(context, places[piece] ?? 0) : piece));
}

/** @type {(toolkit: Toolkit, role: string) => HTMLElement} */
export function roleChip(toolkit, role) {
  return toolkit.h("span", { class: "ww-chip" }, emblem(toolkit, role), toolkit.t(`werewolf.role.${role}`));
}

/**
 * The seat `me` reads of its own actions in the second person.
 * @type {(context: BoardContext, action: Action, me?: number) => HTMLElement}
 */
export function describe(context, { seat, kind, role, seen, swapped, timed_out }, me) {
  const { h, t } = context;
  const voice = seat === me ? "werewolf.you" : "werewolf.did";
  const [first, second] = swapped.filter((position) => position !== seat);
  const swap = second === undefined ? "swap_own" : "swap";
  const verb = kind === "copy" || kind === "meet" ? kind : "saw";
  const lines = [
    ...(swapped.length ? [aboutPlaces(context, `${voice}.${swap}`, { first, second })] : []),
    ...seen.map((card) => [
      aboutPlaces(context, `${voice}.${card.position === seat ? "saw_own" : verb}`, { place: card.position }),
      " ",
      roleChip(context, card.role),
    ]),
  ];
  if (!lines.length) lines.push([t(kind === "meet" ? `${voice}.alone.${role}` : `${voice}.nothing`)]);
  if (timed_out) lines.push([t(seen.length || swapped.length ? "werewolf.did.random" : "werewolf.did.late")]);
  return h(
    "span",
    { class: "ww-deed" },
    lines.map((line) => h("span", null, line, " ")),
  );
}

/** @type {(context: BoardContext, action: Action, me?: number) => Child[]} */
export function retell(context, action, me) {
  const { h, t } = context;
  const who = h("strong", null, nameTag(context, action.seat), " · ", t(`werewolf.role.${action.role}`));
  const deed = describe(context, action, me);
  return [emblem(context, action.role), h("span", { class: "grow" }, who, " ", deed)];
}
