// /r/CODE or /r/INVITATION: getting into a room, and back into it.
// `?watch` only watches; `#seat=TOKEN` brings a seat along.

import { button, field, fill, form, h } from "../lib/dom.js";
import { loadGame } from "../lib/games.js";
import { chooseName, keepWelcome, nameInput, savedIdentity } from "../lib/identity.js";
import { Link } from "../lib/link.js";
import { complain, deadEnd, explain, main, notify } from "../lib/notices.js";
import { remember } from "../lib/storage.js";
import { t } from "../lib/words.js";
import { holdNotice } from "../room/hold.js";
import { RoomView } from "../room/room-view.js";

/** @type {(heading: string, label: string, input: HTMLInputElement, problem: string, then: () => void) => void} */
function askFor(heading, label, input, problem, then) {
  const alert = problem && h("p", { class: "problem", role: "alert" }, problem);
  const parts = [
    h("h1", null, heading),
    field(label, input),
    alert,
    h("button", { class: "primary" }, t("join")),
  ];
  fill(main, form(then, { class: "card narrow stack" }, parts));
  input.focus();
}

export class Visit {
  /** @type {Link | undefined} */
  #link;
  /** @type {RoomView | undefined} */
  #view;
  /** @type {HTMLElement | undefined} */
  #offline;
  #me = "";
  #password = "";
  /**
   * A token from a link, which replaces the browser's own only once the server has accepted it.
   * @type {string | null}
   */
  #seat = null;
  #gone = false;
  #held = false;
  /** @type {Room[]} */
  #otherRooms = [];
  /** Messages wait their turn here while the game's board loads. */
  #queue = Promise.resolve();

  /** @type {(code: string, watching: boolean, wantsBots?: boolean, seat?: string | null) => Visit} */
  static begin(code, watching, wantsBots = false, seat = null) {
    const visit = new Visit(code, watching, wantsBots);
    visit.#seat = seat;
    visit.#connect();
    return visit;
  }

  /** @param {string} invitation @param {boolean} watching @param {boolean} wantsBots */
  constructor(invitation, watching, wantsBots) {
    this.invitation = invitation;
    this.code = invitation.replace(/-.*/, "");
    this.watching = watching;
    this.wantsBots = wantsBots;
  }

  #connect(problem = "") {
    // A spectator is a new guest, so that watching in one tab never takes the seat in another.
    const identity = this.watching
      ? { name: `${t("spectator")} ${Date.now() % 1000}` }
      : (this.#seat && { token: this.#seat }) || savedIdentity();
    if (!identity || problem) {
      const name = nameInput();
      askFor(t("room.called", { code: this.code }), t("your_name"), name, problem, () => {
        chooseName(name.value.trim());
        this.#connect();
      });
      return;
    }
    fill(main, h("p", { class: "muted centre" }, t("connecting")));
    const hear = (/** @type {Json} */ message) => {
      const heard = performance.now();
      this.#queue = this.#queue.then(() => this.#hear(message, heard)).catch(complain);
    };
    this.#link = new Link(identity, hear, (state, refusal) => this.#onState(state, refusal));
  }

  /** @type {(state: import("../lib/link.js").LinkState, refusal?: Refusal) => void} */
  #onState(state, refusal) {
    this.#offline?.remove();
    if (this.#gone) return;
    if (state === "connecting") {
      this.#offline = notify(t("link.lost"), true);
    } else if (state === "replaced") {
      this.#end(
        t("link.replaced"),
        button(t("link.play_here"), () => location.reload(), { class: "primary" }),
      );
    } else if (state === "refused" && this.#seat) {
      this.#end(t("link.bad_seat"), h("a", { class: "button primary", href: `r/${this.code}` }, t("join")));
    } else if (state === "refused") {
      if (refusal?.code !== "over_limit") remember("token", null);
      this.#connect(refusal?.code === "bad_token" ? "" : explain(refusal));
    }
  }

  /** @type {(text: string, ...ways: Child[]) => void} */
  #end(text, ...ways) {
    this.#gone = true;
    this.#view?.dispose();
    deadEnd(text, ways);
  }

  async #enter() {
    try {
      await this.#link?.ask(this.watching ? "watch" : "join", {
        code: this.invitation,
        password: this.#password,
      });
    } catch (error) {
      const { code } = /** @type {Refusal} */ (error);
      if (code === "wrong_password") {
        this.#askForPassword(this.#password && explain(error));
      } else if (code === "no_such_room") {
        this.#onClosed(this.#view || this.#held ? t("left.closed") : explain(error));
      } else if (code === "rate_limited") {
        this.#end(
          t("room.too_many_guesses"),
          button(t("retry"), () => location.reload(), { class: "primary" }),
        );
      } else if (code !== "offline") {
        const watch = h("a", { class: "button primary", href: `r/${this.invitation}?watch` }, t("watch"));
        this.#end(explain(error), !this.watching && watch);
      }
    }
  }

  /** @param {string} problem */
  #askForPassword(problem) {
    const input = h("input", { type: "password", required: true, maxlength: 128, autocomplete: "off" });
    askFor(t("room.called", { code: this.code }), t("password"), input, problem, () => {
      this.#password = input.value;
      this.#enter();
    });
  }

  /** @param {string} why */
  #onClosed(why) {
    if (!this.watching) remember("room", null);
    const match = this.#view?.room.match;
    if (this.#view?.showsResult) this.#view.markClosed();
    else this.#end(why, match && h("a", { class: "button primary", href: `m/${match.id}` }, t("replay")));
  }

  /** @type {(message: Json, heard: number) => Promise<void>} */
  async #hear(message, heard) {
    if (this.#gone) return;
    switch (message.type) {
      case "welcome":
        this.#me = message.player.id;
        if (!this.watching) keepWelcome(message);
        this.#view?.resync();
        if (!message.rooms.includes(this.code) && !this.#view?.closed) this.#enter();
        break;
      case "room":
        if (message.code === this.code) await this.#onRoom(message);
        else this.#otherRooms.push(message);
        // Not before this room is entered, or a mistyped code would cost the seat in another.
        if (this.#view) for (const other of this.#otherRooms.splice(0)) this.#onOtherRoom(other);
        break;
      case "update":
        this.#view?.onUpdate(message, heard);
        break;
      case "chat":
        if (message.code === this.code) this.#view?.chat.add(message.player.name, message.text);
        break;
      case "left":
        if (message.code !== this.code) break;
        if (message.reason === "closed") {
          this.#onClosed(t("left.closed"));
          break;
        }
        remember("room", null);
        if (message.reason === "left") location.replace("./");
        else this.#end(t(`left.${message.reason}`));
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
   * A page shows one room. Others are left, unless that would forfeit a match against a person.
   * @param {Room} room
   */
  #onOtherRoom(room) {
    const rivals = room.match?.players.some((player) => !player.bot && player.id !== this.#me);
    if (room.held) return;
    if (room.rated) location.assign(`r/${room.code}`);
    else if (!rivals) this.#link?.send("leave", { code: room.code, ref: "tidy" });
  }
}

/** @param {string} code */
export async function show(code) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  addEventListener("hashchange", () => location.reload());
  history.replaceState(null, "", location.pathname + location.search);
  Visit.begin(
    code.toUpperCase(),
    new URLSearchParams(location.search).has("watch"),
    fragment.has("bots"),
    fragment.get("seat"),
  );
}
