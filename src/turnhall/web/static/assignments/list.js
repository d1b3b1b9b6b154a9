// The list of assignments, on its own page and on a student's account page.

import { commandToken } from "../account/command-token.js";
import { asAccount } from "../account/login.js";
import { card, drawer, findGame, hint, nothingYet } from "../contest/parts.js";
import { h } from "../lib/dom.js";
import { gameIcon } from "../lib/games.js";
import { classDeadlineText, deadlineText } from "./deadlines.js";
import { commandBox, commandNote, stateOf, stateTag } from "./parts.js";
import { t } from "./words.js";

const STALE_MS = 30_000;

/** A student's own deadline may not be the class's. @typedef {{assignment: AssignmentInfo, entry?: StudentEntry}} Row */

/** @type {(account: Account) => Promise<Row[]>} */
async function fetchRows({ organiser }) {
  /** @type {AssignmentInfo[]} */
  const all = await asAccount("assignments");
  const entryIn = async (/** @type {string} */ id) => (await asAccount(`assignments/${id}`)).entries[0];
  return Promise.all(
    all.map(async (assignment) => ({
      assignment,
      entry: organiser ? undefined : await entryIn(assignment.id),
    })),
  );
}

/** @type {(account: Account, games: import("../contest/parts.js").TitledGame[], address: string) => {element: HTMLElement, refresh: () => Promise<number>}} */
export function createAssignmentList(account, games, address) {
  const element = h("div", { class: "stack tight" });
  /** @type {Row[]} */
  let rows = [];
  let fetched = -Infinity;

  /** @type {(row: Row, known: ReturnType<typeof commandToken>) => HTMLElement} */
  function item({ assignment, entry }, known) {
    const { id, name, game, closed } = assignment;
    const { info, title } = findGame(games, game);
    const deadline = entry ? deadlineText(entry.deadline, entry.may_hand_in) : classDeadlineText(assignment);
    const link = h("a", { href: `a/${id}`, "data-key": id }, h("bdi", null, name));
    const called = closed !== null && h("span", { class: "tag" }, t("final"));
    const text = [
      h("div", { class: "row" }, link, entry && stateTag(stateOf(entry)), called),
      hint([account.organiser && assignment.class_name, title, deadline].filter(Boolean).join(" · ")),
    ];
    return h(
      "li",
      null,
      h("div", { class: "row tight links" }, gameIcon(info), h("div", { class: "grow" }, text)),
      entry?.may_hand_in && commandBox(address, id, known),
    );
  }

  const draw = drawer(
    element,
    /** @type {(all: Row[], known: ReturnType<typeof commandToken>, minute: number) => Child} */
    (all, known) => {
      const isForThem = account.organiser || account.rostered;
      if (!all.length) return nothingYet(t(isForThem ? "no_assignments" : "refusal.not_on_roster"));
      const items = all.map((row) => item(row, known));
      return [
        h("ul", { class: "list assignments" }, items),
        all.some(({ entry }) => entry?.may_hand_in) && commandNote(known),
      ];
    },
  );

  /** A student's list takes a request for each assignment, so it is fetched less often. Gives their number. */
  async function refresh() {
    if (account.organiser || Date.now() - fetched > STALE_MS)
      [rows, fetched] = [await fetchRows(account), Date.now()];
    // The minute is passed so that the time left is drawn again as it runs down.
    draw(rows, commandToken(), Math.floor(Date.now() / 60_000));
    return rows.length;
  }
  return { element, refresh };
}

/** It is hidden while there are none. @type {typeof createAssignmentList} */
export function createAssignmentsCard(account, games, address) {
  const list = createAssignmentList(account, games, address);
  const element = card(t("nav.assignments"), list.element);
  element.hidden = true;
  async function refresh() {
    const count = await list.refresh();
    element.hidden = !count;
    return count;
  }
  return { element, refresh };
}
