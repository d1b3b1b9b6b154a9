// /r/CODE or /r/INVITATION: getting into a room, and back into it.
// `?watch` only watches; `#seat=TOKEN` brings a seat along, and `#ticket=TICKET` a site's user.

import { button, field, fill, form, h, linkButton } from "../lib/dom.js";
import { framed } from "../lib/embedding.js";
import { loadGame } from "../lib/games.js";
import { chooseName, nameInput, spectatorName } from "../lib/identity.js";
import { Link } from "../lib/link.js";
import { complain, deadEnd, explain, main, notify, problemLine, reloadButton } from "../lib/notices.js";
import { NAME_PROBLEMS, player } from "../lib/player.js";
import { showsMatch, showsRoom } from "../lib/room-calls.js";
import { goTo, recall } from "../lib/storage.js";
import { t } from "../lib/words.js";
import { codeForm } from "../room/code-form.js";
import { holdNotice } from "../room/hold.js";
import { RoomView } from "../room/room-view.js";

/** A link passes between two tabs of one browser in less time than this, which is no news. */
const QUIET_MS = 700;

/** Gets a player or a spectator into one room, keeps them there, and passes its messages to a `RoomView`. */
export class RoomPage {
  /** @type {Channel} */
  #link = player;
  /** @type {RoomView | undefined} */
  #view;
  /** @type {HTMLElement | undefined} */
  #offline;
  #warning = 0;
  #me = "";
  #password = "";
  #gone = false;
  #held = false;
  /** Messages wait their turn here while the game's board loads. */
  #queue = Promise.resolve();

  /** @param {string} invitation @param {{watching: boolean, wantsBots?: boolean, seat?: string | null}} how */
  constructor(invitation, { watching, wantsBots, seat }) {
    this.invitation = invitation;
    this.code = invitation.replace(/-.*/, "");
    this.watching = watching;
    this.wantsBots = wantsBots;
    this.seat = seat;
    if (!watching) showsRoom(this.code);
  }

