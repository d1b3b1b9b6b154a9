// The masthead's links. Assignments are offered only to organisers and to the accounts of a roster.

import { h } from "./dom.js";
import { recall, remember } from "./storage.js";
import { t } from "./words.js";

const hidden = !(recall("login") && recall("has_assignments"));
const assignments = h("a", { href: "assignments", hidden }, t("nav.assignments"));

export const navigation = h(
  "nav",
  null,
  assignments,
  h("a", { href: "tournaments" }, t("nav.tournaments")),
  h("a", { href: "account" }, t("nav.account")),
);

/** It is remembered, since most pages never ask who is logged in. @param {boolean} offered */
export function offerAssignments(offered) {
  assignments.hidden = !offered;
  remember("has_assignments", offered ? "yes" : null);
}
