// What a room shows in place of its match while the server lacks the rules for it.

import { h } from "../lib/dom.js";
import { t } from "../lib/words.js";

/** @type {(reason: string, code: string) => HTMLElement} */
export function holdNotice(reason, code) {
  return h(
    "section",
    { class: "card narrow stack", role: "status" },
    h("h1", null, t("room.held", { code })),
    h("p", null, t("room.held_how")),
    h("p", { class: "muted small", lang: "en" }, reason),
  );
}
