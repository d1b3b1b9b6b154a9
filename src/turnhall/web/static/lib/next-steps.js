// Where the player stands in each of their tournaments, and the call to one that needs them.
// The server decides the stage. This only keeps it, and puts it into words.

import { call } from "./calls.js";
import { player } from "./player.js";
import { language, listOf, t } from "./words.js";

/** By the tournament's id. @type {Map<string, NextStep>} */
export const nextSteps = new Map();
/** @type {Set<() => void>} */
const listeners = new Set();
/** The id of the tournament whose next step this page shows. */
let shown = "";

/** @param {() => void} listener */
export function onNextSteps(listener) {
  listeners.add(listener);
}

/** @param {string} tournament */
export function showsNextStep(tournament) {
  shown = tournament;
  call(tournament, null);
}

/** @param {NextStep} step */
export function stepText({ stage, won, hosting, for_people, opponents = [] }) {
  if (stage === "not_started" && hosting && for_people) return t("step.hosting");
  const names = new Intl.ListFormat(language, { type: "disjunction" }).format(opponents.map(listOf));
  return t(`step.${won ? "won" : stage}`, { names });
}

/** @param {NextStep} step */
function callTo(step) {
  const { tournament, name, status, won, for_people, hosting, opponents_ready } = step;
  // A host must find the way back to Resume, even one who does not play.
  const stage = hosting && status === "paused" ? status : step.stage;
  const isNews = stage === "needs_ready" || (for_people && ["starting", "paused", "over"].includes(stage));
  const text = stage === "needs_ready" && opponents_ready ? t("step.awaited") : stepText({ ...step, stage });
  const href = `t/${tournament}`;
  call(tournament, tournament !== shown && (isNews || won) ? { text: `${text} (${name})`, href } : null);
}

/** @param {Iterable<string>} tournaments */
function forget(tournaments) {
  for (const tournament of tournaments) {
    nextSteps.delete(tournament);
    call(tournament, null);
  }
  for (const listener of listeners) listener();
}

/** A tournament that ended while the link was down is not mentioned again, and so is forgotten here. */
async function follow() {
  const before = new Set(nextSteps.values());
  try {
    await player.ask("follow", { tournament: "mine" });
  } catch {
    return; // The next welcome asks again.
  }
  forget([...nextSteps.values()].filter((step) => before.has(step)).map((step) => step.tournament));
}

export function startNextSteps() {
  player.listen((message) => {
    if (message.type === "welcome") follow();
    else if (message.type === "link" && message.refusal) forget(nextSteps.keys());
    else if (message.type === "next_step") {
      nextSteps.set(message.tournament, message);
      callTo(message);
      for (const listener of listeners) listener();
    }
  });
}
