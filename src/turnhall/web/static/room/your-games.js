// "Your games" on the front page: every room that the player is in, and the matches that they have finished.

import { api } from "../lib/api.js";
import { button, fill, h, linkButton } from "../lib/dom.js";
import { gameRow } from "../lib/games.js";
import { complain, confirmThen } from "../lib/notices.js";
import { player } from "../lib/player.js";
import { recall } from "../lib/storage.js";
import { followSituations } from "../lib/turns.js";
import { dateOf, listOf, playerName, t } from "../lib/words.js";
import { ownOutcome } from "./outcome.js";
import { timeText } from "./quantities.js";
import { createYourTournaments } from "./your-tournaments.js";

const FIRST_MATCHES = 5;
const MORE_MATCHES = 20;

/** @typedef {{id: string, game: string, players: Identity[], ended: number, result: Result, seat: number, tournament?: string}} Summary */

/** @typedef {import("../lib/turns.js").Situation} Situation */

/** When the player's turn runs out, if the page may say that it is theirs. @param {Situation} situation */
function deadlineOf({ room, plays, awaited }) {
  const update = player.updates.get(room.code);
  return plays && awaited && update?.prompt ? update.receivedAt + update.prompt.ms : undefined;
}

/** The turn that runs out first is at the top. @type {(one: Situation, other: Situation) => number} */
function byUrgency(one, other) {
  return (deadlineOf(one) ?? Number.MAX_VALUE) - (deadlineOf(other) ?? Number.MAX_VALUE);
}

/** @type {(situation: Situation, timeLeft?: HTMLElement) => HTMLElement} */
function roomRow({ room, info, title, text, plays, awaited }, timeLeft) {
  const others = room.members.filter(({ id }) => id !== player.me?.id).map(playerName);
  const leave = () => player.send("leave", { code: room.code });
  const askFirst = () => confirmThen(t("room.resign_sure"), t("room.leave"), leave);
  const quit = {
    class: "quiet icon",
    "aria-label": `${t("room.leave")}: ${room.code}`,
    "data-key": room.code,
  };
  const row = gameRow(
    info,
    text,
    [title, room.code, listOf(others)],
    linkButton(t("yours.open"), `r/${room.code}`, awaited),
    room.status !== "held" && button("✕", plays ? askFirst : leave, quit),
  );
  row.querySelector("strong")?.after(timeLeft ?? "");
  return row;
}

/** @type {(match: Summary, game?: {info: GameInfo, title: string}) => HTMLElement} */
function matchRow({ id, game: name, players, ended, result, seat, tournament }, game) {
  const others = players.filter((_, other) => other !== seat).map(playerName);
  const how = result.ending === "resigned" && t("yours.resigned");
  return gameRow(
    game?.info,
    ownOutcome(result, seat),
    [game?.title ?? name, how, tournament && t("yours.tournament"), listOf(others), dateOf(ended)],
    linkButton(t("replay"), `m/${id}`),
  );
}

/** Somebody who is logged in may also have played here as a guest, so there can be two lists to merge. */
class OwnMatches {
  /** @type {Summary[]} */
  found = [];
  /** @type {Map<string, string | undefined>} For each token, the oldest match loaded, until there are no more. */
  #oldest = new Map();

  constructor() {
    for (const token of [recall("token"), recall("login")]) if (token) this.#oldest.set(token, undefined);
  }

  /** After this, the latest `count` matches are known, and one more if there is one. @param {number} count */
  async load(count) {
    for (const [token, before] of this.#oldest) {
      const query = new URLSearchParams({ limit: String(count + 1), ...(before && { before }) });
      /** @type {Summary[]} */
      const page = await api(`me/matches?${query}`, { token }).catch((error) => {
        if (error.code === "offline") throw error;
        return []; // The token has expired, or is the operator's.
      });
      this.found.push(...page.filter(({ id }) => !this.found.some((known) => known.id === id)));
      if (page.length > count) this.#oldest.set(token, page.at(-1)?.id);
      else this.#oldest.delete(token);
    }
    this.found.sort((a, b) => b.ended - a.ended);
  }
}

/** It is hidden while there is nothing to list. @param {{info: GameInfo, title: string}[]} games */
export function createYourGames(games) {
  const [rooms, finished] = [h("ul", { class: "list" }), h("ul", { class: "list" })];
  const more = button(t("yours.more"), () => showMatches(MORE_MATCHES).catch(complain), { hidden: true });
  const element = h(
    "section",
    { class: "card stack your-games" },
    h("h2", null, t("yours")),
    rooms,
    createYourTournaments(games),
    finished,
    more,
  );
  let matches = new OwnMatches();
  let count = 0;

  /** @param {number} further */
  async function showMatches(further) {
    const loading = matches;
    await loading.load(further);
    if (loading !== matches) return;
    count += further;
    const row = (/** @type {Summary} */ match) =>
      matchRow(
        match,
        games.find(({ info }) => info.name === match.game),
      );
    fill(finished, matches.found.slice(0, count).map(row));
    more.hidden = matches.found.length <= count;
  }

  let drawn = "";
  /** @type {Situation[]} */
  let situations = [];
  /** @type {HTMLElement[]} */
  let timesLeft = [];
  function showTimesLeft() {
    for (const [index, deadline] of situations.map(deadlineOf).entries()) {
      const text = deadline ? t("yours.time_left", { time: timeText(deadline - performance.now()) }) : "";
      timesLeft[index]?.replaceChildren(text);
    }
  }
  setInterval(showTimesLeft, 1000);
  followSituations((latest) => {
    situations = [...latest].sort(byUrgency);
    // A fast game has many updates a second, and a redraw would take a button from under the finger.
    const facts = JSON.stringify(situations.map(({ room, text }) => [room.code, room.members, text]));
    if (facts !== drawn) {
      timesLeft = situations.map(() => h("p", { class: "small time-left" }));
      fill(
        rooms,
        situations.map((one, index) => roomRow(one, timesLeft[index])),
      );
    }
    drawn = facts;
    showTimesLeft();
  });
  player.listen(({ type, result }) => {
    if (type !== "left" && !result) return;
    [matches, count] = [new OwnMatches(), 0];
    showMatches(FIRST_MATCHES).catch(complain);
  });
  showMatches(FIRST_MATCHES).catch(complain);
  return element;
}
