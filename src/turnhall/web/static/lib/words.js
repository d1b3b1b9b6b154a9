// Translation. Each folder of words has one JSON file for each language, and English fills any gap.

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
    const response = await fetch(`${folder}/${code}.json`);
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
  return Object.assign(translate, { has: (/** @type {string} */ key) => key in words });
}

export const pageWords = await loadWords("static/words");
export const t = translator(pageWords);

/** @type {(names: string[]) => string} */
export function listOf(names) {
  return new Intl.ListFormat(language).format(names);
}

/** @type {(unixSeconds: number) => string} */
export function dateOf(unixSeconds) {
  return new Date(unixSeconds * 1000).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
}
