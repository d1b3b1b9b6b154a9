// A room on the screen: its match or its lobby, and beside that the people, the chat and the host's tools.

import { button, fill, h, linkButton } from "../lib/dom.js";
import { gameHeading } from "../lib/games.js";
import { confirmThen, notify, openDialog } from "../lib/notices.js";
import { shareBox } from "../lib/share.js";
import { t } from "../lib/words.js";
import { createChat } from "./chat.js";
import { LiveTable } from "./live-table.js";
import { memberList } from "./members.js";
import { nextMatchButtons, waitingNotice } from "./next-match.js";
import { createOptionsForm } from "./options-form.js";

/** Draws one room from the server's messages, and sends what its buttons ask for. */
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
  /** @type {HTMLElement | undefined} */
  #nextStep;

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
        this.#invitation(),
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
    return Boolean(this.table && !this.table.ended && this.table.match === this.room.match?.id);
  }

  get #member() {
    return this.closed ? undefined : this.room.members.find((member) => member.id === this.me);
  }

  /** @param {Action} action */
  #can(action) {
    return Boolean(this.#member?.can?.includes(action));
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
    const isNew = this.table?.match !== match.id;
    if (!this.table || isNew) {
      this.dispose();
      this.#inLobby = false;
      const powers = {
        isHost: () => this.#can("extend"),
        extend: (/** @type {number} */ seconds) => this.#send("extend", { seconds }),
      };
      this.table = new LiveTable(this.game, this.link, match, options, powers, this.#afterwards);
      fill(this.#stage, this.table.element);
      scrollTo(0, 0);
    }
    this.table.push(update, heard);
    if (isNew || update.result) this.#draw();
    if (update.result && this.room.tournament) this.#showNextStep(this.room.tournament);
  }

  /** @param {string} tournament */
  async #showNextStep(tournament) {
    const { createNextStep } = await import("../contest/next-step.js");
    this.#nextStep ??= createNextStep(tournament, this.me);
    this.#draw();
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

  #invitation() {
    return shareBox(`r/${this.room.invitation ?? this.room.code}`);
  }

  #draw() {
    const { room, game } = this;
    const atTable = this.#playing || this.showsResult;
    this.#stage.hidden = !atTable;
    this.lobby.hidden = atTable;
    this.element.classList.toggle("at-table", atTable);
    this.options.update(room, this.#can("configure"));
    const subtitle = [
      room.name !== room.code && room.name,
      room.code,
      !this.#member && !this.closed && t("room.watching"),
    ];
    fill(this.#heading, gameHeading(game, game.title, subtitle.filter(Boolean).join(" · ")));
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
      memberList(room, this.me, !atTable, this.#can("kick") ? kick : undefined),
      !atTable && this.#lobbyActions(),
    );
    fill(this.#afterwards, this.showsResult && this.#resultActions());
    fill(this.#tools, this.#playing && this.#matchTools(), this.#member && this.#seatTools());
  }

  /** @param {boolean} inLobby */
  #nextMatch(inLobby) {
    const [room, me] = [this.room, this.#member];
    const buttons = me && nextMatchButtons(room, me, inLobby, (type, fields) => this.#send(type, fields));
    return !this.closed && [waitingNotice(room, me), buttons];
  }

  #lobbyActions() {
    const add = (/** @type {string} */ level) =>
      button(t.has(`room.add.${level}`) ? t(`room.add.${level}`) : `+ ${level}`, () => this.addBot(level));
    const bots = this.#can("add_bot") && h("div", { class: "row even" }, this.game.info.bots.map(add));
    return h("div", { class: "stack" }, bots, this.#nextMatch(true));
  }

  #resultActions() {
    const toLobby = () => {
      this.#inLobby = true;
      this.#draw();
    };
    return [
      this.#nextStep ?? this.#nextMatch(false),
      this.closed ? linkButton(t("home"), "./") : button(t("room.to_lobby"), toLobby),
      linkButton(t("replay"), `m/${this.table?.match}`),
    ];
  }

  #matchTools() {
    const resign = () => this.#send("resign", { match: this.table?.match });
    return [
      this.#can("resume") &&
        button(t("room.resume"), () => this.#send("resume"), { class: "primary", "data-key": "pause" }),
      this.#can("pause") && button(t("room.pause"), () => this.#send("pause"), { "data-key": "pause" }),
      this.#can("abort") &&
        button(t("room.stop"), () =>
          confirmThen(t("room.stop_sure"), t("room.stop"), () => this.#send("abort")),
        ),
      this.table?.seated &&
        button(t("room.resign"), () => confirmThen(t("room.resign_sure"), t("room.resign"), resign)),
      !this.room.rated && button(t("room.invite"), () => openDialog(t("room.invite"), this.#invitation())),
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
