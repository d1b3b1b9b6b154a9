// Importing a roster: the file, what the server has understood of it, and the tokens that come of it.

import { askThen, Problem, reasonFor, requestForm } from "../contest/forms.js";
import { base64Of, card, download, figuresTable, hint, scroller } from "../contest/parts.js";
import { fullName } from "../contest/real-names.js";
import { send } from "../lib/api.js";
import { button, field, fill, h, loadStyle } from "../lib/dom.js";
import { problemLine } from "../lib/notices.js";
import { recall } from "../lib/storage.js";
import { loadWords, translator } from "../lib/words.js";
import { asAccount } from "./login.js";

const [words] = await Promise.all([loadWords("static/words/roster"), loadStyle("static/account/roster.css")]);
const t = translator(words);

const FIELDS = ["username", "group", "firstname", "lastname", "name", "pseudonym"];
const ENCODINGS = {
  "UTF-8": "utf8",
  "windows-1252": "western",
  "windows-1250": "central",
  gb18030: "chinese",
};
const LARGEST_KIB = 764;
const FAULTS_SHOWN = 20;

/** @typedef {{cause: string, line: number | null, values: Record<string, string | number>}} Remark */
/** @typedef {Record<"username" | "firstname" | "lastname" | "pseudonym" | "group", string> & {known: boolean, gets_pseudonym: boolean}} Person */
/** @typedef {{sheets: string[], sheet: string | null, headings: string[], columns: Record<string, string>, kept: string[], people: Person[], notes: Remark[], faults: Remark[]}} Preview */
/** @typedef {{file: string, encoding: string, sheet?: string, columns: Record<string, string>}} Source */

/** @param {Remark} remark */
function worded({ cause, line, values }) {
  const text = t(`remark.${cause}`, values.field ? { ...values, field: t(`field.${values.field}`) } : values);
  return line ? t("on_line", { line, text }) : text;
}

/** @param {Remark[]} faults */
function faultLines(faults) {
  const more = faults.length - FAULTS_SHOWN;
  return [...faults.slice(0, FAULTS_SHOWN).map(worded), ...(more > 0 ? [t("more_faults", { more })] : [])];
}

/** @type {(file: File) => Promise<string>} */
async function inBase64(file) {
  if (file.size > LARGEST_KIB * 1024) throw new Problem(t("too_large", { most: LARGEST_KIB }));
  return base64Of(file);
}

/** @type {(label: string, options: string[][], now: string, choose: (value: string) => void) => HTMLElement} */
function choice(label, options, now, choose) {
  const select = h(
    "select",
    { "data-key": label, onchange: () => choose(select.value) },
    options.map(([value, text]) => h("option", { value, selected: value === now }, text)),
  );
  return field(label, select);
}

/** @param {Person[]} people */
function peopleTable(people) {
  /** @type {(key: string, text: (person: Person) => string) => import("../contest/parts.js").Column<Person>} */
  const column = (key, text) => ({ title: t(key), cell: (person) => h("bdi", null, text(person)) });
  const columns = [
    column("field.username", (one) => one.username),
    column("field.name", fullName),
    column("in_public", (one) => (one.gets_pseudonym ? t("new_pseudonym") : one.pseudonym || one.username)),
    ...(people.some(({ group }) => group) ? [column("field.group", (one) => one.group)] : []),
  ];
  const table = scroller(t("people"), "roster-people");
  fill(table, figuresTable(columns, people));
  return table;
}

/** @type {(preview: Preview, source: Source, changed: () => void) => Child} */
function choices({ sheets, sheet, headings, columns, faults }, source, changed) {
  /** @type {(change: (value: string) => Partial<Source>) => (value: string) => void} */
  const setting = (change) => (value) => {
    Object.assign(source, change(value));
    changed();
  };
  const encodings = Object.entries(ENCODINGS).map(([name, key]) => [name, t(`encoding.${key}`)]);
  /** @type {(names: string[]) => string[][]} */
  const among = (names) => [["", t("none")], ...names.map((name) => [name, name])];
  const unreadable = faults.some(({ cause }) => cause === "not_text");
  const newSheet = setting((name) => ({ sheet: name || undefined, columns: {} }));
  const newEncoding = setting((encoding) => ({ encoding, columns: {} }));
  return h(
    "div",
    { class: "roster-choices" },
    (unreadable || source.encoding !== "UTF-8") &&
      choice(t("encoding"), encodings, source.encoding, newEncoding),
    sheets.length > 1 && choice(t("sheet"), among(sheets), sheet ?? "", newSheet),
    headings.length > 0 &&
      FIELDS.map((name) =>
        choice(
          t(`field.${name}`),
          among(headings),
          source.columns[name] ?? columns[name] ?? "",
          setting((heading) => ({ columns: { ...source.columns, [name]: heading } })),
        ),
      ),
  );
}

