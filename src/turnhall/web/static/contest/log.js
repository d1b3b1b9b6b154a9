// What a tournament's host, entrants and organisers have done, the latest first.

import { h } from "../lib/dom.js";
import { dateOf } from "../lib/words.js";
import { drawer } from "./parts.js";
import { actsWithRealNames } from "./real-names.js";
import { reportOf } from "./reports.js";
import { nameOf, t } from "./words.js";

/** @typedef {{at: number, by: string, act: string, detail: string, about: string[]}} Act */

/** The server names what was voided or settled by its id, before the reason. */
const SETTLED = /^(?:match ([\w-]+)(?:, as it ran)?|pairing \d+(?:, leg \d+)?)(?:: |$)/;

/** @type {(act: Act) => {text: string, match?: string}} */
function detailOf({ act, detail, about }) {
  if (act === "schedule") return { text: dateOf(Date.parse(detail) / 1000) };
  if (act === "not started") return { text: t("refusal.too_few_entrants") };
  const rest = about.length ? detail.slice(`${about.join(", ")}: `.length) : detail;
  const settled = ["void", "restore", "walkover"].includes(act) && SETTLED.exec(rest);
  if (!settled) return { text: detail };
  const parts = about.length ? [about.join(" – "), rest.slice(settled[0].length)] : [detail];
  return { text: parts.filter(Boolean).join(": "), match: settled[1] };
}

/** @type {(act: Act, index: number) => HTMLElement} */
function actRow(entry, index) {
  const [{ at, by, act }, { text, match }] = [entry, detailOf(entry)];
  return h(
    "li",
    null,
    h(
      "div",
      { class: "grow" },
      h("strong", null, t(`act.${act}`)),
      text && h("p", null, text),
      h("p", { class: "muted small" }, h("bdi", null, nameOf(by)), ` · ${dateOf(at)}`),
    ),
    match && h("a", { class: "button", href: `m/${match}`, "data-key": index }, t("replay")),
  );
}

/** @returns {TournamentPanel} */
export function createLog() {
  const list = h("ol", { class: "list acts" });
  const draw = drawer(list, (/** @type {Act[]} */ acts) => acts.map(actRow).reverse());
  const acts = reportOf("acts", ({ tournament, standings, live }) => [tournament, standings, live]);
  return {
    element: h("div", { class: "card" }, list),
    update: async (board) => draw(actsWithRealNames(await acts(board), board)),
  };
}
