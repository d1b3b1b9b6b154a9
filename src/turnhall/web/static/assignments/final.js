// The organiser's card for the final: calling it, its progress, and the grades.

import { asAccount } from "../account/login.js";
import { isOver } from "../contest/acting.js";
import { askThen, createProblemLine, report } from "../contest/forms.js";
import { moreOptions, numberInput } from "../contest/game-options.js";
import { card, drawer, findGame, hint, listGames } from "../contest/parts.js";
import { withRealNames } from "../contest/real-names.js";
import { createProgress } from "../contest/standings.js";
import { figure } from "../contest/words.js";
import { button, checkbox, field, h, linkButton } from "../lib/dom.js";
import { change, save } from "./requests.js";
import { finalTermsOf, t } from "./words.js";

/** The final's terms. One that is left empty stays as it was planned, or as in the last final. @param {AssignmentInfo} assignment */
function createTerms({ against, game }) {
  /** @type {(choices: string[][]) => HTMLSelectElement} */
  const select = (choices) =>
    h(
      "select",
      null,
      [["", t("final.as_planned")], ...choices].map(([value, text]) => h("option", { value }, text)),
    );
  const yesOrNo = () => select(["yes", "no"].map((name) => [name, t(`final.${name}`)]));
  const formats = ["round-robin", "swiss", "knockout", ...(against.length ? ["gauntlet"] : [])];
  const format = select(formats.map((name) => [name, t(`format.${name}`)]));
  const untilSure = yesOrNo();
  const [bestOf, rounds, budget] = [numberInput(1, 1000), numberInput(1, 100), numberInput(1, 1e6)];
  bestOf.placeholder = rounds.placeholder = budget.placeholder = t("final.as_planned");
  const roundsField = field(t("new.rounds"), rounds);
  rounds.disabled = roundsField.hidden = true;
  format.onchange = () => {
    rounds.disabled = roundsField.hidden = format.value !== "swiss";
  };
  const budgetField = field(t("new.budget"), budget);
  untilSure.onchange = () => {
    budget.disabled = budgetField.hidden = untilSure.value === "no";
  };
  const together = yesOrNo();
  const togetherField = field(t("final.together"), together);
  togetherField.hidden = true;
  listGames().then(
    (games) => togetherField.toggleAttribute("hidden", !findGame(games, game).info.teams),
    report,
  );
  const element = moreOptions(
    field(t("new.format"), format),
    roundsField,
    field(t("final.best_of"), bestOf),
    field(t("new.until_sure"), untilSure),
    budgetField,
    togetherField,
  );
  element.firstElementChild?.replaceChildren(t("final.advanced"));
  const chosen = () => ({
    format: format.value || null,
    best_of: bestOf.valueAsNumber || null,
    rounds: (!rounds.disabled && rounds.valueAsNumber) || null,
    until_sure: untilSure.value ? untilSure.value === "yes" : null,
    together: together.value ? together.value === "yes" : null,
    budget: (!budget.disabled && budget.valueAsNumber) || null,
  });
  return { element, chosen };
}

/** @type {(board: AssignmentBoard, again: boolean, refresh: () => Promise<void>) => void} */
function askToCall({ assignment, entries, trials_waiting }, again, refresh) {
  const terms = createTerms(assignment);
  const reinstate = h("input", { type: "checkbox" });
  /** @type {(key: string, count: number) => Child} */
  const caution = (key, count) =>
    count > 0 &&
    h("p", { class: "caution" }, t(key, { count: figure(count), total: figure(entries.length) }));
  const consequences = [
    h("p", null, t("final.call.means")),
    assignment.final && h("p", null, t("final.again.means")),
    assignment.final && checkbox(t("final.reinstate"), reinstate),
    caution(
      "final.lacking",
      entries.filter(({ counting, latest }) => !counting && latest?.verdict !== "waiting").length,
    ),
    caution("final.early", entries.filter(({ may_hand_in, deadline }) => may_hand_in && deadline).length),
    trials_waiting > 0 && hint(t("final.trials", { count: figure(trials_waiting) })),
  ];
  const title = t(again ? "final.again" : "final.call");
  askThen({ title, answer: title }, [consequences, terms.element], async () => {
    const query = `again=${again}&reinstate=${reinstate.checked}`;
    await change(`assignments/${assignment.id}/final?${query}`, { body: terms.chosen() });
    await refresh();
  });
}

/** @param {() => Promise<void>} refresh */
export function createFinalCard(refresh) {
  const [progress, problem] = [createProgress(), createProblemLine()];
  const [state, controls] = [h("div", { class: "stack", role: "status" }), h("div", { class: "row" })];
  /** @type {AssignmentBoard} */
  let board;
  /** @type {Tournament | undefined} */
  let tournament;
  progress.element.classList.remove("card");
  progress.element.hidden = true;

  const drawState = drawer(
    state,
    (/** @type {AssignmentInfo} */ assignment, /** @type {number} */ trials) => {
      const { final, closed, starting, problem } = assignment;
      return [
        !final && !starting && [h("p", null, finalTermsOf(assignment)), hint(t("final.not_yet"))],
        starting &&
          h("p", { class: "waiting" }, t("final.called"), " ", t("final.trials", { count: trials })),
        final && closed === null && h("p", { class: "caution" }, t("final.reopened")),
        problem && h("p", { class: "problem" }, t.sentence(problem) ?? `${t("final.problem")}\n${problem}`),
      ];
    },
  );
  const drawControls = drawer(
    controls,
    /** @type {(assignment: AssignmentInfo, status: AssignmentBoard["final_status"]) => Child} */
    ({ id, final, closed, starting }, status) => {
      const isUnderWay = starting || status === "running" || status === "paused";
      const [again, hasGrades] = [Boolean(final) && closed !== null, status === "finished" && !starting];
      const grades = () => problem.attempt(() => save(`assignments/${id}/grades?format=csv`, "grades.csv"));
      return [
        hasGrades && button(t("grades"), grades, { class: "primary" }),
        final && [
          linkButton(t("final.page"), `t/${final}`),
          h("a", { class: "button", href: `t/${final}?projector`, target: "_blank" }, t("projector")),
        ],
        !isUnderWay &&
          button(t(again ? "final.again" : "final.call"), () => askToCall(board, again, refresh), {
            class: hasGrades ? null : "primary",
            "data-key": "call",
          }),
        !final && !starting && button(t("grades.so_far"), grades),
      ];
    },
  );

  return {
    element: card(t("final"), state, progress.element, controls, problem.element),
    /** @param {AssignmentBoard} latest */
    async update(latest) {
      board = latest;
      const { assignment, final_status, trials_waiting } = latest;
      drawState(assignment, assignment.starting ? trials_waiting : 0);
      drawControls(assignment, final_status);
      const isKnown = tournament?.id === assignment.final && tournament.status === final_status;
      if (assignment.final && !(tournament && isKnown && isOver(tournament))) {
        const scoreboard = withRealNames(await asAccount(`tournaments/${assignment.final}`));
        tournament = scoreboard.tournament;
        progress.update(scoreboard);
      }
      progress.element.hidden = !assignment.final || assignment.starting;
    },
  };
}
