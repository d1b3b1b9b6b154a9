// Under the result of a tournament's match: what comes next, and the bracket or the standings.

import { api } from "../lib/api.js";
import { h, linkButton, loadStyle } from "../lib/dom.js";
import { complain } from "../lib/notices.js";
import { keepFresh } from "./parts.js";
import { reportOf } from "./reports.js";
import { createBracket } from "./results.js";
import { Series } from "./series.js";
import { createShortStandings, outlook } from "./standings.js";
import { createStepCard } from "./step-card.js";
import { t } from "./words.js";

await loadStyle("static/contest/results.css");

const POLL_SECONDS = 3;

/** @returns {TournamentPanel} */
function createWholeBracket() {
  const [bracket, pairings] = [createBracket(), reportOf("pairings")];
  return {
    element: bracket.element,
    async update(board) {
      /** @type {Pairing[]} */
      const rows = await pairings(board);
      bracket.update(
        rows.map((pairing) => new Series(pairing, board)),
        board,
      );
    },
  };
}

/** @type {(tournament: string, me: string) => HTMLElement} */
export function createNextStep(tournament, me) {
  const step = createStepCard(tournament, refresh);
  const winners = h("p", { class: "outlook" });
  const link = linkButton(t("to_tournament"), `t/${tournament}`);
  /** @type {TournamentPanel | undefined} */
  let overview;
  let asked = 0;

  async function refresh() {
    const turn = ++asked;
    /** @type {Scoreboard} */
    const board = { ...(await api(`tournaments/${tournament}`)), you: me };
    if (turn !== asked) return;
    if (!overview) {
      overview = board.tournament.format === "knockout" ? createWholeBracket() : createShortStandings();
      link.before(overview.element);
    }
    step.update(board);
    Object.assign(winners, { textContent: outlook(board), hidden: board.tournament.status !== "finished" });
    await overview.update(board);
  }

  // The room closes with its match, so a reload leads to the tournament.
  history.replaceState(history.state, "", `t/${tournament}`);
  keepFresh(refresh, POLL_SECONDS).catch(complain);
  return h("div", { class: "stack next-step" }, step.element, winners, link);
}
