// What comes next for the reader in a tournament, with the button that leads there.

import { button, h, linkButton, loadStyle } from "../lib/dom.js";
import { nextSteps, onNextSteps, showsNextStep, stepText } from "../lib/next-steps.js";
import { listOf } from "../lib/words.js";
import { actOn, isOver } from "./acting.js";
import { report } from "./forms.js";
import { drawer, hint } from "./parts.js";
import { hasPlayer, playersOf } from "./teams.js";
import { t } from "./words.js";

await loadStyle("static/contest/step-card.css");

const WAITS_FOR_OTHERS = ["needs_opponents", "needs_round", "done", "not_entered"];

/** The server sends no step for a tournament that was over before this page opened. @param {Scoreboard} board */
function lastWord({ tournament: { status, entrants, winners = [] }, standings, you = "" }) {
  const own = standings.find(({ entrant }) => hasPlayer(entrants[entrant], you));
  if (!own || status === "cancelled") return "";
  if (own.status) return t(`step.${own.status}`);
  const firsts = entrants.filter(({ id }) => winners.includes(id));
  if (winners.includes(you)) return t(firsts.length > 1 ? "shared_first" : "champion");
  return t("your_place", { rank: own.rank, count: standings.length });
}

/** @type {(step: NextStep, awaited: string[], setReady: (action: string) => void) => Child} */
function stepParts(step, awaited, setReady) {
  const { stage, leg = 0, room, hosting, for_people, opponents_ready } = step;
  const key = { "data-key": "ready" };
  const isDelayed = awaited.length > 0 && WAITS_FOR_OTHERS.includes(stage);
  return [
    h("p", { class: "lead" }, stepText(step)),
    leg > 0 && hint(t("series_goes_on", { number: leg + 1 })),
    stage === "not_started" && for_people && !hosting && hint(t("how_it_goes")),
    stage === "needs_ready" && [
      hint(t(opponents_ready ? "step.awaited" : "begins_when_ready")),
      button(t("room.ready"), () => setReady("ready"), { class: "primary", ...key }),
    ],
    for_people &&
      ["needs_opponents", "starting"].includes(stage) &&
      button(t("room.unready"), () => setReady("unready"), key),
    room && linkButton(t("to_match"), `r/${room}`, true),
    isDelayed && hint([t("not_ready", { names: listOf(awaited) }), " ", t(hosting ? "gone.host" : "gone")]),
  ];
}

/** `refresh` fetches the scoreboard, which changes whenever a step does. @type {(id: string, refresh: () => Promise<void>) => TournamentPanel} */
export function createStepCard(id, refresh) {
  const element = h("section", { class: "card stack step-card", role: "status", hidden: true });
  /** @type {Scoreboard | undefined} */
  let board;
  const setReady = (/** @type {string} */ action) =>
    board && actOn(board.tournament, null, action).catch(report);
  const drawParts = drawer(
    element,
    /** @type {(step: NextStep | null, awaited: string[], last: string, sequel: Scoreboard["sequel"]) => Child} */
    (step, awaited, last, sequel) => [
      step && stepParts(step, awaited, setReady),
      last && h("p", { class: "lead" }, last),
      sequel && linkButton(t("sequel", { name: sequel.host.name }), `t/${sequel.id}`, true),
    ],
  );

  function draw() {
    if (!board) return;
    const { tournament, awaited, you, sequel } = board;
    const [over, step] = [isOver(tournament), nextSteps.get(id)];
    const isIn = step && !over && (step.stage !== "not_entered" || (step.hosting && awaited.length > 0));
    const others = tournament.entrants
      .flatMap(playersOf)
      .filter((one) => one.id !== you && awaited.includes(one.id));
    const names = others.map(({ name }) => name);
    drawParts(isIn ? step : null, names, over ? lastWord(board) : "", sequel);
    element.hidden = !element.childElementCount;
    element.dataset.stage = over ? "over" : (step?.stage ?? "");
    element.classList.toggle("won", Boolean(over && you && tournament.winners?.includes(you)));
  }

  showsNextStep(id);
  let heard = nextSteps.get(id);
  onNextSteps(() => {
    const step = nextSteps.get(id);
    // A tournament of bots has too many steps to fetch its scoreboard for each.
    if (step !== heard && step?.for_people) refresh().catch(() => {}); // The next poll tries again.
    heard = step;
    draw();
  });
  return {
    element,
    update(latest) {
      board = latest;
      draw();
    },
  };
}
