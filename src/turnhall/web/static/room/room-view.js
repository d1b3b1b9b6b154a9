// A room on the screen: its match or its lobby, and beside that the people, the chat and the host's tools.

import { button, fill, h, linkButton } from "../lib/dom.js";
import { gameHeading } from "../lib/games.js";
import { closeDialogs, confirmThen, explain, notify, openDialog, problemLine } from "../lib/notices.js";
import { player } from "../lib/player.js";
import { shareBox } from "../lib/share.js";
import { recall } from "../lib/storage.js";
import { playerName, t } from "../lib/words.js";
import { createChat } from "./chat.js";
import { pauseUnderDialogs } from "./dialog-pause.js";
import { LiveTable } from "./live-table.js";
import { memberList, teamsNotice } from "./members.js";
import { nextMatchButtons, waitingNotice } from "./next-match.js";
import { createOptionsForm } from "./options-form.js";
import { createWatcherList } from "./watchers.js";

/** Draws one room from the server's messages, and sends what its buttons ask for. */
export class RoomView {
  /** @type {LiveTable | undefined} */
  table;
  closed = false;
  /** Whether the player has gone back from the last result to the lobby. */
  #inLobby = false;
  #chatIsWhole = false;
  #drawnActions = "";
  #heading = h("div", { class: "room-heading" });
  #stage = h("div", { class: "stack" });
  #afterwards = h("div", { class: "row centre" });
  #members = h("div");
  #lobbyActions = h("div", { class: "stack" });
  #paused = h("div", { class: "row seat-status" });
  #slow = h("p", { class: "muted small" }, t("room.slow"));
  #tools = h("div", { class: "row" });
  /** @type {HTMLElement | undefined} */
  #nextStep;

