// Between matches: whom the room is waiting for, and the buttons that lead to the next match.
// The server decides both. This only puts `status`, `waiting_for`, `missing` and `can` on the screen.

import { button, h } from "../lib/dom.js";
import { listOf, t } from "../lib/words.js";

/** @type {(room: Room, me: Member | undefined, game: GameInfo, inLobby: boolean) => Child} */
export function waitingNotice(
  { status, members, min_seats, waiting_for = [], missing = 0 },
  me,
  game,
  inLobby,
) {
  const others = members.filter(({ id }) => waiting_for.includes(id) && id !== me?.id);
  const names = listOf(others.map(({ name }) => name));
  const key = `room.status.${status === "needs_start" && !waiting_for.length ? "needs_organiser" : status}`;
  // The reader is spoken to, and not named.
  const ownKey = `room.you.${status === "needs_start" && !inLobby ? "may_rematch" : status}`;
  const own = me && waiting_for.includes(me.id) && t.has(ownKey) && t(ownKey);
  const general = (names || !own) && t.has(key) && t(key, { names, count: missing });
  const text = [own, general].filter(Boolean).join(" ");
  const forOptions = members.length < min_seats && members.length >= game.min_seats;
  const remedy = forOptions && ` ${t("room.options_need_more", { count: min_seats })}`;
  return text && h("p", { class: "muted small centre awaited", role: "status" }, text, remedy);
}

/**
 * Under a result, Ready appears only for somebody from whom the room needs it, and Start only in place of Rematch.
 * @type {(room: Room, me: Member, inLobby: boolean, hasDraft: boolean, send: (type: RequestType & Action, fields?: object) => void) => Child}
 */
export function nextMatchButtons(room, { id, can = [], ready, rematch }, inLobby, hasDraft, send) {
  const needed = room.waiting_for?.includes(id) && room.status;
  const lead = inLobby && room.status !== "needs_rematch";
  /** @type {(type: RequestType & Action, label: string, primary: boolean, fields?: object) => HTMLElement} */
  const offer = (type, label, primary, fields) =>
    button(t(label), () => send(type, fields), {
      class: primary ? "primary" : null,
      "data-key": type,
      disabled: !can.includes(type) || (hasDraft && type !== "ready"),
    });
  // Whoever sets the options has a Start button, even while it is disabled, in place of Ready.
  const starts = can.includes("configure");
  const hasRematch = can.includes("rematch") || rematch;
  return [
    hasRematch && offer("rematch", "room.rematch", !lead && needed !== "needs_ready"),
    (inLobby ? starts : needed === "needs_start" && !hasRematch) && offer("start", "room.start", lead),
    (inLobby ? can.includes("ready") && !starts : needed === "needs_ready") &&
      offer("ready", ready ? "room.unready" : "room.ready", !ready && needed !== "needs_rematch", {
        ready: !ready,
      }),
  ];
}
