// A game as the page knows it: the server's description, its words, and its board or the plain one.

import { api } from "./api.js";
import { avatar, fill, h, loadStyle, svg } from "./dom.js";
import { openDialog } from "./notices.js";
import { loadWords, pageWords, translator } from "./words.js";

/** @type {(info: GameInfo) => Promise<{title: string, t: Translate}>} */
export async function gameWords(info) {
  const own = info.board ? await loadWords(`boards/${info.name}/words`) : {};
  const t = translator({ ...pageWords, ...own });
  return { title: t.has("title") ? t("title") : info.title, t };
}

/** @type {(name: string) => Promise<LoadedGame>} */
export async function loadGame(name) {
  /** @type {GameInfo} */
  const info = await api(`games/${name}`);
  const source = info.board ? `boards/${name}/board.js` : "static/room/plain-board.js";
  const [{ title, t }, module] = await Promise.all([
    gameWords(info),
    import(new URL(source, document.baseURI).href),
    info.board && loadStyle(`boards/${name}/board.css`),
  ]);
  return { info, module, title, toolkit: { t, h, svg, fill, avatar } };
}

/** @type {(info: GameInfo) => HTMLElement} */
export function gameIcon(info) {
  return h("img", {
    class: "game-icon",
    alt: "",
    src: info.board ? `boards/${info.name}/icon.svg` : "static/logo.svg",
  });
}

/** @type {(game: LoadedGame) => HTMLElement | null} */
export function rulesButton({ title, toolkit: { t } }) {
  /** @type {HTMLElement[]} */
  const rules = [];
  while (t.has(`rules.${rules.length + 1}`)) rules.push(h("li", null, t(`rules.${rules.length + 1}`)));
  const onclick = () => openDialog(title, h("ul", { class: "rules" }, rules));
  return rules.length ? h("button", { type: "button", "data-key": "rules", onclick }, t("rules")) : null;
}
