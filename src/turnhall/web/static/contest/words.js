// The words of these pages, and their numbers.

import { language, loadWords, pageWords, translator } from "../lib/words.js";

const folders = ["contest", "standings"].map((name) => loadWords(`static/words/${name}`));

export const contestWords = Object.assign({}, pageWords, ...(await Promise.all(folders)));
export const t = translator(contestWords);

const plain = new Intl.NumberFormat(language, { maximumFractionDigits: 2 });
export const figure = plain.format;
export const tenths = new Intl.NumberFormat(language, { minimumFractionDigits: 1, maximumFractionDigits: 1 })
  .format;
export const percent = new Intl.NumberFormat(language, { style: "percent" }).format;
export const alphabetical = new Intl.Collator(language, { numeric: true }).compare;

/** @type {(mean: number, deviation: number) => string} */
export function strength(mean, deviation) {
  return `${tenths(mean)} ± ${tenths(deviation)}`;
}

/** The operator and the clock have English names on the server. @param {string} name */
export function nameOf(name) {
  return t.has(`by.${name}`) ? t(`by.${name}`) : name;
}

/** @type {(seconds: number) => string} */
export function duration(seconds) {
  const [unit, size] = seconds < 90 ? ["second", 1] : seconds < 5400 ? ["minute", 60] : ["hour", 3600];
  const amount = Math.max(Math.round(seconds / size), 1);
  return amount.toLocaleString(language, { style: "unit", unit, unitDisplay: "short" });
}

/** @type {(tournament: Tournament) => string} */
export function termsOf({
  format,
  best_of,
  seats,
  size,
  official,
  baselines = 0,
  until_sure,
  assignment,
  teams,
  together,
}) {
  return [
    t(`format.${format}`),
    baselines ? t("terms.deals", { count: best_of }) : best_of > 1 && t("terms.best_of", { count: best_of }),
    until_sure && t("terms.until_sure"),
    (teams?.length ?? seats) > 2 && t("terms.seats", { count: teams?.length ?? seats }),
    teams?.length && t(together ? "terms.together" : "terms.rotating"),
    t("terms.entrants", { count: size - baselines }),
    (!official || baselines || assignment) && t("terms.unrated"),
  ]
    .filter(Boolean)
    .map((term) => String(term).replaceAll(" ", "\u00a0"))
    .join(" · ");
}
