// A room on the screen: its match or its lobby, and beside that the people, the chat and the host's tools.

import { button, fill, h } from "../lib/dom.js";
import { gameIcon, rulesButton } from "../lib/games.js";
import { confirmThen, notify, openDialog } from "../lib/notices.js";
import { shareBox } from "../lib/share.js";
import { listOf, t } from "../lib/words.js";
import { createChat } from "./chat.js";
import { LiveTable } from "./live-table.js";
import { memberList } from "./members.js";
import { createOptionsForm } from "./options-form.js";

export class RoomView {
  /** @type {LiveTable | undefined} */
  table;
  closed = false;
  /** Whether the player has gone back from the last result to the lobby. */
  #inLobby = false;
  #heading = h("div", { class: "room-heading" });
  #stage = h("div", { class: "stack" });
  #afterwards = h("div", { class: "row centre" });
  #people = h("section", { class: "card people" });
  #tools = h("div", { class: "row" });

  /** @param {LoadedGame} game @param {Link} link @param {string} me @param {Room} room */
  constructor(game, link, me, room) {
    this.game = game;
    this.link = link;
    this.me = me;
    this.room = room;
    this.chat = createChat((text) => this.#send("chat", { text }));
    this.options = createOptionsForm(game, (options) => link.ask("configure", { code: room.code, options }));
    this.lobby = h(
      "div",
      { class: "stack lobby" },
      h(
        "section",
        { class: "card invite" },
        h("h2", null, t("room.invite")),
        h("p", { class: "code big" }, room.code),
        shareBox(`r/${room.invitation ?? room.code}`),
      ),
      h("section", { class: "card" }, h("h2", null, t("room.options")), this.options.element),
    );
    const side = h("div", { class: "stack side" }, this.#tools, !room.rated && this.chat.element);
    this.element = h(
      "div",
      { class: "room" },
      this.#heading,
      h("div", { class: "stage stack" }, this.#stage, this.lobby),
      this.#people,
      side,
    );
    document.title = `${game.title} · ${room.code}`;
  }

  get showsResult() {
    return Boolean(this.table?.ended) && !this.#inLobby;
  }

  get #playing() {
    return Boolean(this.table && !this.table.ended);
  }

  get #member() {
    return this.closed ? undefined : this.room.members.find((member) => member.id === this.me);
  }

  get #isHost() {
    return this.room.hosted && this.room.host === this.#member?.id;
  }

  /** @param {Room} room */
  onRoom(room) {
    const newHost = room.host !== this.room.host;
    this.room = room;
    if (newHost) this.table?.repeat();
    this.#draw();
  }

