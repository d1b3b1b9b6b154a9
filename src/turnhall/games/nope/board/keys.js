// Playing by keyboard: the arrows go from card to card, and the focus follows what there is to do.

const USABLE = '[aria-disabled="false"]';

/** @param {HTMLElement} cards @param {HTMLElement} choices @param {HTMLElement} dock */
export function createKeys(cards, choices, dock) {
  /** @type {(element?: Element | null) => void} */
  const focus = (element) => element instanceof HTMLElement && element.focus({ preventScroll: true });
  /** @type {(key: string) => Element | null} */
  const usable = (key) => dock.querySelector(`[data-key="${key}"]${USABLE}`);
  /** @type {(element: Element | null) => boolean} */
  const isOurs = (element) => [cards, choices, dock].some((part) => part.contains(element));

  /** @type {(step: number, anyCard: boolean) => Element | null} */
  function neighbour(step, anyCard) {
    const stops = [...cards.querySelectorAll(anyCard ? "button" : `${USABLE}, :focus`)];
    if (step < 0) stops.reverse();
    const from =
      cards.querySelector(":focus") ?? stops.findLast((card) => card.matches('[aria-pressed="true"]'));
    return stops[(from ? stops.indexOf(from) + 1 : 0) % stops.length] ?? usable("pass");
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {Element} */ (event.target);
    // The focus moves on after a press, and a held key would press whatever comes next.
    if (event.repeat && event.key === "Enter" && isOurs(target)) event.preventDefault();
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
    const next = !target.closest("input, textarea, select, dialog") && neighbour(step, event.shiftKey);
    if (!next) return;
    event.preventDefault();
    focus(next);
  }
  addEventListener("keydown", onKey);

  return {
    /** A new question has come. Somebody who is typing in the chat is left alone. */
    toFirstStep() {
      if (isOurs(document.activeElement)) focus(usable("pass") ?? cards.querySelector(USABLE));
    },
    /** The cards are picked, and only their choices and Put remain. */
    toLastStep: () => focus(choices.querySelector('[aria-pressed="true"]') ?? usable("put")),
    dispose: () => removeEventListener("keydown", onKey),
  };
}
