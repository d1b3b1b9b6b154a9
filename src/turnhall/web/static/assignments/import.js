// Importing a whole class's hand-ins from a course's site, and what became of each.

import { drawer, figuresTable, hint, scroller } from "../contest/parts.js";
import { h } from "../lib/dom.js";
import { realName } from "./class-table.js";
import { createDropZone } from "./drop-zone.js";
import { IMPORT_BYTES } from "./files.js";
import { change } from "./requests.js";
import { refusalText, t, versionName } from "./words.js";

/** @type {(rows: ImportedFiles[], names: Map<string | null, string>) => HTMLElement} */
function outcomes(rows, names) {
  const outcome = (/** @type {ImportedFiles} */ { username, hand_in, problem, cause, late }) => [
    username && h("div", null, h("bdi", null, names.get(username) ?? username)),
    hand_in
      ? h("span", { class: "tag good" }, versionName(hand_in))
      : h("span", { class: "tag is-broken" }, t("import.left_out")),
    late && [" ", h("span", { class: "tag is-waiting" }, t("import.late"))],
    !hand_in && hint(refusalText(cause, problem) ?? problem),
  ];
  return figuresTable(
    [
      { title: t("import.files"), kind: "name", cell: ({ label }) => h("bdi", null, label) },
      { title: t("import.as"), cell: outcome },
    ],
    // Those that need the organiser's attention come first.
    [...rows].sort((a, b) => Number(Boolean(a.hand_in)) - Number(Boolean(b.hand_in))),
  );
}

/** @type {(id: string, entries: () => StudentEntry[], refresh: () => Promise<void>) => HTMLElement} */
export function importCard(id, entries, refresh) {
  const table = scroller(t("tab.import"), "imported");
  const draw = drawer(table, (/** @type {ImportedFiles[]} */ rows) => {
    const both = (/** @type {StudentEntry} */ one) => [...new Set([realName(one), one.username])].join(", ");
    return outcomes(rows, new Map(entries().map((one) => [one.username, both(one)])));
  });
  const advice = h("p", { class: "caution" }, t("import.advice"));
  table.hidden = advice.hidden = true;
  const zone = createDropZone(t("import.invitation"), IMPORT_BYTES, async (body) => {
    table.hidden = advice.hidden = true;
    /** @type {ImportedFiles[]} */
    const rows = await change(`assignments/${id}/import`, { body });
    const left_out = rows.filter(({ hand_in }) => !hand_in).length;
    draw(rows);
    [table.hidden, advice.hidden] = [false, !left_out];
    await refresh();
    return t("import.done", { imported: rows.length - left_out, left_out });
  });
  return h("div", { class: "card stack" }, h("p", null, t("import.means")), zone, advice, table);
}
