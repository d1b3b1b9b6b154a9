// In a report, this takes the place of lib/addresses.js. The import map has every file as a data URL.

/** @type {Record<string, string>} */
const files = JSON.parse(document.querySelector("script[type=importmap]")?.textContent ?? "").imports;

/** What a report lacks, such as a board's words in some language, is empty. @type {(path: string) => string} */
export function fileAddress(path) {
  return files[path] ?? "data:application/json,{}";
}

/** @type {(match: string) => string} */
export function matchAddress(match) {
  return `#m/${match}`;
}
