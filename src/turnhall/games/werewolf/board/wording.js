// What the board says in each phase.

/** @import { View } from "./types" */
/** @import { Choice } from "./choice.js" */

import { pretencesFor } from "./choice.js";

/** @type {(t: Translate, view: View) => string} */
export const calledName = (t, view) => t(`werewolf.role.${view.for_copy ? "doppelganger" : view.called}`);

/**
 * The status, and the line under it. At night they are the same on every screen.
 * @type {(t: Translate, frame: Frame<View>) => [string, string]}
 */
export function announcement(t, { view, prompt, result }) {
  if (result?.ending) return [t("werewolf.status.stopped"), ""];
  switch (view.phase) {
    case "night":
      return [
        t("werewolf.status.night", { role: calledName(t, view) }),
        t(`werewolf.does.${view.for_copy ? "copy" : view.called}`),
      ];
    case "confirm":
      return [t("werewolf.status.confirm", { role: calledName(t, view) }), t("werewolf.about.confirm")];
    case "day":
      return [
        t(view.vote === null ? "werewolf.status.day" : "werewolf.status.voted"),
        t("werewolf.about.day"),
      ];
    case "hunt":
      return [t(prompt ? "werewolf.status.shoot" : "werewolf.status.hunt"), t("werewolf.about.hunt")];
    default:
      return [
        view.reveal?.dead.length
          ? t("werewolf.status.dead", { count: view.reveal.dead.length })
          : t("werewolf.status.nobody_dead"),
        "",
      ];
  }
}

/**
 * The small print: the one thing on a night screen that tells a player whether the choice is real.
 * @type {(t: Translate, frame: Frame<View>, choice: Choice) => string}
 */
export function hintFor(t, { view, seat, paused }, { question, answered }) {
  if (paused) return t("paused");
  if (seat === undefined) return t("werewolf.hint.watching");
  if (!question) return t("werewolf.hint.waiting");
  const ask = t(`werewolf.ask.${question.kind}`);
  if (view.phase !== "night") return ask;
  if (question.real) return `${t("werewolf.hint.real")} ${ask}`;
  const chose = view.actions.some(
    ({ step, kind }) => step === view.step && kind !== "meet" && kind !== "check",
  );
  if (answered >= pretencesFor(view).length || (chose && !answered)) return t("werewolf.hint.done");
  return view.acting && !answered ? t("werewolf.hint.awake") : `${t("werewolf.hint.pretend")} ${ask}`;
}
