// What the assignments' pages are put together from.

import { submitCommand } from "../account/bot-token.js";
import { copyBox, hint } from "../contest/parts.js";
import { h, loadStyle } from "../lib/dom.js";
import { t } from "./words.js";

await loadStyle("static/assignments/assignments.css");

const LOOKS = {
  works: "good",
  counts: "good",
  waiting: "is-waiting",
  late: "is-waiting",
  broken: "is-broken",
  none: "",
};

/** @typedef {keyof typeof LOOKS} State */

/** @param {State} state */
export function stateTag(state) {
  return h("span", { class: `tag ${LOOKS[state]}` }, t(`state.${state}`));
}

/** A version that counts is what matters, whatever came after it. @type {(entry: StudentEntry) => State} */
export function stateOf({ counting, latest }) {
  if (counting) return "counts";
  return latest?.verdict === "works" ? "late" : (latest?.verdict ?? "none");
}

/** @type {(address: string, assignment: string, known: {token: string} | null) => Child} */
export function commandBox(address, assignment, known) {
  return known && copyBox(t("command"), submitCommand(address, known.token, assignment));
}

/** @type {(known: {lasting: boolean} | null) => Child} */
export function commandNote(known) {
  return known && hint(`${t("command.how")} ${t(known.lasting ? "command.private" : "command.of_session")}`);
}
