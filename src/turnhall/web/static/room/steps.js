// A finished match as a list of steps, and a table that shows them.

import { api } from "../lib/api.js";
import { Table } from "./table.js";

/** @typedef {{update: Update, secrets: Json, notes: NonNullable<Frame["notes"]>}} Step */

/** @type {(match: string, seat: string) => Promise<{steps: Step[], problem?: string}>} */
export async function loadSteps(match, seat) {
  /** @type {Step[]} */
  let steps = [];
  for (let start = 0; ; ) {
    const page = await api(`matches/${match}/replay?start=${start}${seat && `&seat=${seat}`}`);
    steps = steps.concat(page.frames);
    if (page.next === undefined) return { steps, problem: page.problem };
    start = page.next;
  }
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
