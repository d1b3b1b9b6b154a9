// An editor for any value that a JSON Schema describes, such as a move that is not listed.
// An input that can be wrong has the reason, in the reader's language, as `data-problem`.

import { button, checkbox, field, fill, h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { boundsOf, numberAttributes, parseTyped, rangeOf } from "./option-editors.js";
import { spaced } from "./plain-words.js";
import { numberText } from "./quantities.js";

/** Inside a form, a range with more numbers than this gets a slider too. */
const WIDE_RANGE = 30;

/** @typedef {{element: Child, read(): Json, set(value: Json): void}} ValueEditor */
/** `path` is "" for the whole value, and is a control's `data-key`. @typedef {(schema: Json, label: string, path: string) => ValueEditor} MakeEditor */

/** @type {(label: string, ...parts: Child[]) => HTMLElement} */
function group(label, ...parts) {
  return h("fieldset", null, label && h("legend", null, label), h("div", { class: "parts" }, parts));
}

/** @type {MakeEditor} */
function numberEditor(schema, label, path) {
  const { min, max } = boundsOf(schema);
  const isBounded = min !== undefined && max !== undefined;
  const input = h("input", {
    ...numberAttributes(schema),
    value: min,
    required: true,
    "data-key": path,
    "data-problem": rangeOf(t, schema),
    oninput: () => input.value && slider && Object.assign(slider, { value: input.value }),
  });
  /** @type {HTMLInputElement | false} */
  const slider =
    isBounded &&
    min < max &&
    (!path || max - min > WIDE_RANGE) &&
    h("input", {
      ...numberAttributes(schema),
      type: "range",
      value: min,
      "aria-label": label,
      "data-key": `${path} slider`,
      oninput: () => slider && Object.assign(input, { value: slider.value }),
    });
  const titled = field(isBounded ? `${label} (${numberText(min)}–${numberText(max)})` : label, input);
  return {
    element: slider ? h("div", { class: "ranged" }, titled, slider) : titled,
    read: () => input.valueAsNumber,
    set(value) {
      input.value = Number.isFinite(value) ? value : "";
      if (slider && input.value) slider.value = value;
    },
  };
}

/** A value of no stated type is typed as JSON. @type {MakeEditor} */
function textEditor({ type, minLength, maxLength }, label, path) {
  const input = h("input", {
    autocomplete: "off",
    required: minLength > 0 || type !== "string",
    minlength: minLength,
    maxlength: maxLength,
    "data-key": path,
    "data-problem": t("refusal.text_length"),
  });
  if (minLength > 1) input.dataset.problem = t("form.too_short", { min: minLength });
  return {
    element: field(label, input),
    read: () => (type === "string" ? input.value : parseTyped(input.value)),
    set: (value) => Object.assign(input, { value: type === "string" ? value : JSON.stringify(value) }),
  };
}

/** @type {MakeEditor} */
function booleanEditor(_, label, path) {
  const box = h("input", { type: "checkbox", "data-key": path });
  return {
    element: checkbox(label, box),
    read: () => box.checked,
    set: (checked) => Object.assign(box, { checked }),
  };
}

/** Every alternative, with each of an enum's values as one of its own. @type {(schema: Json) => Json[]} */
function alternativesOf(schema) {
  if (schema.type === "null") return [{ const: null }];
  const constants = schema.enum?.map((/** @type {Json} */ value) => ({ const: value }));
  return schema.anyOf?.flatMap(alternativesOf) ?? constants ?? [schema];
}

/** Enough to tell a union's members apart: by their type, and then by their tag. @type {(schema: Json, value: Json) => boolean} */
function isOfKind(schema, value) {
  if ("const" in schema) return schema.const === value;
  const type = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  if (schema.type !== type && !(schema.type === "integer" && Number.isInteger(value))) return false;
  const parts = Object.entries(schema.properties ?? schema.prefixItems ?? {});
  return parts.every(
    ([key, part]) => part.enum?.length !== 1 || [part.enum[0], undefined].includes(value[key]),
  );
}

/** @type {MakeEditor} */
function choiceEditor(schema, label, path) {
  const kinds = alternativesOf(schema);
  const editors = kinds.map((kind, index) => valueEditor(kind, kind.title ? "" : label, `${path}|${index}`));
  if (editors.length === 1 && editors[0]) return editors[0];
  const nameOf = (/** @type {Json} */ kind) =>
    "const" in kind
      ? String(kind.const ?? t("form.null"))
      : (kind.title ?? t(`form.${kind.type ?? "object"}`));
  const slot = h("div", { class: "chosen" });
  const show = () => fill(slot, editors[select.selectedIndex]?.element);
  const select = h(
    "select",
    { "data-key": path, onchange: show },
    kinds.map((kind) => h("option", null, nameOf(kind))),
  );
  show();
  return {
    element: [field(label, select), slot],
    read: () => editors[select.selectedIndex]?.read(),
    set(value) {
      const index = kinds.findIndex((kind) => isOfKind(kind, value));
      if (index < 0) return;
      select.selectedIndex = index;
      editors[index]?.set(value);
      show();
    },
  };
}

/** A struct or a tuple. @type {MakeEditor} */
function partsEditor({ properties, prefixItems }, label, path) {
  const parts = Object.entries(properties ?? prefixItems).map(([key, part]) => {
    const name = properties ? spaced(key) : (part.title ?? `${label} ${Number(key) + 1}`.trim());
    // A struct's description is its docstring, which is written for programmers.
    const said = part.properties ? name : (part.description ?? (part.enum ? name : (part.title ?? name)));
    return { key, editor: valueEditor(part, said, `${path}.${key}`) };
  });
  return {
    element: group(
      label,
      parts.map(({ editor }) => editor.element),
    ),
    read() {
      const entries = parts.map(({ key, editor }) => [key, editor.read()]);
      return properties ? Object.fromEntries(entries) : entries.map(([, value]) => value);
    },
    set(value) {
      for (const { key, editor } of parts) if (value?.[key] !== undefined) editor.set(value[key]);
    },
  };
}

/** @type {MakeEditor} */
function listEditor({ items = {}, minItems = 0, maxItems = Infinity }, label, path) {
  /** @type {ValueEditor[]} */
  let editors = [];
  const rows = h("div", { class: "items" });
  const read = () => editors.map((editor) => editor.read());
  const nameOf = (/** @type {number} */ index) => `${items.title ?? label} ${index + 1}`.trim();

  /** An item that is undefined starts afresh. @param {Json[]} values */
  function set(values) {
    editors = values.map((value, index) => {
      const editor = valueEditor(items, nameOf(index), `${path}.${index}`);
      if (value !== undefined) editor.set(value);
      return editor;
    });
    const remover = (/** @type {number} */ index) =>
      button("✕", () => change(read().filter((_, other) => other !== index)), {
        class: "quiet icon",
        "aria-label": `${t("room.kick")}: ${nameOf(index)}`,
        "data-key": `${path}.${index} remove`,
      });
    fill(
      rows,
      editors.map(({ element }, index) =>
        h(
          "div",
          { class: "item" },
          h("div", { class: "parts" }, element),
          values.length > minItems && remover(index),
        ),
      ),
    );
    add.hidden = values.length >= maxItems;
  }

  /** @param {Json[]} values */
  function change(values) {
    const grows = values.length > editors.length;
    set(values);
    const next = grows ? rows.lastElementChild?.querySelector("input, select, button") : add;
    if (next instanceof HTMLElement) next.focus();
    rows.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const add = button(t("form.add"), () => change([...read(), undefined]), {
    "aria-label": `${t("form.add")}: ${items.title ?? label}`,
    "data-key": `${path} add`,
  });
  set(Array.from({ length: minItems }));
  return { element: group(label, rows, add), read, set: (value) => Array.isArray(value) && set(value) };
}

/** A dict is edited as a list of pairs. @type {MakeEditor} */
function dictEditor({ additionalProperties = {}, minProperties, maxProperties }, label, path) {
  const items = {
    type: "array",
    prefixItems: [{ type: "string", title: t("form.key") }, additionalProperties],
  };
  const pairs = listEditor({ items, minItems: minProperties, maxItems: maxProperties }, label, path);
  return {
    element: pairs.element,
    read: () => Object.fromEntries(pairs.read()),
    set: (value) => pairs.set(Object.entries(value ?? {})),
  };
}

/** @type {(schema: Json) => MakeEditor} */
function editorFor(schema) {
  if ("const" in schema) return () => ({ element: null, read: () => schema.const, set() {} });
  if (schema.anyOf || schema.enum || schema.type === "null") return choiceEditor;
  if (schema.properties || schema.prefixItems) return partsEditor;
  /** @type {Record<string, MakeEditor>} */
  const byType = {
    integer: numberEditor,
    number: numberEditor,
    boolean: booleanEditor,
    array: listEditor,
    object: dictEditor,
  };
  return byType[schema.type] ?? textEditor;
}

/** @type {MakeEditor} */
export function valueEditor(schema, label, path) {
  const editor = editorFor(schema)(schema, label, path);
  if (schema.default !== undefined) editor.set(schema.default);
  return editor;
}
