// /ladder/GAME: the ratings, each with its uncertainty, and who is queued.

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
  pageHeading,
  scroller,
  serverAddress,
} from "../contest/parts.js";
import { figure, strength, t, tenths } from "../contest/words.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { gameIcon } from "../lib/games.js";
import { deadEnd, main } from "../lib/notices.js";

/** @typedef {{name: string, rating: number, mean: number, deviation: number, matches: number, queued: boolean}} Rated */

/** @param {Rated[]} rows */
function ladderTable(rows) {
  if (!rows.length) return nothingYet(t("no_ratings"));
  const top = (/** @type {Rated} */ { mean, rating }) => 2 * mean - rating;
  const [low, high] = [Math.min(...rows.map(({ rating }) => rating)), Math.max(...rows.map(top))];
  const scaled = (/** @type {number} */ value) => (value - low) / (high - low);
  return figuresTable(
    [
      { title: "#", kind: "rank", cell: (row) => rows.findIndex(({ rating }) => rating === row.rating) + 1 },
      {
        title: t("column.name"),
        kind: "name",
        cell: (row) => [
          h("bdi", null, row.name),
          row.queued && h("span", { class: "tag good" }, t("ladder.queued")),
        ],
      },
      { title: t("column.rating"), kind: "main", cell: (row) => tenths(row.rating) },
      { title: t("column.strength"), cell: (row) => strength(row.mean, row.deviation) },
      {
        title: t("column.range"),
        kind: "extra",
        cell: (row) => intervalBar(scaled(row.rating), scaled(row.mean), scaled(top(row))),
      },
      { title: t("column.matches"), kind: "extra", cell: (row) => figure(row.matches) },
    ],
    rows,
  );
}

/** @param {string} name */
export async function show(name) {
  const [games, address] = await Promise.all([listGames(), serverAddress()]);
  const game = games.find(({ info }) => info.name === name);
  if (!game) return deadEnd(t("error.no_such_game"));
  const table = scroller(t("tab.ratings"), "ladder");
  const draw = drawer(table, ladderTable);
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
      h("div", { class: "card stack" }, table, hint(t("ladder.how"))),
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
  await keepFresh(async () => draw(await api(`ratings/${name}`)), 4);
}
