// The banner over the map, which tells of a catch, a new game or a bomb that was not laid.

import { write } from "./pieces.js";

/** @import { View } from "./view.js" */

const LIVE_MS = 2200;
/** A replay has no clock, so there the news stays for this many steps. */
const REPLAY_STEPS = 8;

/** @param {BoardContext} context */
export function createNews({ h, t, players, shortNames, replay }) {
  const element = h("p", { class: "banner", hidden: true });
  let timer = 0;

  /** @type {(event: Json, me?: number) => string | undefined} */
  function wording({ type, fox, hunter, game }, me) {
    /** @type {(seat: number) => string} */
    const newFox = (seat) =>
      seat === me ? t("bomberman.you_are_fox") : t("bomberman.is_fox", { name: players[seat]?.name ?? "" });
    switch (type) {
      case "caught":
        return hunter === me
          ? t("bomberman.you_caught")
          : t("bomberman.caught", { name: shortNames[hunter] ?? "" });
      case "game_began":
        return `${t("bomberman.new_game", { game })} ${newFox(fox)}`;
      case "fox_replaced":
        return newFox(fox);
      case "out_of_bombs":
      case "cell_has_bomb":
        return t(`bomberman.${type}`);
      default:
        return undefined;
    }
  }

  /** @type {(frames: Frame<View>[], me?: number) => string | undefined} */
  const latest = (frames, me) =>
    frames.flatMap(({ events }) => events.map((event) => wording(event, me))).findLast(Boolean);

  function show(text = "") {
    element.hidden = !text;
    write(element, text);
  }

  return {
    element,
    /** @param {Frame<View>} frame */
    see(frame) {
      if (replay) return show(latest([...(frame.past?.() ?? []), frame].slice(-REPLAY_STEPS)));
      const text = latest([frame], frame.seat);
      if (!text) return;
      show(text);
      clearTimeout(timer);
      timer = setTimeout(() => show(), LIVE_MS);
    },
    dispose: () => clearTimeout(timer),
  };
}
