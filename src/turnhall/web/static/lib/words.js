// Translation. Each folder of words has one JSON file for each language, and English fills any gap.

import { fileAddress } from "./addresses.js";
import { recall } from "./storage.js";

export const LANGUAGES = { en: "English", de: "Deutsch", pl: "Polski", pt: "Português", zh: "中文" };

export const language =
  [recall("language") ?? "", ...navigator.languages.map((tag) => tag.slice(0, 2).toLowerCase())].find(
    (code) => code in LANGUAGES,
  ) ?? "en";

const plurals = new Intl.PluralRules(language);

/** @typedef {Record<string, string | Record<string, string>>} Words */

/** @type {(folder: string) => Promise<Words>} */
export async function loadWords(folder) {
  const load = async (/** @type {string} */ code) => {
    const response = await fetch(fileAddress(`${folder}/${code}.json`));
    return response.ok ? response.json() : {};
  };
  return Object.assign({}, ...(await Promise.all([...new Set(["en", language])].map(load))));
}

/** @type {(words: Words) => Translate} */
export function translator(words) {
  const translate = (
    /** @type {string} */ key,
    /** @type {Record<string, string | number>} */ values = {},
  ) => {
    const entry = words[key];
    if (entry === undefined) console.error(`No words for ${key}`);
    const text =
      typeof entry === "object" ? (entry[plurals.select(Number(values.count))] ?? entry.other) : entry;
    return (text ?? key).replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));
  };
  const sentence = (/** @type {string} */ english) => {
    for (const key in words) {
      const found = key.startsWith("refusal.") && patternOf(key).exec(`refusal.${english}`);
      if (found) return translate(key, found.groups);
    }
  };
  return Object.assign(translate, { has: (/** @type {string} */ key) => key in words, sentence });
}

/** Each `{name}` in the key matches any text. @param {string} key */
function patternOf(key) {
  const literal = key.replace(/[.*+?^$()|[\]\\]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\{([a-z_]\w*)\}/gi, "(?<$1>.+)")}$`);
}

export const pageWords = await loadWords("static/words");
export const t = translator(pageWords);

/** The server names its house bots in English. @param {Identity} player */
export function playerName({ name, bot }) {
  const number = / (\d+)$/.exec(name)?.[1];
  return bot && number && t.has(`bot.${bot}`) ? t(`bot.${bot}`, { number }) : name;
}

/** @type {(names: string[]) => string} */
export function listOf(names) {
  return new Intl.ListFormat(language).format(names);
}

/** @type {(unixSeconds: number) => string} */
export function dateOf(unixSeconds) {
  const region = navigator.languages.find((tag) => tag.startsWith(language)) ?? language;
  return new Date(unixSeconds * 1000).toLocaleString(region, { dateStyle: "medium", timeStyle: "short" });
}
