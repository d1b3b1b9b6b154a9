// The organiser's table of who has handed in, and one student's versions in a dialog above it.

import { createProblemLine } from "../contest/forms.js";
import { drawer, figuresTable, hint, nothingYet, openOverLivePage, scroller } from "../contest/parts.js";
import { fullName } from "../contest/real-names.js";
import { figure } from "../contest/words.js";
import { button, field, h } from "../lib/dom.js";
import { dateOf } from "../lib/words.js";
import { askToEndExtension, askToExtend, deadlineText } from "./deadlines.js";
import { stateOf, stateTag } from "./parts.js";
import { teamLine } from "./student.js";
import { countingText, Versions } from "./versions.js";
import { t, versionName } from "./words.js";

/** @type {Record<string, (entry: StudentEntry) => boolean>} */
const FILTERS = {
  everyone: () => true,
  counts: ({ counting }) => Boolean(counting),
  lacking: ({ counting }) => !counting,
  broken: ({ latest }) => latest?.verdict === "broken",
  none: ({ latest }) => !latest,
  extended: ({ extended }) => extended,
};

/** @param {StudentEntry} entry */
export function realName(entry) {
  return fullName(entry) || entry.username;
}

/** The username and the pseudonym, where they add something. @param {StudentEntry} entry */
function otherNames(entry) {
  const names = new Set([entry.username, entry.name]);
  names.delete(realName(entry));
  return [...names].join(" · ");
}

/** Accents and case are ignored. @param {string} text */
function searchable(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** @type {(entries: StudentEntry[], open: (id: string) => void) => HTMLElement} */
function table(entries, open) {
  const who = (/** @type {StudentEntry} */ entry) => [
    button(h("bdi", null, realName(entry)), () => open(entry.id), { class: "as-link", "data-key": entry.id }),
    entry.extended && h("span", { class: "tag" }, t("filter.extended")),
    hint(h("bdi", null, otherNames(entry))),
  ];
  const latest = (/** @type {StudentEntry} */ { latest }) =>
    latest && [h("div", null, versionName(latest), " ", stateTag(latest.verdict)), hint(dateOf(latest.at))];
  const state = (/** @type {StudentEntry} */ entry) => [
    stateTag(stateOf(entry)),
    entry.counting && hint(versionName(entry.counting)),
  ];
  /** @type {import("../contest/parts.js").Column<StudentEntry>[]} */
  const teams = [{ title: t("column.team"), kind: "extra", cell: ({ group }) => h("bdi", null, group) }];
  return figuresTable(
    [
      { title: t("column.student"), kind: "name", cell: who },
      ...(entries.some(({ group }) => group) ? teams : []),
      { title: t("column.latest"), kind: "extra", cell: latest },
      { title: t("column.state"), cell: state },
    ],
    entries,
  );
}

/** @type {(assignment: AssignmentInfo, first: StudentEntry, refresh: () => Promise<void>) => {dialog: HTMLElement, id: string, versions: Versions, update: (assignment: AssignmentInfo, entry: StudentEntry) => Promise<void>}} */
function openStudent({ id }, first, refresh) {
  const versions = new Versions(id, refresh, first.username);
  const [facts, deadline, problem] = [h("div", { class: "stack" }), h("p"), createProblemLine()];
  // One key, so that the focus passes to the first button when the second goes.
  const key = { "data-key": "extension" };
  const drawFacts = drawer(
    facts,
    (/** @type {AssignmentInfo} */ assignment, /** @type {StudentEntry} */ entry) => [
      h("p", null, h("strong", null, countingText(entry, assignment))),
      teamLine(entry),
      entry.deadline !== null &&
        h(
          "div",
          { class: "row" },
          button(t("extension.give"), () => askToExtend(assignment, entry, refresh), key),
          entry.extended &&
            button(t("extension.end"), () => askToEndExtension(assignment, entry, refresh), key),
        ),
    ],
  );
  const forThem = h(
    "details",
    null,
    h("summary", null, t("upload.for_student")),
    h("div", { class: "stack tight" }, hint(t("upload.for_student.means")), versions.dropZone),
  );
  const title = h("p", { class: "muted", tabindex: -1, autofocus: true }, h("bdi", null, otherNames(first)));
  const content = [title, deadline, facts, forThem, problem.element, versions.list, versions.detail];
  const dialog = openOverLivePage(realName(first), h("div", { class: "stack" }, content));
  dialog.classList.add("wide");
  return {
    dialog,
    id: first.id,
    versions,
    update(assignment, entry) {
      deadline.textContent = deadlineText(entry.deadline, entry.may_hand_in);
      drawFacts(assignment, entry);
      return problem.attempt(() => versions.update(entry, false));
    },
  };
}

/** @param {() => Promise<void>} refresh */
export function createClassTable(refresh) {
  /** @type {AssignmentBoard | undefined} */
  let board;
  /** @type {ReturnType<typeof openStudent> | undefined} */
  let student;
  const search = h("input", { type: "search", oninput: draw });
  const choices = Object.keys(FILTERS).map((value) => h("option", { value }));
  const filter = h("select", { onchange: draw }, choices);
  const [rows, summary] = [scroller(t("tab.class"), "class-table"), h("p")];
  const drawRows = drawer(rows, (/** @type {StudentEntry[]} */ entries, /** @type {boolean} */ hasRoster) => {
    if (entries.length) return table(entries, open);
    const roster = h("a", { href: "account" }, t("class.no_roster"));
    return hasRoster ? nothingYet(t("class.nobody")) : h("p", { class: "nothing-yet" }, roster);
  });

  function draw() {
    const entries = board?.entries ?? [];
    const those = (/** @type {string} */ name) => entries.filter(FILTERS[name] ?? Boolean);
    for (const choice of choices) {
      const text = `${t(`filter.${choice.value}`)} (${figure(those(choice.value).length)})`;
      if (choice.text !== text) choice.text = text; // A change would close the list while it is open.
    }
    summary.textContent = t("class.summary", {
      total: figure(entries.length),
      handed_in: figure(entries.length - those("none").length),
      counts: figure(those("counts").length),
    });
    const wanted = searchable(search.value).split(/\s+/);
    const isWanted = (/** @type {StudentEntry} */ entry) => {
      const names = searchable(`${realName(entry)} ${entry.username} ${entry.name} ${entry.group}`);
      return wanted.every((word) => names.includes(word));
    };
    drawRows(those(filter.value).filter(isWanted), entries.length > 0);
  }

  /** The student is kept in the address, so that the way back from a replay leads to them. @param {string} id */
  function open(id) {
    const entry = board?.entries.find((one) => one.id === id);
    if (!board || !entry || student) return;
    student = openStudent(board.assignment, entry, refresh);
    history.replaceState(history.state, "", `${location.pathname}#${id}`);
    student.dialog.addEventListener("close", () => {
      student = undefined;
      history.replaceState(history.state, "", location.pathname);
    });
    student.update(board.assignment, entry);
  }

  const pickers = h(
    "div",
    { class: "row bottom" },
    field(t("accounts.search"), search),
    field(t("filter"), filter),
  );
  return {
    element: h("div", { class: "card stack class-card" }, summary, pickers, rows),
    isOnTrial: () => Boolean(student?.versions.isOnTrial),
    /** @param {AssignmentBoard} latest */
    async update(latest) {
      const isFirst = !board;
      board = latest;
      draw();
      const entry = latest.entries.find(({ id }) => id === student?.id);
      if (entry) await student?.update(latest.assignment, entry);
      else if (isFirst) open(location.hash.slice(1));
    },
  };
}
