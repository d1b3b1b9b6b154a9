// Who the reader is in a tournament, and how their acts reach the server.
// A browser can be logged in to an account and play as a guest. In a cup it is the one who plays that counts.

import { asAccount } from "../account/login.js";
import { player } from "../lib/player.js";
import { hasPlayer } from "./teams.js";

const OWN_ACTS = ["join", "leave"];
const READINESS = ["ready", "unready"];

/** @type {(tournament: Tournament, account: Account | null) => string | undefined} */
export function readerId({ guests }, account) {
  return guests ? player.me?.id : (account?.id ?? player.me?.id);
}

/** Whether the reader has entered, and has neither withdrawn nor been disqualified. @param {Scoreboard} board */
export function isEntered({ tournament, standings, you }) {
  const number = tournament.entrants.findIndex((one) => hasPlayer(one, you));
  return number >= 0 && !standings.some((row) => row.entrant === number && row.status);
}

/** @param {Tournament} tournament */
export function isOver({ status }) {
  return status === "finished" || status === "cancelled";
}

/** @type {(tournament: Tournament, account: Account | null, action: string, particulars?: object) => Promise<void>} */
export async function actOn({ id, guests }, account, action, particulars = {}) {
  if (READINESS.includes(action) || (guests && (OWN_ACTS.includes(action) || !account?.organiser))) {
    await player.online();
    const act = /** @type {import("../client/index.js").TournamentAction} */ (action);
    await player.ask("tournament", { tournament: id, action: act, particulars });
  } else {
    await asAccount(`tournaments/${id}/actions/${action}`, { body: particulars });
  }
}
