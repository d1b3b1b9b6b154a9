// The form for a new tournament.

import { checkbox, field, fill, h } from "../lib/dom.js";
import { loadGame } from "../lib/games.js";
import { createOptionsForm } from "../room/options-form.js";
import { askThen, reasonFor } from "./forms.js";
import { asAccount, canPlay } from "./login.js";
import { hint } from "./parts.js";
import { t } from "./words.js";

const FORMATS = ["round-robin", "swiss", "knockout"];

/** Without a value it may be left empty, for the server to choose. @type {(min: number, max: number, value?: number) => HTMLInputElement} */
function numberInput(min, max, value) {
  const optional = value === undefined;
  return h("input", {
    type: "number",
    min,
    max,
    value,
    required: !optional,
    placeholder: optional ? t("automatic") : null,
  });
}

/** The options form speaks of a room, so it is shown a full table. @type {(game: LoadedGame, seats: HTMLInputElement) => {element: HTMLElement, changes: object}} */
function gameOptions(game, seats) {
  const { options, usual_seats, max_seats, contest_options } =
    /** @type {GameInfo & {contest_options: object}} */ (game.info);
  const defaults = Object.fromEntries(
    Object.entries(options.properties).map(([name, schema]) => [name, schema.default ?? null]),
  );
  const changes = {};
  const redraw = () => {
    const size = Math.min(Math.max(seats.valueAsNumber || usual_seats, 2), max_seats);
    const room = {
      members: Array.from({ length: size }, (_, seat) => ({ id: String(seat), name: "" })),
      seats: size,
      options: { ...defaults, ...contest_options, ...changes },
    };
    editors.update(/** @type {Json} */ (room), true);
  };
  const editors = createOptionsForm(game, async (change) => {
    Object.assign(changes, change);
    redraw();
  });
  seats.onchange = redraw;
  redraw();
  return { element: editors.element, changes };
}

/** @type {(games: import("./parts.js").TitledGame[], account: Account) => void} */
export function askForTournament(games, account) {
  const name = h("input", { maxlength: 64 });
  const choices = games
    .filter(({ info }) => info.max_seats > 1)
    .map(({ info, title }) => h("option", { value: info.name }, title));
  const game = h("select", { onchange: chooseGame }, choices);
  const format = h(
    "select",
    { onchange: chooseFormat },
    FORMATS.map((value) => h("option", { value }, t(`format.${value}`))),
  );
  const [bestOf, seats, rounds] = [numberInput(1, 1000, 1), numberInput(2, 2), numberInput(1, 100)];
  const [noShow, pause] = [numberInput(1, 604800, 60), numberInput(0, 600, 0)];
  const [open, join] = [h("input", { type: "checkbox", checked: true }), h("input", { type: "checkbox" })];
  const [roundsField, formatHint, optionsArea] = [field(t("new.rounds"), rounds), hint(""), h("div")];
  let options = {};

  function chooseFormat() {
    rounds.disabled = roundsField.hidden = format.value !== "swiss";
    formatHint.textContent = t(`format.${format.value}.means`);
  }

  async function chooseGame() {
    const wanted = game.value;
    options = {};
    fill(optionsArea);
    try {
      const loaded = await loadGame(wanted);
      if (wanted !== game.value) return;
      name.placeholder = loaded.title;
      Object.assign(seats, { min: Math.max(loaded.info.min_seats, 2), max: loaded.info.max_seats });
      const { element, changes } = gameOptions(loaded, seats);
      options = changes;
      fill(optionsArea, element);
    } catch (error) {
      fill(optionsArea, h("p", { class: "problem" }, reasonFor(error)));
    }
  }

  const create = async () => {
    const body = {
      game: game.value,
      name: name.value.trim() || name.placeholder,
      format: format.value,
      best_of: bestOf.valueAsNumber,
      seats: seats.valueAsNumber || null,
      rounds: (!rounds.disabled && rounds.valueAsNumber) || null,
      no_show_seconds: noShow.valueAsNumber,
      pause_seconds: pause.valueAsNumber,
      open: open.checked,
      join: join.checked,
      options,
    };
    location.assign(`t/${(await asAccount("tournaments", { body })).id}`);
  };
  const more = h(
    "details",
    null,
    h("summary", null, t("new.more")),
    h(
      "div",
      { class: "stack" },
      hint(t("new.clocks")),
      optionsArea,
      h("div", { class: "row bottom" }, field(t("new.no_show"), noShow), field(t("new.pause"), pause)),
    ),
  );
  // The browser cannot point at a wrong value that is folded away.
  more.addEventListener("invalid", () => more.toggleAttribute("open", true), true);
  chooseFormat();
  chooseGame();
  askThen(
    { title: t("new"), answer: t("new.create") },
    [
      field(t("game"), game),
      field(t("new.name"), name),
      h("div", { class: "stack tight" }, field(t("new.format"), format), formatHint),
      h("div", { class: "row bottom" }, field(t("new.best_of"), bestOf), field(t("new.seats"), seats)),
      roundsField,
      h(
        "div",
        null,
        account.organiser && checkbox(t("new.open"), open),
        canPlay(account) && checkbox(t("new.join"), join),
      ),
      more,
    ],
    create,
  );
}
