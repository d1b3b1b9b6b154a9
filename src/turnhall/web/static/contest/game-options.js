// The game and its options, in the form for a new tournament or cup.

import { field, fill, h } from "../lib/dom.js";
import { loadGame } from "../lib/games.js";
import { problemLine } from "../lib/notices.js";
import { createOptionsForm } from "../room/options-form.js";
import { Problem, reasonFor } from "./forms.js";
import { t } from "./words.js";

/** Without a value it may be left empty, for the server to choose. @type {(min: number, max: number, value?: number) => HTMLInputElement} */
export function numberInput(min, max, value) {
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

/** @type {(...fields: Child[]) => HTMLElement} */
export function moreOptions(...fields) {
  const more = h("details", null, h("summary", null, t("new.more")), h("div", { class: "stack" }, fields));
  // The browser cannot point at a wrong value that is folded away.
  more.addEventListener("invalid", () => more.toggleAttribute("open", true), true);
  return more;
}

/**
 * The options form speaks of a room, so it is shown a full table. People get a room's options, and bots a contest's.
 * @param {LoadedGame} game @param {HTMLInputElement} seats @param {boolean} forPeople
 */
function createEditors(game, seats, forPeople) {
  const { options, usual_seats, max_seats, contest_options } =
    /** @type {GameInfo & {contest_options: object}} */ (game.info);
  const defaults = Object.fromEntries(
    Object.entries(options.properties).map(([name, schema]) => [name, schema.default ?? null]),
  );
  const chosen = { ...(forPeople ? game.module.roomOptions : contest_options) };
  const redraw = () => {
    const size = Math.min(Math.max(seats.valueAsNumber || usual_seats, 2), max_seats);
    const room = {
      members: Array.from({ length: size }, (_, seat) => ({ id: String(seat), name: "" })),
      seats: size,
      options: { ...defaults, ...chosen },
    };
    editors.update(/** @type {Json} */ (room), true);
  };
  // A board's bounds are for people, and would refuse even the defaults that bots play with.
  const module = forPeople ? game.module : { ...game.module, optionBounds: {} };
  const editors = createOptionsForm({ ...game, module }, async (change) => {
    Object.assign(chosen, change);
    redraw();
  });
  seats.onchange = redraw;
  redraw();
  return { game, editors, chosen };
}

/** The choice of a game, of the seats at a table, and of that game's options. */
export class GameChoice {
  seats = numberInput(2, 2);
  options = h("div");
  /** @type {Promise<ReturnType<typeof createEditors>> | undefined} */
  #loading;

  /** @param {import("./parts.js").TitledGame[]} games @param {() => boolean} forPeople @param {string} [first] */
  constructor(games, forPeople, first) {
    const choices = games
      .filter(({ info }) => info.max_seats > 1)
      .map(({ info, title }) => h("option", { value: info.name, selected: info.name === first }, title));
    this.select = h("select", { name: "game", onchange: () => this.load() }, choices);
    this.field = field(t("game"), this.select);
    this.forPeople = forPeople;
    this.load();
  }

  /** Start again from the chosen game's own options. */
  async load() {
    const loading = loadGame(this.select.value).then((game) =>
      createEditors(game, this.seats, this.forPeople()),
    );
    this.#loading = loading;
    fill(this.options);
    try {
      const { game, editors } = await loading;
      if (loading !== this.#loading) return;
      Object.assign(this.seats, { min: Math.max(game.info.min_seats, 2), max: game.info.max_seats });
      fill(this.options, editors.element);
    } catch (error) {
      fill(this.options, problemLine(reasonFor(error)));
    }
  }

  /**
   * Calls `create` with these terms and the game's title, unless the form shows a value that is not saved.
   * @param {(terms: object, title: string) => Promise<Tournament>} create
   */
  async submit(create) {
    const { game, editors, chosen } = await /** @type {Promise<ReturnType<typeof createEditors>>} */ (
      this.#loading
    );
    if (!(await editors.settle())) throw new Problem(editors.problem());
    const terms = { game: game.info.name, seats: this.seats.valueAsNumber || null, options: chosen };
    return create(terms, game.title).catch((error) => {
      throw new Problem(game.toolkit.t.sentence(error.cause ?? error.message) ?? reasonFor(error));
    });
  }
}
