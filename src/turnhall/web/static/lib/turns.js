// What one of the player's rooms wants of them now, in words, for pages that do not show its board.

import { describeGame } from "./games.js";
import { player } from "./player.js";
import { playerName, t } from "./words.js";

/**
 * `plays` is whether they have a part in a running match, and `awaited` whether the room waits for them.
 * @typedef {{room: Room, info?: GameInfo, title: string, text: string, plays: boolean, awaited: boolean}} Situation
 */

/** @type {(room: Room) => Promise<Situation>} */
async function situationIn(room) {
  // A room on hold may have no game to describe.
  const game = room.held
    ? undefined
    : await describeGame(room.game, room.match?.version).catch(() => undefined);
  const { info, title = room.game, module } = game ?? {};
  const update = player.updates.get(room.code);
  const said = (/** @type {string} */ text, plays = false, awaited = false) => {
    return { room, info, title, text, plays, awaited };
  };
  if (room.status === "held") return said(t("turn.held"));
  if (room.status !== "playing" && room.status !== "paused") {
    const awaited = room.waiting_for?.includes(player.me?.id ?? "");
    return said(t(awaited ? "turn.awaited" : "turn.between"), false, awaited);
  }
  if (update?.seat === undefined || update.out) return said(t("turn.running"));
  if (room.status === "paused") return said(t("paused"), true);
  if (module?.askedInSecret?.(update) ?? info?.secret_timing ?? true) return said(t("turn.running"), true);
  if (update.prompt) return said(t("turn.yours"), true, true);
  const other = room.match?.players[module?.turnOf?.(update.view) ?? -1];
  return said(other ? t("turn.of", { name: playerName(other) }) : t("turn.others"), true);
}

/**
 * Calls back now and after each change, with every room in which the player is a member.
 * @param {(situations: Situation[]) => void} show
 */
export function followSituations(show) {
  let latest = 0;
  const refresh = async () => {
    const turn = ++latest;
    const own = [...player.rooms.values()].filter(({ members }) =>
      members.some(({ id }) => id === player.me?.id),
    );
    const situations = await Promise.all(own.map(situationIn));
    if (turn === latest) show(situations);
  };
  player.listen(({ type }) => ["welcome", "room", "update", "left", "link"].includes(type) && refresh());
  refresh();
}
