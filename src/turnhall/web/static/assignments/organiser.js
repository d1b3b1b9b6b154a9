// An assignment as an organiser sees it.

import { askThen } from "../contest/forms.js";
import { card, createTabs, hint } from "../contest/parts.js";
import { figure } from "../contest/words.js";
import { button, h } from "../lib/dom.js";
import { goTo } from "../lib/storage.js";
import { createClassTable } from "./class-table.js";
import { askToMoveDeadline, classDeadlineText, zoneHint } from "./deadlines.js";
import { createFinalCard } from "./final.js";
import { importCard } from "./import.js";
import { change } from "./requests.js";
import { t } from "./words.js";

/** @param {AssignmentInfo} assignment */
function askToDelete({ id, name }) {
  const question = { title: t("delete.title", { name }), answer: t("delete"), destroys: true };
  askThen(question, h("p", null, t("delete.means")), async () => {
    await change(`assignments/${id}`, { method: "DELETE" });
    goTo("assignments", true);
  });
}

/** @type {(first: AssignmentBoard, refresh: () => Promise<void>) => AssignmentView} */
export function createOrganiserView(first, refresh) {
  let board = first;
  const [table, final] = [createClassTable(refresh), createFinalCard(refresh)];
  const [deadline, trials] = [h("p", { class: "deadline" }), h("p", { class: "waiting" })];
  const controls = h(
    "div",
    { class: "row" },
    button(t("deadline.move"), () => askToMoveDeadline(board.assignment, refresh)),
    button(t("delete"), () => askToDelete(board.assignment), { class: "grave" }),
  );
  const panels = {
    class: table.element,
    import: importCard(first.assignment.id, () => board.entries, refresh),
  };
  const deadlineCard = card(
    t("deadline"),
    h("div", null, deadline, zoneHint()),
    hint(t("counting.rule")),
    trials,
    controls,
  );
  return {
    element: h(
      "div",
      { class: "stack assignment" },
      h("div", { class: "columns" }, deadlineCard, final.element),
      createTabs(panels, "class", undefined, t).element,
    ),
    async update(latest) {
      board = latest;
      const { assignment, trials_waiting } = latest;
      deadline.textContent = classDeadlineText(assignment);
      trials.textContent = t("trials_waiting", { count: figure(trials_waiting) });
      trials.hidden = !trials_waiting;
      await Promise.all([table.update(latest), final.update(latest)]);
    },
    patienceSeconds() {
      const isBusy = board.trials_waiting || board.assignment.starting || board.final_status === "running";
      return table.isOnTrial() ? 0 : isBusy ? 1.5 : 4;
    },
  };
}
