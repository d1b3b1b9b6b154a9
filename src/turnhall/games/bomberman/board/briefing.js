// The countdown before the first round, with what a newcomer must know by its end.

import { write } from "./pieces.js";
import { isCountingDown, ownPlayer } from "./view.js";

/** @import { View } from "./view.js" */

const TICK_MS = 100;

/** @param {BoardContext} context */
export function createBriefing({ h, t, options, replay }) {
  const seconds = h("strong", { class: "seconds" });
  const heading = h("b");
  const element = h(
    "div",
    { class: "briefing", hidden: true },
    seconds,
    h("p", null, heading, " ", t("bomberman.points")),
  );
  let timer = 0;

  /** @type {(frame: Frame<View>) => number} */
  function secondsLeft({ deadline = 0, wait, paused }) {
    if (replay) return options.countdown_seconds;
    return (paused ? (wait?.ms ?? 0) : deadline - performance.now()) / 1000;
  }

  /** @param {Frame<View>} frame */
  function draw(frame) {
    clearTimeout(timer);
    element.hidden = !isCountingDown(frame);
    if (element.hidden) return;
    const me = ownPlayer(frame);
    write(heading, t(me && !replay ? "bomberman.find_yourself" : "bomberman.get_ready"));
    write(seconds, Math.max(Math.ceil(secondsLeft(frame)), 1));
    if (!replay && !frame.paused) timer = setTimeout(() => draw(frame), TICK_MS);
  }

  return { element, draw, dispose: () => clearTimeout(timer) };
}
