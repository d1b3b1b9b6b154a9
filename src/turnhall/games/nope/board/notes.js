// The house bot gives its reasons in English, and a match's log keeps them so. These are those of `bots.py`.

const PLAIN = new Map([
  ["I am not forced to put, so I draw.", "nope.note.take"],
  ["I am still not forced to put, so I keep my cards.", "nope.note.nope"],
]);
const COLOR = "(red|yellow|green|blue)";
const PUT = new RegExp(`^I give up (\\d) and ask for (\\d) of (?:any colour|${COLOR}(?: or ${COLOR})?)\\.$`);

/** Any other note stays in its author's words. @type {(t: Translate, note: string) => string} */
export function translateNote(t, note) {
  const key = PLAIN.get(note);
  if (key) return t(key);
  const [, spent, count, one, other] = PUT.exec(note) ?? [];
  if (!spent || !count) return note;
  const first = t(`nope.${one ?? "any"}`);
  const colors = other ? t("nope.either", { first, second: t(`nope.${other}`) }) : first;
  return t("nope.note.put", { spent, count, colors });
}
