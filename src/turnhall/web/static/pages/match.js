// /m/MATCH: a running match is watched, and a finished one replayed.

import { Refused } from "../client/refused.js";
import { api } from "../lib/api.js";
import { button, fill, h, linkButton, loadStyle } from "../lib/dom.js";
import { gameHeading, loadGame } from "../lib/games.js";
import { deadEnd, main, openDialog } from "../lib/notices.js";
import { shareBox } from "../lib/share.js";
import { recall } from "../lib/storage.js";
import { dateOf, listOf, loadWords, pageWords, playerName, translator } from "../lib/words.js";
import { createReplayPlayer } from "../room/replay-player.js";
import { beginSteps, loadSteps } from "../room/steps.js";
import { resultSummary } from "../room/table.js";
import { RoomPage } from "./room.js";

const t = translator({ ...pageWords, ...(await loadWords("static/words/replay")) });

/** @type {(match: Json) => string[]} */
const namesIn = ({ players }) => players.map(playerName);

/** A hand-in's match names the versions that played. @type {(match: Json) => string[]} */
function namesWithVersions(match) {
  return namesIn(match).map((name, seat) => {
    const version = match.versions?.[seat];
    return version
      ? t("replay.version", { name, number: version.number, hash: version.sha256.slice(0, 8) })
      : name;
  });
}

/** @type {(match: Json) => HTMLElement} */
function waysOn({ id, tournament }) {
  return h(
    "div",
    { class: "row replay-links" },
    tournament && linkButton(t("replay.to_tournament"), `t/${tournament}`),
    button(t("share"), () => openDialog(t("share"), shareBox(`m/${id}`))),
  );
}

/** @type {(match: Json, problem: string) => HTMLElement} */
function withoutBoard(match, problem) {
  const names = namesIn(match);
  const lines = match.log.map((/** @type {Json} */ entry) =>
    h("li", null, [names[entry.seat], entry.type, JSON.stringify(entry.move)].filter(Boolean).join(" ")),
  );
  const why = h("p", { class: "problem" }, `${t("replay.no_board")} (${problem})`);
  return h(
    "section",
    { class: "card result stack" },
    resultSummary(match.result, match.players),
    why,
    h("ol", { class: "small" }, lines),
  );
}

/** @param {string} id */
export async function show(id) {
  const state = await api(`matches/${id}/state`).catch((error) => {
    if (error instanceof Refused && error.code === "http_404") return deadEnd(t("replay.unknown"));
    if (error instanceof Refused && error.code === "http_410") return deadEnd(t("replay.pruned"));
    throw error;
  });
  if (!state) return;
  if (state.room) {
    new RoomPage(state.room, { watching: true }).connect();
    return;
  }
  const [match, { steps, whole }] = await Promise.all([
    api(`matches/${id}`, { token: recall("login") }),
    beginSteps(id, ""),
    loadStyle("static/styles/replay.css"),
  ]);
  const game = steps.length ? await loadGame(match.game, match.setup.version) : undefined;
  const seenBy = async (/** @type {string} */ seat) => (await loadSteps(id, seat)).steps;
  const title = game?.title ?? match.game;
  const names = listOf(namesWithVersions(match));
  document.title = `${title} · ${t("replay")}`;
  fill(
    main,
    h("div", { class: "room-heading" }, gameHeading(game, title, `${names} · ${dateOf(match.ended)}`)),
    game ? createReplayPlayer(game, match, { steps, whole, seenBy }, waysOn(match)).element : waysOn(match),
  );
  const { problem } = await whole;
  if (problem) main.append(withoutBoard(match, problem));
}
