// Who is watching a room. The server says so when it is asked.

import { button, fill, h } from "../lib/dom.js";
import { t } from "../lib/words.js";

const POLL_MS = 3000;
/** With a crowd, the list is asked for this many times more rarely. */
const CROWD_FACTOR = 10;

/** @param {Channel} link @param {string} code @param {string} me */
export function createWatcherList(link, code, me) {
  const element = h("div", { class: "watchers", hidden: true });
  /** @type {{count: number, watchers: Identity[]}} */
  let known = { count: 0, watchers: [] };
  /** @type {((watcher: Identity) => void) | undefined} */
  let kick;
  let drawn = "";
  let timer = 0;

  /** @param {Identity} watcher */
  function row(watcher) {
    const removal = { class: "quiet icon", "aria-label": `${t("room.kick")}: ${watcher.name}` };
    const you = watcher.id === me && h("span", { class: "muted small" }, ` ${t("you")}`);
    const name = h("div", { class: "grow" }, h("bdi", null, watcher.name), you);
    return h("li", null, name, kick && button("✕", () => kick?.(watcher), removal));
  }

  function draw() {
    const facts = JSON.stringify([known, Boolean(kick)]);
    if (facts === drawn) return;
    drawn = facts;
    element.hidden = !known.count;
    const heading = h("h2", null, t("room.watchers"), " ", h("span", { class: "muted" }, known.count));
    fill(element, heading, h("ul", { class: "list" }, known.watchers.map(row)));
  }

  async function refresh() {
    const answer = !document.hidden && (await link.ask("list_watchers", { code }).catch(() => null));
    if (answer) known = { count: answer.count, watchers: answer.watchers };
    draw();
    clearTimeout(timer);
    timer = setTimeout(refresh, POLL_MS * (known.count > known.watchers.length ? CROWD_FACTOR : 1));
  }

  refresh();
  return {
    element,
    refresh,
    /** @param {typeof kick} how */
    allowKick(how) {
      kick = how;
      draw();
    },
  };
}
