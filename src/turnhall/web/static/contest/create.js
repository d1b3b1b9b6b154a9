// The forms for a new cup, which needs no account, and for a new tournament, which does.

import { asAccount, canPlay, startPlaying } from "../account/login.js";
import { checkbox, field, h } from "../lib/dom.js";
import { chooseName, nameInput } from "../lib/identity.js";
import { player } from "../lib/player.js";
import { goTo } from "../lib/storage.js";
import { askThen } from "./forms.js";
import { GameChoice, moreOptions, numberInput } from "./game-options.js";
import { createBaselines } from "./house-bots.js";
import { hint } from "./parts.js";
import { createTogetherChoice } from "./teams.js";
import { t } from "./words.js";

/** A locked phone takes minutes to come back, and a pause lets somebody take back their "ready". */
const FOR_PEOPLE = { no_show_seconds: 300, pause_seconds: 3 };
const FOR_BOTS = { no_show_seconds: 60, pause_seconds: 0 };

/** @type {(formats: string[], first?: string, changed?: () => void) => {select: HTMLSelectElement, element: HTMLElement}} */
function formatChoice(formats, first, changed) {
  const choices = formats.map((value) =>
    h("option", { value, selected: value === first }, t(`format.${value}`)),
  );
  const select = h("select", { name: "format", onchange: changed }, choices);
  const means = hint("");
  const explain = () => means.replaceChildren(t(`format.${select.value}.means`));
  select.addEventListener("change", explain);
  explain();
  return { select, element: h("div", { class: "stack tight" }, field(t("new.format"), select), means) };
}

/** The page of the `earlier` cup then leads to this one. @type {(games: import("./parts.js").TitledGame[], earlier?: Tournament) => void} */
export function askForCup(games, earlier) {
  const host = nameInput();
  const name = h("input", { maxlength: 64, placeholder: t("automatic") });
  const game = new GameChoice(games, () => true, earlier?.game);
  const format = formatChoice(["knockout", "round-robin"], earlier?.format);
  const bestOf = numberInput(1, 9, earlier?.best_of ?? 1);
  bestOf.name = "best_of";
  const join = h("input", { type: "checkbox", checked: true });
  const together = createTogetherChoice(games, game.select, format.select, bestOf);
  const create = async () => {
    const { id } = await game.submit(async (chosen) => {
      chooseName(host.value.trim());
      const me = await player.online();
      const terms = {
        ...chosen,
        ...FOR_PEOPLE,
        name: name.value.trim() || t("cup.of", { name: me.name }),
        format: format.select.value,
        best_of: bestOf.valueAsNumber || null,
        together: together.chosen(),
        join: join.checked,
        for_people: true,
        guests: true,
        private: true,
        sequel_to: earlier?.id,
      };
      return player.ask("create_tournament", { terms: /** @type {Json} */ (terms) });
    });
    goTo(`t/${id}`);
  };
  askThen(
    { title: t("home.cup"), answer: t("new.create") },
    [
      field(t("your_name"), host),
      game.field,
      format.element,
      together.element,
      moreOptions(
        field(t("cup.name"), name),
        h("div", { class: "row bottom" }, field(t("new.best_of"), bestOf), field(t("new.seats"), game.seats)),
        game.options,
        checkbox(t("new.join"), join),
      ),
    ],
    create,
  );
}

/** @type {(games: import("./parts.js").TitledGame[], account: Account) => void} */
export function askForTournament(games, account) {
  const name = h("input", { maxlength: 64, placeholder: t("automatic") });
  // An organiser mostly runs a class's bots.
  const kinds = ["people", "bots"].map((value) =>
    h("option", { value, selected: account.organiser && value === "bots" }, t(`new.by.${value}`)),
  );
  const onchange = () => {
    choosePlayers();
    game.load();
  };
  const playedBy = h("select", { onchange }, kinds);
  const forPeople = () => playedBy.value === "people";
  const game = new GameChoice(games, forPeople);
  const format = formatChoice(["round-robin", "swiss", "knockout", "gauntlet"], undefined, chooseFormat);
  const [bestOf, deals, rounds] = [numberInput(1, 1000, 1), numberInput(1, 1000), numberInput(1, 100)];
  const [bestOfField, dealsField] = [field(t("new.best_of"), bestOf), field(t("new.deals"), deals)];
  const [untilSure, budget] = [h("input", { type: "checkbox", onchange: chooseFormat }), numberInput(1, 1e6)];
  const [untilSureField, budgetField] = [
    checkbox(t("new.until_sure"), untilSure),
    field(t("new.budget"), budget),
  ];
  const baselines = createBaselines(games, game.select);
  const [noShow, pause] = [numberInput(1, 604800, 0), numberInput(0, 600, 0)];
  const [open, join] = [h("input", { type: "checkbox", checked: true }), h("input", { type: "checkbox" })];
  const [roundsField, playersHint] = [field(t("new.rounds"), rounds), hint("")];

  function chooseFormat() {
    const chosen = format.select.value;
    rounds.disabled = roundsField.hidden = chosen !== "swiss";
    bestOf.disabled = bestOfField.hidden = chosen === "gauntlet";
    deals.disabled = dealsField.hidden = baselines.element.hidden = chosen !== "gauntlet";
    // A knockout's losers are out, and people would have to play hundreds of matches.
    untilSureField.hidden = chosen === "knockout" || forPeople();
    budget.disabled = budgetField.hidden = untilSureField.hidden || !untilSure.checked;
  }

  function choosePlayers() {
    const waits = forPeople() ? FOR_PEOPLE : FOR_BOTS;
    [noShow.valueAsNumber, pause.valueAsNumber] = [waits.no_show_seconds, waits.pause_seconds];
    playersHint.textContent = t(`new.by.${playedBy.value}.means`);
    chooseFormat();
  }

  const create = async () => {
    const against = deals.disabled ? [] : baselines.chosen();
    const { id } = await game.submit((chosen, title) => {
      const body = {
        ...chosen,
        name: name.value.trim() || title,
        format: format.select.value,
        best_of: (deals.disabled ? bestOf : deals).valueAsNumber || null,
        against,
        together: together.chosen(),
        until_sure: !budget.disabled,
        budget: (!budget.disabled && budget.valueAsNumber) || null,
        rounds: (!rounds.disabled && rounds.valueAsNumber) || null,
        no_show_seconds: noShow.valueAsNumber,
        pause_seconds: pause.valueAsNumber,
        open: open.checked,
        join: join.checked,
        for_people: forPeople(),
      };
      return asAccount("tournaments", { body });
    });
    if (forPeople() && join.checked) startPlaying(account);
    goTo(`t/${id}`);
  };
  const together = createTogetherChoice(games, game.select, format.select, bestOf);
  choosePlayers();
  askThen(
    { title: t("new"), answer: t("new.create") },
    [
      game.field,
      field(t("new.name"), name),
      h("div", { class: "stack tight" }, field(t("new.by"), playedBy), playersHint),
      format.element,
      together.element,
      baselines.element,
      h("div", { class: "row bottom" }, bestOfField, dealsField, field(t("new.seats"), game.seats)),
      roundsField,
      untilSureField,
      budgetField,
      h(
        "div",
        null,
        account.organiser && checkbox(t("new.open"), open),
        canPlay(account) && checkbox(t("new.join"), join),
      ),
      moreOptions(
        game.options,
        h("div", { class: "row bottom" }, field(t("new.no_show"), noShow), field(t("new.pause"), pause)),
      ),
    ],
    create,
  );
}