  /** @type {(update: Update, heard: number) => void} */
  onUpdate(update, heard) {
    const { match, options } = this.room;
    if (update.match !== match?.id) return;
    if (this.table?.match !== match.id) {
      this.dispose();
      this.#inLobby = false;
      const powers = {
        isHost: () => this.#isHost,
        extend: (/** @type {number} */ seconds) => this.#send("extend", { seconds }),
      };
      this.table = new LiveTable(this.game, this.link, match, options, powers, this.#afterwards);
      fill(this.#stage, this.table.element);
      scrollTo(0, 0);
    }
    const before = `${this.table.ended} ${this.table.paused} ${this.table.seated}`;
    this.table.push(update, heard);
    if (this.#stage.hidden || before !== `${this.table.ended} ${this.table.paused} ${this.table.seated}`)
      this.#draw();
  }

  resync() {
    this.table?.resync();
  }

  markClosed() {
    this.closed = true;
    this.#draw();
  }

  dispose() {
    this.table?.dispose();
  }

  /** @param {string} [level] */
  addBot(level = this.game.info.bots.at(-1)) {
    this.#send("add_bot", { level });
  }

  /** @type {(type: string, fields?: object) => boolean} */
  #send(type, fields) {
    const sent = this.link.send(type, { code: this.room.code, ...fields });
    if (!sent) notify(t("error.offline"));
    return sent;
  }

  #draw() {
    const { room, game } = this;
    const atTable = this.#playing || this.showsResult;
    this.#stage.hidden = !atTable;
    this.lobby.hidden = atTable;
    this.element.classList.toggle("at-table", atTable);
    this.options.update(room, this.#isHost);
    const subtitle = [
      room.name !== room.code && room.name,
      room.code,
      !this.#member && !this.closed && t("room.watching"),
    ];
    fill(
      this.#heading,
      gameIcon(game.info),
      h(
        "div",
        { class: "grow" },
        h("h1", null, game.title),
        h("p", { class: "muted small" }, subtitle.filter(Boolean).join(" · ")),
      ),
      rulesButton(game),
    );
    const kick = (/** @type {Member} */ member) => this.#kick(member);
    fill(
      this.#people,
      h(
        "h2",
        null,
        t("room.players"),
        " ",
        h("span", { class: "muted" }, `${room.members.length}/${room.seats}`),
      ),
      memberList(room, this.me, !atTable, this.#isHost ? kick : undefined),
      !atTable && this.#member && this.#lobbyActions(this.#member),
    );
    fill(this.#afterwards, this.#resultActions());
    fill(this.#tools, this.#playing && this.#matchTools(), this.#member && this.#seatTools());
  }

  /** @param {Member} me */
  #lobbyActions(me) {
    const { room, game } = this;
    const mayAdd = (this.#isHost || !room.hosted) && room.members.length < room.seats;
    const add = (/** @type {string} */ level) =>
      button(t.has(`room.add.${level}`) ? t(`room.add.${level}`) : `+ ${level}`, () => this.addBot(level));
    const unready = room.members
      .filter((member) => !member.ready && member.id !== room.host)
      .map(({ name }) => name);
    const missing = room.min_seats - room.members.length;
    let hint = t(room.hosted ? "room.host_starts" : "room.starts_when_full");
    if (missing > 0) hint = t("room.need_more", { count: missing });
    else if (unready.length) hint = t("room.waiting_for", { names: listOf(unready) });
    else if (this.#isHost) hint = t("room.all_ready");
    const action = this.#isHost
      ? button(t("room.start"), () => this.#send("start"), {
          class: "primary",
          disabled: missing > 0 || unready.length > 0,
        })
      : room.hosted &&
        button(t(me.ready ? "room.unready" : "room.ready"), () => this.#send("ready", { ready: !me.ready }), {
          class: me.ready ? null : "primary",
          "data-key": "ready",
        });
    return h(
      "div",
      { class: "stack" },
      mayAdd && h("div", { class: "row even" }, game.info.bots.map(add)),
      action,
      !room.hosted && room.match && this.#rematchButton(me),
      h("p", { class: "muted small centre", role: "status" }, hint),
    );
  }

  /** @param {Member} me */
  #rematchButton(me) {
    const people = this.room.members.filter((member) => !member.bot);
    const asked = people.filter((member) => member.rematch).length;
    const label = asked ? `${t("room.rematch")} ${asked}/${people.length}` : t("room.rematch");
    return button(label, () => this.#send("rematch"), {
      class: "primary",
      "data-key": "rematch",
      disabled: Boolean(me.rematch),
    });
  }

  #resultActions() {
    const toLobby = () => {
      this.#inLobby = true;
      this.#draw();
    };
    return [
      this.#member && this.#rematchButton(this.#member),
      this.closed ? h("a", { class: "button", href: "./" }, t("home")) : button(t("room.to_lobby"), toLobby),
      h("a", { class: "button", href: `m/${this.table?.match}` }, t("replay")),
    ];
  }

  #matchTools() {
    const paused = this.table?.paused;
    const resign = () => this.#send("resign", { match: this.table?.match });
    return [
      paused &&
        this.#member &&
        this.room.hosted &&
        button(t("room.resume"), () => this.#send("resume"), { class: "primary", "data-key": "pause" }),
      !paused && this.#isHost && button(t("room.pause"), () => this.#send("pause"), { "data-key": "pause" }),
      this.#isHost &&
        button(t("room.stop"), () =>
          confirmThen(t("room.stop_sure"), t("room.stop"), () => this.#send("abort")),
        ),
      this.table?.seated &&
        button(t("room.resign"), () => confirmThen(t("room.resign_sure"), t("room.resign"), resign)),
      !this.room.rated &&
        button(t("room.invite"), () =>
          openDialog(t("room.invite"), shareBox(`r/${this.room.invitation ?? this.room.code}`)),
        ),
    ];
  }

  #seatTools() {
    const leave = () => this.#send("leave");
    const moveSeat = () =>
      openDialog(
        t("room.move_seat"),
        h("p", null, t("room.move_seat_how")),
        shareBox(`r/${this.room.code}#seat=${this.link.identity.token}`),
      );
    const mustAsk = this.#playing && this.table?.seated;
    return [
      button(t("room.move_seat"), moveSeat),
      button(
        t("room.leave"),
        mustAsk ? () => confirmThen(t("room.resign_sure"), t("room.leave"), leave) : leave,
      ),
    ];
  }

  /** @param {Member} member */
  #kick({ id, name, bot }) {
    const kick = () => this.#send("kick", { player: id });
    const plays = this.#playing && this.room.match?.players.some((player) => player.id === id);
    if (bot && !plays) kick();
    else confirmThen(t(plays ? "room.kick_stops" : "room.kick_sure", { name }), t("room.kick"), kick);
  }
}

/** @typedef {import("../lib/link.js").Link} Link */
