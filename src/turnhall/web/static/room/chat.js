import { form, h } from "../lib/dom.js";
import { t } from "../lib/words.js";

const KEPT_LINES = 200;

/** @param {(text: string) => boolean} say */
export function createChat(say) {
  const lines = h("div", { class: "chat-lines", role: "log", tabindex: 0, "aria-label": t("chat") });
  const input = h("input", {
    maxlength: 500,
    autocomplete: "off",
    "aria-label": t("chat.message"),
    placeholder: t("chat.message"),
  });
  const submit = () => {
    if (!input.value.trim() || say(input.value)) input.value = "";
  };
  return {
    element: h(
      "section",
      { class: "card" },
      h("h2", null, t("chat")),
      lines,
      form(submit, { class: "row tight" }, input, h("button", null, t("chat.send"))),
    ),
    /** @type {(name: string, text: string) => void} */
    add(name, text) {
      lines.append(h("p", null, h("strong", null, h("bdi", null, name)), " ", h("bdi", null, text)));
      if (lines.childElementCount > KEPT_LINES) lines.firstElementChild?.remove();
      lines.scrollTop = lines.scrollHeight;
    },
  };
}
