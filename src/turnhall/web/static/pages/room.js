// /r/CODE or /r/INVITATION: getting into a room, and back into it.
// `?watch` only watches; `#seat=TOKEN` brings a seat along.

import { field, fill, form, h, linkButton } from "../lib/dom.js";
import { loadGame } from "../lib/games.js";
import * as identity from "../lib/identity.js";
import { Link } from "../lib/link.js";
import { complain, deadEnd, explain, main, notify, reloadButton } from "../lib/notices.js";
import { recall, remember } from "../lib/storage.js";
import { t } from "../lib/words.js";
import { holdNotice } from "../room/hold.js";
import { RoomView } from "../room/room-view.js";

/** After these refusals of a hello, the browser's token is still good. */
const TOKEN_SURVIVES = ["over_limit", "name_taken", "bad_message"];

/** Gets a player or a spectator into one room, keeps them there, and passes its messages to a `RoomView`. */
export class RoomPage {
  /** @type {Link | undefined} */
  #link;
  /** @type {RoomView | undefined} */
  #view;
  /** @type {HTMLElement | undefined} */
  #offline;
  #me = "";
  #password = "";
  #gone = false;
  #held = false;
  /** @type {Map<string, Room>} */
  #otherRooms = new Map();
  /** Messages wait their turn here while the game's board loads. */
  #queue = Promise.resolve();

  /**
   * `seat` is a token from a link. It replaces the browser's own only once the server has accepted it.
   * @param {string} invitation @param {{watching: boolean, wantsBots?: boolean, seat?: string | null}} how
   */
  constructor(invitation, { watching, wantsBots, seat }) {
    this.invitation = invitation;
    this.code = invitation.replace(/-.*/, "");
    this.watching = watching;
    this.wantsBots = wantsBots;
    this.seat = seat;
    // The player in another tab may be kicked while this one watches.
    if (watching) addEventListener("storage", () => this.#wasKicked && this.#onLeft("kicked"));
  }

  get #wasKicked() {
    return identity.kickedFrom().includes(this.code);
  }

