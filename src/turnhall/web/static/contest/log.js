// What a tournament's host, entrants and organisers have done, the latest first.

import { h } from "../lib/dom.js";
import { dateOf } from "../lib/words.js";
import { drawer } from "./parts.js";
import { reportOf } from "./reports.js";
import { t } from "./words.js";

/** @typedef {{at: number, by: string, act: string, detail: string}} Act */

/** @type {(act: Act, index: number) => HTMLElement} */
function actRow({ at, by, act, detail }, index) {
  const match = ["void", "restore"].includes(act) && /^match ([\w-]+)/.exec(detail)?.[1];
  const who = t.has(`by.${by}`) ? t(`by.${by}`) : by;
  return h(
    "li",
    null,
    h(
      "div",
      { class: "grow" },
      h("strong", null, t(`act.${act}`)),
      detail && h("p", null, act === "schedule" ? dateOf(Date.parse(detail) / 1000) : detail),
      h("p", { class: "muted small" }, h("bdi", null, who), ` · ${dateOf(at)}`),
    ),
    match && h("a", { class: "button", href: `m/${match}`, "data-key": index }, t("replay")),
  );
}

/** @returns {TournamentPanel} */
export function createLog() {
  const list = h("ol", { class: "list acts" });
  const draw = drawer(list, (/** @type {Act[]} */ acts) => acts.map(actRow).reverse());
  const acts = reportOf("acts", ({ tournament, standings, live }) => [tournament, standings, live]);
  return { element: h("div", { class: "card" }, list), update: async (board) => draw(await acts(board)) };
}
