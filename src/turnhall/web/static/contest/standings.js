// How a tournament stands: its progress, who has checked in, the table, and the running matches.

import { button, h } from "../lib/dom.js";
import { dateOf, listOf } from "../lib/words.js";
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
import { alphabetical, duration, figure, nameOf, percent, t } from "./words.js";

const MATCHES_LISTED = 12;
const TIE_BREAKS = { "round-robin": ["average", "head_to_head"], swiss: ["buchholz"], knockout: [] };

/** @type {(board: Scoreboard) => string} */
export function outlook({ tournament: { status, host, start_at, entrants, winners = [] }, seconds_left }) {
  if (status === "waiting")
    return start_at
      ? t("starts_at", { time: dateOf(start_at) })
      : t("starts_later", { name: nameOf(host.name) });
  if (status === "running")
    return seconds_left === null ? "" : t("time_to_go", { time: duration(seconds_left) });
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

/** @param {Remedies} [remedies] */
export function createProgress(remedies) {
  const notices = h("div", { class: "stack", role: "status" });
  const drawNotices = drawer(notices, delays);
  const [state, detail] = [h("span", { role: "status" }), h("strong", { class: "outlook" })];
  const count = h("span", { class: "muted tally" });
  const bar = h("progress", { "aria-label": t("progress") });
  const element = h(
    "section",
    { class: "card stack contest-progress" },
    h("div", { class: "row" }, state, detail, count),
    bar,
    notices,
  );
  const drawState = drawer(state, statusTag);
  /** @param {Scoreboard} board */
  const update = (board) => {
    const { status, started, size } = board.tournament;
    const [done, total] = started ? [board.decided, board.pairings] : [board.connected.length, size];
    drawState(status);
    drawNotices(board.tournament.held, board.voided, remedies);
    notices.hidden = !notices.childElementCount;
    detail.textContent = outlook(board);
    count.textContent = t(started ? "decided" : "checked_in", { done: figure(done), total: figure(total) });
    Object.assign(bar, { max: total || 1, value: done });
    count.hidden = bar.hidden = !started && status === "cancelled";
    element.classList.toggle("won", status === "finished");
  };
  return { element, update };
}

/** Those who are missing come first. @type {(board: Scoreboard) => (Identity & {connected: boolean})[]} */
export function checkIn({ tournament, connected }) {
  return tournament.entrants
    .map(({ id, name }) => ({ id, name, connected: connected.includes(id) }))
    .sort((a, b) => Number(a.connected) - Number(b.connected) || alphabetical(a.name, b.name));
}

/** @returns {TournamentPanel} */
export function createCheckIn() {
  const element = h("div", { class: "card" });
  const draw = drawer(
    element,
    (/** @type {ReturnType<typeof checkIn>} */ entrants, /** @type {string | undefined} */ me) => {
      const items = entrants.map(({ id, name, connected }) =>
        h(
          "li",
          { class: connected ? null : "missing" },
          h("bdi", { class: "grow" }, name),
          id === me && youTag(),
          presence(connected),
        ),
      );
      return items.length ? h("ul", { class: "check-in" }, items) : nothingYet(t("no_entrants"));
    },
  );
  return { element, update: (board) => draw(checkIn(board), board.you) };
}

/** @type {(format: Tournament["format"], byes: boolean, who: (row: Standing) => Child) => import("./parts.js").Column<Standing>[]} */
function columns(format, byes, who) {
  /** @type {(key: string) => import("./parts.js").Column<Standing>} */
  const extra = (key) => ({ title: t(`column.${key}`), kind: "extra", cell: (row) => figure(row[key]) });
  const share = (/** @type {Standing} */ row) =>
    row.legs > 0 &&
    h(
      "span",
      { class: "with-interval", title: `${percent(row.share_low)} – ${percent(row.share_high)}` },
      percent(row.share),
      intervalBar(row.share_low, row.share, row.share_high),
    );
  return [
    { title: "#", kind: "rank", cell: (row) => row.rank },
    { title: t("column.name"), kind: "name", cell: who },
    { title: t("column.points"), kind: "main", cell: (row) => figure(row.points) },
    { title: t("column.record"), cell: (row) => `${row.wins}–${row.draws}–${row.losses}` },
    ...(byes ? [extra("byes")] : []),
    ...TIE_BREAKS[format].map(extra),
    { title: t("column.share"), kind: "extra", cell: share },
    ...["timeouts", "illegal", "forfeits"].map(extra),
  ];
}

/** The places, points and results alone. @returns {TournamentPanel} */
export function createShortStandings() {
  const element = scroller(t("tab.standings"));
  const draw = drawer(element, (/** @type {Standing[]} */ rows, /** @type {number} */ own) => {
    const who = (/** @type {Standing} */ { name, entrant }) => [
      h("bdi", null, name),
      entrant === own && youTag(),
    ];
    return figuresTable(
      columns("knockout", false, who).filter(({ kind }) => kind !== "extra"),
      rows,
    );
  });
  return {
    element,
    update: ({ standings, tournament, you }) =>
      draw(
        standings,
        tournament.entrants.findIndex(({ id }) => id === you),
      ),
  };
}

/** @type {(live: RunningMatch[], voidMatch?: VoidMatch) => Child} */
function runningList(live, voidMatch) {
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
        h("a", { class: "button", href: `m/${match}`, "data-key": match }, t("watch")),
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
  const drawMatches = drawer(matches, (/** @type {RunningMatch[]} */ live) => runningList(live, voidMatch));
  const drawTable = drawer(
    table,
    /** @type {(tournament: Tournament, rows: Standing[], connected: string[] | null, me?: string) => Child} */
    ({ format, entrants }, rows, connected, me) => {
      const who = (/** @type {Standing} */ { entrant, name, status }) => {
        const id = entrants[entrant]?.id ?? "";
        return [
          connected && presence(connected.includes(id), true),
          button(h("bdi", null, name), () => showResults(entrant), { class: "as-link", "data-key": id }),
          id === me && youTag(),
          status && h("span", { class: "tag" }, t(`entrant.${status}`)),
        ];
      };
      const byes = rows.some((row) => row.byes);
      return figuresTable(columns(format, byes, who), rows);
    },
  );
  return {
    element: h(
      "div",
      { class: "with-aside" },
      h("div", { class: "card stack" }, table, hint(t("standings.how"))),
      aside,
    ),
    update({ tournament, standings, connected, live, you }) {
      const underWay = ["running", "paused"].includes(tournament.status);
      drawTable(tournament, standings, underWay ? connected : null, you);
      drawMatches(live);
      aside.hidden = !underWay;
    },
  };
}
