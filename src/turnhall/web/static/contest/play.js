// Playing in person as an account, and waiting to be given a rated match.

import { button, field, fill, h } from "../lib/dom.js";
import { Link } from "../lib/link.js";
import { complain, explain } from "../lib/notices.js";
import { recall } from "../lib/storage.js";
import { isPlaying, shownName, startPlaying, stopPlaying } from "./login.js";
import { card, hint } from "./parts.js";
import { t } from "./words.js";

/** @type {(ladder: string, status: HTMLElement) => void} */
function awaitMatch(ladder, status) {
  let found = false;
  const link = new Link(
    { token: recall("token") ?? "" },
    (message) => {
      if (message.type === "welcome") {
        // A place in the queue lasts only as long as the connection.
        if (ladder) link.send("ladder", { game: ladder });
      } else if (message.type === "room" && message.rated && !found) {
        found = true;
        location.assign(`r/${message.code}`);
      } else if (message.type === "error") {
        complain(message);
      }
    },
    (state, refusal) => {
      const said = { connecting: "connecting", online: "play.waiting", replaced: "play.replaced" };
      status.textContent = state === "refused" ? explain(refusal) : t(said[state]);
    },
  );
  // Coming back from the match must not bring back this connection, and be sent there again.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}

/** @type {(account: Account, games: import("./parts.js").TitledGame[]) => HTMLElement} */
export function playCard(account, games) {
  const content = h("div", { class: "stack" });
  const choices = games.map(({ info, title }) =>
    h("option", { value: info.name }, t("ladder.of", { game: title })),
  );
  const ladder = h("select", null, h("option", { value: "" }, t("play.no_ladder")), choices);
  const key = { "data-key": "play" };

  function wait() {
    const status = h("p", { class: "waiting", role: "status" }, t("connecting"));
    fill(
      content,
      status,
      h(
        "div",
        { class: "row" },
        button(t("play.stop_waiting"), () => location.reload(), key),
      ),
    );
    awaitMatch(ladder.value, status);
  }

  function toggle() {
    if (isPlaying()) stopPlaying();
    else startPlaying(account);
    draw();
  }

  function draw() {
    const warning = h("p", { class: "caution" }, t("play.takes_over"));
    if (!isPlaying()) {
      fill(
        content,
        h("p", null, t("play.why")),
        warning,
        h("div", { class: "row" }, button(t("play.start"), toggle, key)),
      );
      return;
    }
    fill(
      content,
      h("p", null, t("play.as", { name: shownName(account) })),
      warning,
      field(t("play.queue"), ladder),
      hint(t("play.clocks")),
      h(
        "div",
        { class: "row" },
        button(t("play.wait"), wait, { class: "primary", ...key }),
        button(t("play.stop"), toggle, key),
      ),
    );
  }

  draw();
  return card(t("play.title"), content);
}