/** @param {Preview} preview */
function findings({ people, kept, notes, faults }) {
  if (faults.length) {
    const lines = faultLines(faults).map((line) => h("p", null, line));
    return h("div", { class: "problem roster-faults", role: "alert" }, lines);
  }
  const known = people.filter((person) => person.known).length;
  return [
    h("p", { role: "status" }, t("counts", { made: people.length - known, kept: known })),
    peopleTable(people),
    notes.map((note) =>
      h("p", { class: note.cause === "skipped" ? "muted small" : "caution" }, worded(note)),
    ),
    kept.length > 0 && hint(t("kept", { columns: kept.join(", ") })),
  ];
}

/**
 * Saves the new tokens at once, since they cannot be had again.
 * @type {(path: string, body: object) => Promise<{made: number, again: Child}>}
 */
async function fetchTokens(path, body) {
  const file = await (await send(`${path}?format=csv`, { body, token: recall("login") })).blob();
  const made = (await file.text()).split("/account#token=").length - 1;
  const save = () => download("tokens.csv", file);
  if (made) save();
  const again = [
    h("p", { class: "caution" }, t("once")),
    h("div", { class: "row" }, button(t("download"), save)),
  ];
  return { made, again: made > 0 && again };
}

/** @type {(refresh: () => Promise<void>) => HTMLElement} */
export function rosterCard(refresh) {
  /** @type {Source | undefined} */
  let source;
  /** @type {Promise<Preview | undefined>} */
  let latest = Promise.resolve(undefined);
  let pseudonyms = "null";
  const [shown, outcome] = [h("div", { class: "stack" }), h("div", { class: "stack", role: "status" })];
  const accept = ".csv,.tsv,.txt,.xls,.xlsx,text/csv";
  const file = h("input", { type: "file", required: true, accept, onchange: () => look(true) });
  const className = h("input", {
    maxlength: 32,
    placeholder: t("class_name.automatic"),
    onchange: () => look(),
  });
  const body = () => ({ ...source, pseudonyms: JSON.parse(pseudonyms), class_name: className.value.trim() });

  /** @type {(anew: boolean) => Promise<Preview | undefined>} */
  async function fetchPreview(anew) {
    const chosen = file.files?.[0];
    if (anew) source = undefined;
    if (!chosen) return;
    source ??= { file: await inBase64(chosen), encoding: "UTF-8", columns: {} };
    return asAccount("roster/preview", { body: body() });
  }

  /** Previews are fetched in turn, so the last one shown is of the last choice. */
  function look(anew = false) {
    latest = latest
      .then(() => fetchPreview(anew))
      .then((preview) => {
        fill(shown, preview && source && [choices(preview, source, look), findings(preview)]);
        return preview;
      })
      .catch((error) => void fill(shown, problemLine(reasonFor(error))));
    return latest;
  }

  async function upload() {
    const preview = await look(); // Accounts may have changed since it was shown.
    if (!preview || preview.faults.length) return;
    const { made, again } = await fetchTokens("roster", body()).catch((error) => {
      if (error.cause === "roster") look();
      throw error;
    });
    fill(outcome, h("p", null, t("done", { made, kept: preview.people.length - made })), again);
    file.value = className.value = "";
    await Promise.all([look(true), refresh()]);
  }

  const policies = ["null", "true", "false"].map((value) => [value, t(`pseudonyms.${value}`)]);
  const policy = choice(t("pseudonyms"), policies, pseudonyms, (value) => {
    pseudonyms = value;
    look();
  });
  const fields = [hint(t("how")), field(t("file"), file), field(t("class_name"), className), policy, shown];
  const submit = h("div", { class: "row" }, h("button", { class: "primary" }, t("import")));
  return card(t("title"), requestForm(upload, fields, submit), outcome);
}

/** What can be done for a whole class after its import. @type {(refresh: () => Promise<void>) => HTMLElement} */
export function classCard(refresh) {
  const outcome = h("div", { class: "stack", role: "status" });
  /** @type {(key: string, run: () => Promise<Child>) => HTMLElement} */
  const step = (key, run) =>
    button(t(key), () =>
      askThen(
        { title: t(key), answer: t(`${key}.yes`), destroys: true },
        h("p", null, t(`${key}.means`)),
        async () => {
          fill(outcome, await run());
          await refresh();
        },
      ),
    );
  const hide = step("hide", async () => {
    const made = Object.keys(await asAccount("pseudonyms", { body: {} })).length;
    return h("p", null, t("hide.done", { made }));
  });
  const replace = step("unused", async () => {
    const { made, again } = await fetchTokens("roster/unused-tokens", {});
    return [h("p", null, t("unused.done", { made })), again];
  });
  return card(t("class"), h("div", { class: "row" }, hide, replace), outcome);
}
