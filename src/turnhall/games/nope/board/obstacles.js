// Words for why a card cannot be added. Whether it can is decided by the prompt's list of moves alone.

import { colorsOf } from "./cards.js";

/** @import { Card, View } from "./types.js" */

/**
 * For a card that no listed put has together with the picked ones. The `refusal.` keys are the sentences
 * of `legality.py`, and a test holds this choice among them to the server's.
 * @type {(card: Card, picked: Card[], demand: View["demand"], rules: string) => string}
 */
export function obstacleTo(card, picked, { colors }, rules) {
  const shown = colorsOf(card).filter((color) => colors.includes(color));
  const shared = shown.filter((color) => picked.every((other) => colorsOf(other).includes(color)));
  if (!shown.length) return "refusal.{card} does not show {colors}";
  if (rules === "boxed" && !shared.length) return "refusal.the cards must be all {colors}";
  return "nope.too_few";
}
