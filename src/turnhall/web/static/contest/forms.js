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

/** @type {(submit: () => Promise<unknown>, fields: Child, buttons: Child) => HTMLFormElement} */
export function requestForm(submit, fields, buttons) {
  const problem = h("p", { class: "problem", role: "alert", hidden: true });
  let busy = false;
  const run = async () => {
    if (busy) return;
    [busy, problem.hidden] = [true, true];
    try {
      await submit();
    } catch (error) {
      Object.assign(problem, { textContent: reasonFor(error), hidden: false });
    } finally {
      busy = false;
    }
  };
  return form(run, { class: "stack" }, fields, problem, buttons);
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
