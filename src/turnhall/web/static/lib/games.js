// A game as the page knows it: the server's description, its words, and its board or the plain one.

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

/**
 * A match that began with an older version of the rules is shown on that version's board.
 * @type {(name: string, version?: number) => Promise<LoadedGame>}
 */
export async function loadGame(name, version) {
  /** @type {GameInfo} */
  const info = await api(`games/${name}${version ? `?version=${version}` : ""}`);
  const source = info.board ? `boards/${info.folder}/board.js` : "static/room/plain-board.js";
  const [{ title, t }, module] = await Promise.all([
    gameWords(info),
    import(new URL(source, document.baseURI).href),
    info.board && loadStyle(`boards/${info.folder}/board.css`),
  ]);
  return { info, module, title, toolkit: { t, h, svg, fill, avatar } };
}

/** @type {(info: GameInfo) => HTMLElement} */
export function gameIcon(info) {
  return h("img", {
    class: "game-icon",
    alt: "",
    src: info.board ? `boards/${info.folder}/icon.svg` : "static/logo.svg",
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
  const onclick = () => openDialog(title, h("ul", { class: "rules" }, rules));
  return rules.length ? h("button", { type: "button", "data-key": "rules", onclick }, t("rules")) : null;
}
