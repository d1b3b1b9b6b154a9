// What an entrant, a host and an organiser can do to a tournament. The server decides; this only offers.

import { asAccount, canPlay, currentAccount, shownName, startPlaying } from "../account/login.js";
import { send } from "../lib/api.js";
import { button, checkbox, field, h } from "../lib/dom.js";
import { nextSteps } from "../lib/next-steps.js";
import { player } from "../lib/player.js";
import { recall } from "../lib/storage.js";
import { listOf } from "../lib/words.js";
import { actOn, isEntered, isOver } from "./acting.js";
import { askForCup } from "./create.js";
import { askThen, Problem, report } from "./forms.js";
import { askForHouseBots } from "./house-bots.js";
import { download, drawer, findGame, hint, listGames } from "./parts.js";
import { askForPartner, hasPlayer, isConnected, openTeams, playersOf } from "./teams.js";
import { alphabetical, t } from "./words.js";

/** The buttons that the reader is offered, and the questions that they ask. */
export class Controls {
  element = h("div", { class: "row contest-controls" });
  #draw = drawer(this.element, (/** @type {unknown[]} */ _facts) => [this.#forHost(), this.#forEntrant()]);
  /** In a cup, the button that everybody waits for is at the top of the page. */
  lead = h("div", { class: "row contest-controls" });
  #drawLead = drawer(
    this.lead,
    (/** @type {unknown[]} */ _facts) => this.board.tournament.guests && this.#cupLead(),
  );

  /** @param {Scoreboard} board @param {Account | null} account @param {() => Promise<void>} refresh */
  constructor(board, account, refresh) {
    this.board = board;
    this.account = account;
    this.refresh = refresh;
  }

  /** @param {Scoreboard} board */
  update(board) {
    this.board = board;
    const { status, open } = board.tournament;
    const own = [board.you, isEntered(board), this.#hosts, this.#playsHere, openTeams(board).length > 0];
    this.#draw([status, open, own]);
    this.#drawLead([status, own, this.#missing, Boolean(board.sequel)]);
  }

  /** Entrants stand in for the host of a cup who is away. */
  get #hosts() {
    const { tournament, you } = this.board;
    return tournament.host.id === you || Boolean(nextSteps.get(tournament.id)?.hosting);
  }

  get #playsHere() {
    return player.me?.id === this.board.you && player.state !== "replaced";
  }

  /** How many more people are needed for a start. */
  get #missing() {
    const { tournament, min_entrants } = this.board;
    const { together, teams = [], entrants } = tournament;
    if (!together || entrants.some(({ bot }) => bot)) return Math.max(min_entrants - tournament.size, 0);
    return Math.max(teams.length - entrants.flatMap(playersOf).length, 0);
  }

  /** @type {VoidMatch} */
  voidMatch = (which, players) =>
    this.#askWhy("void", true, h("p", null, h("strong", null, players.join(" – "))), () => which);

  /** @type {Remedies} */
  remedies = ({ pairing, players }) => {
    const who = () => h("p", null, h("strong", null, players.join(" – ")));
    const buttons = ["restore", "walkover"].map((action) =>
      button(t(action), () => this.#askWhy(action, action === "walkover", who(), () => ({ pairing })), {
        "data-key": `${action}-${pairing}`,
      }),
    );
    return h("div", { class: "row" }, buttons);
  };

  /** @type {(action: string, body?: object) => Promise<void>} */
  async #act(action, body = {}) {
    await actOn(this.board.tournament, this.account, action, body);
    await this.refresh().catch(() => {}); // The act stands, and the next poll will show it.
  }

  /** @type {(action: string, destroys: boolean, fields?: Child, particulars?: () => object) => void} */
  #askWhy(action, destroys, fields, particulars) {
    const reason = h("input", { maxlength: 500 });
    const { started, guests } = this.board.tournament;
    const means = t(started || !t.has(`${action}.early`) ? `${action}.means` : `${action}.early`);
    askThen(
      { title: t(`${action}.title`), answer: t(action === "cancel" ? "call_off" : action), destroys },
      [h("p", { class: "muted" }, means), fields, !guests && field(t("reason"), reason)],
      () => this.#act(action, { ...particulars?.(), reason: reason.value.trim() }),
    );
  }

  #forEntrant() {
    const { account } = this;
    const { status, open, guests, for_people, assignment } = this.board.tournament;
    const key = { "data-key": "entry" };
    if (isOver(this.board.tournament) || assignment) return null;
    if (isEntered(this.board)) {
      const lead = { class: for_people ? "primary" : null };
      return [
        !this.#playsHere && button(t("play_here"), () => this.#playHere(), lead),
        openTeams(this.board).length > 0 &&
          button(t("partner.choose"), () =>
            askForPartner(this.board, (names) => this.#act("join", { names })),
          ),
        !for_people && h("a", { class: "button", href: "account", "data-key": "play" }, t("connect_bot")),
        button(t("leave"), () => this.#askWhy("leave", true), key),
      ];
    }
    if (status !== "waiting" || !open || guests) return null;
    if (!account) return h("a", { class: "button primary", href: "account" }, t("log_in_to_join"));
    const join = async () => {
      await this.#act("join");
      if (for_people && !this.#playsHere) this.#playHere();
    };
    const look = { class: account.organiser ? null : "primary", ...key };
    return canPlay(account) && button(t("join"), () => join().catch(report), look);
  }

  /** It asks first if that takes the account from a bot or another phone. */
  #playHere() {
    const { account } = this;
    const { tournament, connected, you = "" } = this.board;
    const start = async () => (account && !tournament.guests ? startPlaying(account) : player.restart());
    if (tournament.guests || !connected.includes(you)) start();
    else
      askThen({ title: t("play.title"), answer: t("play_here") }, h("p", null, t("play.takes_over")), start);
  }

  #forHost() {
    const { status, for_people, official, guests, host } = this.board.tournament;
    const organiser = Boolean(this.account?.organiser);
    const waiting = status === "waiting";
    const underWay = status === "running" || status === "paused";
    const toggle = status === "paused" ? "resume" : "pause";
    const hostsPeople = this.#hosts && for_people && !official;
    const mayStart = waiting && (organiser || this.#hosts);
    const mayPause = underWay && (organiser || hostsPeople);
    return [
      // One key, so that the focus passes from one to the next.
      mayStart &&
        !guests &&
        button(t("start"), () => this.#askWhen(), { class: "primary", "data-key": "run" }),
      mayPause &&
        !(guests && status === "paused") &&
        button(t(toggle), () => this.#askWhy(toggle, false), {
          class: status === "paused" ? "primary" : null,
          "data-key": "run",
        }),
      organiser && waiting && button(t("enrol"), () => this.#askWhom().catch(report)),
      waiting &&
        !guests &&
        (organiser || (this.#hosts && !official)) &&
        button(t("house.add"), () => this.#askForHouseBots().catch(report)),
      for_people &&
        (mayPause || (waiting && (organiser || hostsPeople))) &&
        button(t("remove.title"), () => this.#askWhomTo("remove")),
      organiser && status !== "cancelled" && button(t("disqualify"), () => this.#askWhomTo("disqualify")),
      (mayStart || mayPause) &&
        (organiser || host.id === this.board.you) &&
        button(t("call_off"), () => this.#askWhy("cancel", true), { class: "grave" }),
    ];
  }

  #cupLead() {
    const { tournament, sequel, you } = this.board;
    const [leads, count] = [this.#hosts || this.account?.organiser, this.#missing];
    const look = { class: "primary", "data-key": "run" };
    if (tournament.status === "paused")
      return leads && button(t("resume"), () => this.#act("resume").catch(report), look);
    if (tournament.status === "waiting") {
      const start = button(t("start"), () => this.#askToStart(), { ...look, disabled: count > 0 });
      return leads && [start, count > 0 && hint(t("room.status.needs_players", { count }))];
    }
    const wasThere = [tournament.host, ...tournament.entrants].some((one) => hasPlayer(one, you));
    const again = async () => askForCup(await listGames(), tournament);
    const isOffered = isOver(tournament) && wasThere && !sequel;
    return isOffered && button(t("cup.again"), () => again().catch(report), { class: "primary" });
  }

  #askToStart() {
    const names = listOf(this.board.tournament.entrants.map(({ name }) => name));
    const text = [h("p", null, h("strong", null, names)), h("p", null, t("start.closes"))];
    askThen({ title: t("start.title"), answer: t("start") }, text, () => this.#act("start"));
  }

  #askWhen() {
    const time = h("input", { type: "datetime-local" });
    const { tournament, connected } = this.board;
    const count = tournament.entrants.filter((one) => !isConnected(one, connected)).length;
    const warning =
      count > 0 && !tournament.for_people && h("p", { class: "caution" }, t("start.offline", { count }));
    askThen(
      { title: t("start.title"), answer: t("start") },
      [warning, field(t("start.at"), time)],
      async () => {
        const at = time.value ? new Date(time.value).getTime() / 1000 : undefined;
        if (at !== undefined && at < Date.now() / 1000) throw new Problem(t("start.passed"));
        await this.#act("start", { at });
      },
    );
  }

  async #askWhom() {
    /** @type {Account[]} */
    const accounts = await asAccount("accounts");
    const entered = new Set(this.board.tournament.entrants.flatMap(playersOf).map(({ id }) => id));
    const others = accounts
      .filter(({ id }) => !entered.has(id))
      .sort((a, b) => alphabetical(a.username, b.username));
    if (!others.length) throw new Problem(t("enrol.nobody_left"));
    const choices = others.map((account) => ({ account, box: h("input", { type: "checkbox" }) }));
    const tickAll = () => {
      for (const { account, box } of choices) box.checked = all.checked && !account.organiser;
    };
    const all = h("input", { type: "checkbox", onchange: tickAll });
    const list = choices.map(({ account, box }) =>
      checkbox(
        h(
          "span",
          { class: "grow" },
          h("bdi", null, shownName(account)),
          account.pseudonym && hint(account.username),
        ),
        box,
      ),
    );
    askThen(
      { title: t("enrol.title"), answer: t("enrol") },
      [checkbox(t("enrol.all"), all), h("div", { class: "account-list" }, list)],
      async () => {
        const names = choices.filter(({ box }) => box.checked).map(({ account }) => account.username);
        if (!names.length) throw new Problem(t("choose_someone"));
        await this.#act("enrol", { names });
      },
    );
  }

  async #askForHouseBots() {
    const { info } = findGame(await listGames(), this.board.tournament.game);
    askForHouseBots(info, (names) => this.#act("enrol", { names }));
  }

  /** @param {"remove" | "disqualify"} action */
  #askWhomTo(action) {
    const { tournament, standings, you } = this.board;
    const done = action === "remove" ? ["withdrawn", "disqualified"] : ["disqualified"];
    const choices = tournament.entrants
      .slice(0, tournament.size - (tournament.baselines ?? 0))
      .filter((_, number) => !standings.some((row) => row.entrant === number && done.includes(row.status)))
      .flatMap((one) => /** @type {Entrant[]} */ (tournament.started ? [one] : playersOf(one)))
      .filter(({ id }) => action === "disqualify" || id !== you)
      .sort((a, b) => alphabetical(a.name, b.name))
      .map(({ name, alias }) => h("option", { value: alias ?? name }, name));
    const who = h("select", { required: true }, h("option", { value: "" }, "…"), choices);
    this.#askWhy(action, true, field(t("column.name"), who), () => ({ names: [who.value] }));
  }
}

/** With the token, so that an organiser's copies have real names. @type {(id: string, account: Account | null) => HTMLElement} */
export function exportButtons(id, account) {
  const save = async (/** @type {string} */ table) => {
    // The session may have ended in another tab, and the server would then leave the real names out.
    if (account?.organiser && !(await currentAccount())?.organiser) throw new Problem(t("login.ended"));
    const response = await send(`tournaments/${id}/${table}?format=csv`, { token: recall("login") });
    download(`${table}.csv`, await response.blob());
  };
  const buttons = ["standings", "matches"].map((table) =>
    button(t(`export.${table}`), () => save(table).catch(report)),
  );
  return h("div", { class: "row" }, buttons, account?.organiser && hint(t("export.names")));
}
