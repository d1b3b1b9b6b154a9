// A finished match as a list of steps, and a table that shows them.

import { api } from "../lib/api.js";
import { recall } from "../lib/storage.js";
import { Table } from "./table.js";

/** @typedef {{update: Update, secrets: Json, notes: NonNullable<Frame["notes"]>, previous?: Step}} Step */

/** @typedef {{steps: Step[], problem?: string}} Loaded */

/** Turns a replay's frames, which may come a page at a time, into steps. */
export function collectSteps() {
  /** @type {Step[]} */
  const steps = [];
  /** @type {Step[]} */
  let gathered = [];

  /** A frame that other seats lack is told with the next one. @param {Step & {aside?: boolean}} frame */
  function addFrame(frame) {
    gathered.push(frame);
    if (frame.aside) return;
    steps.push({
      update: { ...frame.update, events: gathered.flatMap(({ update }) => update.events) },
      secrets: frame.secrets,
      notes: gathered.flatMap(({ notes }) => notes),
      previous: steps.at(-1),
    });
    gathered = [];
  }

  return { steps, addFrame };
}

/**
 * Returns with the first page. `steps` grows until `whole` is settled, and is as long for every seat.
 * @type {(match: string, seat: string) => Promise<{steps: Step[], whole: Promise<Loaded>}>}
 */
export async function beginSteps(match, seat) {
  const { steps, addFrame } = collectSteps();

  /** @param {number} start */
  async function addPage(start) {
    const path = `matches/${match}/replay?start=${start}${seat && `&seat=${seat}`}`;
    const page = await api(path, { token: recall("login") }); // An organiser sees what a gauntlet withholds.
    for (const frame of page.frames) addFrame(frame);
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

/** @type {(step: Step, animate: boolean, reveal: boolean) => Frame} */
function frameOf({ update, secrets, notes, previous }, animate, reveal) {
  const past = () => {
    const frames = [];
    for (let step = previous; step; step = step.previous) frames.push(frameOf(step, false, reveal));
    return frames.reverse();
  };
  const hindsight = { notes, past, secrets: reveal ? secrets : undefined };
  return { ...update, ...hindsight, prompt: undefined, animate };
}

/** @param {LoadedGame} game @param {Json} match */
export function createReplayTable(game, { players, setup, result }) {
  const idle = { move() {}, moveOptional() {}, isHost: () => false, extend() {} };
  const newTable = () =>
    new Table(game, { players, teams: result?.teams, options: setup.options, replay: true, ...idle });
  let current = newTable();
  /** @type {Step | undefined} */
  let shown;

  /** @type {(step: Step, animate: boolean, reveal: boolean) => number} Returns how long it should stay. */
  function draw(step, animate, reveal) {
    const frame = frameOf(step, animate, reveal);
    const earlier = current;
    // A board may add up the events that it is given, so after a jump a new one takes its place.
    if (shown && step.previous !== shown) current = newTable();
    shown = step;
    current.render(frame);
    if (current !== earlier) {
      earlier.element.replaceWith(current.element);
      earlier.dispose();
    }
    return Math.max(current.linger(frame), game.module.replayPace ?? 700);
  }

  const table = {
    get element() {
      return current.element;
    },
    dispose: () => current.dispose(),
  };
  return { table, draw };
}
