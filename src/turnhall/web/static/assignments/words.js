// The words of the assignments' pages, on top of those that they share with tournaments.

import { contestWords } from "../contest/words.js";
import { language, loadWords, translator } from "../lib/words.js";

const own = await loadWords("static/words/assignments");

export const t = translator({ ...contestWords, ...own });

/** For these the server's English sentence has the remedy, or names what is at fault. */
const DETAILED = ["cannot_confine", "bad_upload", "bad_download", "too_many_versions", "sender_ambiguous"];

/** It is undefined unless the refusal is about assignments. @type {(cause: unknown, message: string) => string | undefined} */
export function refusalText(cause, message) {
  const text = translator(own).sentence(typeof cause === "string" ? cause : message);
  return text && DETAILED.includes(String(cause)) ? `${text}\n${message}` : text;
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** It is rounded down, so that nobody counts on time that they do not have. @param {number} unixSeconds */
export function timeUntil(unixSeconds) {
  const seconds = unixSeconds - Date.now() / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= 2 * size) ?? ["second", 1];
  return new Intl.RelativeTimeFormat(language).format(Math.trunc(seconds / size), unit);
}

/** @param {HandIn} version */
export function versionName({ number }) {
  return t("version", { number });
}

/** @param {AssignmentInfo} assignment */
export function finalTermsOf({ against }) {
  return against.length ? t("final.against", { names: against.join(", ") }) : t("final.among_class");
}
