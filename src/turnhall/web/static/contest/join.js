// Entering a cup, for which a name is enough.

import { field, h } from "../lib/dom.js";
import { chooseName, nameInput } from "../lib/identity.js";
import { player } from "../lib/player.js";
import { actOn } from "./acting.js";
import { requestForm } from "./forms.js";
import { hasPlayer } from "./teams.js";
import { t } from "./words.js";

/** @type {(tournament: Tournament, refresh: () => Promise<void>) => TournamentPanel} */
export function createJoinCard(tournament, refresh) {
  const name = nameInput();
  const join = async () => {
    chooseName(name.value.trim());
    await actOn(tournament, null, "join");
    await refresh();
  };
  const element = requestForm(
    join,
    field(t("your_name"), name),
    h("button", { class: "primary" }, t("join")),
  );
  element.classList.add("card", "join-card");
  return {
    element,
    update({ tournament: { status, open, entrants }, you }) {
      const mayBeIn = you ? entrants.some((one) => hasPlayer(one, you)) : player.state === "connecting";
      const isAsking = element.contains(document.activeElement) && !you;
      element.hidden = status !== "waiting" || !open || (mayBeIn && !isAsking);
    },
  };
}
