// How a tournament stands: its progress, who has checked in, the table, and the running matches.

import { button, h } from "../lib/dom.js";
import { dateOf, language, listOf } from "../lib/words.js";
import { luckColumns, withTierLines } from "./luck.js";
import {
  card,
  drawer,
  figuresTable,
  hint,
  intervalBar,
  nothingYet,
  presence,
  scroller,
  statusTag,
  youTag,
} from "./parts.js";
import { realNameLine } from "./real-names.js";
import { hasPlayer, isConnected, isCooperative, playersOf } from "./teams.js";
import { alphabetical, duration, figure, nameOf, percent, t } from "./words.js";

const MATCHES_LISTED = 12;
const finePercent = new Intl.NumberFormat(language, { style: "percent", minimumFractionDigits: 1 }).format;
const TIE_BREAKS = {
  "round-robin": ["average", "head_to_head"],
  swiss: ["buchholz"],
  knockout: [],
  gauntlet: [],
};

/** @type {(board: Scoreboard) => string} */
export function outlook({
  tournament: { status, host, start_at, entrants, winners = [], until_sure },
  seconds_left,
}) {
  if (status === "waiting")
    return start_at
      ? t("starts_at", { time: dateOf(start_at) })
      : t("starts_later", { name: nameOf(host.name) });
  if (status === "running")
    return seconds_left === null
      ? ""
      : t(until_sure ? "time_to_go.budget" : "time_to_go", { time: duration(seconds_left) });
  const names = entrants.filter(({ id }) => winners.includes(id)).map(({ name }) => name);
  if (!names.length) return "";
  const count = names.length;
  return count > 3 ? t("many_winners", { count }) : t("result.wins", { names: listOf(names), count });
}

/** @type {(held: string | undefined, voided: VoidedPairing[], remedies?: Remedies) => Child} */
function delays(held, voided, remedies) {
  return [
    held && h("p", { class: "caution" }, t("held", { reason: held })),
    voided.map((pairing) => {
      const words = { players: pairing.players.join(" – "), names: listOf(pairing.waiting_for) };
      return h("div", { class: "caution stack" }, h("p", null, t("void.waits", words)), remedies?.(pairing));
    }),
  ];
}

/** What the bar counts, as the key of its words, what is done, and the total. @type {(board: Scoreboard) => [string, number, number]} */
function tally({ tournament, connected, decided, pairings, matches = 0, most_matches }) {
  if (!tournament.started)
    return ["checked_in", connected.length, tournament.entrants.flatMap(playersOf).length];
  if (most_matches) return [tournament.until_sure ? "played.budget" : "played", matches, most_matches];
  return ["decided", decided, pairings];
}

/** @param {Remedies} [remedies] */
export function createProgress(remedies) {
  const notices = h("div", { class: "stack", role: "status" });
  const drawNotices = drawer(notices, delays);
  const [state, detail] = [h("span", { role: "status" }), h("strong", { class: "outlook" })];
  const count = h("span", { class: "muted tally" });
  const note = hint("");
  const bar = h("progress", { "aria-label": t("progress") });
  const element = h(
    "section",
    { class: "card stack contest-progress" },
    h("div", { class: "row" }, state, detail, count),
    bar,
    note,
    notices,
  );
  const drawState = drawer(state, statusTag);
  /** @param {Scoreboard} board */
  const update = (board) => {
    const { status, started, withheld } = board.tournament;
    const [counted, done, total] = tally(board);
    const stop = status === "finished" && board.stop;
    note.textContent = stop ? t(`stop.${stop}`) : started && withheld ? t("refusal.withheld") : "";
    note.hidden = !note.textContent;
    drawState(status);
    drawNotices(board.tournament.held, board.voided, remedies);
    notices.hidden = !notices.childElementCount;
    detail.textContent = outlook(board);
    count.textContent = t(counted, { done: figure(done), total: figure(total) });
    Object.assign(bar, { max: total || 1, value: stop ? total : done });
    count.hidden = bar.hidden = !started && status === "cancelled";
    element.classList.toggle("won", status === "finished");
  };
  return { element, update };
}

