// The editor for one option, made from its JSON Schema.

import { checkbox, field, h } from "../lib/dom.js";

/** @type {(t: Translate, kind: Json) => string} */
function rangeOf(t, { type, minimum: min, maximum: max, multipleOf: step }) {
  const ends = [min !== undefined && "from", max !== undefined && "to"].filter(Boolean).join("_");
  const sentences = [
    t(type === "integer" ? "range.whole" : "range.number"),
    ends && t(`range.${ends}`, { min, max }),
    step && t("range.step", { step }),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @type {(t: Translate, name: string, label: string, kind: Json, nullable: boolean, change: (value: Json) => void) => OptionEditor} */
function textEditor(t, name, label, kind, nullable, change) {
  const numeric = kind.type === "integer" || kind.type === "number";
  const step = kind.multipleOf ?? (kind.type === "integer" ? 1 : "any");
  /** Whether the field holds something that has been typed, and not yet handed on. */
  let typed = false;
  const read = () => {
    if (input.value === "" && nullable) return null;
    if (kind.type === "string") return input.value;
    try {
      return numeric ? input.valueAsNumber : JSON.parse(input.value);
    } catch {
      return input.value; // The server says what it should have been.
    }
  };
  const handOn = () => {
    if (!typed || !input.validity.valid) return;
    typed = false;
    change(read());
  };
  const oninput = () => {
    typed = true;
  };
  const input = h("input", {
    name,
    oninput,
    onchange: handOn,
    onblur: handOn,
    required: !nullable && numeric,
    placeholder: nullable ? t("automatic") : null,
    ...(numeric && { type: "number", min: kind.minimum, max: kind.maximum, step }),
  });
  return {
    element: field(label, input),
    problem: () => (typed && !input.validity.valid ? rangeOf(t, kind) : undefined),
    handOn,
    update(value, _room, editable) {
      input.disabled = !editable;
      typed &&= editable;
      const text = value === null ? "" : typeof value === "string" ? value : JSON.stringify(value);
      if (!typed && input.value !== text) input.value = text;
    },
  };
}

/** @type {(game: LoadedGame, name: string, schema: Json, change: (value: Json) => void) => OptionEditor} */
export function schemaEditor({ toolkit: { t }, module }, name, schema, change) {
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
  return textEditor(t, name, label, { ...kind, ...module.optionBounds?.[name] }, nullable, change);
}
