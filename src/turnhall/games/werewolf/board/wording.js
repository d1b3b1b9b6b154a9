// What the board says in each phase.

/** @import { View } from "./types" */
/** @import { Choice } from "./choice.js" */

import { teamAndGoal } from "./card-face.js";
import { pretencesFor } from "./choice.js";
import { nextTurn } from "./talk.js";

/** @type {(t: Translate, view: View) => string} */
export const calledName = (t, view) => t(`werewolf.role.${view.for_copy ? "doppelganger" : view.called}`);

/**
 * The status, and the line under it. At night they are the same on every screen.
 * @type {(context: BoardContext, frame: Frame<View>) => [string, string]}
 */
export function announcement({ t, players, options }, { view, seat, prompt, result }) {
  if (result?.ending) return [t("werewolf.status.stopped"), ""];
  const aboutBots = !view.talk && players.some(({ bot }) => bot) ? ` ${t("werewolf.about.bots")}` : "";
  switch (view.phase) {
    case "reading":
      return [
        t(prompt ? "werewolf.status.reading" : "werewolf.status.dealt"),
        t("werewolf.about.reading") + aboutBots,
      ];
    case "night":
      return [
        t("werewolf.status.night", { role: calledName(t, view) }),
        t(`werewolf.does.${view.for_copy ? "copy" : view.called}`),
      ];
    case "confirm":
      return [t("werewolf.status.confirm", { role: calledName(t, view) }), t("werewolf.about.confirm")];
    case "talk": {
      const { round, seat: speaker } = nextTurn(view, players.length);
      const name = `\u2068${players[speaker]?.name}\u2069`;
      return [
        t(speaker === seat ? "werewolf.status.speak" : "werewolf.status.speaks", { name }),
        t("werewolf.about.talk", { round, rounds: options.talk_rounds }),
      ];
    }
    case "day":
      return [
        t(view.vote === null ? "werewolf.status.day" : "werewolf.status.voted"),
        t("werewolf.about.day") + aboutBots,
      ];
    case "hunt":
      return [t(prompt ? "werewolf.status.shoot" : "werewolf.status.hunt"), t("werewolf.about.hunt")];
    default:
      return [
        view.reveal?.dead.length
          ? t("werewolf.status.dead", { count: view.reveal.dead.length })
          : t("werewolf.status.nobody_dead"),
        ownEnding(t, view, seat),
      ];
  }
}

/**
 * Why a player won or lost, which is a surprise to one whose card was swapped.
 * @type {(t: Translate, view: View, seat?: number) => string}
 */
function ownEnding(t, { reveal, dealt }, seat) {
  const role = seat === undefined ? undefined : reveal?.roles[seat];
  if (!role) return "";
  const names = { dealt: t(`werewolf.role.${dealt}`), role: t(`werewolf.role.${role}`) };
  const [, goal] = teamAndGoal(t, role);
  return `${t(role === dealt ? "werewolf.you.stayed" : "werewolf.you.became", names)} ${goal}`;
}

/**
 * The small print: the one thing on a night screen that tells a player whether the choice is real.
 * @type {(t: Translate, frame: Frame<View>, choice: Choice) => string}
 */
export function hintFor(t, { view, seat, paused, left }, choice) {
  if (paused) return t("paused");
  if (seat === undefined || left) return t("werewolf.hint.watching");
  if (view.phase === "confirm") {
    const late = view.actions.some(({ step, timed_out }) => step === view.step && timed_out);
    return t(late ? "werewolf.hint.late" : "werewolf.hint.notes");
  }
  if (view.phase === "talk") return "";
  if (!choice.question) return t("werewolf.hint.waiting");
  if (view.phase === "reading") return t("werewolf.ask.read");
  return view.phase === "night" ? nightHint(t, view, choice) : t(`werewolf.ask.${choice.question.kind}`);
}

/** @type {(t: Translate, view: View, choice: Choice) => string} */
function nightHint(t, view, { question, answered }) {
  const chose = view.actions.some(
    ({ step, kind }) => step === view.step && kind !== "meet" && kind !== "check",
  );
  // Whoever only pretends to be the Doppelganger is told to look too, so that she does not stand out.
  const copied = view.called === "doppelganger" && (answered ? answered === 1 : chose);
  const look = copied && question?.kind !== "plant" ? `${t("werewolf.hint.became")} ` : "";
  const ask = t(`werewolf.ask.${question?.kind}`);
  if (question?.real) return `${t("werewolf.hint.real")} ${look}${ask}`;
  if (answered >= pretencesFor(view).length || (chose && !answered)) {
    return copied ? t("werewolf.hint.became") : t("werewolf.hint.done");
  }
  if (view.acting && !answered) return t("werewolf.hint.awake");
  return view.acting && copied
    ? `${look}${t("werewolf.hint.then_pretend")}`
    : `${t("werewolf.hint.pretend")} ${look}${ask}`;
}

/**
 * At night a notice would mark the one player who was awake, so there the small print says it.
 * @type {NonNullable<BoardModule["timeoutNotice"]>}
 */
export function timeoutNotice({ view, seat, events }, t) {
  if (events.some((event) => event.type === "said" && event.seat === seat))
    return t("werewolf.timeout.silent");
  const byDay = ["day", "hunt", "over"].includes(view.phase);
  if (!byDay || events.some(({ type }) => type === "day_began")) return null;
  return t(view.vote === null ? "werewolf.timeout.nobody" : "werewolf.timeout.shot");
}
