// A mask as a row of slots, which wraps at spaces, and inside a word only if that is too long for a line.

/** @typedef {{shown: string | null, hint?: string, fresh: boolean}} Slot */

const SPACE = /^\s+$/u;
const SPACE_SLOTS = 0.7;
const SHORTEST_LINE = 8;
const ONE_LINE_UP_TO = 11;
const LONGEST_LINE = 18;
const USUAL_LINES = 3;

/** How many lines of so many slots these words take. @type {(words: Slot[][], line: number) => number} */
function countLines(words, line) {
  let [lines, used] = [0, line];
  for (const { length } of words) {
    if (used + SPACE_SLOTS + length <= line) {
      used += SPACE_SLOTS + length;
    } else {
      lines += Math.ceil(length / line);
      used = length;
    }
  }
  return Math.max(lines, 1);
}

/**
 * `solution` fills the gaps faintly, and the positions in `fresh` pop in.
 * @type {(toolkit: Toolkit, mask: (string | null)[], solution?: string[] | null, fresh?: number[]) => HTMLElement}
 */
export function drawWord({ h, t }, mask, solution, fresh = []) {
  /** @type {Slot[][]} */
  const words = [[]];
  for (const [position, shown] of mask.entries()) {
    if (shown !== null && SPACE.test(shown)) words.push([]);
    else words.at(-1)?.push({ shown, hint: solution?.[position], fresh: fresh.includes(position) });
  }
  const filled = words.filter((word) => word.length);

  /** @param {Slot} slot */
  function drawSlot({ shown, hint, fresh }) {
    if (shown === null) return h("span", { class: "slot gap" }, hint);
    const kind = /^\p{L}/u.test(shown) ? "found" : "given";
    return h("span", { class: `slot ${kind} ${fresh ? "fresh" : ""}` }, shown);
  }
  /** @param {Slot} slot */
  const spoken = ({ shown, hint }) =>
    shown ?? (hint ? t("hangman.hidden", { letter: hint }) : t("hangman.blank"));

  const share =
    mask.length > ONE_LINE_UP_TO ? Math.max(mask.length / USUAL_LINES, ONE_LINE_UP_TO) : mask.length;
  const wanted = Math.max(...filled.map((word) => word.length), share, SHORTEST_LINE);
  const line = Math.min(wanted, LONGEST_LINE);
  const label = filled.map((word) => word.map(spoken).join(", ")).join(`; ${t("hangman.space")}; `);
  return h(
    "div",
    {
      class: "phrase",
      dir: "auto",
      role: "img",
      "aria-label": label,
      style: { "--line": line, "--lines": countLines(filled, line) },
    },
    // `dir="auto"` skips children that have their own, so the line takes its direction from this.
    h("span", { hidden: true }, (solution ?? mask).join("")),
    filled.map((word) => h("span", { class: "word", dir: "auto" }, word.map(drawSlot))),
  );
}
