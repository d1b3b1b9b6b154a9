// What an entrant, a host and an organiser can do to a tournament. The server decides; this only offers.

import { send } from "../lib/api.js";
import { button, checkbox, field, h } from "../lib/dom.js";
import { notify } from "../lib/notices.js";
import { recall } from "../lib/storage.js";
import { askThen, Problem, reasonFor } from "./forms.js";
import { asAccount, canPlay, shownName } from "./login.js";
import { download, drawer, hint } from "./parts.js";
import { alphabetical, t } from "./words.js";

/** @param {unknown} error */
function report(error) {
  notify(reasonFor(error));
}

export class Controls {
  element = h("div", { class: "row contest-controls" });
  #draw = drawer(
    this.element,
    /** @type {(status: Tournament["status"], open: boolean, hosting: boolean, entered: boolean) => Child} */
    (status, open, hosting, entered) => [
      this.#forEntrant(status, open, entered),
      this.#forHost(status, hosting),
    ],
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
    const { status, open, host, entrants } = board.tournament;
    const number = entrants.findIndex(({ id }) => id === this.account?.id);
    const gone = board.standings.some((row) => row.entrant === number && row.status);
    this.#draw(status, open, host.id === this.account?.id, number >= 0 && !gone);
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
    await asAccount(`tournaments/${this.board.tournament.id}/actions/${action}`, { body });
    await this.refresh().catch(() => {}); // the act stands, and the next poll will show it
  }

  /** @type {(action: string, destroys: boolean, fields?: Child, particulars?: () => object) => void} */
  #askWhy(action, destroys, fields, particulars) {
    const reason = h("input", { maxlength: 500 });
    askThen(
      { title: t(`${action}.title`), answer: t(action === "cancel" ? "call_off" : action), destroys },
      [h("p", { class: "muted" }, t(`${action}.means`)), fields, field(t("reason"), reason)],
      () => this.#act(action, { ...particulars?.(), reason: reason.value.trim() }),
    );
  }

  /** @type {(status: Tournament["status"], open: boolean, entered: boolean) => Child} */
  #forEntrant(status, open, entered) {
    const key = { "data-key": "entry" };
    if (entered && ["waiting", "running", "paused"].includes(status)) {
      const leave = () =>
        status === "waiting" ? this.#act("leave").catch(report) : this.#askWhy("leave", true);
      return [
        h("a", { class: "button", href: "account", "data-key": "play" }, t("how_to_play")),
        button(t("leave"), leave, key),
      ];
    }
    if (status !== "waiting" || !open) return null;
    if (!this.account) return h("a", { class: "button primary", href: "account" }, t("log_in_to_join"));
    return (
      canPlay(this.account) &&
      button(t("join"), () => this.#act("join").catch(report), {
        class: this.account.organiser ? null : "primary",
        ...key,
      })
    );
  }

  /** @type {(status: Tournament["status"], hosting: boolean) => Child} */
  #forHost(status, hosting) {
    const organiser = Boolean(this.account?.organiser);
    const waiting = status === "waiting";
    const underWay = status === "running" || status === "paused";
    const toggle = status === "paused" ? "resume" : "pause";
    const mayStart = waiting && (organiser || hosting);
    return [
      // One key, so that the focus passes from one to the next.
      mayStart && button(t("start"), () => this.#askWhen(), { class: "primary", "data-key": "run" }),
      organiser &&
        underWay &&
        button(t(toggle), () => this.#askWhy(toggle, false), {
          class: status === "paused" ? "primary" : null,
          "data-key": "run",
        }),
      organiser && waiting && button(t("enrol"), () => this.#askWhom().catch(report)),
      organiser && status !== "cancelled" && button(t("disqualify"), () => this.#askWhomToDisqualify()),
      (mayStart || (organiser && underWay)) &&
        button(t("call_off"), () => this.#askWhy("cancel", true), { class: "grave" }),
    ];
  }

  #askWhen() {
    const time = h("input", { type: "datetime-local" });
    const { tournament, connected } = this.board;
    const count = tournament.size - connected.length;
    const warning = count > 0 && h("p", { class: "caution" }, t("start.offline", { count }));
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
    const entered = new Set(this.board.tournament.entrants.map(({ id }) => id));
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

  #askWhomToDisqualify() {
    const { tournament, standings } = this.board;
    const names = tournament.entrants
      .filter(
        (_, number) => !standings.some((row) => row.entrant === number && row.status === "disqualified"),
      )
      .map(({ name }) => name);
    const choices = names.sort(alphabetical).map((name) => h("option", { value: name }, name));
    const who = h("select", { required: true }, h("option", { value: "" }, "…"), choices);
    this.#askWhy("disqualify", true, field(t("column.name"), who), () => ({ names: [who.value] }));
  }
}

/** With the token, so that an organiser's copies have real names. @type {(id: string, account: Account | null) => HTMLElement} */
export function exportButtons(id, account) {
  const save = async (/** @type {string} */ table) => {
    const response = await send(`tournaments/${id}/${table}?format=csv`, { token: recall("login") });
    download(`${table}.csv`, await response.blob());
  };
  const buttons = ["standings", "matches"].map((table) =>
    button(t(`export.${table}`), () => save(table).catch(report)),
  );
  return h("div", { class: "row" }, buttons, account?.organiser && hint(t("export.names")));
}
