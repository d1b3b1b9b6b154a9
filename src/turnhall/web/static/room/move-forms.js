// The forms for a prompt's described moves, or the field for its free text.
// What has been typed stays until a move of the seat's has been taken, so neither a refusal nor an update loses it.

import { button, fill, form, h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { valueEditor } from "./value-editors.js";

/** @type {MoveForm} */
const FREE_TEXT = { schema: { type: "string", minLength: 1 } };

/** @type {(described: MoveForm, move: (move: Json) => void) => {element: HTMLElement, title: Json, examples: Json[], draft(): Json, restore(value: Json): void}} */
function createForm({ schema, examples = [] }, move) {
  const editor = valueEditor(schema, schema.title ?? t("plain.your_move"), "");
  const problem = h("p", { class: "problem", role: "alert" });
  let [touched, shownExamples] = [false, 0];
  const oninput = () => {
    touched = true;
    problem.textContent = "";
    element.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  };
  const restore = (/** @type {Json} */ value) => {
    editor.set(value);
    oninput();
  };
  const submit = () => {
    const wrong = element.querySelector("input:invalid");
    if (!(wrong instanceof HTMLElement)) return move(editor.read());
    problem.textContent = wrong.dataset.problem ?? "";
    wrong.setAttribute("aria-invalid", "true");
    wrong.focus();
  };
  const fillIn = () => restore(made.examples[shownExamples++ % made.examples.length]);
  // The browser's own complaints would be in its language, and not the page's.
  const element = form(
    submit,
    { class: "move-form", novalidate: true, oninput },
    editor.element,
    h(
      "div",
      { class: "row" },
      examples.length > 0 && button(t("form.example"), fillIn),
      h("button", { class: "primary", "data-key": "send" }, t("chat.send")),
    ),
    problem,
  );
  const made = {
    element,
    title: schema.title,
    examples,
    restore,
    draft: () => (touched ? editor.read() : undefined),
  };
  return made;
}

/** @param {(move: Json) => void} move @returns {MoveForms} */
export function createMoveForms(move) {
  const element = h("div", { class: "move-forms", hidden: true });
  /** @type {ReturnType<typeof createForm>[]} */
  let forms = [];
  let drawn = "";
  /** The prompt for which the forms were last shown. @type {number | undefined} */
  let shownFor;
  /** @type {Element | null} */
  let focused = null;

  /** @type {(described: MoveForm[], keepsDrafts: boolean) => void} */
  function draw(described, keepsDrafts) {
    const earlier = keepsDrafts ? forms : [];
    forms = described.map((one, index) => {
      const [made, before] = [createForm(one, move), earlier[index]];
      const draft = before?.title === made.title ? before?.draft() : undefined;
      if (draft !== undefined) made.restore(draft);
      return made;
    });
    fill(
      element,
      forms.map((one) => one.element),
    );
  }

  return {
    element,
    render({ prompt, ack }) {
      const described = prompt?.forms ?? (prompt?.free ? [FREE_TEXT] : []);
      if (!element.hidden) focused = element.contains(document.activeElement) ? document.activeElement : null;
      const comesBack = element.hidden && prompt?.id === shownFor;
      element.hidden = !described.length;
      if (!prompt || element.hidden) return;
      const answered = prompt.id !== shownFor && (ack ?? 0) >= (shownFor ?? 0);
      const facts = JSON.stringify(
        described.map(({ schema, examples }) => [schema, Boolean(examples?.length)]),
      );
      if (answered || facts !== drawn) draw(described, !answered);
      for (const [index, one] of forms.entries()) one.examples = described[index]?.examples ?? [];
      [drawn, shownFor] = [facts, prompt.id];
      if (comesBack && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    },
  };
}
