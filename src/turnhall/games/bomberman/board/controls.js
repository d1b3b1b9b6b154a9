// The keys, the pad and the bomb buttons.

import { picture, write } from "./pieces.js";
import { DIRECTIONS, IDLE, LAY, ownPlayer } from "./view.js";

/** @import { Direction, View } from "./view.js" */

/** @type {Record<string, Direction>} By position, so that WASD is the same shape on every layout. */
const KEYS = {
  ArrowUp: "w",
  ArrowLeft: "a",
  ArrowDown: "s",
  ArrowRight: "d",
  KeyW: "w",
  KeyA: "a",
  KeyS: "s",
  KeyD: "d",
};
const FIRST_THROW = 3;
const LONGEST_THROW = 9;
/** The middle of the pad, as a share of its width from the centre. */
const REST_RADIUS = 0.14;

/** @type {(pad: Element, event: PointerEvent) => Direction | undefined} */
function pointedAt(pad, { clientX, clientY }) {
  const { left, top, width, height } = pad.getBoundingClientRect();
  const [x, y] = [(clientX - left) / width - 0.5, (clientY - top) / height - 0.5];
  if (Math.max(Math.abs(x), Math.abs(y)) < REST_RADIUS) return undefined;
  if (Math.abs(x) > Math.abs(y)) return x < 0 ? "a" : "d";
  return y < 0 ? "w" : "s";
}

/** @param {Toolkit} toolkit @param {import("./steering.js").Steering} steering @param {HTMLElement} arena */
export function createControls(toolkit, steering, arena) {
  const { h, t } = toolkit;
  let distance = FIRST_THROW;
  let aiming = false;
  /** @type {number | undefined} The pointer that is walking on the pad. */
  let thumb;

  /** @param {boolean} on */
  function aim(on) {
    aiming = on;
    throwButton.setAttribute("aria-pressed", String(on));
    pad.classList.toggle("aiming", on);
  }

  /** @param {number} cells */
  function setDistance(cells) {
    distance = cells;
    write(distanceButton, t("bomberman.cells", { count: cells }));
    distanceButton.setAttribute("aria-label", `${t("bomberman.distance")}: ${distanceButton.textContent}`);
  }

  /** @param {Direction} direction */
  function throwBomb(direction) {
    steering.press(`${LAY}${distance}${direction}`);
    aim(false);
  }

  /**
   * Pointers act as they land, since a click comes late and never for a second finger.
   * @type {(act: () => void) => Attributes}
   */
  const byKeyboard = (act) => ({
    type: "button",
    onclick: (/** @type {PointerEvent} */ event) => event.detail === 0 && act(),
  });
  /** @type {(act: () => void) => Attributes} */
  const instant = (act) => ({
    ...byKeyboard(act),
    onpointerdown: (/** @type {PointerEvent} */ event) => event.button === 0 && act(),
  });

  /** @param {Direction | undefined} direction */
  function walk(direction) {
    pad.dataset.held = direction ?? "";
    if (direction) steering.hold("pad", direction);
    else steering.release("pad");
  }

  const pad = h(
    "div",
    {
      class: "pad",
      onpointerdown(/** @type {PointerEvent} */ event) {
        if (event.button) return;
        const direction = pointedAt(pad, event);
        if (direction && aiming) return throwBomb(direction);
        thumb = event.pointerId;
        pad.setPointerCapture(thumb);
        if (direction) walk(direction);
        else steering.press(IDLE);
      },
      onpointermove: (/** @type {PointerEvent} */ event) =>
        event.pointerId === thumb && walk(pointedAt(pad, event)),
      onlostpointercapture(/** @type {PointerEvent} */ event) {
        if (event.pointerId !== thumb || event.target !== pad) return;
        thumb = undefined;
        walk(undefined);
      },
    },
    DIRECTIONS.map((direction) =>
      h("button", {
        class: `arrow to-${direction}`,
        "aria-label": t(`bomberman.step.${direction}`),
        ...byKeyboard(() => (aiming ? throwBomb(direction) : steering.press(direction))),
      }),
    ),
    h("button", {
      class: "rest",
      "aria-label": t("bomberman.wait"),
      ...byKeyboard(() => steering.press(IDLE)),
    }),
  );
  const stock = h("span", { class: "stock" });
  const layButton = h(
    "button",
    { class: "lay", ...instant(() => steering.press(LAY)) },
    picture(toolkit, "bomb"),
    h("span", { class: "unseen" }, t("bomberman.lay")),
    stock,
  );
  const throwButton = h("button", { class: "throw", ...instant(() => aim(!aiming)) }, t("bomberman.throw"));
  const distanceButton = h(
    "button",
    instant(() => setDistance((distance % LONGEST_THROW) + 1)),
  );

  /** @type {(event: KeyboardEvent, target: Element) => (() => void) | undefined} */
  function actionFor({ code, shiftKey }, target) {
    const direction = KEYS[code];
    if (direction) return () => (aiming || shiftKey ? throwBomb(direction) : steering.hold(code, direction));
    const digit = /^Digit([1-9])$/.exec(code);
    if (digit) return () => setDistance(Number(digit[1]));
    if (code === "KeyX") return () => steering.press(IDLE);
    // Space still presses a button that has the focus.
    if (code === "KeyB" || (code === "Space" && !target.closest("button"))) return () => steering.press(LAY);
    return undefined;
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (!steering.active || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = !target.closest("input, textarea, select, dialog") && actionFor(event, target);
    if (!action) return;
    event.preventDefault();
    // The map takes the focus, or the next Space would press whichever button had it.
    arena.focus({ preventScroll: true });
    if (!event.repeat) action();
  }

  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", ({ code }) => steering.release(code), { signal });
  addEventListener("blur", () => steering.releaseAll(), { signal });

  /** @type {(keys: string[], what: string) => Child} */
  const hint = (keys, what) => [
    h(
      "dt",
      null,
      keys.map((key) => h("kbd", null, key)),
    ),
    h("dd", null, t(`bomberman.${what}`)),
  ];
  const element = h(
    "div",
    {
      class: "controls",
      role: "group",
      "aria-label": t("bomberman.controls"),
      hidden: true,
      oncontextmenu: (/** @type {Event} */ event) => event.preventDefault(), // a long press is a walk
      onmousedown: (/** @type {Event} */ event) => event.preventDefault(), // Space stays the bomb's key
    },
    pad,
    h("div", { class: "arms" }, layButton, throwButton, distanceButton),
    h(
      "dl",
      { class: "keys" },
      hint(["↑←↓→", "WASD"], "walk"),
      hint([t("bomberman.space")], "lay"),
      hint(["Shift", "→"], "throw"),
      hint(["1–9"], "distance"),
      hint(["X"], "wait"),
    ),
  );
  aim(false);
  setDistance(distance);

  return {
    element,
    /** @param {Frame<View>} frame */
    draw(frame) {
      const me = ownPlayer(frame);
      element.hidden = !me || Boolean(frame.result);
      element.classList.toggle("resting", Boolean(frame.paused));
      layButton.classList.toggle("empty", !me?.stock);
      write(stock, me?.stock ?? 0);
    },
    dispose: () => listening.abort(),
  };
}
