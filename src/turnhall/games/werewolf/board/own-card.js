// A player's card and notes. They are in the page only while the button is held.

/** @import { View } from "./types" */

import { cardFace } from "./card-face.js";
import { emblem } from "./emblems.js";

/** @param {BoardContext} context */
export function createOwnCard(context) {
  const { h, t, fill } = context;
  const sheet = h("div", { class: "ww-secret", "aria-live": "polite" });
  /** @type {Frame<View> | undefined} */
  let frame;
  let held = false;

  /** @param {boolean} down */
  function hold(down) {
    held = down;
    if (held) button.classList.add("ww-tried");
    button.setAttribute("aria-pressed", String(held));
    fill(sheet, held && frame?.seat !== undefined && cardFace(context, frame.view, frame.seat));
  }
  const release = () => hold(false);

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    if (!event.repeat) hold(event.type === "keydown");
  }

  const button = h(
    "button",
    {
      type: "button",
      class: "ww-hold",
      "aria-pressed": false,
      onpointerdown: (/** @type {PointerEvent} */ event) => {
        button.setPointerCapture(event.pointerId);
        hold(true);
      },
      onpointerup: release,
      onpointercancel: release,
      onblur: release,
      onkeydown: onKey,
      onkeyup: onKey,
      // A screen reader or a voice cannot hold. Their click comes with no press, and toggles.
      onclick: (/** @type {MouseEvent} */ event) => event.detail === 0 && hold(!held),
      oncontextmenu: (/** @type {Event} */ event) => event.preventDefault(),
    },
    emblem(context, "moon"),
    t("werewolf.hold"),
  );
  document.addEventListener("visibilitychange", release);

  return {
    button,
    sheet,
    isHeld: () => held,
    /** @param {Frame<View>} next */
    draw(next) {
      frame = next;
      button.hidden = !frame.view.dealt || Boolean(frame.view.reveal);
      hold(held && !button.hidden);
    },
    dispose: () => document.removeEventListener("visibilitychange", release),
  };
}
