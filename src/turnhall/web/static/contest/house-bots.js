// House bots in a tournament: choosing a gauntlet's baselines, and adding some as entrants.

import { checkbox, field, fill, h } from "../lib/dom.js";
import { askThen, Problem } from "./forms.js";
import { numberInput } from "./game-options.js";
import { findGame, hint } from "./parts.js";
import { t } from "./words.js";

const MOST_OF_A_LEVEL = 64;

/** A box for each house bot of the game that is chosen. @param {import("./parts.js").TitledGame[]} games @param {HTMLSelectElement} game */
export function createBaselines(games, game) {
  const list = h("div");
  const legend = h("span", null, t("new.against"));
  // A search is slow, so it is not ticked at first.
  const box = (/** @type {string} */ level) =>
    checkbox(
      `house:${level}`,
      h("input", { type: "checkbox", value: `house:${level}`, checked: level !== "search" }),
    );
  const offer = () => fill(list, findGame(games, game.value).info.bots.map(box));
  game.addEventListener("change", offer);
  offer();
  return {
    element: h("div", { class: "field", role: "group", "aria-label": t("new.against") }, legend, list),
    chosen() {
      const ticked = [...list.querySelectorAll("input")].filter(({ checked }) => checked);
      if (!ticked.length) throw new Problem(t("new.against.none"));
      return ticked.map(({ value }) => value);
    },
  };
}

/** @type {(game: GameInfo, enrol: (names: string[]) => Promise<void>) => void} */
export function askForHouseBots({ bots = [] }, enrol) {
  const levels = bots.map((level) => ({ name: `house:${level}`, count: numberInput(0, MOST_OF_A_LEVEL, 0) }));
  const fields = levels.map(({ name, count }) => field(name, count));
  askThen({ title: t("house.add"), answer: t("enrol") }, [hint(t("house.means")), fields], async () => {
    const names = levels.flatMap(({ name, count }) => Array(count.valueAsNumber).fill(name));
    if (!names.length) throw new Problem(t("choose_someone"));
    await enrol(names);
  });
}