  async connect(problem = "") {
    if (!this.watching && !this.seat && !recall("site_user") && (problem || !recall("name"))) {
      this.#askFor(t("your_name"), nameInput(), problem, (name) => {
        chooseName(name.trim());
        this.connect();
      });
      return;
    }
    fill(main, h("p", { class: "muted centre" }, t("connecting")));
    try {
      await (this.watching ? this.#connectToWatch() : this.#connectAsPlayer());
    } catch (error) {
      const { code } = /** @type {Refusal} */ (error);
      if (this.seat) this.#end(t("link.bad_seat"), linkButton(t("join"), `r/${this.code}`, true));
      else if (NAME_PROBLEMS.includes(code) && !this.watching && !recall("site_user"))
        this.connect(explain(error));
      else if (code === "offline") this.connect();
      else this.#onShutOut(/** @type {Refusal} */ (error));
    }
  }

  /** Only the site can sign its user in again, and its developer needs the cause. @param {Refusal} [refusal] */
  #onShutOut(refusal) {
    if (recall("site_user") && refusal?.code === "bad_token") {
      console.warn(`Turnhall: ${refusal.message}`);
      this.#end(t("link.site_ended"));
    } else this.#end(explain(refusal), reloadButton(t("retry")));
  }

  async #connectAsPlayer() {
    this.#me = (await player.online({ seat: this.seat })).id;
    player.listen(this.#listener);
    this.#enter();
  }

  /**
   * People watch as themselves. A second guest does it for them if they have a seat in this room, since the
   * screen may be for all to see, or if a bot or another phone has their connection.
   */
  async #connectToWatch() {
    const me = await player.online({ yields: true }).catch((error) => {
      if (error.code !== "replaced") throw error;
    });
    if (me) await player.ask("ping", {}); // By its answer, all the player's rooms have arrived.
    if (me && !player.rooms.get(this.code)?.members.some(({ id }) => id === me.id)) {
      this.#me = me.id;
      player.listen(this.#listener);
      // Another tab may keep the link open.
      addEventListener(
        "pagehide",
        () => this.#view?.isWatcher && player.send("leave", { code: this.code }),
        true,
      );
      this.#enter();
      return;
    }
    player.listen((message) => message.reason === "kicked" && this.#listener(message));
    const onState = (/** @type {string} */ state, /** @type {Refusal | undefined} */ refusal) =>
      this.#listener({ type: "link", state, refusal });
    this.#link = new Link({ name: spectatorName() }, this.#listener, onState);
  }

  #listener = (/** @type {Json} */ message) => {
    this.#queue = this.#queue.then(() => this.#hear(message)).catch(complain);
  };

  /** @type {(state: import("../lib/link.js").LinkState, refusal?: Refusal) => void} */
  #onState(state, refusal) {
    this.#offline?.remove();
    clearTimeout(this.#warning);
    const warn = () => {
      if (state === "connecting") this.#offline = notify(t("link.lost"), true);
      else if (state === "replaced") this.#end(t("link.replaced"), reloadButton(t("link.play_here")));
      else if (state === "refused") this.#onShutOut(refusal);
    };
    this.#warning = setTimeout(warn, QUIET_MS);
  }

  /** @type {(text: string, ...ways: Child[]) => void} */
  #end(text, ...ways) {
    this.#gone = true;
    this.#view?.dispose();
    showsRoom("");
    deadEnd(text, ways);
  }

  async #enter() {
    const { watching } = this;
    const request = { code: this.invitation, password: this.#password };
    const isNew = !player.rooms.has(this.code);
    try {
      await this.#link.ask(watching ? "watch" : "join", request);
      // Other rooms are left only once this one is entered, or a mistyped code would cost a seat.
      if (isNew && !watching && !framed) player.leaveIdleRooms(this.code);
    } catch (error) {
      this.#onRefused(/** @type {Refusal} */ (error));
    }
  }

  /** @param {Refusal} refusal */
  #onRefused(refusal) {
    const { code, cause } = refusal;
    if (code === "wrong_password") {
      const input = h("input", { type: "password", required: true, maxlength: 128, autocomplete: "off" });
      this.#askFor(t("password"), input, this.#password && explain(refusal), (password) => {
        this.#password = password;
        this.#enter();
      });
    } else if (code === "no_such_room") {
      if (this.#view || this.#held) this.#onClosed();
      else this.#end(explain(refusal), !framed && codeForm());
    } else if (cause === "kicked") {
      this.#onLeft("kicked");
    } else if (code === "rate_limited") {
      this.#end(t("room.too_many_guesses"), reloadButton(t("retry")));
    } else if (code !== "offline") {
      this.#end(
        explain(refusal),
        !this.watching && linkButton(t("watch"), `r/${this.invitation}?watch`, true),
      );
    }
  }

  /** @type {(label: string, input: HTMLInputElement, problem: string, then: (text: string) => void) => void} */
  #askFor(label, input, problem, then) {
    const watch = () => {
      if (input.name === "name" && input.value.trim()) chooseName(input.value.trim());
      goTo(`r/${this.invitation}?watch`);
    };
    const parts = [
      h("h1", null, t("room.called", { code: this.code })),
      field(label, input),
      problem && problemLine(problem),
      h("button", { class: "primary" }, t("join")),
      input.name === "name" && button(t("room.only_watch"), watch),
    ];
    const submit = () => then(input.value);
    fill(main, form(submit, { class: "card narrow stack" }, parts));
    input.focus();
  }

  /** @param {{player: Identity, rooms: string[]}} welcome */
  #onWelcome({ player: { id }, rooms }) {
    // Another tab has logged in or out.
    if (this.#me && this.#me !== id) return location.reload();
    this.#me = id;
    this.#view?.resync();
    // The client itself brings back the rooms that the reader is in or watches.
    const isBack = rooms.includes(this.code) || this.#link.client?.getSnapshot().rooms.has(this.code);
    if (!isBack && !this.#view?.closed) this.#enter();
  }

  /** @param {string} reason */
  #onLeft(reason) {
    if (reason === "closed") this.#onClosed();
    else if (reason !== "left") this.#end(t(`left.${reason}`));
    else if (this.watching)
      this.#enter(); // Another tab that watched has closed.
    else if (framed) this.#end(t("left.left"), reloadButton(t("join")));
    else goTo("./", true);
  }

  #onClosed() {
    const match = this.#view?.room.match;
    if (this.#view?.showsResult) this.#view.markClosed();
    else this.#end(t("left.closed"), match && linkButton(t("replay"), `m/${match.id}`, true));
  }

  /** @param {Json} message */
  async #hear(message) {
    if (this.#gone) return;
    const isHere = message.code === this.code;
    if (message.type === "link") this.#onState(message.state, message.refusal);
    else if (message.type === "welcome") this.#onWelcome(message);
    else if (message.type === "update") this.#view?.onUpdate(message);
    else if (message.type === "error") this.#view?.onError(message);
    else if (message.type === "room" && isHere) await this.#onRoom(message);
    else if (message.type === "left" && isHere) this.#onLeft(message.reason);
    else if (message.type === "chat" && isHere) this.#view?.chat.add(message);
  }

  /** @param {Room} room */
  async #onRoom(room) {
    if (room.held) {
      this.#view?.dispose();
      this.#view = undefined;
      this.#held = true;
      fill(main, holdNotice(room.held, room.code));
      return;
    }
    if (room.match && !this.watching) showsMatch(room.match.id);
    // The page has the board and the words of one version, and the server may now have another.
    const version = room.match?.version;
    const otherRules = this.#view && version && version !== this.#view.game.info.version;
    const tookSeat = this.watching && room.members.some(({ id }) => id === this.#me);
    if (this.#held || tookSeat || (otherRules && room.match?.id !== this.#view?.room.match?.id)) {
      this.#gone = true;
      location.reload();
      return;
    }
    if (!this.#view) {
      const game = await loadGame(room.game, version);
      this.#view = new RoomView(game, this.#link, this.#me, room);
      fill(main, this.#view.element);
      const empty = this.wantsBots ? room.seats - room.members.length : 0;
      for (let seat = 0; seat < empty; seat++) this.#view.addBot(this.#view.game.module.soloBots?.[seat]);
    }
    this.#view.onRoom(room);
  }
}

/** @param {string} code */
export async function show(code) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  addEventListener("hashchange", () => location.reload());
  history.replaceState(history.state, "", location.pathname + location.search);
  const watching = new URLSearchParams(location.search).has("watch");
  const how = { watching, wantsBots: fragment.has("bots"), seat: fragment.get("seat") };
  await new RoomPage(code.toUpperCase(), how).connect();
}
