// A game's options as a form, in which each value is either saved or visibly refused.
// A board may bring its own editor for an option.

import { fill, h } from "../lib/dom.js";
import { explain, notify, problemLine } from "../lib/notices.js";
import { schemaEditor } from "./option-editors.js";

/**
 * `configure` saves some options, or fails with the refusal. `changed` is called when `problem()` may differ.
 * @param {LoadedGame} game @param {(options: object) => Promise<unknown>} configure @param {() => void} [changed]
 */
export function createOptionsForm(game, configure, changed) {
  /** The values that have been sent and not saved. @type {Map<string, {value: Json, refusal?: string}>} */
  const unsaved = new Map();
  /** @type {Room | undefined} */
  let room;
  let editable = false;
  let saving = Promise.resolve();

  /**
   * Refused values go along, since this one may be what they were lacking.
   * @type {(name: string, value: Json, keep: boolean) => Promise<void>}
   */
  async function save(name, value, keep) {
    if (keep) unsaved.set(name, { value });
    const sent = new Map(unsaved);
    try {
      await configure({
        ...Object.fromEntries([...sent].map(([key, one]) => [key, one.value])),
        [name]: value,
      });
      for (const [key, one] of sent) if (unsaved.get(key) === one) unsaved.delete(key);
    } catch (error) {
      const [refusal, entry] = [explain(error, game.toolkit.t), sent.get(name)];
      if (entry) entry.refusal = refusal;
      else notify(refusal);
    }
    draw();
  }

  // Every game's own options come first, and those of the clock, which all share, come last.
  const { move_seconds, bank_seconds, increment_seconds, ...own } = game.info.options.properties;
  const schemas = { ...own, move_seconds, bank_seconds, increment_seconds };
  const fields = Object.entries(schemas).map(([name, schema]) => {
    const makeOwn = game.module.optionEditors?.[name];
    // A board's own editor keeps its own draft.
    const change = (/** @type {Json} */ value) => {
      saving = save(name, value, !makeOwn);
      return saving;
    };
    const editor = makeOwn?.(game.toolkit, change) ?? schemaEditor(game, name, schema, change);
    if (makeOwn) editor.element.classList.add("wide");
    return { name, editor, line: h("div", { class: "wide small", hidden: true }) };
  });

  function showProblems() {
    for (const { name, editor, line } of fields) {
      const problem = (editable && (editor.problem?.() ?? unsaved.get(name)?.refusal)) || "";
      if (line.textContent !== problem) fill(line, problem && problemLine(problem));
      line.hidden = !problem;
      editor.element
        .querySelector(`[name="${name}"]`)
        ?.setAttribute("aria-invalid", String(Boolean(problem)));
    }
    changed?.();
  }

  function draw() {
    if (!room) return;
    for (const { name, editor } of fields) {
      editor.update(unsaved.has(name) ? unsaved.get(name)?.value : room.options[name], room, editable);
    }
    showProblems();
  }

  /** Why the form shows something that is not saved. */
  const problem = () => fields.map(({ line }) => line.textContent).find(Boolean) ?? undefined;

  return {
    element: h(
      "div",
      { class: "options", oninput: showProblems },
      fields.map(({ editor, line }) => [editor.element, line]),
    ),
    problem,
    /** Hands on what is still being typed, and says whether all that is shown is saved. */
    async settle() {
      for (const { editor } of fields) editor.handOn?.();
      await saving;
      return !problem();
    },
    /** @type {(room: Room, editable: boolean) => void} */
    update(newRoom, mayEdit) {
      [room, editable] = [newRoom, mayEdit];
      if (!editable) unsaved.clear();
      draw();
    },
  };
}
