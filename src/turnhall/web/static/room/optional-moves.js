// The moves that nobody waits for, as a row of buttons below the board.

import { button, fill, h } from "../lib/dom.js";
import { inWords } from "./plain-words.js";

/** @type {(t: Translate, players: Identity[], send: (move: Json) => void) => {element: HTMLElement, set(frame: Frame): void}} */
export function createOptionalMoves(t, players, send) {
  const buttons = h("div", { class: "row centre", "aria-live": "polite" });
  const element = h(
    "div",
    { class: "optional-moves", role: "group", "aria-label": t("optional"), tabindex: -1, hidden: true },
    buttons,
  );
  const offer = (/** @type {Json} */ move) => {
    const text = inWords(move, players);
    return button(t.has(`optional.${text}`) ? t(`optional.${text}`) : text, () => send(move));
  };
  let drawn = "[]";
  return {
    element,
    set({ optional, result }) {
      // The row keeps its room once it has been needed, so that the board stays put.
      element.hidden = Boolean(result) || (element.hidden && !optional);
      const moves = optional?.moves ?? [];
      const hadFocus = element.contains(document.activeElement);
      // A needless redraw would take a button from under the finger.
      if (JSON.stringify(moves) !== drawn) fill(buttons, moves.map(offer));
      drawn = JSON.stringify(moves);
      if (hadFocus && !element.contains(document.activeElement)) element.focus({ preventScroll: true });
    },
  };
}
