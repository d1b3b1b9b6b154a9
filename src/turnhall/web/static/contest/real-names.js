// An organiser sees who is behind each name. The server sends that to nobody else, and a projector never asks.

import { h } from "../lib/dom.js";
import { playersOf } from "./teams.js";

/** @param {{firstname: string, lastname: string}} person */
export function fullName({ firstname, lastname }) {
  return `${firstname} ${lastname}`.trim();
}

/** What a real name adds to the one that others see. @type {(name: string, real?: RealName) => string} */
export function realNameOf(name, real) {
  const parts = real ? [fullName(real), real.username] : [];
  return [...new Set(parts)].filter((part) => part && part !== name).join(", ");
}

/** The line beneath a name in a list or a table. @type {(real?: string) => Child} */
export function realNameLine(real) {
  return real && h("bdi", { class: "real-name" }, real);
}

/** @type {(people: Entrant[]) => (name: string) => string} */
function relabeller(people) {
  const labels = new Map(people.map(({ name, alias }) => [alias, name]));
  return (name) => labels.get(name) ?? name;
}

/** Adds the real name to each name on the scoreboard, so that every part of the page prints both. @type {(board: Scoreboard) => Scoreboard} */
export function withRealNames(board) {
  const label = (/** @type {Entrant} */ one) => {
    const reals = playersOf(one).map(({ id, name }) => realNameOf(name, board.real_names[id]));
    const real = reals.filter(Boolean).join(" + ");
    return real ? { ...one, name: `${one.name} (${real})`, alias: one.name, real } : one;
  };
  const [host, entrants] = [label(board.tournament.host), board.tournament.entrants.map(label)];
  const both = relabeller(entrants);
  return {
    ...board,
    tournament: { ...board.tournament, host, entrants },
    standings: board.standings.map((row) => ({ ...row, name: both(row.name) })),
    live: board.live.map((match) => ({ ...match, players: match.players.map(both) })),
    voided: board.voided.map((one) => ({
      ...one,
      players: one.players.map(both),
      waiting_for: one.waiting_for.map(both),
    })),
  };
}

/** @type {<Act extends {by: string, detail: string, about: string[]}>(acts: Act[], board: Scoreboard) => Act[]} */
export function actsWithRealNames(acts, { tournament }) {
  const both = relabeller([tournament.host, ...tournament.entrants]);
  return acts.map((act) => {
    const about = act.about.map(both);
    const detail = about.join(", ") + act.detail.slice(act.about.join(", ").length);
    return { ...act, by: both(act.by), about, detail };
  });
}
