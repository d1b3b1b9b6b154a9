// The form for a new assignment.

import { asAccount } from "../account/login.js";
import { askThen } from "../contest/forms.js";
import { GameChoice, moreOptions } from "../contest/game-options.js";
import { createBaselines } from "../contest/house-bots.js";
import { hint } from "../contest/parts.js";
import { checkbox, field, h } from "../lib/dom.js";
import { goTo } from "../lib/storage.js";
import { createTimeField } from "./deadlines.js";
import { change } from "./requests.js";
import { t } from "./words.js";

/** @param {import("../contest/parts.js").TitledGame[]} games */
export async function askForAssignment(games) {
  /** @type {{name: string}[]} */
  const classes = await asAccount("classes");
  const names = ["", ...classes.map(({ name }) => name)].map((value) => h("option", { value }, value));
  const forClass = h("select", { name: "class", required: true }, names);
  const game = new GameChoice(games, () => false);
  const name = h("input", { maxlength: 64, placeholder: t("automatic") });
  const deadline = createTimeField(t("deadline.or_none"), null);
  const practice = h("input", { type: "checkbox", checked: true });
  const [baselines, means] = [createBaselines(games, game.select), hint("")];
  const kinds = ["class", "baselines"].map((value) => h("option", { value }, t(`create.against.${value}`)));
  const opponents = h("select", { onchange: chooseOpponents }, kinds);

  function chooseOpponents() {
    baselines.element.hidden = opponents.value !== "baselines";
    means.textContent = t(baselines.element.hidden ? "create.against.class.means" : "format.gauntlet.means");
  }

  const create = async () => {
    const own = {
      deadline: deadline.value(),
      against: baselines.element.hidden ? [] : baselines.chosen(),
      practice: practice.checked,
      class_name: forClass.value || null,
    };
    const { id } = await game.submit((chosen, title) =>
      change("assignments", { body: { ...chosen, ...own, name: name.value.trim() || title } }),
    );
    goTo(`a/${id}`);
  };
  chooseOpponents();
  askThen(
    { title: t("create"), answer: t("new.create") },
    [
      classes.length > 1 && field(t("create.class"), forClass),
      game.field,
      field(t("new.name"), name),
      deadline.element,
      h("div", { class: "stack tight" }, field(t("create.against"), opponents), means),
      baselines.element,
      checkbox(t("create.practice"), practice),
      moreOptions(field(t("new.seats"), game.seats), game.options),
    ],
    create,
  );
}
