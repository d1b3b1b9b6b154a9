// Small parts that the map, the scores and the controls share.

/**
 * Writing the same text again would cost a layout, and make a screen reader repeat it.
 * @type {(element: Element, text: string | number) => void}
 */
export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = String(text);
}

/** @type {(toolkit: Toolkit, name: string) => HTMLElement} */
export function picture({ h }, name) {
  return h("span", { class: `picture art-${name}` });
}

/**
 * A player's likeness. It wears the seat's number, since colours repeat and initials may.
 * @param {Toolkit} toolkit @param {number} seat
 */
export function createFigure({ h }, seat) {
  const element = h(
    "span",
    { class: "figure", "aria-hidden": true, style: { "--seat": `var(--seat-${seat % 8})` } },
    ["head", "hat", "stars"].map((part) => h("span", { class: part })),
    h("span", { class: "number", "data-number": seat + 1 }),
  );
  return {
    element,
    /** @param {import("./view.js").Player} player @param {boolean} isFox */
    update({ hat, stun }, isFox) {
      element.classList.toggle("fox", isFox);
      element.classList.toggle("hatted", hat > 0);
      element.classList.toggle("stunned", stun > 0);
    },
  };
}
