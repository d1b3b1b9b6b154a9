// An assignment as a student sees it.

import { commandToken } from "../account/command-token.js";
import { card, drawer, hint, statusTag } from "../contest/parts.js";
import { api } from "../lib/api.js";
import { h, linkButton } from "../lib/dom.js";
import { listOf } from "../lib/words.js";
import { deadlineText, zoneHint } from "./deadlines.js";
import { commandBox, commandNote } from "./parts.js";
import { countingText, Versions } from "./versions.js";
import { t } from "./words.js";

/** @type {(entry: StudentEntry) => Child} */
export function teamLine({ group, teammates }) {
  return teammates.length > 0 && h("p", null, t("team", { name: group, names: listOf(teammates) }));
}

/** @type {(board: AssignmentBoard) => Child} */
function finalLine({ assignment: { final, starting }, final_status }) {
  if (starting) return h("p", { class: "waiting" }, t("final.called"));
  if (!final || !final_status) return null;
  return h("div", { class: "row" }, linkButton(t("final.page"), `t/${final}`, true), statusTag(final_status));
}

/** @type {(id: string, address: string, refresh: () => Promise<void>) => AssignmentView} */
export function createStudentView(id, address, refresh) {
  const versions = new Versions(id, refresh);
  const [deadline, counting] = [h("p", { class: "deadline" }), h("p", { role: "status" })];
  const [facts, command] = [h("div", { class: "stack" }), h("div", { class: "stack tight" })];
  const ways = h("div", { class: "stack" }, versions.dropZone, command);
  const closed = h("p", { class: "caution" }, t("refusal.deadline_passed"));
  const drawCounting = drawer(counting, (/** @type {string} */ text) => h("strong", null, text));
  const drawFacts = drawer(
    facts,
    (/** @type {StudentEntry} */ entry, /** @type {AssignmentBoard} */ board) => [
      entry.extended && entry.may_hand_in && h("p", { class: "waiting" }, t("extension.yours")),
      teamLine(entry),
      hint(t("counting.rule")),
      finalLine(board),
    ],
  );
  const drawCommand = drawer(command, (/** @type {ReturnType<typeof commandToken>} */ known) => [
    commandBox(address, id, known),
    commandNote(known),
  ]);
  /** The final's tournament is a long answer, so it is fetched only when its status changes. @type {Tournament | undefined} */
  let final;

  return {
    element: h(
      "div",
      { class: "columns assignment" },
      h(
        "div",
        { class: "stack" },
        card(t("deadline"), h("div", null, deadline, zoneHint()), counting, facts),
        card(t("token.hand_in"), closed, ways),
      ),
      h("div", { class: "stack" }, versions.detail, versions.list),
    ),
    async update(board) {
      const { assignment, final_status, entries } = board;
      const entry = /** @type {StudentEntry} */ (entries[0]);
      deadline.textContent = deadlineText(entry.deadline, entry.may_hand_in);
      [closed.hidden, ways.hidden] = [entry.may_hand_in, !entry.may_hand_in];
      drawCounting(countingText(entry, assignment));
      // The number of trials is not shown, so a change in it must not redraw the facts.
      drawFacts(entry, { ...board, trials_waiting: 0 });
      drawCommand(commandToken());
      if (assignment.final && (final?.id !== assignment.final || final.status !== final_status))
        final = (await api(`tournaments/${assignment.final}`)).tournament;
      await versions.update(entry, Boolean(final?.withheld));
    },
    patienceSeconds: () => (versions.isOnTrial ? 0 : 8),
  };
}
