// Playing in person as an account, and queueing for a ladder. Every page takes the player to a match that begins.

import { report } from "../contest/forms.js";
import { card, drawer, hint } from "../contest/parts.js";
import { t } from "../contest/words.js";
import { button, field, h } from "../lib/dom.js";
import { player } from "../lib/player.js";
import { isPlaying, shownName, startPlaying, stopPlaying } from "./login.js";

const STATES = { connecting: "connecting", online: "play.waiting", replaced: "play.replaced" };

/** @type {(account: Account, games: import("../contest/parts.js").TitledGame[]) => HTMLElement} */
export function playCard(account, games) {
  const content = h("div", { class: "stack" });
  const choices = games.map(({ info, title }) =>
    h("option", { value: info.name }, t("ladder.of", { game: title })),
  );
  const none = h("option", { value: "" }, t("play.no_ladder"));
  const ladder = h("select", { onchange: () => queue().catch(report) }, none, choices);
  const key = { "data-key": "play" };
  let queued = "";

  async function queue() {
    if (queued) player.send("ladder", { game: queued, queued: false });
    queued = ladder.value;
    if (queued && player.state === "online") await player.ask("ladder", { game: queued });
  }

  const start = () => startPlaying(account);
  const stop = () => {
    ladder.value = "";
    stopPlaying();
    player.restart();
  };
  const drawFor = drawer(content, (/** @type {keyof typeof STATES | null} */ state) => {
    const takeOver = [
      h("p", { class: "caution" }, t("play.takes_over")),
      h("div", { class: "row" }, button(t("play.start"), start, key)),
    ];
    if (!state) return [h("p", null, t("play.why")), takeOver];
    return [
      h("p", null, t("play.as", { name: shownName(account) })),
      h("p", { class: "waiting", role: "status" }, t(STATES[state])),
      state === "replaced" ? takeOver : [field(t("play.queue"), ladder), hint(t("play.clocks"))],
      h("div", { class: "row" }, button(t("play.stop"), stop, key)),
    ];
  });
  const draw = () =>
    drawFor(isPlaying() && player.state !== "refused" ? (player.state ?? "connecting") : null);
  player.listen(({ type }) => {
    // A place in the queue lasts only as long as the connection.
    if (type === "welcome") {
      queued = "";
      queue().catch(report);
    }
    draw();
  });
  draw();
  return card(t("play.title"), content);
}
