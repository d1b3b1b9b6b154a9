// What the board says: who is to do what, what the last guess did, and how it ended.

import { capital } from "./keyboard.js";

/** @typedef {import("./board.js").View} View */

export const SETTER = 0;
export const GUESSER = 1;

/** @param {BoardContext} context */
export function createWording({ h, t, players, replay }) {
  /** @type {(key: string, seat: number) => Child} */
  function about(key, seat) {
    const [before, after] = t(key).split("{name}");
    return [before, h("bdi", null, players[seat]?.name), after];
  }

  /** @type {(frame: Frame<View>) => Child} */
  function status({ view, seat, result, paused, left }) {
    const me = replay || left ? undefined : seat;
    if (result) return t(view.solution ? "hangman.answer" : "result.over");
    if (paused) return t("paused");
    if (view.status === "setting")
      return me === SETTER ? t("hangman.think") : about("hangman.thinking", SETTER);
    const guesser = view.setter === null ? seat : GUESSER;
    if (guesser === undefined || (left && view.setter === null)) return t("hangman.racing");
    if (view.status !== "guessing")
      return me === undefined
        ? about(`hangman.${view.status}_by`, guesser)
        : t(`hangman.wait_${view.status}`);
    return guesser === me ? t("hangman.pick") : about("hangman.guessing", guesser);
  }

  /** @type {(frame: Frame<View>) => string} */
  function news({ view, events, seat, result, secrets }) {
    const standIn = seat === SETTER && !replay ? "hangman.your_stand_in" : "hangman.stand_in";
    if (!result && events.some(({ type }) => type === "stalled")) return t("hangman.stalled");
    if (view.stand_in && (result || !view.guessed.length)) return t(standIn);
    if (result || view.status === "setting") return "";
    const repeat = events.find(({ outcome }) => outcome === "repeat");
    if (repeat) return t("hangman.repeat", { letter: capital(repeat.letter) });
    const last = view.guessed.at(-1);
    if (last) return t(view.wrong.includes(last) ? "hangman.miss" : "hangman.hit", { letter: capital(last) });
    if (view.setter === null && seat === undefined && !secrets) return t("hangman.boards_later");
    return t("hangman.length", { count: view.mask.filter((shown) => shown === null).length });
  }

  /** @type {(frame: Frame<View>) => string | undefined} */
  function headline({ view, seat, result }) {
    const boards = view.boards ?? [];
    const me = replay ? undefined : seat;
    const [winner, ...tied] = [...players.keys()].filter((index) => result?.ranks[index] === 1);
    if (view.setter === null && !boards.some((board) => board?.status === "solved")) {
      return t(players.length === 1 ? "hangman.got_away" : "hangman.nobody");
    }
    if (winner === undefined || tied.length) return undefined;
    const held = view.stand_in ? "house_held" : "held";
    const how = winner === view.setter ? held : "found";
    const values = { name: players[winner]?.name ?? "", count: boards[winner]?.lives ?? 0 };
    return t(winner === me ? `hangman.you_${how}` : `hangman.they_${how}`, values);
  }

  return { status, news, headline };
}