/** Those who are missing come first. @type {(board: Scoreboard) => (Entrant & {connected: boolean, baseline: boolean})[]} */
export function checkIn({ tournament, connected }) {
  const ranked = tournament.size - (tournament.baselines ?? 0);
  return tournament.entrants
    .map((one, number) => ({ ...one, connected: isConnected(one, connected), baseline: number >= ranked }))
    .sort(
      (a, b) =>
        Number(a.connected) - Number(b.connected) ||
        Number(a.baseline) - Number(b.baseline) ||
        alphabetical(a.name, b.name),
    );
}

/** @returns {TournamentPanel} */
export function createCheckIn() {
  const element = h("div", { class: "card" });
  const draw = drawer(
    element,
    (/** @type {ReturnType<typeof checkIn>} */ entrants, /** @type {string | undefined} */ me) => {
      const items = entrants.map(({ id, name, alias, real, players, connected, baseline }) =>
        h(
          "li",
          { class: connected ? null : "missing" },
          h("span", { class: "grow" }, h("bdi", null, alias ?? name), realNameLine(real)),
          hasPlayer({ id, name, players }, me) && youTag(),
          baseline ? h("span", { class: "tag" }, t("baseline")) : presence(connected),
        ),
      );
      return items.length ? h("ul", { class: "check-in" }, items) : nothingYet(t("no_entrants"));
    },
  );
  return { element, update: (board) => draw(checkIn(board), board.you) };
}

/** @typedef {import("./parts.js").Column<Standing>} Column */

/** @typedef {Tournament["format"] | "cooperative"} Ranking */

/** A cooperative game is ranked by score in every format. @type {(tournament: Tournament) => Ranking} */
export function rankingOf(tournament) {
  return isCooperative(tournament) ? "cooperative" : tournament.format;
}

/** Those who play on until it is sure meet unequally often, and are ranked by a fit. @param {Standing[]} rows */
function isFitted(rows) {
  return rows.some(({ strength }) => typeof strength === "number");
}

/** The figure by which the rows are ranked. @type {(format: Ranking, rows: Standing[]) => Column} */
export function mainColumn(format, rows) {
  if (format === "cooperative")
    return {
      title: t("column.mean_score"),
      kind: "main",
      cell: (row) => (row.mean_score === null ? "–" : figure(row.mean_score)),
    };
  if (format === "gauntlet")
    return { title: t("column.gauntlet_share"), kind: "main", cell: (row) => finePercent(row.share) };
  if (isFitted(rows))
    return { title: t("column.expected"), kind: "main", cell: (row) => finePercent(row.strength) };
  return { title: t("column.points"), kind: "main", cell: (row) => figure(row.points) };
}

/** @type {(format: Ranking, rows: Standing[], who: (row: Standing) => Child) => Column[]} */
function leadingColumns(format, rows, who) {
  /** @type {Column} */
  const results = hasOpponents(format)
    ? { title: t("column.record"), kind: "extra", cell: (row) => `${row.wins}–${row.draws}–${row.losses}` }
    : { title: t("column.matches"), kind: "extra", cell: (row) => figure(row.legs) };
  return [
    { title: "#", kind: "rank", cell: (row) => row.rank },
    { title: t("column.name"), kind: "name", cell: who },
    mainColumn(format, rows),
    ...luckColumns(),
    results,
  ];
}

/** Whether the entrants play against each other. @param {Ranking} format */
function hasOpponents(format) {
  return format !== "gauntlet" && format !== "cooperative";
}

/** @type {(format: Ranking, rows: Standing[]) => Column[]} */
function detailColumns(format, rows) {
  /** @type {(key: string) => Column} */
  const extra = (key) => ({ title: t(`column.${key}`), kind: "extra", cell: (row) => figure(row[key]) });
  const share = (/** @type {Standing} */ row) =>
    row.legs > 0 &&
    h(
      "span",
      { class: "with-interval", title: `${percent(row.share_low)} – ${percent(row.share_high)}` },
      percent(row.share),
      intervalBar(row.share_low, row.share, row.share_high),
    );
  // Only the report of a local tournament with a language model has these.
  const used = ["tokens_in", "tokens_out", "retries", "defaults"].filter((key) => key in (rows[0] ?? {}));
  const faults = ["timeouts", "illegal", "forfeits", ...used].map(extra);
  if (!hasOpponents(format)) return faults;
  return [
    ...(rows.some((row) => row.byes) ? [extra("byes")] : []),
    ...(isFitted(rows) ? [] : TIE_BREAKS[format].map(extra)),
    { title: t("column.share"), kind: "extra", cell: share },
    ...faults,
  ];
}

