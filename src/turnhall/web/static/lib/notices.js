// Telling the player what has happened: passing notices, dialogs, and pages that are a dead end.

import { button, fill, h, linkButton } from "./dom.js";
import { t } from "./words.js";

const NOTICE_MS = 6000;
// For these the server's own sentence, in English, says what exactly was wrong.
const DETAILED = ["bad_message", "bad_options", "illegal_move", "not_allowed"];

export const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const notices = /** @type {HTMLElement} */ (document.querySelector(".notices"));

/** @type {(error: unknown) => string} */
export function explain(error) {
  const { code, message } = /** @type {Partial<Refusal>} */ (error);
  if (typeof code !== "string") throw error; // a bug, not a refusal
  const known = t.has(`error.${code}`);
  const text = t(known ? `error.${code}` : "error.other");
  return message && (!known || DETAILED.includes(code)) ? `${text} (${message})` : text;
}

/** @type {(text: string, lasting?: boolean) => HTMLElement} */
export function notify(text, lasting = false) {
  const notice = h("p", { class: lasting ? "notice lasting" : "notice" }, text);
  for (const older of notices.querySelectorAll(".notice:not(.lasting)")) older.remove();
  notices.append(notice);
  if (!lasting) setTimeout(() => notice.remove(), NOTICE_MS);
  return notice;
}

/** @type {(error: unknown) => void} */
export function complain(error) {
  notify(explain(error));
}

/** @type {(title: string, ...content: Child[]) => HTMLDialogElement} */
export function openDialog(title, ...content) {
  const close = button("✕", () => dialog.close(), { class: "quiet icon", "aria-label": t("close") });
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", null, title),
    content,
    close,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @type {(question: string, answer: string, then: () => void) => void} */
export function confirmThen(question, answer, then) {
  const agree = () => {
    dialog.close();
    then();
  };
  const choices = [button(t("cancel"), () => dialog.close()), button(answer, agree, { class: "danger" })];
  const dialog = openDialog(question, h("div", { class: "row end" }, choices));
}

/** @type {(text: string, ...ways: Child[]) => void} */
export function deadEnd(text, ...ways) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const choices = h("div", { class: "row" }, ways, linkButton(t("home"), "./"));
  fill(main, h("section", { class: "card narrow" }, h("h1", null, text), choices));
}

/** @type {(label: string) => HTMLElement} */
export function reloadButton(label) {
  return button(label, () => location.reload(), { class: "primary" });
}
