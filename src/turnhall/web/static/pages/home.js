// The front page: a name, the games, and the rooms that are open.

import { api, poll } from "../lib/api.js";
import { button, checkbox, field, fill, form, h, linkButton } from "../lib/dom.js";
import { describeGame, gameIcon, gameRow, gameWords } from "../lib/games.js";
import { chooseName, nameInput } from "../lib/identity.js";
import { closeDialogs, complain, main, openDialog } from "../lib/notices.js";
import { player } from "../lib/player.js";
import { goTo } from "../lib/storage.js";
import { dateOf, listOf, playerName, t } from "../lib/words.js";
import { codeForm } from "../room/code-form.js";
import { createYourGames } from "../room/your-games.js";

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

/** @type {(game: string, type: "create" | "enter", request: (game: LoadedGame) => object, hash?: string) => Promise<void>} */
async function goToRoom(game, type, request, hash = "") {
  if (busy || !hasName()) return;
  busy = true;
  try {
    const loaded = await describeGame(game);
    await player.online();
    const { code, members } = await player.ask(type, { game, ...request(loaded) });
    const options = type === "enter" && loaded.module.walkInOptions;
    if (options && members.length === 1 && members[0]?.can?.includes("configure")) {
      await player.ask("configure", { code, options });
    }
    player.leaveIdleRooms(code);
    goTo(`r/${code}${hash}`);
  } catch (error) {
    busy = false;
    closeDialogs();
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

/** @type {(room: Json, game: Listed) => HTMLElement} */
function roomRow(room, game) {
  const facts = [
    game.title,
    `${room.players}/${room.seats}`,
    room.locked && t("home.locked"),
    room.playing && t("home.playing"),
  ];
  const ways = [
    linkButton(t("watch"), `r/${room.code}?watch`),
    room.players < room.seats && linkButton(t("join"), `r/${room.code}`),
  ];
  return gameRow(game.info, room.name, facts, h("div", { class: "ways", onclick: keepName }, ways));
}

/** @type {(match: Json, game: Listed) => HTMLElement} */
function matchRow(match, { info, title }) {
  const names = listOf(match.players.map(playerName));
  return gameRow(info, names, [title, dateOf(match.ended)], linkButton(t("replay"), `m/${match.id}`));
}

export async function show() {
  /** @type {GameInfo[]} */
  const infos = await api("games");
  const games = await Promise.all(infos.map(async (info) => ({ info, ...(await gameWords(info)) })));
  const rooms = h("ul", { class: "list" });
  const matches = h("ul", { class: "list" });
  const yourGames = createYourGames(games);
  yourGames.addEventListener("click", keepName);
  const cup = h("a", { class: "button", href: "tournaments?new=cup", onclick: keepName }, t("home.cup"));
  fill(
    main,
    h(
      "section",
      { class: "hero" },
      h("div", null, h("h1", null, t("home.headline")), h("p", { class: "muted" }, t("home.subline"))),
      h("div", { class: "card stack" }, field(t("your_name"), name), codeForm(hasName), cup),
    ),
    yourGames,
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
    const others = open.filter((/** @type {Room} */ { code }) => !player.rooms.has(code));
    draw(rooms, others, roomRow, t("home.no_rooms"));
    draw(matches, finished, matchRow, t("home.no_matches"));
  }, 4);
}
