import { avatar, button, h } from "../lib/dom.js";
import { playerName, t } from "../lib/words.js";
import { teamName } from "./seat-strip.js";

/** Without a player and a team, partners rotate again. @typedef {(request?: {player: string, team: number}) => void} SetTeam */

/** A member's team in the next match, which the host may change. @type {(room: Room, member: Member, setTeam?: SetTeam) => Child} */
function teamOf({ team_sizes = [] }, member, setTeam) {
  if (member.team === undefined) return;
  if (!setTeam) return h("span", { class: "tag team" }, teamName(member.team));
  const attributes = {
    "aria-label": t("team.of", { name: playerName(member) }),
    "data-key": `team ${member.id}`,
    onchange: () => setTeam({ player: member.id, team: select.selectedIndex }),
  };
  const select = h(
    "select",
    attributes,
    team_sizes.map((_, team) => h("option", { selected: team === member.team }, teamName(team))),
  );
  return select;
}

/** Whether partners stay together. @type {(room: Room, setTeam?: SetTeam) => Child} */
export function teamsNotice({ team_sizes, fixed_teams }, setTeam) {
  if (!team_sizes?.length) return;
  const text = h("p", { class: "muted small" }, t(fixed_teams ? "team.fixed" : "team.rotating"));
  return h(
    "div",
    { class: "row teams-notice" },
    text,
    fixed_teams && setTeam && button(t("team.rotate"), () => setTeam()),
  );
}

/** @type {(room: Room, me: string, showReady: boolean, kick?: (member: Member) => void, setTeam?: SetTeam) => HTMLElement} */
export function memberList(room, me, showReady, kick, setTeam) {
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
        showReady && teamOf(room, member, setTeam),
      ),
      showReady && !isHost && readiness,
      kick && member.id !== me && button("✕", () => kick(member), removal),
    );
  };
  return h("ul", { class: "list members" }, room.members.map(row));
}