  /** @param {LoadedGame} game @param {Channel} link @param {string} me @param {Room} room */
  constructor(game, link, me, room) {
    this.game = game;
    this.link = link;
    this.me = me;
    this.room = room;
    this.chat = createChat((text, team) => this.#send("chat", { text, team }));
    this.watchers = createWatcherList(link, room.code, me);
    const configure = (/** @type {object} */ options) => link.ask("configure", { code: room.code, options });
    this.options = createOptionsForm(game, configure, () => this.#drawActions());
    this.lobby = h(
      "div",
      { class: "stack lobby" },
      h(
        "section",
        { class: "card invite" },
        h("h2", null, t("room.invite")),
        h("p", { class: "code big" }, room.code),
        this.#invitation(),
        room.locked && h("p", { class: "muted small" }, t("room.locked")),
        this.#slow,
      ),
      h("section", { class: "card" }, h("h2", null, t("room.options")), this.options.element),
    );
    const side = h("div", { class: "stack side" }, this.#tools, !room.rated && this.chat.element);
    this.element = h(
      "div",
      { class: "room" },
      this.#heading,
      h("div", { class: "stage stack" }, this.#paused, this.#stage, this.lobby),
      h("section", { class: "card people" }, this.#members, this.#lobbyActions, this.watchers.element),
      side,
    );
    document.title = `${game.title} · ${room.code}`;
    pauseUnderDialogs(
      game.module.realTime ? "" : ".reading",
      () => this.#playsAlone && this.#can("pause"),
      (type) => link.send(type, { code: room.code }, { quiet: true }),
      // The focus has gone back to a button, which the keys of such a game would press.
      () =>
        this.#playing && game.module.realTime && /** @type {HTMLElement} */ (document.activeElement)?.blur(),
    );
  }

  get isWatcher() {
    return !this.#member && !this.closed;
  }

  get #playsAlone() {
    return Boolean(
      this.table?.plays && this.room.match?.players.every(({ id, bot }) => bot || id === this.me),
    );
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
    this.#readChat();
    this.#draw();
  }

  /** @param {ReceivedUpdate} update */
  onUpdate(update) {
    const { match } = this.room;
    if (update.match !== match?.id) return;
    const isNew = this.table?.match !== match.id;
    if (!this.table || isNew) {
      this.dispose();
      closeDialogs();
      this.chat.close();
      this.#inLobby = false;
      const powers = {
        isHost: () => this.#can("extend"),
        extend: (/** @type {number} */ seconds) => this.#send("extend", { seconds }),
      };
      this.table = new LiveTable(this.game, this.link, { ...this.room, match }, powers, this.#afterwards);
      fill(this.#stage, this.table.element);
      scrollTo(0, 0);
    }
    const played = this.table.plays;
    const isAsked = this.table.push(update);
    if (isAsked && !this.game.module.realTime && !this.#playsAlone) closeDialogs(".reading");
    if (isNew || update.result || played !== this.table.plays) this.#draw();
    if (update.result && this.room.tournament) this.#showNextStep(this.room.tournament);
  }

  /** @param {Refusal} refusal */
  onError(refusal) {
    notify(explain(refusal, this.game.toolkit.t));
  }

  /** The link was lost, and with it whatever was sent meanwhile. */
  resync() {
    this.table?.resync();
    this.#chatIsWhole = false;
  }

  async #readChat() {
    if (this.#chatIsWhole || this.room.rated) return;
    this.#chatIsWhole = true;
    const history = await this.link.ask("read_chat", { code: this.room.code }).catch(() => null);
    if (history) this.chat.restore(history.lines);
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

  /** @type {(type: RequestType, fields?: object) => boolean} */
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
    const subtitle = [room.name !== room.code && room.name, room.code, this.isWatcher && t("room.watching")];
    fill(
      this.#heading,
      gameHeading(game, game.title, subtitle.filter(Boolean).join(" · ")),
      atTable && !room.rated && this.chat.opener,
    );
    const kick = this.#can("kick") ? (/** @type {Identity} */ one) => this.#kick(one) : undefined;
    this.watchers.allowKick(kick);
    const setTeam = this.#can("set_team")
      ? (/** @type {object | undefined} */ who) => this.#send("set_team", who)
      : undefined;
    fill(
      this.#members,
      h(
        "h2",
        null,
        t("room.players"),
        " ",
        h("span", { class: "muted" }, `${room.members.length}/${room.seats}`),
      ),
      memberList(room, this.me, !atTable, kick, setTeam),
      !atTable && teamsNotice(room, setTeam),
    );
    this.chat.allowTeam(this.#can("team_chat"));
    this.#slow.hidden = !room.slow;
    this.#paused.hidden = !(this.#playing && this.#can("resume"));
    const resume = button(t("room.resume"), () => this.#send("resume"), { class: "primary" });
    fill(this.#paused, !this.#paused.hidden && [h("span", { class: "grow" }, t("paused")), resume]);
    fill(
      this.#tools,
      this.#playing && this.#matchTools(),
      this.#member && this.#seatTools(),
      this.isWatcher && this.#watcherTools(),
    );
    this.options.update(room, this.#can("configure"));
  }

  /** A field is saved as it loses the focus to Start, which a needless redraw would take from under the finger. */
  #drawActions() {
    const { members, status, waiting_for, missing, min_seats } = this.room;
    const stage = this.#playing ? "match" : this.showsResult ? "result" : "lobby";
    const shown = [stage, this.closed, Boolean(this.#nextStep), this.table?.match, this.options.problem()];
    const facts = JSON.stringify([shown, members, status, waiting_for, missing, min_seats]);
    if (facts === this.#drawnActions) return;
    this.#drawnActions = facts;
    fill(this.#lobbyActions, stage === "lobby" && this.#lobbyButtons());
    fill(this.#afterwards, stage === "result" && this.#resultActions());
  }

  /** @param {boolean} inLobby */
  #nextMatch(inLobby) {
    const [room, me] = [this.room, this.#member];
    const draft = this.options.problem();
    const send = async (/** @type {RequestType} */ type, /** @type {object | undefined} */ fields) =>
      (type === "ready" || (await this.options.settle())) && this.#send(type, fields);
    const buttons = me && nextMatchButtons(room, me, inLobby, Boolean(draft), send);
    const notice = draft
      ? problemLine(t("room.has_draft"))
      : waitingNotice(room, me, this.game.info, inLobby);
    return !this.closed && [notice, buttons];
  }

  #lobbyButtons() {
    const add = (/** @type {string} */ level) =>
      button(t.has(`room.add.${level}`) ? t(`room.add.${level}`) : `+ ${level}`, () => this.addBot(level));
    const bots = this.#can("add_bot") && h("div", { class: "row even" }, this.game.info.bots.map(add));
    return [bots, this.#nextMatch(true)];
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
      this.#can("pause") && button(t("room.pause"), () => this.#send("pause")),
      this.#can("abort") &&
        button(t("room.stop"), () =>
          confirmThen(t("room.stop_sure"), t("room.stop"), () => this.#send("abort")),
        ),
      this.table?.plays &&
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
        shareBox(`r/${this.room.code}#seat=${player.token}`),
      );
    const mustAsk = this.#playing && this.table?.plays;
    return [
      button(t("room.move_seat"), moveSeat),
      button(
        t("room.leave"),
        mustAsk ? () => confirmThen(t("room.resign_sure"), t("room.leave"), leave) : leave,
      ),
    ];
  }

  #watcherTools() {
    const { code, invitation, members, seats, rated } = this.room;
    return [
      members.length < seats && !rated && linkButton(t("room.take_seat"), `r/${invitation ?? code}`, true),
      this.link === player &&
        !recall("site_user") &&
        button(t("room.rename"), () => player.askName().then(this.watchers.refresh)),
    ];
  }

  /** @param {Identity} target */
  #kick(target) {
    const [{ id, bot }, name] = [target, playerName(target)];
    const kick = () => this.#send("kick", { player: id }) && this.watchers.refresh();
    const plays = this.#playing && this.room.match?.players.some((seated) => seated.id === id);
    if (bot && !plays) kick();
    else confirmThen(t(plays ? "room.kick_stops" : "room.kick_sure", { name }), t("room.kick"), kick);
  }
}
