// Telling the player what has happened: passing notices, dialogs, and pages that are a dead end.

import { button, fill, h, linkButton } from "./dom.js";
import { language, t } from "./words.js";

const NOTICE_MS = 6000;
/** A game words these refusals itself, and its sentence is better than none, even untranslated. */
const OF_GAMES = ["bad_options", "illegal_move"];
/** For these the server's own sentence adds something, to those who read English. */
const DETAILED = ["bad_message", "not_allowed", "over_limit"];

export const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const notices = /** @type {HTMLElement} */ (document.querySelector(".notices"));

/**
 * A refusal in the reader's language. A game's translator knows that game's sentences too.
 * @type {(error: unknown, words?: Translate) => string}
 */
export function explain(error, words = t) {
  const { code, message = "", cause } = /** @type {Partial<Refusal>} */ (error);
  if (typeof code !== "string") throw error; // This is a bug, and not a refusal.
  const exact = words.sentence(cause ?? message) ?? t.sentence(cause ?? message);
  const known = t.has(`error.${code}`);
  const text = t(known ? `error.${code}` : "error.other");
  const detailed = OF_GAMES.includes(code) || (language === "en" && (!known || DETAILED.includes(code)));
  return exact ?? (message && detailed ? `${text} (${message})` : text);
}

/** It takes no room while it is empty. @param {string} text */
export function problemLine(text) {
  return h("p", { class: "problem", role: "alert" }, text);
}

/** Boards may have dialogs of their own, which stay. @param {string} kind */
export function closeDialogs(kind = "") {
  for (const dialog of document.querySelectorAll(`body > dialog${kind}`)) {
    if (dialog instanceof HTMLDialogElement) dialog.close();
  }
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
  closeDialogs();
  const choices = h("div", { class: "row" }, ways, linkButton(t("home"), "./"));
  fill(main, h("section", { class: "card narrow" }, h("h1", null, text), choices));
}

/** @type {(label: string) => HTMLElement} */
export function reloadButton(label) {
  return button(label, () => location.reload(), { class: "primary" });
}
