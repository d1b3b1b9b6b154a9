// One match of a report: its replay, and what its bots printed.

import { card } from "../contest/parts.js";
import { h, linkButton } from "../lib/dom.js";
import { gameHeading } from "../lib/games.js";
import { problemLine } from "../lib/notices.js";
import { listOf } from "../lib/words.js";
import { createReplayPlayer } from "../room/replay-player.js";
import { collectSteps } from "../room/steps.js";
import { resultSummary } from "../room/table.js";
import { t } from "./words.js";

/**
 * A match that did not fit into the report is a script beside it, since a file may not fetch another.
 * @type {(id: string) => Promise<string | undefined>}
 */
async function packedText(id) {
  const inside = document.getElementById(`match-${id}`);
  if (inside) return inside.textContent ?? undefined;
  const script = h("script", { src: `replays/${id}.js` });
  await new Promise((settled) => {
    script.onload = script.onerror = settled;
    document.head.append(script);
  });
  script.remove();
  return script.dataset.match;
}

/** @type {(text: string) => Promise<PackedMatch>} */
async function unpack(text) {
  const packed = await (await fetch(`data:;base64,${text}`)).blob();
  return new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @type {(match: PackedMatch, seat: string) => import("../room/steps.js").Step[]} */
function stepsOf({ replays }, seat) {
  const { steps, addFrame } = collectSteps();
  for (const frame of replays[seat]?.frames ?? []) addFrame(frame);
  return steps;
}

/** @param {PackedMatch} match */
function outputsOf({ players, outputs }) {
  return players.map(({ name }, seat) => {
    const text = h("pre", { class: "output", tabindex: 0 }, outputs[seat]);
    return Boolean(outputs[seat]) && card(t("report.output", { name }), text);
  });
}

/** @type {(game: LoadedGame, id: string) => Promise<{parts: Child, dispose(): void}>} */
export async function createMatchPage(game, id) {
  const back = h("div", { class: "row replay-links" }, linkButton(t("replay.to_tournament"), "#"));
  const refusal = (/** @type {string} */ why) => ({ parts: [problemLine(why), back], dispose() {} });
  if (!("DecompressionStream" in window)) return refusal(t("report.old_browser"));
  const text = await packedText(id);
  if (!text) return refusal(t("report.no_replay", { command: `turnhall replay matches/${id}.json` }));

  const match = await unpack(text);
  const [steps, problem] = [stepsOf(match, ""), match.replays[""]?.problem];
  const seenBy = match.replays[0] && (async (/** @type {string} */ seat) => stepsOf(match, seat));
  const player = steps.length ? createReplayPlayer(game, match, { steps, seenBy }, back) : undefined;
  const names = listOf(match.players.map(({ name }) => name));
  const parts = [
    h("div", { class: "room-heading" }, gameHeading(game, game.title, `${names} · ${id}`)),
    player?.element ?? back,
    problem &&
      h(
        "section",
        { class: "card result stack" },
        resultSummary(match.result, match.players),
        problemLine(problem),
      ),
    outputsOf(match),
  ];
  return { parts, dispose: () => player?.dispose() };
}
