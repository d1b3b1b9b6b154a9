// Between matches: whom the room is waiting for, and the buttons that lead to the next match.
// The server decides both. This only puts `status`, `waiting_for`, `missing` and `can` on the screen.

import { button, h } from "../lib/dom.js";
import { listOf, t } from "../lib/words.js";

/** @type {(room: Room, me: Member | undefined, game: GameInfo) => Child} */
export function waitingNotice({ status, members, min_seats, waiting_for = [], missing = 0 }, me, game) {
  const awaited = members.filter(({ id }) => waiting_for.includes(id));
  const names = listOf(awaited.map(({ id, name }) => (id === me?.id ? `${name} (${t("you")})` : name)));
  const key = `room.status.${status === "needs_start" && !names ? "needs_organiser" : status}`;
  const text = t.has(key) && t(key, { names, count: missing });
  const forOptions = members.length < min_seats && members.length >= game.min_seats;
  const remedy = forOptions && ` ${t("room.options_need_more", { count: min_seats })}`;
  return text && h("p", { class: "muted small centre awaited", role: "status" }, text, remedy);
}

/**
 * Under a result, Start and Ready appear only for somebody from whom the room needs them.
 * @type {(room: Room, me: Member, inLobby: boolean, hasDraft: boolean, send: (type: Action, fields?: object) => void) => Child}
 */
export function nextMatchButtons(room, { id, can = [], ready, rematch }, inLobby, hasDraft, send) {
  const needed = room.waiting_for?.includes(id) && room.status;
  const lead = inLobby && room.status !== "needs_rematch";
  /** @type {(type: Action, label: string, primary: boolean, fields?: object) => HTMLElement} */
  const offer = (type, label, primary, fields) =>
    button(t(label), () => send(type, fields), {
      class: primary ? "primary" : null,
      "data-key": type,
      disabled: !can.includes(type) || (hasDraft && type !== "ready"),
    });
  // Whoever sets the options has a Start button, even while it is disabled, in place of Ready.
  const starts = can.includes("configure");
  return [
    (can.includes("rematch") || rematch) &&
      offer("rematch", "room.rematch", !lead && needed !== "needs_ready"),
    (inLobby ? starts : needed === "needs_start") && offer("start", "room.start", lead),
    (inLobby ? can.includes("ready") && !starts : needed === "needs_ready") &&
      offer("ready", ready ? "room.unready" : "room.ready", !ready && needed !== "needs_rematch", {
        ready: !ready,
      }),
  ];
}
