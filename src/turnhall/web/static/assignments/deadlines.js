// Showing a deadline in the reader's own time, and an organiser's forms that change one.

import { askThen } from "../contest/forms.js";
import { hint } from "../contest/parts.js";
import { field, h } from "../lib/dom.js";
import { dateOf } from "../lib/words.js";
import { change } from "./requests.js";
import { t, timeUntil } from "./words.js";

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @type {(at: number | null) => boolean} */
function isAhead(at) {
  return at === null || at * 1000 > Date.now();
}

/** The server's clock decides whether it is open, and the reader's only how long for. @type {(at: number | null, isOpen?: boolean) => string} */
export function deadlineText(at, isOpen = isAhead(at)) {
  if (at === null) return t("deadline.none");
  return isOpen
    ? t("deadline.ahead", { time: dateOf(at), left: timeUntil(at) })
    : t("deadline.passed", { time: dateOf(at) });
}

/** Calling the final ends the class's time early. @param {AssignmentInfo} assignment */
export function classDeadlineText({ deadline, closed }) {
  return closed === null ? deadlineText(deadline) : deadlineText(Math.min(closed, deadline ?? closed), false);
}

export function zoneHint() {
  return hint(t("deadline.zone", { zone: ZONE }));
}

/** @type {(label: string, at: number | null, required?: boolean) => {element: HTMLElement, value: () => number | null}} */
export function createTimeField(label, at, required = false) {
  const value = () => (input.value ? new Date(input.value).getTime() / 1000 : null);
  const passed = h("p", { class: "caution", role: "status" }, t("deadline.in_past"));
  const warn = () => passed.toggleAttribute("hidden", isAhead(value()));
  const range = { min: "2000-01-01T00:00", max: "2199-12-31T23:59" };
  const input = h("input", { type: "datetime-local", required, oninput: warn, ...range });
  // The field takes a time of day as if it were in UTC.
  if (at !== null)
    input.valueAsNumber = (Math.floor(at / 60) - new Date(at * 1000).getTimezoneOffset()) * 60_000;
  warn();
  return { element: h("div", { class: "stack tight" }, field(label, input), zoneHint(), passed), value };
}

/** @type {(assignment: AssignmentInfo, refresh: () => Promise<void>) => void} */
export function askToMoveDeadline({ id, deadline, closed }, refresh) {
  const time = createTimeField(t("deadline.or_none"), deadline);
  const reopens = closed !== null && h("p", { class: "caution" }, t("deadline.reopens"));
  askThen({ title: t("deadline.move"), answer: t("password.save") }, [time.element, reopens], async () => {
    await change(`assignments/${id}/deadline`, { body: { at: time.value() } });
    await refresh();
  });
}

/** @type {(assignment: AssignmentInfo, entry: StudentEntry, refresh: () => Promise<void>) => void} */
export function askToExtend({ id, closed }, { username, deadline, teammates }, refresh) {
  const time = createTimeField(t("extension.until"), deadline, true);
  const notes = [
    teammates.length > 0 && hint(t("extension.team")),
    closed !== null && h("p", { class: "caution" }, t("extension.after_final")),
  ];
  askThen({ title: t("extension.give"), answer: t("password.save") }, [time.element, notes], async () => {
    await change(`assignments/${id}/deadline`, { body: { at: time.value(), student: username } });
    await refresh();
  });
}

/** @type {(assignment: AssignmentInfo, entry: StudentEntry, refresh: () => Promise<void>) => void} */
export function askToEndExtension({ id }, { username }, refresh) {
  const question = { title: t("extension.end"), answer: t("extension.end.answer"), destroys: true };
  askThen(question, h("p", null, t("extension.end.means")), async () => {
    await change(`assignments/${id}/deadline`, { body: { at: null, student: username } });
    await refresh();
  });
}
