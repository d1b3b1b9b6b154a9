// A prompt's listed moves as buttons. Where there are many, a field narrows them down.

import { button, fill, form, h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { inWords, isPlain, suitClass } from "./plain-words.js";
import { numberText } from "./quantities.js";

const MANY_MOVES = 16;
const MOST_BUTTONS = 200;

/** An object's first field is its `group`, and the others are its `rest`. @typedef {{move: Json, text: string, group?: string, rest?: string}} Choice */

/** @type {(move: Json, players: Identity[]) => Choice} */
function choiceOf(move, players) {
  const text = inWords(move, players);
  const fields = isPlain(move) || Array.isArray(move) ? [] : Object.entries(move);
  if (fields.length < 2) return { move, text };
  const [group, rest] = [fields.slice(0, 1), fields.slice(1)].map((part) =>
    inWords(Object.fromEntries(part), players),
  );
  return { move, text, group, rest };
}

/** @type {(players: Identity[], move: (move: Json) => void) => {element: HTMLElement, set(prompt?: Prompt): void, mentions(text: string): boolean, narrow(text: string): void}} */
export function createMoveList(players, move) {
  /** @type {Choice[]} */
  let choices = [];
  let drawn = "";
  const buttons = h("div", { class: "plain-choices" });
  const filter = h("input", {
    type: "search",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-label": t("plain.find"),
    placeholder: t("plain.find"),
    oninput: draw,
  });

  /** Case counts where it tells moves apart, as it does in chess. */
  function matching() {
    const typed = filter.value.trim();
    const exact = choices.filter(({ text }) => text.includes(typed));
    return exact.length
      ? exact
      : choices.filter(({ text }) => text.toLowerCase().includes(typed.toLowerCase()));
  }

  function playTyped() {
    const found = matching();
    const meant = found.length === 1 ? found[0] : found.find(({ text }) => text === filter.value.trim());
    if (meant) move(meant.move);
  }

  /** @type {(choice: Choice, label?: string) => HTMLElement} */
  function buttonFor({ move: chosen, text }, label = text) {
    const attributes = {
      class: suitClass(text),
      "data-key": text,
      "aria-label": label === text ? null : text,
    };
    return button(label, () => move(chosen), attributes);
  }

  /** Moves that begin alike share a row, and their buttons say only the rest. @param {Choice[]} shown */
  function inGroups(shown) {
    const groups = [...new Set(shown.map(({ group }) => group))];
    if (groups.includes(undefined) || groups.length === shown.length)
      return shown.map((one) => buttonFor(one));
    return groups.map((name) =>
      h(
        "div",
        { class: "plain-group" },
        h("span", { "aria-hidden": true }, name),
        shown.filter(({ group }) => group === name).map((one) => buttonFor(one, one.rest)),
      ),
    );
  }

  function draw() {
    const found = matching();
    const more = found.length - MOST_BUTTONS;
    const note = more > 0 ? t("plain.more", { number: numberText(more) }) : !found.length && t("plain.none");
    fill(
      buttons,
      inGroups(found.slice(0, MOST_BUTTONS)),
      note && choices.length > 0 && h("p", { class: "muted small", role: "status" }, note),
    );
  }

  const search = form(playTyped, null, filter);
  const element = h("div", { class: "plain-moves row centre", hidden: true }, search, buttons);
  return {
    element,
    set(prompt) {
      const moves = prompt?.moves ?? [];
      // A needless redraw, as when somebody offers a draw, would take a button from under the finger.
      if (JSON.stringify(moves) === drawn) return;
      drawn = JSON.stringify(moves);
      choices = moves.map((one) => choiceOf(one, players));
      filter.value = "";
      search.hidden = moves.length <= MANY_MOVES;
      element.hidden = !moves.length;
      draw();
    },
    mentions: (part) => choices.some(({ text }) => text.includes(part)),
    /** The same text again shows all moves. */
    narrow(text) {
      filter.value = filter.value === text ? "" : text;
      search.hidden &&= !filter.value;
      draw();
    },
  };
}
