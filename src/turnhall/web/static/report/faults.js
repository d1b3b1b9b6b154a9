// Which bots went wrong, why, and in which matches.

import { card, drawer, hint, nothingYet } from "../contest/parts.js";
import { matchAddress } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { t } from "./words.js";

const MATCHES_LISTED = 8;
const CAUSES_LISTED = 10;

/** @param {Fault} fault */
function describe({ cause, matches }) {
  const links = matches.slice(0, MATCHES_LISTED).map((id) => h("a", { href: matchAddress(id) }, id));
  const more = matches.length - links.length;
  return h(
    "div",
    null,
    h("pre", { class: "output" }, cause || t("report.late")),
    h("div", { class: "row small" }, links, more > 0 && t("more", { count: more })),
  );
}

/** @type {(faults: Fault[]) => TournamentPanel} */
export function createFaults(faults) {
  const element = h("div", { class: "stack faults" });
  const draw = drawer(element, (/** @type {Standing[]} */ standings) => {
    if (!faults.length) return nothingYet(t("report.no_faults"));
    return standings.map(({ entrant, name }) => {
      const own = faults.filter((fault) => fault.entrant === entrant);
      const more = own.length - CAUSES_LISTED;
      const listed = own.slice(0, CAUSES_LISTED).map(describe);
      return own.length > 0 && card(name, listed, more > 0 && hint(t("more", { count: more })));
    });
  });
  return { element, update: ({ standings }) => draw(standings) };
}
