// A finished match as a list of steps, and a table that shows them.

import { api } from "../lib/api.js";
import { Table } from "./table.js";

/** @typedef {{update: Update, secrets: Json, notes: NonNullable<Frame["notes"]>}} Step */

/** @typedef {{steps: Step[], problem?: string}} Loaded */

/**
 * Returns with the first page. `steps` grows until `whole` is settled.
 * @type {(match: string, seat: string) => Promise<{steps: Step[], whole: Promise<Loaded>}>}
 */
export async function beginSteps(match, seat) {
  /** @type {Step[]} */
  const steps = [];

  /** @param {number} start */
  async function addPage(start) {
    const page = await api(`matches/${match}/replay?start=${start}${seat && `&seat=${seat}`}`);
    for (const frame of page.frames) steps.push(frame);
    return page;
  }

  /** @type {(page: Json) => Promise<Loaded>} */
  async function addRest({ next, problem }) {
    return next === undefined ? { steps, problem } : addRest(await addPage(next));
  }

  return { steps, whole: addRest(await addPage(0)) };
}

/** @type {(match: string, seat: string) => Promise<Loaded>} */
export async function loadSteps(match, seat) {
  return (await beginSteps(match, seat)).whole;
}

/** @param {LoadedGame} game @param {Json} match */
export function createReplayTable(game, { players, setup }) {
  const idle = { move() {}, isHost: () => false, extend() {} };
  const table = new Table(game, { players, options: setup.options, replay: true, ...idle });
  /** @type {(step: Step, animate: boolean, reveal: boolean) => number} Returns how long it should stay. */
  const draw = ({ update, secrets, notes }, animate, reveal) => {
    const shown = { notes, secrets: reveal ? secrets : undefined };
    const frame = { ...update, ...shown, prompt: undefined, animate, events: animate ? update.events : [] };
    table.render(frame);
    return Math.max(table.linger(frame), game.module.replayPace ?? 700);
  };
  return { table, draw };
}
