// Elements are built from nodes and text, never from markup, so what players type stays text.

import { fileAddress } from "./addresses.js";

/** @type {(element: HTMLElement | SVGElement, attributes: Attributes | undefined, children: Child[]) => void} */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (name === "style") {
      // The content security policy allows no style attribute.
      for (const [property, text] of Object.entries(value)) element.style.setProperty(property, text);
    } else if (typeof value !== "boolean" || name.startsWith("aria-")) {
      element.setAttribute(name, String(value));
    } else {
      element.toggleAttribute(name, value);
    }
  }
  element.append(...nodes(children));
}

/** @type {(children: Child[]) => (Node | string)[]} */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child === null || child === undefined || child === false) return [];
    return [child instanceof Node ? child : String(child)];
  });
}

/** @type {Toolkit["h"]} */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  build(element, attributes, children);
  return element;
}

/** @type {Toolkit["svg"]} */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  build(element, attributes, children);
  return element;
}

/** @type {Toolkit["fill"]} */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const key = focused && element.contains(focused) ? focused.getAttribute("data-key") : null;
  element.replaceChildren(...nodes(children));
  const heir = key === null ? null : element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * Sets the text only if it differs, since even the same text would have the page laid out and drawn again.
 * @type {(element: HTMLElement, text: string) => void}
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {Toolkit["avatar"]} */
export function avatar(name, seat) {
  const initial = ([...name][0] ?? "?").toUpperCase();
  return h(
    "span",
    { class: "avatar", "aria-hidden": true, style: { "--seat": `var(--seat-${seat % 8})` } },
    initial,
  );
}

/** @type {(label: Child, onclick: () => void, attributes?: Attributes) => HTMLButtonElement} */
export function button(label, onclick, attributes) {
  return h(
    "button",
    { type: "button", "data-key": typeof label === "string" ? label : null, onclick, ...attributes },
    label,
  );
}

/** A link that looks like a button. @type {(label: Child, href: string, primary?: boolean) => HTMLElement} */
export function linkButton(label, href, primary = false) {
  return h("a", { class: primary ? "button primary" : "button", href, "data-key": href }, label);
}

/** @type {(label: Child, control: HTMLElement) => HTMLElement} */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", null, label), control);
}

/** @type {(label: Child, control: HTMLInputElement) => HTMLElement} */
export function checkbox(label, control) {
  return h("label", { class: "check" }, control, label);
}

/** @type {(submit: () => void, attributes: Attributes, ...children: Child[]) => HTMLFormElement} */
export function form(submit, attributes, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { onsubmit, ...attributes }, children);
}

/** @type {(path: string) => Promise<void>} */
export function loadStyle(path) {
  const href = fileAddress(path);
  return new Promise((resolve) => {
    const done = () => resolve();
    document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done }));
  });
}
