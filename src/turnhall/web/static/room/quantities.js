// Numbers and lengths of time, as the reader's language writes them.

import { language } from "../lib/words.js";

export const UNIT_SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400 };
/** @typedef {keyof typeof UNIT_SECONDS} Unit */

/** Below this, a time is written as a clock shows it. */
const LONG_SECONDS = 3 * UNIT_SECONDS.hour;

const numbers = new Intl.NumberFormat(language, { maximumFractionDigits: 6 });
/** @type {Partial<Record<Unit, Intl.NumberFormat>>} */
const formats = {};

/** @param {number} value */
export function numberText(value) {
  return numbers.format(value);
}

/** @param {Unit} unit */
function formatOf(unit) {
  formats[unit] ??= new Intl.NumberFormat(language, { style: "unit", unit, unitDisplay: "long" });
  return formats[unit];
}

/** The largest unit of which this is a whole number. @param {number} seconds @returns {Unit} */
export function unitOf(seconds) {
  const units = /** @type {Unit[]} */ (["day", "hour", "minute"]);
  return units.find((unit) => seconds > 0 && seconds % UNIT_SECONDS[unit] === 0) ?? "second";
}

/** A setting, such as "30 days" or "0.2 seconds". @param {number} seconds */
export function exactTime(seconds) {
  const unit = unitOf(seconds);
  return formatOf(unit).format(seconds / UNIT_SECONDS[unit]);
}

/** Time that is left: "0:42", "1:30:00", "5 hours 20 minutes" or "2 days 23 hours". @param {number} ms */
export function timeText(ms) {
  const seconds = Math.ceil(Math.max(ms, 0) / 1000);
  if (seconds < LONG_SECONDS) {
    const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
    const shown = parts[0] ? parts : parts.slice(1);
    return shown.map((part, index) => String(part).padStart(index ? 2 : 1, "0")).join(":");
  }
  /** @type {[Unit, Unit]} */
  const [large, small] = seconds < UNIT_SECONDS.day ? ["hour", "minute"] : ["day", "hour"];
  const rest = Math.floor((seconds % UNIT_SECONDS[large]) / UNIT_SECONDS[small]);
  const whole = formatOf(large).format(Math.floor(seconds / UNIT_SECONDS[large]));
  return rest ? `${whole} ${formatOf(small).format(rest)}` : whole;
}
