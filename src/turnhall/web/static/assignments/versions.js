// A student's or a team's versions: handing one in, the list, and the one that is being looked at.

import { asAccount } from "../account/login.js";
import { createProblemLine } from "../contest/forms.js";
import { card, drawer, hint, nothingYet } from "../contest/parts.js";
import { button, fill, h } from "../lib/dom.js";
import { dateOf } from "../lib/words.js";
import { createDropZone } from "./drop-zone.js";
import { UPLOAD_BYTES } from "./files.js";
import { conductOf, createMatchList } from "./matches.js";
import { stateTag } from "./parts.js";
import { change, save } from "./requests.js";
import { t, versionName } from "./words.js";

/** Which version counts, in words. @type {(entry: StudentEntry, assignment: AssignmentInfo) => string} */
export function countingText({ counting }, { closed }) {
  if (!counting) return t("counting.none");
  const missedFinal = closed !== null && counting.at > closed;
  return t(missedFinal ? "counting.after_final" : "counting", { number: counting.number });
}

/** Keeps the list, and follows the latest version until the reader picks another. */
export class Versions {
  /** @type {HandIn[]} */
  #all = [];
  /** @type {string | undefined} */
  #picked;
  /** @type {{id: string, matches: ReturnType<typeof createMatchList>, trial?: PlayedMatch} | undefined} */
  #shown;
  /** @type {number | null} */
  #deadline = null;
  #withheld = false;
  #listedFor = "";
  #asked = 0;
  #problem = createProblemLine();
  #rows = h("div", { class: "version-list" });
  #title = h("h2", { class: "row", tabindex: -1, "aria-live": "polite", "aria-atomic": true });
  #trial = h("div", { class: "stack" });
  #matches = h("div");
  list = card(t("versions"), this.#problem.element, this.#rows);
  detail = h(
    "section",
    { class: "card stack version", hidden: true },
    this.#title,
    this.#trial,
    this.#matches,
  );

  /** An organiser names the `student`. @param {string} assignment @param {() => Promise<void>} refresh @param {string} [student] */
  constructor(assignment, refresh, student) {
    const path = `assignments/${assignment}/hand-ins${student ? `?${new URLSearchParams({ student })}` : ""}`;
    this.path = path;
    this.student = student;
    this.dropZone = createDropZone(t("upload.invitation"), UPLOAD_BYTES, async (body) => {
      const known = this.#all.map(({ id }) => id);
      /** @type {HandIn} */
      const { id, number } = await change(path, { body });
      [this.#picked, this.#listedFor] = [undefined, ""];
      await refresh();
      // On a phone the verdict would be out of sight.
      if (!known.includes(id)) this.#title.focus();
      return t(known.includes(id) ? "upload.same" : "upload.stored", { number });
    });
  }

  get isOnTrial() {
    return this.#all.some(({ verdict }) => verdict === "waiting");
  }

  /** @type {(entry: StudentEntry, withheld: boolean) => Promise<void>} */
  async update(entry, withheld) {
    const [turn, facts] = [++this.#asked, JSON.stringify(entry)];
    [this.#deadline, this.#withheld] = [entry.deadline, withheld];
    if (facts !== this.#listedFor || this.isOnTrial) {
      const all = await asAccount(this.path);
      if (turn !== this.#asked) return;
      [this.#all, this.#listedFor] = [all, facts];
    }
    await this.#draw();
  }

  async #draw() {
    const version = this.#all.find(({ id }) => id === this.#picked) ?? this.#all[0];
    this.#drawRows(this.#all, version?.id, this.#deadline);
    this.detail.hidden = !version;
    if (!version) return;
    if (this.#shown?.id !== version.id) {
      this.#shown = { id: version.id, matches: createMatchList(version.id) };
      fill(this.#matches, this.#shown.matches.element);
    }
    const shown = this.#shown;
    this.#drawTitle(version, this.#deadline);
    this.#drawTrial(version, shown.trial);
    this.#matches.hidden = !version.trial;
    if (!version.trial) return;
    shown.trial ??= await asAccount(`hand-ins/${version.id}/matches/${version.trial}`);
    if (shown !== this.#shown) return;
    this.#drawTrial(version, shown.trial);
    await shown.matches.refresh(this.#withheld);
  }

  #drawTitle = drawer(this.#title, (/** @type {HandIn} */ version, /** @type {number | null} */ deadline) => [
    versionName(version),
    tagsOf(version, deadline),
  ]);

  #drawTrial = drawer(
    this.#trial,
    /** @type {(version: HandIn, trial?: PlayedMatch) => Child} */
    ({ verdict, sha256 }, trial) => [
      verdict === "waiting" && h("p", { class: "waiting" }, t("trial.waiting")),
      trial && [h("h3", null, t("purpose.trial")), conductOf(trial)],
      h("p", { class: "muted small hash" }, "SHA-256 ", h("code", null, sha256)),
    ],
  );

  #drawRows = drawer(
    this.#rows,
    /** @type {(all: HandIn[], shown: string | undefined, deadline: number | null) => Child} */
    (all, shown, deadline) => {
      const rows = all.map((version) => this.#row(version, version.id === shown, deadline));
      return rows.length ? h("ul", { class: "list wrapping" }, rows) : nothingYet(t("no_versions"));
    },
  );

  /** @type {(version: HandIn, isShown: boolean, deadline: number | null) => HTMLElement} */
  #row(version, isShown, deadline) {
    const { id, number, at, sha256, by, imported } = version;
    const name = versionName(version);
    const pick = async () => {
      this.#picked = id === this.#all[0]?.id ? undefined : id;
      this.#title.focus();
      await this.#draw();
    };
    const file = `${this.student ?? "bot"}-${number}.zip`;
    return h(
      "li",
      null,
      h(
        "div",
        { class: "grow" },
        h(
          "div",
          { class: "row" },
          button(name, () => this.#problem.attempt(pick), { class: "as-link", "aria-current": isShown }),
          tagsOf(version, deadline),
        ),
        hint([
          `${dateOf(at)} · `,
          h("code", null, sha256.slice(0, 8)),
          " · ",
          h("bdi", null, imported ? t("by.organiser") : by),
        ]),
      ),
      button(t("download"), () => this.#problem.attempt(() => save(`hand-ins/${id}/code`, file)), {
        "data-key": `download ${id}`,
        "aria-label": `${t("download")}: ${name}`,
      }),
    );
  }
}

/** @type {(version: HandIn, deadline: number | null) => Child} */
function tagsOf({ verdict, counts, imported, at }, deadline) {
  const isLate = !imported && deadline !== null && at > deadline;
  return [stateTag(verdict), counts && stateTag("counts"), isLate && stateTag("late")];
}
