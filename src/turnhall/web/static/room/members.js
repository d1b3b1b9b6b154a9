import { avatar, button, h } from "../lib/dom.js";
import { playerName, t } from "../lib/words.js";

/** @type {(room: Room, me: string, showReady: boolean, kick?: (member: Member) => void) => HTMLElement} */
export function memberList(room, me, showReady, kick) {
  const row = (/** @type {Member} */ member, /** @type {number} */ index) => {
    const seat = showReady ? -1 : (room.match?.players.findIndex((player) => player.id === member.id) ?? -1);
    const isHost = room.hosted && member.id === room.host;
    const tags = [
      member.id === me && t("you"),
      isHost && t("room.host"),
      !member.connected && t("room.away"),
    ];
    const readiness = h(
      "span",
      { class: member.ready ? "tag good" : "tag" },
      member.ready ? `✓ ${t("room.is_ready")}` : t("room.not_ready"),
    );
    const removal = {
      class: "quiet icon",
      "aria-label": `${t("room.kick")}: ${playerName(member)}`,
      "data-key": member.id,
    };
    return h(
      "li",
      null,
      avatar(playerName(member), seat < 0 ? index : seat),
      h(
        "div",
        { class: "grow" },
        h("bdi", null, playerName(member)),
        " ",
        h("span", { class: "muted small" }, tags.filter(Boolean).join(" · ")),
      ),
      showReady && !isHost && readiness,
      kick && member.id !== me && button("✕", () => kick(member), removal),
    );
  };
  return h("ul", { class: "list members" }, room.members.map(row));
}
