// A result in words: who won, alone or as a team, and why a match was not played out.

import { language, listOf, playerName, t } from "../lib/words.js";
import { numberText } from "./quantities.js";

/** Whether all played together, so that only the score tells how well. @param {{teams?: number[]}} result */
export function isCooperative({ teams }) {
  return Boolean(teams?.every((team) => team === 0));
}

/** Whether the seat came first and ahead of a rival, as `Result.won` has it. @type {(result: Result, seat: number) => boolean} */
function hasWon({ ranks, teams }, seat) {
  return (
    ranks[seat] === 1 && ranks.some((rank, other) => rank > 1 && (!teams || teams[other] !== teams[seat]))
  );
}

/** What is said to everybody of a match that has no winner. @param {Result} result */
function withoutWinner(result) {
  const { ranks, scores, ending } = result;
  if (ending === "aborted") return t("result.aborted");
  if (isCooperative(result)) {
    const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
    return t("result.shared", { score: numberText(mean) });
  }
  if (ranks.length === 1) return t("result.over");
  return ranks.some((_, seat) => hasWon(result, seat)) ? undefined : t("result.draw");
}

/** @type {(result: Result, players: Identity[], seat?: number) => string} */
export function headlineOf(result, players, seat) {
  const winners = players.filter((_, other) => hasWon(result, other)).map(playerName);
  const own =
    seat !== undefined && hasWon(result, seat) && (result.teams ? "result.team_wins" : "result.you_win");
  return withoutWinner(result) ?? t(own || "result.wins", { names: listOf(winners), count: winners.length });
}

/** For the list of a player's finished matches. @type {(result: Result, seat: number) => string} */
export function ownOutcome(result, seat) {
  const { ranks, teams } = result;
  const [won, lost] = teams ? ["yours.team_won", "yours.team_lost"] : ["yours.won", "yours.lost"];
  const key = hasWon(result, seat) ? won : teams || ranks.length === 2 ? lost : "yours.rank";
  return withoutWinner(result) ?? t(key, { rank: ranks[seat] ?? 0, seats: ranks.length });
}

/** Why a match was not played out. @type {(result: Result, players: Identity[], departure?: string) => string | undefined} */
export function endingOf({ ending, reason, ranks }, players, departure) {
  if (reason) return t.sentence(reason) ?? (language === "en" ? reason : undefined);
  // Whoever leaves is last. At a larger table, that may be somebody who left before.
  const resigner = ending === "resigned" && players.length === 2 && players[ranks.indexOf(2)];
  if (resigner) return departure ?? t("result.resigned_by", { name: playerName(resigner) });
  return departure ?? (ending && t(`result.${ending}`));
}
