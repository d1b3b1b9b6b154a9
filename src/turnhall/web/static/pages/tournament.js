// /t/ID: one tournament, from its check-in to its exports. `?projector` is the same for a wall.

import { currentAccount, forgetLogin } from "../account/login.js";
import { isOver, readerId } from "../contest/acting.js";
import { Controls, exportButtons } from "../contest/controls.js";
import { report } from "../contest/forms.js";
import { createJoinCard } from "../contest/join.js";
import { createLog } from "../contest/log.js";
import { card, createTabs, findGame, keepFresh, listGames, pageHeading } from "../contest/parts.js";
import { createRatingChart } from "../contest/rating-chart.js";
import { withRealNames } from "../contest/real-names.js";
import { createResults } from "../contest/results.js";
import { createCheckIn, createProgress, createStandings } from "../contest/standings.js";
import { createStepCard } from "../contest/step-card.js";
import { nameOf, t, termsOf } from "../contest/words.js";
import { api } from "../lib/api.js";
import { button, fill, h, linkButton, loadStyle } from "../lib/dom.js";
import { gameIcon } from "../lib/games.js";
import { onNextSteps } from "../lib/next-steps.js";
import { deadEnd, explain, main, openDialog } from "../lib/notices.js";
import { player } from "../lib/player.js";
import { shareBox } from "../lib/share.js";
import { recall } from "../lib/storage.js";

const POLL_SECONDS = 2;
/** One that is over can still be reopened by an organiser, so it is asked for now and then. */
const POLLS_SKIPPED_WHEN_OVER = 4;

/** Keeps the scoreboard, and hands it to each part of the page. */
class TournamentPage {
  #terms = h("span");
  #body = h("div", { class: "stack" });
  #progress;
  /** The cards that speak to the reader. @type {TournamentPanel[]} */
  #cards;
  /** @type {Record<string, TournamentPanel>} */
  #panels = {};
  /** @type {HTMLElement | undefined} */
  #invitation;
  #open = "";
  #asked = 0;

  /** @param {Scoreboard} board @param {import("../contest/parts.js").TitledGame} game @param {Account | null} account */
  constructor(board, game, account) {
    this.board = board;
    this.game = game;
    this.account = account;
    this.controls = new Controls(board, account, () => this.refresh());
    this.#progress = createProgress(account?.organiser ? this.controls.remedies : undefined);
    const { tournament } = board;
    const { id, name, guests, assignment } = tournament;
    const refresh = () => this.refresh();
    this.#cards = [...(guests ? [createJoinCard(tournament, refresh)] : []), createStepCard(id, refresh)];
    const hasAssignments = account?.organiser || account?.rostered;
    const tools = [
      assignment && hasAssignments && linkButton(t("to_assignment"), `a/${assignment}`),
      // The projector's view calls nobody to a match, so this page stays open beside it.
      h("a", { class: "button", href: `t/${id}?projector`, target: "_blank" }, t("projector")),
      button(t("share"), () => openDialog(t("share"), shareBox(`t/${id}`))),
    ];
    // On a phone, a cup's first screen belongs to the player's next step.
    fill(
      main,
      pageHeading(gameIcon(game.info), name, this.#terms, !guests && tools),
      this.#cards.map(({ element }) => element),
      this.controls.lead,
      this.#body,
      guests && h("div", { class: "row" }, tools),
    );
    onNextSteps(this.#redraw);
    player.listen(({ type }) => type === "link" && this.#redraw());
  }

  #redraw = () => this.draw().catch(report);

  async refresh() {
    const turn = ++this.#asked;
    const { id, host, started } = this.board.tournament;
    // By the token, the server knows that the host has not gone away, and tells an organiser the real names.
    const isKnown = this.account?.organiser || (!started && host.id === this.account?.id);
    const token = isKnown ? recall("login") : null;
    const board = await api(`tournaments/${id}`, { token }).catch((error) => {
      if (error.code === "bad_token" && token === recall("login")) forgetLogin();
      throw error;
    });
    if (turn !== this.#asked) return; // An act has asked since, and its answer is the newer.
    this.board = withRealNames(board);
    await this.draw();
  }

  async draw() {
    const { tournament } = this.board;
    this.board.you = readerId(tournament, this.account);
    if (!this.#panels[tournament.started ? "standings" : "check_in"]) this.#layOut();
    const host = t("hosted_by", { name: nameOf(tournament.host.name) });
    this.#terms.textContent = `${this.game.title} · ${termsOf(tournament)} · ${host.replace(" ", "\u00a0")}`;
    for (const part of [...this.#cards, this.#progress, this.controls]) part.update(this.board);
    if (this.#invitation) this.#invitation.hidden = isOver(tournament);
    await this.#panels[this.#open]?.update(this.board);
  }

  #layOut() {
    const { account } = this;
    const { tournament } = this.board;
    const redraw = this.#redraw;
    const voidMatch = account?.organiser ? this.controls.voidMatch : undefined;
    if (tournament.started) {
      const results = createResults(tournament, redraw, voidMatch);
      const showResults = (/** @type {number} */ entrant) => {
        results.choose(entrant);
        tabs.open("results");
      };
      const standings = createStandings(showResults, voidMatch);
      // A match with a house bot is not rated, and neither is an assignment's final.
      const meet = !tournament.baselines && tournament.entrants.filter(({ bot }) => !bot).length > 1;
      const ratings = tournament.official &&
        meet &&
        !tournament.assignment && { ratings: createRatingChart(tournament, redraw) };
      const bracketFirst = tournament.for_people && tournament.format === "knockout";
      const tables = bracketFirst ? { results, standings } : { standings, results };
      this.#panels = { ...tables, ...ratings, log: createLog() };
    } else {
      this.#panels = { check_in: createCheckIn(), log: createLog() };
    }
    // The tab is kept in the address, so that the way back from a replay leads to it.
    const names = Object.keys(this.#panels);
    this.#open = names.find((name) => `#${name}` === location.hash) ?? names[0] ?? "";
    const elements = Object.entries(this.#panels).map(([name, { element }]) => [name, element]);
    const tabs = createTabs(Object.fromEntries(elements), this.#open, (name) => {
      this.#open = name;
      history.replaceState(history.state, "", `${location.pathname}#${name}`);
      redraw();
    });
    const [progress, controls] = [this.#progress.element, this.controls.element];
    if (!tournament.guests) {
      const exports = Boolean(tournament.started) && exportButtons(tournament.id, account);
      fill(this.#body, progress, controls, tabs.element, exports);
    } else if (tournament.started) {
      fill(this.#body, progress, tabs.element, controls);
    } else {
      this.#invitation = card(t("room.invite"), shareBox(`t/${tournament.id}`));
      const people = h("div", { class: "stack" }, progress, tabs.element, controls);
      fill(this.#body, h("div", { class: "columns" }, this.#invitation, people));
    }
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
    // Friends wait on a finished cup's page for the next one.
    const over = isOver(page.board.tournament) && !page.board.tournament.guests;
    if (polls++ === 0) await (account?.organiser ? page.refresh() : page.draw());
    else if (!over || polls % (POLLS_SKIPPED_WHEN_OVER + 1) === 0) await page.refresh();
  }, POLL_SECONDS);
}
