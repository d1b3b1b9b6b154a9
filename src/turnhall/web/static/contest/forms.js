// Forms that ask the server for something, and show its refusal in place: a dialog would hide a notice.

import { button, form, h } from "../lib/dom.js";
import { explain } from "../lib/notices.js";
import { openOverLivePage } from "./parts.js";
import { t } from "./words.js";

// The page's own words for these speak of rooms and moves; here the server's sentence names the cause.
const SPELLED_OUT = [
  "bad_message",
  "bad_options",
  "name_taken",
  "no_such_account",
  "not_allowed",
  "room_full",
  "http_400",
];

/** A refusal that is already in the reader's language. */
export class Problem extends Error {}

/** @type {(error: unknown) => string} */
export function reasonFor(error) {
  if (error instanceof Problem) return error.message;
  const { code, message } = /** @type {Refusal} */ (error);
  return message && SPELLED_OUT.includes(code) ? t("refused", { message }) : explain(error);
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
