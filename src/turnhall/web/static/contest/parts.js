// What the tournament, ladder and account pages are put together from.

import { api, poll } from "../lib/api.js";
import { button, fill, h, loadStyle } from "../lib/dom.js";
import { gameWords } from "../lib/games.js";
import { notify, openDialog } from "../lib/notices.js";
import { base } from "../lib/share.js";
import { t } from "./words.js";

await loadStyle("static/styles/contest.css");

/** @typedef {{info: GameInfo, title: string}} TitledGame */

/** @returns {Promise<TitledGame[]>} */
export async function listGames() {
  /** @type {GameInfo[]} */
  const infos = await api("games");
  return Promise.all(infos.map(async (info) => ({ info, title: (await gameWords(info)).title })));
}

/** A tournament or a rating can outlive its game. @type {(games: TitledGame[], name: string) => TitledGame} */
export function findGame(games, name) {
  const gone = { info: /** @type {GameInfo} */ ({ name, board: false }), title: name };
  return games.find(({ info }) => info.name === name) ?? gone;
}

/**
 * Polls, and says so while the server is out of reach, since old figures look just like new ones.
 * @type {typeof poll}
 */
export function keepFresh(refresh, seconds) {
  /** @type {HTMLElement | undefined} */
  let warning;
  let shown = false;
  return poll(async () => {
    try {
      await refresh();
    } catch (error) {
      if (shown) warning ??= notify(t("stale"), true);
      throw error;
    }
    warning?.remove();
    [warning, shown] = [undefined, true];
  }, seconds);
}

/**
 * Returns a function that redraws the element, unless it is given the same facts as last time.
 * @template {unknown[]} Facts
 * @param {Element} element @param {(...facts: Facts) => Child} draw
 * @returns {(...facts: Facts) => void}
 */
export function drawer(element, draw) {
  let drawn = "";
  return (...facts) => {
    const text = JSON.stringify(facts);
    if (text !== drawn) fill(element, draw(...facts));
    drawn = text;
  };
}

/**
 * The button that opened a dialog may be redrawn beneath it. Its successor then gets the focus back.
 * @type {typeof openDialog}
 */
export function openOverLivePage(title, ...content) {
  const key = document.activeElement?.getAttribute("data-key");
  const dialog = openDialog(title, ...content);
  dialog.addEventListener("close", () => {
    const heir = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  });
  return dialog;
}

/** @type {(picture: Child, title: string, subtitle: Child, ...tools: Child[]) => HTMLElement} */
export function pageHeading(picture, title, subtitle, ...tools) {
  document.title = `${title} · Turnhall`;
  const text = h("div", { class: "grow" }, h("h1", null, title), h("p", { class: "muted" }, subtitle));
  return h(
    "div",
    { class: "page-heading" },
    h("div", { class: "row tight" }, picture, text),
    h("div", { class: "row" }, tools),
  );
}

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export function card(title, ...content) {
  return h("section", { class: "card stack" }, h("h2", null, title), content);
}

/** @type {(text: Child) => HTMLElement} */
export function hint(text) {
  return h("p", { class: "muted small" }, text);
}

/** @type {(text: string) => HTMLElement} */
export function nothingYet(text) {
  return h("p", { class: "nothing-yet" }, text);
}

/** @type {(status: Tournament["status"]) => HTMLElement} */
export function statusTag(status) {
  return h("span", { class: `tag is-${status}` }, t(`status.${status}`));
}

export function youTag() {
  return h("span", { class: "tag good" }, t("you"));
}

/** A filled dot or a ring, and the word for it. @type {(connected: boolean, wordless?: boolean) => HTMLElement} */
export function presence(connected, wordless = false) {
  const word = t(connected ? "online" : "offline");
  return h(
    "span",
    { class: `presence ${connected ? "on" : "off"}`, title: word },
    h("span", { class: wordless ? "unseen" : null }, word),
  );
}

/** A range on a scale from 0 to 1, with a mark in it. @type {(low: number, mark: number, high: number) => HTMLElement} */
export function intervalBar(low, mark, high) {
  const style = { "--low": String(low), "--mark": String(mark), "--high": String(high) };
  return h("span", { class: "interval", "aria-hidden": true, style });
}

/** A box that scrolls. Only its contents are redrawn, so it keeps its position. @type {(label: string, kind?: string) => HTMLElement} */
export function scroller(label, kind = "") {
  return h("div", { class: `scroller ${kind}`, role: "group", "aria-label": label, tabindex: 0 });
}

/**
 * `kind` is a class: `name` heads its row, and `extra` is left out on a phone.
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Child, kind?: "rank" | "name" | "main" | "extra"}} Column
 */

/** @type {<Row>(columns: Column<Row>[], rows: Row[]) => HTMLElement} */
export function figuresTable(columns, rows) {
  const headings = columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title));
  const lines = rows.map((row) =>
    h(
      "tr",
      null,
      columns.map(({ cell, kind }) =>
        kind === "name"
          ? h("th", { scope: "row", class: kind }, cell(row))
          : h("td", { class: kind }, cell(row)),
      ),
    ),
  );
  return h("table", { class: "figures" }, h("thead", null, h("tr", null, headings)), h("tbody", null, lines));
}

/** @type {(panels: Record<string, HTMLElement>, first: string, opened?: (name: string) => void, words?: Translate) => {element: HTMLElement, open: (name: string) => void}} */
export function createTabs(panels, first, opened, words = t) {
  const tabs = Object.entries(panels).map(([name, content]) => ({
    name,
    tab: button(words(`tab.${name}`), () => open(name), { role: "tab", id: `tab-${name}` }),
    panel: h("div", { role: "tabpanel", "aria-labelledby": `tab-${name}` }, content),
  }));
  /** @param {string} wanted */
  function mark(wanted) {
    for (const { name, tab, panel } of tabs) {
      Object.assign(tab, { ariaSelected: String(name === wanted), tabIndex: name === wanted ? 0 : -1 });
      panel.hidden = name !== wanted;
    }
  }
  /** @param {string} name */
  function open(name) {
    mark(name);
    document.getElementById(`tab-${name}`)?.focus();
    opened?.(name);
  }
  const onkeydown = (/** @type {KeyboardEvent} */ { key, target }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) tabs.at((tabs.findIndex(({ tab }) => tab === target) + step) % tabs.length)?.tab.click();
  };
  mark(first);
  const bar = h(
    "div",
    { class: "tab-bar", role: "tablist", onkeydown },
    tabs.map(({ tab }) => tab),
  );
  return {
    element: h(
      "div",
      { class: "stack" },
      bar,
      tabs.map(({ panel }) => panel),
    ),
    open,
  };
}

/** @type {(name: string, content: Blob) => void} */
export function download(name, content) {
  h("a", { href: URL.createObjectURL(content), download: name }).click();
}

/** @type {(file: File) => Promise<string>} */
export function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    // Without a type, no comma can come before the content.
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file.slice());
  });
}

/** The address for other machines, with no slash at its end. @returns {Promise<string>} */
export async function serverAddress() {
  return (await base).replace(/\/$/, "");
}

/** @type {(label: string, text: string) => HTMLElement} */
export function copyBox(label, text) {
  const code = h("code", null, text);
  const copy = () => {
    getSelection()?.selectAllChildren(code);
    if (document.execCommand("copy")) control.textContent = t("copied");
  };
  const control = button(t("share.copy"), copy);
  return h(
    "div",
    { class: "field", role: "group", "aria-label": label },
    h("span", null, label),
    h("div", { class: "copy-box row tight" }, code, control),
  );
}
