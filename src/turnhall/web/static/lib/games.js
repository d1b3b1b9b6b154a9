// A game as the page knows it: the server's description, its words, and its board or the plain one.

import { fileAddress } from "./addresses.js";
import { api } from "./api.js";
import { avatar, fill, h, loadStyle, svg } from "./dom.js";
import { openDialog } from "./notices.js";
import { loadWords, pageWords, translator } from "./words.js";

/** @type {(info: GameInfo) => Promise<{title: string, t: Translate}>} */
export async function gameWords(info) {
  const own = info.board ? await loadWords(`boards/${info.folder}/words`) : {};
  const t = translator({ ...pageWords, ...own });
  return { title: t.has("title") ? t("title") : info.title, t };
}

/** @type {Map<string, Promise<LoadedGame>>} */
const described = new Map();

/** @type {(path: string) => Promise<LoadedGame>} */
async function fetchGame(path) {
  /** @type {GameInfo} */
  const info = await api(path);
  const source = info.board ? `boards/${info.folder}/board.js` : "static/room/plain-board.js";
  const [{ title, t }, module] = await Promise.all([
    gameWords(info),
    import(new URL(fileAddress(source), document.baseURI).href),
  ]);
  return { info, module, title, toolkit: { t, h, svg, fill, avatar } };
}

/**
 * All of a game but its styles. A match that began with an older version of the rules has that version's.
 * @type {(name: string, version?: number) => Promise<LoadedGame>}
 */
export function describeGame(name, version) {
  const path = `games/${name}${version ? `?version=${version}` : ""}`;
  const game = described.get(path) ?? fetchGame(path);
  described.set(path, game);
  game.catch(() => described.delete(path));
  return game;
}

/** @type {typeof describeGame} */
export async function loadGame(name, version) {
  const game = await describeGame(name, version);
  if (game.info.board) await loadStyle(`boards/${game.info.folder}/board.css`);
  return game;
}

/**
 * A room or a match in a list.
 * @type {(info: GameInfo | undefined, title: string, facts: unknown[], ...actions: Child[]) => HTMLElement}
 */
export function gameRow(info, title, facts, ...actions) {
  const small = h("p", { class: "muted small" }, facts.filter(Boolean).join(" · "));
  return h("li", null, gameIcon(info), h("div", { class: "grow" }, h("strong", null, title), small), actions);
}

/** A match can outlive its game. @type {(info: GameInfo | undefined) => HTMLElement} */
export function gameIcon(info) {
  return h("img", {
    class: "game-icon",
    alt: "",
    src: fileAddress(info?.board ? `boards/${info.folder}/icon.svg` : "static/logo.svg"),
  });
}

/**
 * The contents of the heading over a room or a replay. A replay can outlive its game.
 * @type {(game: LoadedGame | undefined, title: string, subtitle: string) => Child}
 */
export function gameHeading(game, title, subtitle) {
  const text = [h("h1", null, title), h("p", { class: "muted small" }, subtitle)];
  return [game && gameIcon(game.info), h("div", { class: "grow" }, text), game && rulesButton(game)];
}

/** @type {(game: LoadedGame) => HTMLElement | null} */
function rulesButton({ title, toolkit: { t } }) {
  /** @type {HTMLElement[]} */
  const rules = [];
  while (t.has(`rules.${rules.length + 1}`)) rules.push(h("li", null, t(`rules.${rules.length + 1}`)));
  const onclick = () => openDialog(title, h("ul", { class: "rules" }, rules)).classList.add("reading");
  return rules.length ? h("button", { type: "button", "data-key": "rules", onclick }, t("rules")) : null;
}
