// /t/ID: one tournament, from its check-in to its exports. `?projector` is the same for a wall.

import { Controls, exportButtons } from "../contest/controls.js";
import { reasonFor } from "../contest/forms.js";
import { createLog } from "../contest/log.js";
import { currentAccount } from "../contest/login.js";
import { createTabs, findGame, keepFresh, listGames, pageHeading } from "../contest/parts.js";
import { createRatingChart } from "../contest/rating-chart.js";
import { createResults } from "../contest/results.js";
import { createCheckIn, createProgress, createStandings } from "../contest/standings.js";
import { t, termsOf } from "../contest/words.js";
import { api } from "../lib/api.js";
import { button, fill, h, loadStyle } from "../lib/dom.js";
import { gameIcon } from "../lib/games.js";
import { deadEnd, explain, main, notify, openDialog } from "../lib/notices.js";
import { shareBox } from "../lib/share.js";

const POLL_SECONDS = 2;
/** One that is over can still be reopened by an organiser, so it is asked for now and then. */
const POLLS_SKIPPED_WHEN_OVER = 4;

class TournamentPage {
  #terms = h("span");
  #body = h("div", { class: "stack" });
  #progress;
  /** @type {Record<string, TournamentPanel>} */
  #panels = {};
  #open = "";
  #asked = 0;

  /** @param {Scoreboard} board @param {import("../contest/parts.js").TitledGame} game @param {Account | null} account */
  constructor(board, game, account) {
    this.board = board;
    this.game = game;
    this.account = account;
    this.controls = new Controls(board, account, () => this.refresh());
    this.#progress = createProgress(account?.organiser ? this.controls.remedies : undefined);
    const { id, name } = board.tournament;
    const tools = [
      h("a", { class: "button", href: `t/${id}?projector` }, t("projector")),
      button(t("share"), () => openDialog(t("share"), shareBox(`t/${id}`))),
    ];
    fill(
      main,
      pageHeading(gameIcon(game.info), name, this.#terms, tools),
      this.#progress.element,
      this.controls.element,
      this.#body,
    );
  }

  async refresh() {
    const turn = ++this.#asked;
    const board = await api(`tournaments/${this.board.tournament.id}`);
    if (turn !== this.#asked) return; // an act has asked since, and its answer is the newer
    this.board = board;
    await this.draw();
  }

  async draw() {
    const { tournament } = this.board;
    if (!this.#panels[tournament.started ? "standings" : "check_in"]) this.#layOut();
    this.#terms.textContent = `${this.game.title} · ${termsOf(tournament)}`;
    this.#progress.update(this.board);
    this.controls.update(this.board);
    await this.#panels[this.#open]?.update(this.board);
  }

  #layOut() {
    const { account } = this;
    const { tournament } = this.board;
    const redraw = () => this.draw().catch((error) => notify(reasonFor(error)));
    const voidMatch = account?.organiser ? this.controls.voidMatch : undefined;
    if (tournament.started) {
      const results = createResults(tournament, redraw, voidMatch);
      const showResults = (/** @type {number} */ entrant) => {
        results.choose(entrant);
        tabs.open("results");
      };
      const standings = createStandings(account?.id, showResults, voidMatch);
      this.#panels = { standings, results, ratings: createRatingChart(tournament, redraw), log: createLog() };
    } else {
      this.#panels = { check_in: createCheckIn(account?.id), log: createLog() };
    }
    // The tab is kept in the address, so that the way back from a replay leads to it.
    const names = Object.keys(this.#panels);
    this.#open = names.find((name) => `#${name}` === location.hash) ?? names[0] ?? "";
    const elements = Object.entries(this.#panels).map(([name, { element }]) => [name, element]);
    const tabs = createTabs(Object.fromEntries(elements), this.#open, (name) => {
      this.#open = name;
      history.replaceState(null, "", `${location.pathname}#${name}`);
      redraw();
    });
    fill(this.#body, tabs.element, Boolean(tournament.started) && exportButtons(tournament.id, account));
  }
}

/** @param {string} id */
export async function show(id) {
  /** @type {[Scoreboard | undefined, import("../contest/parts.js").TitledGame[]]} */
  const [board, games] = await Promise.all([
    api(`tournaments/${id}`).catch((error) => {
      if (error.code !== "no_such_tournament") throw error;
      deadEnd(explain(error), h("a", { class: "button primary", href: "tournaments" }, t("nav.tournaments")));
    }),
    listGames(),
  ]);
  if (!board) return;
  const game = findGame(games, board.tournament.game);
  if (new URLSearchParams(location.search).has("projector")) {
    return (await import("../contest/projector.js")).showProjector(board, game);
  }
  const [account] = await Promise.all([currentAccount(), loadStyle("static/contest/results.css")]);
  const page = new TournamentPage(board, game, account);
  let polls = 0;
  await keepFresh(async () => {
    const over = ["finished", "cancelled"].includes(page.board.tournament.status);
    if (polls++ === 0) await page.draw();
    else if (!over || polls % (POLLS_SKIPPED_WHEN_OVER + 1) === 0) await page.refresh();
  }, POLL_SECONDS);
}