/** The standings without tie-breaks and faults. @returns {TournamentPanel} */
export function createShortStandings() {
  const element = scroller(t("tab.standings"));
  const draw = drawer(
    element,
    (/** @type {Ranking} */ format, /** @type {Standing[]} */ rows, /** @type {number} */ own) => {
      const who = (/** @type {Standing} */ { name, entrant }) => [
        h("bdi", null, name),
        entrant === own && youTag(),
      ];
      return withTierLines(figuresTable(leadingColumns(format, rows, who), rows), rows);
    },
  );
  return {
    element,
    update: ({ standings, tournament, you }) =>
      draw(
        rankingOf(tournament),
        standings,
        tournament.entrants.findIndex((one) => hasPlayer(one, you)),
      ),
  };
}

/** @type {(live: RunningMatch[], withheld: boolean, voidMatch?: VoidMatch) => Child} */
function runningList(live, withheld, voidMatch) {
  const items = live.slice(0, MATCHES_LISTED).map(({ match, players }) =>
    h(
      "li",
      null,
      h(
        "span",
        { class: "grow small" },
        players.map((name) => h("bdi", null, name)),
      ),
      h(
        "div",
        { class: "row tight" },
        !withheld && h("a", { class: "button", href: `m/${match}`, "data-key": match }, t("watch")),
        voidMatch && button(t("void"), () => voidMatch({ match }, players), { "data-key": `void-${match}` }),
      ),
    ),
  );
  const more = live.length - items.length;
  return [
    items.length ? h("ul", { class: "list running" }, items) : hint(t("none_running")),
    more > 0 && hint(t("more", { count: more })),
  ];
}

/** @type {(showResults: (entrant: number) => void, voidMatch?: VoidMatch) => TournamentPanel} */
export function createStandings(showResults, voidMatch) {
  const [table, matches] = [scroller(t("tab.standings")), h("div")];
  const aside = card(t("running"), matches);
  const drawMatches = drawer(matches, (/** @type {RunningMatch[]} */ live, /** @type {boolean} */ withheld) =>
    runningList(live, withheld, voidMatch),
  );
  const fitMeans = hint(t("expected.means"));
  const scoreMeans = hint(t("mean_score.means"));
  const drawTable = drawer(
    table,
    /** @type {(tournament: Tournament, rows: Standing[], connected: string[] | null, me?: string) => Child} */
    (tournament, rows, connected, me) => {
      const { entrants } = tournament;
      const who = (/** @type {Standing} */ { entrant, name, status }) => {
        const { id = "", alias, real } = entrants[entrant] ?? {};
        return [
          connected && presence(isConnected(entrants[entrant], connected), true),
          button(h("bdi", null, alias ?? name), () => showResults(entrant), {
            class: "as-link",
            "data-key": id,
          }),
          hasPlayer(entrants[entrant], me) && youTag(),
          status && h("span", { class: "tag" }, t(`entrant.${status}`)),
          realNameLine(real),
        ];
      };
      const format = rankingOf(tournament);
      const columns = [...leadingColumns(format, rows, who), ...detailColumns(format, rows)];
      return withTierLines(figuresTable(columns, rows), rows);
    },
  );
  /** @param {Scoreboard} board */
  function update(board) {
    const { tournament, standings, connected, live, you } = board;
    // Workers play an assignment's final, so nobody is online in it and no match can be watched.
    const isLive = ["running", "paused"].includes(tournament.status) && !tournament.assignment;
    drawTable(tournament, standings, isLive ? connected : null, you);
    drawMatches(live, Boolean(tournament.withheld));
    aside.hidden = !isLive;
    fitMeans.hidden = !isFitted(standings);
    scoreMeans.hidden = !isCooperative(tournament);
  }
  return {
    element: h(
      "div",
      { class: "with-aside" },
      h(
        "div",
        { class: "card stack" },
        table,
        hint(t("luck.means")),
        fitMeans,
        scoreMeans,
        hint(t("standings.how")),
      ),
      aside,
    ),
    update,
  };
}
