// The editor for one option, made from its JSON Schema.

import { checkbox, field, h } from "../lib/dom.js";
import { exactTime, numberText, UNIT_SECONDS, unitOf } from "./quantities.js";

/** A shorter time is shown in seconds, even if it is whole minutes. */
const FEW_SECONDS = 300;

/** The least and the most that a number may be. @type {(kind: Json) => {min?: number, max?: number}} */
export function boundsOf({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf = 1 }) {
  if (type !== "integer") return { min: minimum ?? exclusiveMinimum, max: maximum ?? exclusiveMaximum };
  const min = Math.ceil((minimum ?? exclusiveMinimum + 1) / multipleOf) * multipleOf;
  const max = Math.floor((maximum ?? exclusiveMaximum - 1) / multipleOf) * multipleOf;
  return { min: Number.isNaN(min) ? undefined : min, max: Number.isNaN(max) ? undefined : max };
}

/** @param {Json} kind */
export function numberAttributes(kind) {
  return {
    type: "number",
    ...boundsOf(kind),
    step: kind.multipleOf ?? (kind.type === "integer" ? 1 : "any"),
  };
}

/** What is no JSON is taken as text, and the server says what it should have been. @param {string} text */
export function parseTyped(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** @type {(t: Translate, kind: Json, write?: (value: number) => string) => string} */
export function rangeOf(t, kind, write = numberText) {
  const [{ type, multipleOf: step }, { min, max }] = [kind, boundsOf(kind)];
  const ends = [min !== undefined && "from", max !== undefined && "to"].filter(Boolean).join("_");
  const sentences = [
    t(type === "integer" ? "range.whole" : "range.number"),
    ends && t(`range.${ends}`, { min: write(min ?? 0), max: write(max ?? 0) }),
    step && t("range.step", { step: write(step) }),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @type {(t: Translate, name: string, label: string, kind: Json, nullable: boolean, change: (value: Json) => void) => OptionEditor} */
function textEditor(t, name, label, kind, nullable, change) {
  const numeric = kind.type === "integer" || kind.type === "number";
  /** Whether the field holds something that has been typed, and not yet handed on. */
  let typed = false;
  const read = () => {
    if (input.value === "" && nullable) return null;
    if (kind.type === "string") return input.value;
    return numeric ? input.valueAsNumber : parseTyped(input.value);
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
    ...(numeric && numberAttributes(kind)),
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

/**
 * A time in seconds, as a number and its unit.
 * @type {(t: Translate, name: string, label: string, kind: Json, nullable: boolean, change: (value: Json) => void) => OptionEditor}
 */
function timeEditor(t, name, label, kind, nullable, change) {
  const { min = 0, max = Infinity } = boundsOf(kind);
  let typed = false;
  const unitSeconds = () => Number(unit.value);
  const read = () => (input.value ? Math.round(input.valueAsNumber * unitSeconds() * 1000) / 1000 : null);
  const fits = (seconds = read()) =>
    seconds === null ? nullable && !input.validity.badInput : seconds >= min && seconds <= max;
  const handOn = () => {
    if (!typed || !fits()) return;
    typed = false;
    change(read());
  };
  const oninput = () => {
    typed = true;
  };
  const events = { oninput, onchange: handOn, onblur: handOn };
  const input = h("input", {
    name,
    type: "number",
    min: 0,
    step: "any",
    placeholder: nullable ? t("automatic") : null,
    "aria-label": label,
    ...events,
  });
  const unit = h(
    "select",
    { "aria-label": `${label}: ${t("unit")}`, ...events },
    Object.entries(UNIT_SECONDS).map(([key, value]) => h("option", { value }, t(`unit.${key}`))),
  );
  return {
    element: h(
      "div",
      { class: "field" },
      h("span", null, label),
      h("div", { class: "row tight" }, input, unit),
    ),
    problem: () => (typed && !fits() ? rangeOf(t, kind, exactTime) : undefined),
    handOn,
    update(seconds, _room, editable) {
      input.disabled = unit.disabled = !editable;
      typed &&= editable;
      if (typed || read() === seconds) return;
      unit.value = String(seconds < FEW_SECONDS ? 1 : UNIT_SECONDS[unitOf(seconds)]);
      input.value = seconds === null ? "" : String(seconds / unitSeconds());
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
  const bounded = { ...kind, ...module.optionBounds?.[name] };
  const mayBeDays = name.endsWith("_seconds") && kind.type === "number" && bounded.maximum > UNIT_SECONDS.day;
  return (mayBeDays ? timeEditor : textEditor)(t, name, label, bounded, nullable, change);
}
