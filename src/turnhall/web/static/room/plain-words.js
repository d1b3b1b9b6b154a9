// A game's JSON as text, where the game brings no words for it.

/** @type {(value: Json) => boolean} */
export const isPlain = (value) => value === null || typeof value !== "object";

/** @param {string} name */
export function spaced(name) {
  return name.replaceAll("_", " ");
}

/** Under `seat`, `seats` or a name that ends so, a number is a player. @type {(value: Json, players: Identity[], field: string) => string | undefined} */
export function playerIn(value, players, field) {
  return /(^|_)seats?$/.test(field) && typeof value === "number" ? players[value]?.name : undefined;
}

/** Such as "card 12, pile 1". @type {(value: Json, players: Identity[], field?: string) => string} */
export function inWords(value, players, field = "") {
  if (isPlain(value)) return playerIn(value, players, field) ?? String(value ?? "·");
  const nested = (/** @type {Json} */ inner, /** @type {string} */ name) =>
    isPlain(inner) ? inWords(inner, players, name) : `(${inWords(inner, players, name)})`;
  if (Array.isArray(value)) return value.map((inner) => nested(inner, field)).join(", ") || "·";
  const { type, ...rest } = value;
  const isTagged = typeof type === "string";
  const fields = Object.entries(isTagged ? rest : value).map(
    ([name, inner]) => `${spaced(name)} ${nested(inner, name)}`,
  );
  return [isTagged && spaced(type), fields.join(", ")].filter(Boolean).join(": ") || "·";
}

/** Hearts and diamonds are red on any card. @param {string} text */
export function suitClass(text) {
  return text.length <= 3 && /[♥♦]/.test(text) ? "red-suit" : null;
}
