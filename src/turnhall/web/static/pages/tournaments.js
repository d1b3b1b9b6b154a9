// /tournaments: the list, the way to each game's ladder, and a new tournament. `?before=ID` goes further back.

import { currentAccount } from "../account/login.js";
import { askForCup, askForTournament } from "../contest/create.js";
import {
  card,
  drawer,
  findGame,
  hint,
  keepFresh,
  listGames,
  nothingYet,
  pageHeading,
  statusTag,
} from "../contest/parts.js";
import { t, termsOf } from "../contest/words.js";
import { api } from "../lib/api.js";
import { button, fill, h } from "../lib/dom.js";
import { gameIcon } from "../lib/games.js";
import { main } from "../lib/notices.js";
import { dateOf } from "../lib/words.js";
import { createYourTournaments } from "../room/your-tournaments.js";

const PAGE = 30;

/** @type {(tournament: Tournament, game: import("../contest/parts.js").TitledGame) => HTMLElement} */
function tournamentRow(tournament, game) {
  const { id, name, status, start_at, started, created } = tournament;
  const when =
    start_at && status === "waiting"
      ? t("starts_at", { time: dateOf(start_at) })
      : dateOf(started ?? created);
  return h(
    "li",
    null,
    gameIcon(game.info),
    h(
      "div",
      { class: "grow" },
      h("div", { class: "row" }, h("a", { href: `t/${id}`, "data-key": id }, name), statusTag(status)),
      hint(`${game.title} · ${termsOf(tournament)} · ${when}`),
    ),
  );
}

export async function show() {
  const [games, account] = await Promise.all([listGames(), currentAccount()]);
  const list = h("div", { class: "card stack" });
  const draw = drawer(list, (/** @type {Tournament[]} */ found) => {
    const shown = found.slice(0, PAGE);
    const rows = shown.map((tournament) => tournamentRow(tournament, findGame(games, tournament.game)));
    const older = { class: "button", href: `tournaments?before=${shown.at(-1)?.id}`, "data-key": "older" };
    return [
      rows.length ? h("ul", { class: "list links" }, rows) : nothingYet(t("no_tournaments")),
      found.length > PAGE && h("a", older, t("older")),
    ];
  });
  const ladders = games.map(({ info, title }) =>
    h("li", null, gameIcon(info), h("a", { class: "grow", href: `ladder/${info.name}` }, title)),
  );
  const cup = button(t("home.cup"), () => askForCup(games), { class: "primary" });
  const create = account
    ? button(t("new"), () => askForTournament(games, account))
    : h("a", { class: "button", href: "account" }, t("log_in_to_host"));
  fill(
    main,
    pageHeading(null, t("nav.tournaments"), t("tournaments.subline"), cup, create),
    h(
      "section",
      { class: "card your-games" },
      h("h2", null, t("yours.tournaments")),
      createYourTournaments(games),
    ),
    h(
      "div",
      { class: "with-aside" },
      list,
      card(t("ladders"), hint(t("ladders.subline")), h("ul", { class: "list links" }, ladders)),
    ),
  );
  const given = new URLSearchParams(location.search);
  if (given.get("new") === "cup") {
    history.replaceState(history.state, "", location.pathname); // Going back must not open the form again.
    askForCup(games);
  }
  const before = given.get("before");
  const query = new URLSearchParams({ limit: String(PAGE + 1), ...(before && { before }) });
  await keepFresh(async () => draw(await api(`tournaments?${query}`)), 5);
}
