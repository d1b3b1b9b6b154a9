// Forms that ask the server for something, and show its refusal in place: a dialog would hide a notice.

import { button, form, h } from "../lib/dom.js";
import { explain, notify } from "../lib/notices.js";
import { openOverLivePage } from "./parts.js";
import { t } from "./words.js";

/** A refusal that is already in the reader's language. */
export class Problem extends Error {}

/** @type {(error: unknown) => string} */
export function reasonFor(error) {
  if (error instanceof Problem) return error.message;
  return /** @type {Refusal} */ (error).code === "http_401" ? t("login.ended") : explain(error, t);
}

/** @param {unknown} error */
export function report(error) {
  notify(reasonFor(error));
}

/** Returns a handler that throws a refusal again, in the words that `keys` has for its code. @type {(keys: Record<string, string>) => (error: Refusal) => never} */
export function rewording(keys) {
  return (error) => {
    const key = keys[error.code];
    throw key ? new Problem(t(key)) : error;
  };
}

/** Shows a refusal next to the button that met it. */
export function createProblemLine() {
  const element = h("p", { class: "problem", role: "alert", hidden: true });
  /** @param {() => Promise<unknown>} act */
  async function attempt(act) {
    element.hidden = true;
    try {
      await act();
    } catch (error) {
      Object.assign(element, { textContent: reasonFor(error), hidden: false });
    }
  }
  return { element, attempt };
}

/** @type {(submit: () => Promise<unknown>, fields: Child, buttons: Child) => HTMLFormElement} */
export function requestForm(submit, fields, buttons) {
  const problem = createProblemLine();
  let busy = false;
  const run = async () => {
    if (busy) return;
    busy = true;
    await problem.attempt(submit);
    busy = false;
  };
  return form(run, { class: "stack" }, fields, problem.element, buttons);
}

/** @type {(question: {title: string, answer: string, destroys?: boolean}, fields: Child, submit: () => Promise<unknown>) => void} */
export function askThen({ title, answer, destroys }, fields, submit) {
  const buttons = h(
    "div",
    { class: "row end" },
    button(t("go_back"), () => dialog.close()),
    h("button", { class: destroys ? "danger" : "primary" }, answer),
  );
  const dialog = openOverLivePage(
    title,
    requestForm(() => submit().then(() => dialog.close()), fields, buttons),
  );
}
