// A form made from a game's JSON Schema. A board may bring its own editor for an option.

import { checkbox, field, h } from "../lib/dom.js";
import { complain } from "../lib/notices.js";

/** @type {(game: LoadedGame, name: string, schema: Json, change: (value: Json) => void) => OptionEditor} */
function schemaEditor({ toolkit: { t } }, name, schema, change) {
  const nullable = schema.anyOf?.some((/** @type {Json} */ choice) => choice.type === "null");
  const kind = schema.anyOf?.find((/** @type {Json} */ choice) => choice.type !== "null") ?? schema;
  const label = t.has(`option.${name}`) ? t(`option.${name}`) : (schema.description ?? name);

  if (kind.type === "boolean") {
    const box = h("input", { type: "checkbox", name, onchange: () => change(box.checked) });
    return {
      element: checkbox(label, box),
      update: (value, _room, editable) => Object.assign(box, { checked: value, disabled: !editable }),
    };
  }
  if (kind.enum) {
    const values = nullable ? [null, ...kind.enum] : kind.enum;
    const wording = (/** @type {Json} */ value) =>
      t.has(`option.${name}.${value}`) ? t(`option.${name}.${value}`) : (value ?? t("automatic"));
    const choices = values.map((/** @type {Json} */ value) => h("option", null, wording(value)));
    const select = h("select", { name, onchange: () => change(values[select.selectedIndex]) }, choices);
    return {
      element: field(label, select),
      update: (value, _room, editable) =>
        Object.assign(select, { selectedIndex: values.indexOf(value), disabled: !editable }),
    };
  }
  const numeric = kind.type === "integer" || kind.type === "number";
  const bounds = {
    type: "number",
    min: kind.minimum,
    max: kind.maximum,
    step: kind.multipleOf ?? (kind.type === "integer" ? 1 : "any"),
  };
  const read = () => {
    if (input.value === "" && nullable) return null;
    if (kind.type === "string") return input.value;
    try {
      return numeric ? input.valueAsNumber : JSON.parse(input.value);
    } catch {
      return input.value; // the server says what it should have been
    }
  };
  const onchange = () => input.reportValidity() && change(read());
  const input = h("input", {
    name,
    onchange,
    required: !nullable && numeric,
    placeholder: nullable ? t("automatic") : null,
    ...(numeric && bounds),
  });
  return {
    element: field(label, input),
    update(value, _room, editable) {
      input.disabled = !editable;
      const text = typeof value === "string" ? value : JSON.stringify(value);
      if (document.activeElement !== input) input.value = value === null ? "" : text;
    },
  };
}

/** @type {(game: LoadedGame, configure: (options: object) => Promise<unknown>) => {element: HTMLElement, update: (room: Room, editable: boolean) => void}} */
export function createOptionsForm(game, configure) {
  let redraw = () => {};
  // Every game's own options first; the time for a move, which all share, last.
  const { move_seconds, ...own } = game.info.options.properties;
  const editors = Object.entries({ ...own, move_seconds }).map(([name, schema]) => {
    const change = (/** @type {Json} */ value) =>
      configure({ [name]: value }).catch((error) => {
        complain(error);
        redraw();
      });
    const custom = game.module.optionEditors?.[name]?.(game.toolkit, change);
    custom?.element.classList.add("wide");
    return { name, editor: custom ?? schemaEditor(game, name, schema, change) };
  });
  return {
    element: h(
      "div",
      { class: "options" },
      editors.map(({ editor }) => editor.element),
    ),
    update(room, editable) {
      redraw = () => {
        for (const { name, editor } of editors) editor.update(room.options[name], room, editable);
      };
      redraw();
    },
  };
}
