// The front page: a name, the games, and the rooms that are open.

import { api, poll } from "../lib/api.js";
import { button, checkbox, field, fill, form, h, linkButton } from "../lib/dom.js";
import { gameIcon, gameWords, loadGame } from "../lib/games.js";
import { chooseName, forgetPlayer, keepWelcome, nameInput, savedIdentity } from "../lib/identity.js";
import { Link } from "../lib/link.js";
import { complain, main, openDialog } from "../lib/notices.js";
import { recall } from "../lib/storage.js";
import { dateOf, listOf, t } from "../lib/words.js";

/** @typedef {{info: GameInfo, title: string, t: Translate}} Listed */

const name = nameInput();
let busy = false;

function keepName() {
  if (name.checkValidity()) chooseName(name.value.trim());
}

function hasName() {
  keepName();
  return name.reportValidity();
}

/** @returns {Promise<Link>} */
function connect() {
  return new Promise((resolve, reject) => {
    const link = new Link(
      savedIdentity() ?? {},
      (message) => {
        if (message.type === "welcome") {
          keepWelcome(message);
          resolve(link);
        }
      },
      (state, refusal) => {
        if (refusal?.code === "bad_token") {
          forgetPlayer();
          resolve(connect());
        } else if (state === "refused") reject(refusal);
      },
    );
  });
}

/** @type {(game: string, type: string, request: (game: LoadedGame) => object, hash?: string) => Promise<void>} */
async function goToRoom(game, type, request, hash = "") {
  if (busy || !hasName()) return;
  busy = true;
  try {
    const fields = request(await loadGame(game));
    const room = await (await connect()).ask(type, { game, ...fields });
    location.assign(`r/${room.code}${hash}`);
  } catch (error) {
    busy = false;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    complain(error);
  }
}

/** @param {Listed} game */
function playBots({ info }) {
  const request = (/** @type {LoadedGame} */ { module }) => ({
    private: true,
    auto_start: true,
    seats: module.soloBots && module.soloBots.length + 1,
    options: { ...module.roomOptions, ...module.soloOptions },
  });
  goToRoom(info.name, "create", request, "#bots");
}

/** @param {Listed} game */
function askForRoom({ info, title }) {
  if (!hasName()) return;
  const label = h("input", { maxlength: 64, value: t("home.room_of", { name: name.value.trim() }) });
  const password = h("input", { maxlength: 128, autocomplete: "off" });
  const unlisted = h("input", { type: "checkbox" });
  const create = () => {
    const room = { name: label.value.trim(), password: password.value, private: unlisted.checked };
    goToRoom(info.name, "create", ({ module }) => ({ ...room, options: module.roomOptions }));
  };
  openDialog(
    title,
    form(
      create,
      { class: "stack" },
      field(t("home.room_name"), label),
      field(t("home.optional_password"), password),
      checkbox(t("home.private"), unlisted),
      h("button", { class: "primary" }, t("home.create")),
    ),
  );
}

/** @param {Listed} game */
function gameCard(game) {
  const { info, title } = game;
  const seats = [...new Set([info.min_seats, info.max_seats])].join("–");
  return h(
    "li",
    { class: "card game", "data-game": info.name },
    gameIcon(info),
    h("div", null, h("h3", null, title), h("p", { class: "muted small" }, t("home.seats", { seats }))),
    h("p", { class: "tagline" }, game.t.has("tagline") && game.t("tagline")),
    button(t("home.play_bots"), () => playBots(game), { class: "primary" }),
    h(
      "div",
      { class: "row even" },
      button(t("home.new_room"), () => askForRoom(game)),
      button(t("home.walk_in"), () => goToRoom(info.name, "enter", () => ({}))),
    ),
  );
}

function joinForm() {
  const code = h("input", {
    class: "code",
    required: true,
    maxlength: 32,
    pattern: "\\s*\\w+(-\\w+)?\\s*",
    autocomplete: "off",
    autocapitalize: "characters",
  });
  const join = () => hasName() && location.assign(`r/${code.value.trim().toUpperCase()}`);
  return form(join, { class: "row tight bottom" }, field(t("home.code"), code), h("button", null, t("join")));
}

/** @type {(room: Json, game: Listed) => HTMLElement} */
function roomRow(room, game) {
  const facts = [
    game.title,
    `${room.players}/${room.seats}`,
    room.locked && t("home.locked"),
    room.playing && t("home.playing"),
  ];
  const full = room.players >= room.seats;
  const link = linkButton(t(full ? "watch" : "join"), `r/${room.code}${full ? "?watch" : ""}`);
  link.onclick = keepName;
  return listRow(game, room.name, facts.filter(Boolean).join(" · "), link);
}

/** @type {(match: Json, game: Listed) => HTMLElement} */
function matchRow(match, game) {
  const players = listOf(match.players.map((/** @type {Identity} */ player) => player.name));
  return listRow(
    game,
    players,
    `${game.title} · ${dateOf(match.ended)}`,
    linkButton(t("replay"), `m/${match.id}`),
  );
}

/** @type {(game: Listed, title: string, facts: string, action: HTMLElement) => HTMLElement} */
function listRow(game, title, facts, action) {
  const text = h("div", { class: "grow" }, h("strong", null, title), h("p", { class: "muted small" }, facts));
  return h("li", null, gameIcon(game.info), text, action);
}

export async function show() {
  /** @type {GameInfo[]} */
  const infos = await api("games");
  const games = await Promise.all(infos.map(async (info) => ({ info, ...(await gameWords(info)) })));
  const rooms = h("ul", { class: "list" });
  const matches = h("ul", { class: "list" });
  const lastRoom = recall("room");
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  fill(
    main,
    h(
      "section",
      { class: "hero" },
      h("div", null, h("h1", null, t("home.headline")), h("p", { class: "muted" }, t("home.subline"))),
      h(
        "div",
        { class: "card stack" },
        field(t("your_name"), name),
        joinForm(),
        lastRoom &&
          h("a", { href: `r/${lastRoom}`, onclick: keepName }, t("home.back_to", { code: lastRoom })),
      ),
    ),
    h("h2", { class: "unseen" }, t("home.games")),
    h("ul", { class: "games" }, games.map(gameCard)),
    h(
      "div",
      { class: "columns" },
      h("section", { class: "card" }, h("h2", null, t("home.rooms")), rooms),
      h("section", { class: "card" }, h("h2", null, t("home.recent")), matches),
    ),
  );

  /** @type {(list: HTMLElement, items: Json[], row: typeof roomRow, empty: string) => void} */
  const draw = (list, items, row, empty) => {
    const rows = items.flatMap((item) =>
      games.filter(({ info }) => info.name === item.game).map((game) => row(item, game)),
    );
    fill(list, rows.length ? rows : h("li", { class: "muted" }, empty));
  };
  await poll(async () => {
    const [open, finished] = await Promise.all([api("rooms?limit=50"), api("matches?limit=6")]);
    draw(rooms, open, roomRow, t("home.no_rooms"));
    draw(matches, finished, matchRow, t("home.no_matches"));
  }, 4);
}
