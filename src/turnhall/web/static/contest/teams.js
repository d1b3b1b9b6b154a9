// Tournaments of games with teams: who is in an entrant, and the choices that only those games have.

import { checkbox, field, h } from "../lib/dom.js";
import { askThen } from "./forms.js";
import { findGame, hint } from "./parts.js";
import { alphabetical, t } from "./words.js";

/** All seats are on one team. @param {{teams?: number[] | null}} tournamentOrResult */
export function isCooperative({ teams }) {
  return Boolean(teams?.length && !teams.some(Boolean));
}

/** A team that entered together has several. @type {(entrant: Entrant) => Identity[]} */
export function playersOf(entrant) {
  return entrant.players ?? [entrant];
}

/** @type {(entrant: Entrant | undefined, id: string | undefined) => boolean} */
export function hasPlayer(entrant, id) {
  return Boolean(entrant && playersOf(entrant).some((player) => player.id === id));
}

/** @type {(entrant: Entrant | undefined, connected: string[]) => boolean} */
export function isConnected(entrant, connected) {
  return Boolean(entrant && playersOf(entrant).every(({ id }) => connected.includes(id)));
}

/** The teams that the reader could join, if they have entered and are still alone. @param {Scoreboard} board */
export function openTeams({ tournament: { status, together, teams = [], entrants }, you }) {
  const isAlone = entrants.some(({ id, players }) => id === you && !players);
  if (status !== "waiting" || !together || !isAlone) return [];
  const size = Math.max(...teams.map((team) => teams.filter((other) => other === team).length));
  return entrants.filter((one) => one.id !== you && !one.bot && playersOf(one).length < size);
}

/** @type {(board: Scoreboard, join: (names: string[]) => Promise<void>) => void} */
export function askForPartner(board, join) {
  const choices = openTeams(board)
    .sort((a, b) => alphabetical(a.name, b.name))
    .map(({ id, name }) => h("option", { value: id }, name));
  const who = h("select", { required: true }, h("option", { value: "" }, "…"), choices);
  askThen(
    { title: t("partner.choose"), answer: t("partner.choose") },
    [field(t("partner"), who), hint(t("partner.by_lot"))],
    () => join([who.value]),
  );
}

/**
 * The box by which teams enter together. It also keeps the format and the series to what suits the game.
 * @param {import("./parts.js").TitledGame[]} games @param {HTMLSelectElement} game
 * @param {HTMLSelectElement} format @param {HTMLInputElement} bestOf
 */
export function createTogetherChoice(games, game, format, bestOf) {
  const box = h("input", { type: "checkbox", name: "together" });
  const element = h("div", { class: "stack tight" }, checkbox(t("new.together"), box));
  const means = element.appendChild(hint(""));
  let wanted = false;
  function update() {
    const { teams = false, cooperative = false } = findGame(games, game.value).info;
    for (const option of format.options) option.disabled = cooperative && option.value === "knockout";
    if (format.selectedOptions[0]?.disabled) {
      format.value = "round-robin";
      format.dispatchEvent(new Event("change"));
    }
    box.disabled = ["knockout", "gauntlet"].includes(format.value);
    box.checked = box.disabled || wanted;
    element.hidden = !teams;
    means.textContent = t(box.checked ? "partner.by_lot" : "team.rotating");
    // Left empty, a series is as long as it takes for all at a table to have been partners.
    const rotates = teams && !box.checked;
    if (rotates === bestOf.required && bestOf.value === (rotates ? "1" : ""))
      bestOf.value = rotates ? "" : "1";
    Object.assign(bestOf, { required: !rotates, placeholder: rotates ? t("automatic") : "" });
  }
  box.onchange = () => {
    wanted = box.checked;
    update();
  };
  for (const select of [game, format]) select.addEventListener("change", update);
  update();
  return { element, chosen: () => !element.hidden && wanted };
}
