// A tournament on a wall: the standings, and beside them one finished match after another.

import { api } from "../lib/api.js";
import { fill, h, loadStyle } from "../lib/dom.js";
import { gameIcon, loadGame } from "../lib/games.js";
import { main } from "../lib/notices.js";
import { createReplayTable, loadSteps } from "../room/steps.js";
import { beginsTier, rankRange } from "./luck.js";
import { drawer, keepFresh, nothingYet, pageHeading, presence } from "./parts.js";
import { reportOf } from "./reports.js";
import { checkIn, createProgress, mainColumn, rankingOf } from "./standings.js";
import { t, termsOf } from "./words.js";

const MOST_ROWS = 20;
const MOST_COLUMNS = 3;
const RESULT_MS = 5000;
const IDLE_MS = 2000;

/** @type {(ms: number) => Promise<void>} */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** @type {(items: HTMLElement[]) => Child} */
function wallList(items) {
  if (!items.length) return nothingYet(t("no_entrants"));
  const shown = items.slice(0, MOST_ROWS * MOST_COLUMNS);
  const columns = Math.ceil(shown.length / MOST_ROWS);
  const style = {
    "--columns": String(columns),
    "--rows": String(Math.max(Math.ceil(shown.length / columns), 8)),
  };
  const more = items.length - shown.length;
  return [h("ol", { style }, shown), more > 0 && h("p", { class: "muted" }, t("more", { count: more }))];
}

/** @type {(format: import("./standings.js").Ranking, standings: Standing[], waiting: ReturnType<typeof checkIn>) => Child} */
function wall(format, standings, waiting) {
  const score = mainColumn(format, standings).cell;
  const ranked = standings.map((row, index) => {
    const hasScored = row.mean_score !== null || (format === "gauntlet" ? row.share : row.points) > 0;
    const leads = row.rank === 1 && hasScored;
    const opensTier = beginsTier(standings, index);
    const tier = (opensTier || index === 0) && h("b", null, t("tier", { number: row.tier }));
    const kinds = [row.status || (leads && "leader"), opensTier && "new-tier"];
    return h(
      "li",
      { class: kinds.filter(Boolean).join(" ") || null },
      h("span", { class: "place" }, row.rank),
      h("bdi", null, row.name),
      h("small", null, tier, `(${rankRange(row)})`),
      h("strong", null, score(row)),
    );
  });
  const expected = waiting.map(({ name, connected }) =>
    h("li", { class: connected ? null : "missing" }, presence(connected, true), h("bdi", null, name)),
  );
  const key = ranked.length > 0 && h("p", { class: "muted" }, t("luck.wall"));
  return [wallList([...ranked, ...expected]), key];
}

/** @type {(screen: HTMLElement, game: LoadedGame, id: string) => Promise<void>} */
async function replay(screen, game, id) {
  const [match, { steps }] = await Promise.all([api(`matches/${id}`), loadSteps(id, "")]);
  screen.hidden = !steps.length;
  if (!steps.length) return sleep(IDLE_MS);
  const { table, draw } = createReplayTable(game, match);
  const frame = h("div", { class: "frame", inert: true }, table.element);
  const names = match.players.map((/** @type {Identity} */ { name }, /** @type {number} */ seat) => [
    seat > 0 && "–",
    h("bdi", null, name),
  ]);
  fill(screen, h("h2", null, h("span", { class: "tag" }, t("replay")), names), frame);
  // A board is drawn for a reader at arm's length, and enlarged as a whole. It only ever shrinks, so it does not pulse.
  let tallest = 1;
  const fit = new ResizeObserver(() => {
    tallest = Math.max(tallest, table.element.offsetHeight);
    const scale = Math.min(frame.clientWidth / table.element.offsetWidth, frame.clientHeight / tallest);
    table.element.style.setProperty("scale", String(scale));
  });
  for (const element of [frame, table.element]) fit.observe(element);
  try {
    for (const [index, step] of steps.entries()) await sleep(draw(step, index > 0, true));
    await sleep(RESULT_MS);
  } finally {
    fit.disconnect();
    table.dispose();
  }
}

/** Replays the latest match that has not been shown yet, and starts over when all have been. @type {(screen: HTMLElement, latest: () => Scoreboard) => Promise<never>} */
async function replayAll(screen, latest) {
  const pairings = reportOf("pairings");
  const shown = new Set();
  /** @type {LoadedGame | undefined} */
  let game;
  for (;;) {
    try {
      // A withheld match must not reach the wall, although an organiser may be logged in here.
      /** @type {Pairing[]} */
      const rows = latest().tournament.withheld ? [] : await pairings(latest());
      const matches = rows.flatMap(({ legs }) => legs.flatMap(({ match }) => match ?? []));
      if (matches.every((match) => shown.has(match))) shown.clear();
      const next = matches.findLast((match) => !shown.has(match));
      shown.add(next);
      if (next) {
        game ??= await loadGame(latest().tournament.game);
        await replay(screen, game, next);
      } else {
        screen.hidden = true;
        await sleep(IDLE_MS);
      }
    } catch (error) {
      screen.hidden = true; // A result can outlast its replay.
      console.error(error); // Nobody is at the keyboard, so the show goes on.
      await sleep(IDLE_MS);
    }
  }
}

/** @type {(first: Scoreboard, game: import("./parts.js").TitledGame) => Promise<void>} */
export async function showProjector(first, game) {
  await loadStyle("static/contest/projector.css");
  let board = first;
  const [terms, list] = [h("span"), h("section", { class: "wall", "aria-label": t("tab.standings") })];
  const screen = h("section", { class: "screen card", hidden: true });
  const progress = createProgress();
  const drawWall = drawer(list, wall);
  // Older browsers have no container units.
  new ResizeObserver(() => {
    list.style.setProperty("--wall-width", `${list.clientWidth}px`);
    list.style.setProperty("--wall-height", `${list.clientHeight}px`);
  }).observe(list);
  main.classList.add("projector");
  fill(
    main,
    pageHeading(gameIcon(game.info), board.tournament.name, terms),
    progress.element,
    h("div", { class: "show" }, list, screen),
  );
  await keepFresh(async () => {
    board = await api(`tournaments/${board.tournament.id}`);
    terms.textContent = `${game.title} · ${termsOf(board.tournament)}`;
    progress.update(board);
    const { started } = board.tournament;
    drawWall(rankingOf(board.tournament), board.standings, started ? [] : checkIn(board));
    list.classList.toggle("with-luck", Boolean(started));
    list.classList.toggle("crowded", board.tournament.size > MOST_ROWS);
  }, 2);
  replayAll(screen, () => board);
}
