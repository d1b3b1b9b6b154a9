// The setter's form. It is never cleared, so a secret that the server refuses is still there to edit.

import { isTyping } from "./keyboard.js";

/** @param {BoardContext} context */
export function createSecretForm({ h, t, move, options }) {
  const input = h("input", {
    required: true,
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "aria-describedby": "hangman-secret-help",
  });
  const submit = h("button", { class: "primary" }, t("hangman.set"));
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    move(input.value.trim());
  };
  const language = t(`option.language.${options.language}`);
  const element = h(
    "form",
    { class: "card stack secret", hidden: true, onsubmit },
    h("label", { class: "field" }, h("span", null, t("hangman.secret")), input),
    h("p", { id: "hangman-secret-help", class: "muted small" }, t("hangman.secret_help", { language })),
    submit,
  );
  return {
    element,
    /** @type {(shown: boolean, prompt?: Prompt) => void} */
    draw(shown, prompt) {
      const appears = shown && element.hidden;
      element.hidden = !shown;
      submit.setAttribute("aria-disabled", String(!prompt));
      // The board may not be on the page until this frame has been drawn.
      if (appears) requestAnimationFrame(() => isTyping() || input.focus());
    },
  };
}
