// What everyone knows about the deck: its roles, what they do, and when they wake.

import { nightOrder, ROLES, SLEEPERS } from "./box.js";
import { emblem } from "./emblems.js";

const MOST_NAMED_ON_A_PHONE = 5;

/** @type {(roles: string[], role: string) => string | false} */
function copies(roles, role) {
  const count = roles.filter((other) => other === role).length;
  return count > 1 && `×${count}`;
}

/**
 * The night's steps in order, then the roles that sleep through it.
 * @type {(toolkit: Toolkit, roles: string[], step: number | null) => HTMLElement}
 */
export function orderStrip(toolkit, roles, step) {
  const { h, t } = toolkit;
  const called = nightOrder(roles);
  const entries = [...called, ...SLEEPERS.filter((role) => roles.includes(role))].map((role, index) =>
    h(
      "li",
      { "aria-current": index + 1 === step ? "step" : null, title: t(`werewolf.role.${role}`) },
      h(
        "span",
        { class: "ww-token" },
        index < called.length && h("b", null, index + 1),
        emblem(toolkit, role),
        copies(roles, role) && h("i", null, copies(roles, role)),
      ),
      h("span", { class: "ww-label" }, t(`werewolf.role.${role}`)),
    ),
  );
  const crowded = entries.length > MOST_NAMED_ON_A_PHONE;
  return h(
    "ol",
    { class: `ww-order${crowded ? " ww-crowded" : ""}`, "aria-label": t("werewolf.order") },
    entries,
  );
}

/** @type {(toolkit: Toolkit, roles: string[]) => HTMLElement} */
export function glossary(toolkit, roles) {
  const { h, t } = toolkit;
  const entry = (/** @type {string} */ role) =>
    h(
      "li",
      null,
      emblem(toolkit, role),
      h(
        "div",
        null,
        h("strong", null, t(`werewolf.role.${role}`), " ", copies(roles, role)),
        h("p", { class: "muted small" }, t(`werewolf.does.${role}`)),
      ),
    );
  return h("ul", { class: "ww-glossary" }, ROLES.filter((role) => roles.includes(role)).map(entry));
}
