// A tournament's longer reports, fetched again only when its scoreboard shows that they may have changed.

import { api } from "../lib/api.js";

/** @type {(board: Scoreboard) => unknown} */
const resultMarks = ({ tournament, standings, rounds_drawn }) => [tournament, standings, rounds_drawn];

/** @type {(report: string, marks?: typeof resultMarks) => (board: Scoreboard) => Promise<Json>} */
export function reportOf(report, marks = resultMarks) {
  let known = "";
  /** @type {Promise<Json>} */
  let answer;
  return (board) => {
    const now = JSON.stringify(marks(board));
    if (now !== known) {
      known = now;
      answer = api(`tournaments/${board.tournament.id}/${report}`);
      answer.catch(() => {
        known = "";
      });
    }
    return answer;
  };
}