  connect(problem = "") {
    // A spectator is a new guest, so that watching in one tab never takes the seat in another.
    const credentials = this.watching
      ? { name: `${t("spectator")} ${Date.now() % 1000}` }
      : (this.seat && { token: this.seat }) || identity.savedIdentity();
    if (!credentials || problem) {
      this.#askFor(t("your_name"), identity.nameInput(), problem, (name) => {
        identity.chooseName(name.trim());
        this.connect();
      });
      return;
    }
    fill(main, h("p", { class: "muted centre" }, t("connecting")));
    const hear = (/** @type {Json} */ message) => {
      const heard = performance.now();
      this.#queue = this.#queue.then(() => this.#hear(message, heard)).catch(complain);
    };
    this.#link = new Link(credentials, hear, (state, refusal) => this.#onState(state, refusal));
  }

  /** @type {(state: import("../lib/link.js").LinkState, refusal?: Refusal) => void} */
  #onState(state, refusal) {
    this.#offline?.remove();
    if (this.#gone) return;
    if (state === "connecting") {
      this.#offline = notify(t("link.lost"), true);
    } else if (state === "replaced") {
      this.#end(t("link.replaced"), reloadButton(t("link.play_here")));
    } else if (state === "refused" && this.seat) {
      this.#end(t("link.bad_seat"), linkButton(t("join"), `r/${this.code}`, true));
    } else if (state === "refused") {
      if (!TOKEN_SURVIVES.includes(refusal?.code ?? "")) identity.forgetPlayer();
      this.connect(refusal?.code === "bad_token" ? "" : explain(refusal));
    }
  }

  /** @type {(text: string, ...ways: Child[]) => void} */
  #end(text, ...ways) {
    this.#gone = true;
    this.#view?.dispose();
    deadEnd(text, ways);
  }

  /** Naming the match on the screen brings its result, if that was missed. @param {boolean} watching */
  async #enter(watching) {
    const request = { code: this.invitation, password: this.#password, match: this.#view?.table?.match };
    try {
      await this.#link?.ask(watching ? "watch" : "join", request);
    } catch (error) {
      const { code } = /** @type {Refusal} */ (error);
      if (code === "wrong_password") {
        const input = h("input", { type: "password", required: true, maxlength: 128, autocomplete: "off" });
        this.#askFor(t("password"), input, this.#password && explain(error), (password) => {
          this.#password = password;
          this.#enter(watching);
        });
      } else if (code === "no_such_room") {
        this.#onClosed(this.#view || this.#held ? t("left.closed") : explain(error));
      } else if (code === "not_allowed" && (this.#view || recall("room") === this.code)) {
        this.#onLeft("kicked"); // The room had let this player in, so they were kicked while offline.
      } else if (code === "rate_limited") {
        this.#end(t("room.too_many_guesses"), reloadButton(t("retry")));
      } else if (code !== "offline") {
        this.#end(explain(error), !watching && linkButton(t("watch"), `r/${this.invitation}?watch`, true));
      }
    }
  }

  /** @type {(label: string, input: HTMLInputElement, problem: string, then: (text: string) => void) => void} */
  #askFor(label, input, problem, then) {
    const parts = [
      h("h1", null, t("room.called", { code: this.code })),
      field(label, input),
      problem && h("p", { class: "problem", role: "alert" }, problem),
      h("button", { class: "primary" }, t("join")),
    ];
    const submit = () => then(input.value);
    fill(main, form(submit, { class: "card narrow stack" }, parts));
    input.focus();
  }

  /** @param {string[]} rooms The codes of the rooms that the player is in already. */
  #onWelcome(rooms) {
    const table = this.#view?.table;
    table?.resync();
    if (rooms.includes(this.code)) {
      // A member without a seat watches the match, and a restarted server has forgotten that.
      if (table && !table.seated && !table.ended) this.#enter(true);
    } else if (this.#wasKicked) this.#onLeft("kicked");
    else if (!this.#view?.closed) this.#enter(this.watching);
  }

  /** @param {string} reason */
  #onLeft(reason) {
    if (!this.watching) remember("room", null);
    if (reason === "kicked") identity.rememberKick(this.code);
    if (reason === "closed") this.#onClosed(t("left.closed"));
    else if (reason === "left") location.replace("./");
    else this.#end(t(`left.${reason}`));
  }

  /** @param {string} why */
  #onClosed(why) {
    if (!this.watching) remember("room", null);
    const match = this.#view?.room.match;
    if (this.#view?.showsResult) this.#view.markClosed();
    else this.#end(why, match && linkButton(t("replay"), `m/${match.id}`, true));
  }

  /** @type {(message: Json, heard: number) => Promise<void>} */
  async #hear(message, heard) {
    if (this.#gone) return;
    switch (message.type) {
      case "welcome":
        this.#me = message.player.id;
        if (!this.watching) identity.keepWelcome(message);
        this.#onWelcome(message.rooms);
        break;
      case "room":
        if (message.code === this.code) await this.#onRoom(message);
        else this.#otherRooms.set(message.code, message);
        // Other rooms are left only once this one is entered, or a mistyped code would cost a seat.
        if (this.#view) for (const other of this.#otherRooms.values()) this.#onOtherRoom(other);
        break;
      case "update":
        this.#view?.onUpdate(message, heard);
        break;
      case "chat":
        if (message.code === this.code) this.#view?.chat.add(message.player.name, message.text);
        break;
      case "left":
        if (message.code === this.code) this.#onLeft(message.reason);
        break;
      case "error":
        if (message.ref === "move" ? this.#view?.table?.refused(message) : message.ref !== "tidy")
          complain(message);
    }
  }

  /** @param {Room} room */
  async #onRoom(room) {
    if (!this.watching) remember("room", room.code);
    if (room.held) {
      this.#view?.dispose();
      this.#view = undefined;
      this.#held = true;
      fill(main, holdNotice(room.held, room.code));
      return;
    }
    // The page has the board and the words of one version, and the server may now have another.
    const version = room.match?.version;
    const otherRules = this.#view && version && version !== this.#view.game.info.version;
    if (this.#held || (otherRules && room.match?.id !== this.#view?.room.match?.id)) {
      location.reload();
      return;
    }
    if (!this.#view) {
      const game = await loadGame(room.game, version);
      this.#view = new RoomView(game, /** @type {Link} */ (this.#link), this.#me, room);
      fill(main, this.#view.element);
      const empty = this.wantsBots ? room.seats - room.members.length : 0;
      for (let seat = 0; seat < empty; seat++) this.#view.addBot(this.#view.game.module.soloBots?.[seat]);
    }
    this.#view.onRoom(room);
  }

  /**
   * A page shows one room, so the player leaves any other. If that would forfeit a match against a person,
   * they leave when its room reports that the match is over.
   * @param {Room} room
   */
  #onOtherRoom({ code, status, rated, match }) {
    this.#otherRooms.delete(code);
    const people =
      status === "playing" || status === "paused" ? match?.players.filter(({ bot }) => !bot) : [];
    const forfeits = people && people.length > 1 && people.some(({ id }) => id === this.#me);
    if (status === "held") return;
    if (rated) location.assign(`r/${code}`);
    else if (!forfeits) this.#link?.send("leave", { code, ref: "tidy" });
  }
}

/** @param {string} code */
export async function show(code) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  addEventListener("hashchange", () => location.reload());
  history.replaceState(null, "", location.pathname + location.search);
  const watching = new URLSearchParams(location.search).has("watch");
  const how = { watching, wantsBots: fragment.has("bots"), seat: fragment.get("seat") };
  new RoomPage(code.toUpperCase(), how).connect();
}
