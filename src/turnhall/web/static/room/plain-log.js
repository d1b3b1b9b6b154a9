// A match's events as sentences, the latest first.

import { fill, h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { inWords, spaced } from "./plain-words.js";
import { exactTime } from "./quantities.js";

const KEPT_LINES = 100;

/** Such as "Ada laid: card 12, pile 1". @type {(event: Json, players: Identity[]) => string} */
function sentenceOf(event, players) {
  const { type, seat, ...details } = event;
  const name = players[seat]?.name;
  // These are the engine's own events, unless a game has given one of its own the same name.
  if (type === "left" && name && details.reason) return t("seat_left", { name });
  if (type === "timed_out" && details.prompt) return t("log.timed_out");
  if (type === "extended" && details.seconds) return t("log.extended", { time: exactTime(details.seconds) });
  if (["paused", "resumed"].includes(type) && Object.keys(event).length === 1) return t(`log.${type}`);

  const fields = Object.entries(name || seat === undefined ? details : { seat, ...details });
  const [field, only] = (fields.length === 1 && fields[0]) || [];
  // A lone detail needs no name, unless it is a bare number.
  const speaksForItself = field && (field === "move" || !["number", "boolean"].includes(typeof only));
  const what = speaksForItself ? inWords(only, players, field) : inWords(Object.fromEntries(fields), players);
  const deed = spaced(String(type));
  const opening = name ? `${name} ${deed}` : deed.charAt(0).toUpperCase() + deed.slice(1);
  return fields.length ? `${opening}: ${what}` : opening;
}

/** @param {Identity[]} players */
export function createLog(players) {
  // It scrolls, so a keyboard must be able to focus it.
  const element = h("div", { class: "plain-events small", role: "log", tabindex: 0, "aria-label": t("log") });
  const linesOf = (/** @type {Frame} */ { events, missed = [], notes = [] }) => [
    ...[...missed, ...events].map((event) => sentenceOf(event, players)),
    ...notes.map(({ note }) => note),
  ];
  return {
    element,
    /** In a replay, `past` has the earlier frames. @type {(frame: Frame, past?: Frame[]) => void} */
    add(frame, past) {
      if (past) fill(element);
      const lines = [...(past?.slice(-KEPT_LINES) ?? []), frame].flatMap(linesOf);
      for (const line of lines.slice(-KEPT_LINES)) element.prepend(h("p", null, line));
      while (element.childElementCount > KEPT_LINES) element.lastElementChild?.remove();
    },
  };
}
