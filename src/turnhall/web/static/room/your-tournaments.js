// The unfinished tournaments that the player is in or hosts. A private one is listed nowhere else.

import { fill, h, linkButton } from "../lib/dom.js";
import { gameRow } from "../lib/games.js";
import { nextSteps, onNextSteps, stepText } from "../lib/next-steps.js";
import { t } from "../lib/words.js";

/** @param {NextStep} step */
function isCurrent({ status, stage, hosting }) {
  return status !== "finished" && status !== "cancelled" && (stage !== "not_entered" || hosting);
}

/** @param {{info: GameInfo, title: string}[]} games */
export function createYourTournaments(games) {
  const list = h("ul", { class: "list your-tournaments" });
  const row = (/** @type {NextStep} */ step) =>
    gameRow(
      games.find(({ info }) => info.name === step.game)?.info,
      step.name,
      [stepText(step)],
      linkButton(t("yours.open"), `t/${step.tournament}`, step.stage === "needs_ready"),
    );
  const draw = () => fill(list, [...nextSteps.values()].filter(isCurrent).map(row));
  onNextSteps(draw);
  draw();
  return list;
}
