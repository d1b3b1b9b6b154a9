// The time that is left for the viewer's move, or until the game goes on by itself.

import { h, write } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { timeText } from "./quantities.js";

export const URGENT_SECONDS = 10;
/** The bar shrinks in this many steps, so that a long turn costs a phone few frames. */
const BAR_STEPS = 200;

/** The move's own time runs out first, and then the bank beside it. The bar stands for both. */
export function createCountdown() {
  const bar = h("div", { class: "bar" });
  const digits = h("span", { role: "timer", "aria-label": t("time_left") });
  const bank = h("span", { class: "bank", hidden: true });
  const element = h("div", { class: "countdown idle" }, h("div", { class: "track" }, bar), digits, bank);
  let deadline = 0;
  let bankMs = 0;
  let span = 1;
  let paused = false;
  const tick = () => {
    const left = Math.max(deadline - performance.now(), 0);
    const seconds = Math.ceil(left / 1000);
    write(digits, paused ? t("paused") : timeText(Math.max(left - bankMs, 0)));
    if (bankMs) write(bank, t("time_bank", { time: timeText(Math.min(left, bankMs)) }));
    if (!paused) bar.style.setProperty("scale", `${Math.ceil((left / span) * BAR_STEPS) / BAR_STEPS} 1`);
    element.classList.toggle("urgent", !paused && seconds <= URGENT_SECONDS && span > 3000 * URGENT_SECONDS);
  };
  const timer = setInterval(tick, 100);
  return {
    element,
    /** @param {Frame} frame */
    set(frame) {
      const next = frame.deadline ?? 0;
      if (Math.abs(next - deadline) > 500) span = Math.max(next - performance.now(), 1);
      [deadline, paused] = [next, Boolean(frame.paused)];
      bankMs = frame.bankMs ?? 0;
      bank.hidden = !bankMs;
      element.classList.toggle("idle", !frame.deadline && !paused);
      tick();
    },
    dispose: () => clearInterval(timer),
  };
}
