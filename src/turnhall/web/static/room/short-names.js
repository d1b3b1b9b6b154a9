// Names for tight places on a board.

const LONGEST = 8;

/** @type {(name: string, end: string) => string} */
function cut(name, end) {
  const start = [...name].slice(0, LONGEST - 1 - end.length).join("");
  return `${start.trimEnd()}…${end}`;
}

/** A number at a name's end is kept. Names that would still be alike end with their seat's number. @param {string[]} names */
export function shortNames(names) {
  const isLong = (/** @type {string} */ name) => [...name].length > LONGEST;
  const short = names.map((name) => (isLong(name) ? cut(name, /\d{0,2}$/.exec(name)?.[0] ?? "") : name));
  if (new Set(short).size === short.length) return short;
  return names.map((name, seat) => (isLong(name) ? cut(name, String(seat + 1)) : name));
}
