// The field in which a room's code is typed.

import { field, form, h } from "../lib/dom.js";
import { goTo } from "../lib/storage.js";
import { t } from "../lib/words.js";

/** @param {() => boolean} mayJoin */
export function codeForm(mayJoin = () => true) {
  const code = h("input", {
    class: "code",
    required: true,
    maxlength: 32,
    pattern: "\\s*\\w+(-\\w+)?\\s*",
    autocomplete: "off",
    autocapitalize: "characters",
  });
  const join = () => mayJoin() && goTo(`r/${code.value.trim().toUpperCase()}`);
  return form(join, { class: "row tight bottom" }, field(t("home.code"), code), h("button", null, t("join")));
}
