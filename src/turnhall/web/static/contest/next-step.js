// Under the result of a tournament's match: where the player stands, and what comes next.

import { linkButton } from "../lib/dom.js";
import { t } from "./words.js";

/** @type {(tournament: string, me: string) => HTMLElement} */
export function createNextStep(tournament, _me) {
  return linkButton(t("tab.standings"), `t/${tournament}`, true);
}
