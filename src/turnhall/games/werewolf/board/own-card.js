// A player's card and notes. They are in the page only while the button is held.

/** @import { View } from "./types" */

import { emblem } from "./emblems.js";
import { aboutPlaces, describe } from "./story.js";

/** @param {BoardContext} context */
export function createOwnCard(context) {
  const { h, t, fill } = context;
  const sheet = h("div", { class: "ww-secret", "aria-live": "polite" });
  /** @type {View | undefined} */
  let view;
  let held = false;

  /** @type {(view: View) => Child[]} */
  function contents({ dealt, actions, vote, shot }) {
    const notes = actions.map((action) =>
      h("li", null, h("b", null, action.step), describe(context, action)),
    );
    return [
      h(
        "div",
        { class: "ww-dealt" },
        emblem(context, dealt ?? ""),
        h(
          "div",
          null,
          h("p", { class: "muted small" }, t("werewolf.dealt")),
          h("strong", null, t(`werewolf.role.${dealt}`)),
        ),
      ),
      h("p", null, t(`werewolf.does.${dealt}`)),
      h("p", { class: "ww-caption" }, t("werewolf.notes")),
      notes.length ? h("ol", { class: "ww-notes" }, notes) : h("p", null, t("werewolf.no_notes")),
      vote !== null && h("p", null, aboutPlaces(context, "werewolf.voted", { place: vote })),
      shot !== null && h("p", null, aboutPlaces(context, "werewolf.shot", { place: shot })),
      h("p", { class: "muted small" }, t("werewolf.may_have_moved")),
    ];
  }

  /** @param {boolean} down */
  function hold(down) {
    held = down;
    button.setAttribute("aria-pressed", String(held));
    fill(sheet, held && view?.dealt && contents(view));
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
    /** @param {View} next */
    draw(next) {
      view = next;
      button.hidden = !view.dealt || Boolean(view.reveal);
      hold(held && !button.hidden);
    },
    dispose: () => document.removeEventListener("visibilitychange", release),
  };
}
