// The report of a local tournament: one file, which needs no server. `#m/MATCH` shows a match.

import { createTabs, hint, pageHeading } from "../contest/parts.js";
import { createResults } from "../contest/results.js";
import { createProgress, createStandings } from "../contest/standings.js";
import { isCooperative } from "../contest/teams.js";
import { termsOf } from "../contest/words.js";
import { fill, h } from "../lib/dom.js";
import { gameIcon, loadGame } from "../lib/games.js";
import { closeDialogs, main } from "../lib/notices.js";
import { language } from "../lib/words.js";
import { createDuels } from "./duels.js";
import { createFaults } from "./faults.js";
import { createMatchPage } from "./match.js";
import { t } from "./words.js";

/** @type {Summary} */
const { board, version, seed, options, faults } = JSON.parse(
  document.getElementById("summary")?.textContent ?? "",
);
const { tournament } = board;
const game = await loadGame(tournament.game, version);

function createOverview() {
  let open = "standings";
  const draw = () => panels[open]?.update(board);
  const results = createResults(tournament, draw, undefined, false);
  const standings = createStandings((entrant) => {
    results.choose(entrant);
    tabs.open("results");
  });
  // A gauntlet's entrants never meet, nor do a cooperative game's, and their results are a table already.
  const duels = tournament.baselines || isCooperative(tournament) ? null : { cross_table: createDuels() };
  /** @type {Record<string, TournamentPanel>} */
  const panels = { standings, ...duels, results, faults: createFaults(faults) };
  const elements = Object.entries(panels).map(([name, { element }]) => [name, element]);
  const opened = (/** @type {string} */ name) => {
    open = name;
    draw();
  };
  const tabs = createTabs(Object.fromEntries(elements), open, opened, t);
  const progress = createProgress();
  progress.update(board);
  draw();
  const settings = Object.entries(options).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return h(
    "div",
    { class: "stack" },
    pageHeading(gameIcon(game.info), game.title, termsOf(tournament)),
    tournament.status !== "finished" && h("p", { class: "caution" }, t("report.unfinished")),
    progress.element,
    tabs.element,
    hint(t("report.seed", { seed })),
    hint(t("report.options", { options: settings.join(", ") })),
  );
}

// The overview is only hidden behind a match, so that the way back leads to the same tab and entrant.
const [overview, place] = [createOverview(), h("div", { class: "stack" })];
let leaveMatch = () => {};
let scrolled = 0;

async function route() {
  const { hash } = location;
  const id = /^#m\/([\w-]+)$/.exec(hash)?.[1];
  const page = id ? await createMatchPage(game, id) : undefined;
  if (hash !== location.hash) return page?.dispose();
  closeDialogs();
  leaveMatch();
  leaveMatch = page?.dispose ?? (() => {});
  if (page && !overview.hidden) scrolled = scrollY;
  [overview.hidden, place.hidden] = [Boolean(page), !page];
  fill(place, page?.parts);
  scrollTo(0, page ? 0 : scrolled);
}

document.documentElement.lang = language;
history.scrollRestoration = "manual";
fill(main, overview, place);
addEventListener("hashchange", route);
await route();
