// /ladder/GAME: the ratings, each with its uncertainty, and who is queued. /ladder is the first game's.

import { currentAccount } from "../account/login.js";
import { report } from "../contest/forms.js";
import { luckColumns, withTierLines } from "../contest/luck.js";
import {
  card,
  copyBox,
  drawer,
  figuresTable,
  hint,
  intervalBar,
  keepFresh,
  listGames,
  nothingYet,
  openOverLivePage,
  pageHeading,
  scroller,
  serverAddress,
  youTag,
} from "../contest/parts.js";
import { realNameLine, realNameOf } from "../contest/real-names.js";
import { isCooperative } from "../contest/teams.js";
import { figure, strength, t, tenths } from "../contest/words.js";
import { api } from "../lib/api.js";
import { button, fill, h, linkButton, loadStyle } from "../lib/dom.js";
import { gameIcon, gameRow } from "../lib/games.js";
import { deadEnd, main } from "../lib/notices.js";
import { recall } from "../lib/storage.js";
import { dateOf, listOf } from "../lib/words.js";

/** @typedef {Luck & {real_name?: RealName, id: string, name: string, rating: number, mean: number, deviation: number, matches: number, queued: boolean}} Rated */

const MATCHES_LISTED = 20;

/** @type {(game: GameInfo, player: Rated) => Promise<void>} */
async function showMatches(game, { id, name }) {
  /** @type {{id: string, players: Identity[], ended: number, result: Result}[]} */
  const matches = await api(`ratings/${game.name}/${encodeURIComponent(id)}/matches?limit=${MATCHES_LISTED}`);
  const rows = matches.map(({ id: match, players, ended, result: { ranks, scores, teams, ending } }) => {
    const others = players.filter((one) => one.id !== id).map((one) => one.name);
    const rank = ranks[players.findIndex((one) => one.id === id)] ?? 0;
    const standing = isCooperative({ teams })
      ? t("table_score", { score: scores[0] ?? 0 })
      : t("yours.rank", { rank, seats: players.length });
    const resigned = ending === "resigned" ? ` · ${t("yours.resigned")}` : "";
    const outcome = ending === "aborted" ? t("result.aborted") : standing + resigned;
    return gameRow(game, outcome, [listOf(others), dateOf(ended)], linkButton(t("replay"), `m/${match}`));
  });
  openOverLivePage(name, rows.length ? h("ul", { class: "list" }, rows) : nothingYet(t("ladder.no_matches")));
}

/** @type {(rows: Rated[], game: GameInfo, me?: string) => HTMLElement} */
function ladderTable(rows, game, me) {
  if (!rows.length) return nothingYet(t("no_ratings"));
  const top = (/** @type {Rated} */ { mean, rating }) => 2 * mean - rating;
  const [low, high] = [Math.min(...rows.map(({ rating }) => rating)), Math.max(...rows.map(top))];
  const scaled = (/** @type {number} */ value) => (value - low) / (high - low);
  const table = figuresTable(
    [
      { title: "#", kind: "rank", cell: (row) => rows.findIndex(({ rating }) => rating === row.rating) + 1 },
      {
        title: t("column.name"),
        kind: "name",
        cell: (row) => [
          button(h("bdi", null, row.name), () => showMatches(game, row).catch(report), {
            class: "as-link",
            "data-key": row.id,
          }),
          row.id === me && youTag(),
          row.queued && h("span", { class: "tag good" }, t("ladder.queued")),
          realNameLine(realNameOf(row.name, row.real_name)),
        ],
      },
      { title: t("column.rating"), kind: "main", cell: (row) => tenths(row.rating) },
      ...luckColumns(),
      { title: t("column.strength"), kind: "extra", cell: (row) => strength(row.mean, row.deviation) },
      {
        title: t("column.range"),
        kind: "extra",
        cell: (row) => intervalBar(scaled(row.rating), scaled(row.mean), scaled(top(row))),
      },
      { title: t("column.matches"), kind: "extra", cell: (row) => figure(row.matches) },
    ],
    rows,
  );
  return withTierLines(table, rows);
}

/** @param {string} wanted */
export async function show(wanted) {
  const [games, address, account] = await Promise.all([
    listGames(),
    serverAddress(),
    currentAccount(),
    loadStyle("static/contest/results.css"),
  ]);
  const game = wanted ? games.find(({ info }) => info.name === wanted) : games[0];
  if (!game) return deadEnd(t("error.no_such_game"));
  const { name } = game.info;
  const table = scroller(t("tab.ratings"), "ladder");
  const draw = drawer(table, (/** @type {Rated[]} */ rows) => ladderTable(rows, game.info, account?.id));
  const links = games.map(({ info, title }) =>
    h("a", { href: `ladder/${info.name}`, "aria-current": info.name === name ? "page" : null }, title),
  );
  fill(
    main,
    pageHeading(gameIcon(game.info), t("ladder.of", { game: game.title }), t("ladders.subline")),
    h("nav", { class: "row pills", "aria-label": t("ladders") }, links),
    h(
      "div",
      { class: "with-aside" },
      h(
        "div",
        { class: "card stack" },
        table,
        hint(t("luck.ladder")),
        hint(t("standings.how")),
        hint(t("ladder.how")),
      ),
      card(
        t("ladder.take_part"),
        h("p", null, t("ladder.take_part.how")),
        copyBox(
          t("token.command"),
          `turnhall bot house:strong --url ${address} --token TOKEN --ladder ${name}`,
        ),
        h("a", { class: "button", href: "account" }, t("ladder.get_token")),
      ),
    ),
  );
  const token = account?.organiser ? recall("login") : null;
  await keepFresh(async () => draw(await api(`ratings/${name}`, { token })), 4);
}
