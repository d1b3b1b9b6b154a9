// The dialog that ends a night step. It covers only the table, so that the night order, the small print,
// one's card and the host's tools stay in reach.

/** @import { View } from "./types" */

import { calledName } from "./wording.js";

/** @param {BoardContext} context */
export function createStepDialog({ h, t, move }) {
  const closed = h("strong");
  const goOn = h(
    "button",
    { type: "button", class: "primary", onclick: () => move([]) },
    t("werewolf.go_on"),
  );
  const element = h("dialog", { class: "ww-closing", "aria-label": t("werewolf.action_over") }, closed, goOn);
  return {
    element,
    goOn,
    /** @type {(frame: Frame<View>) => boolean} Returns whether it has opened or closed. */
    draw({ view, prompt }) {
      const [wasOpen, wanted] = [element.open, view.phase === "confirm" && Boolean(prompt)];
      closed.textContent = wanted ? t("werewolf.closed", { role: calledName(t, view) }) : "";
      element.open = wanted;
      return wanted !== wasOpen;
    },
  };
}
