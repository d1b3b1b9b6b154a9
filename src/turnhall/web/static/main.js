// Every address is this one page. It draws the masthead, and loads the module that the path names.

import { fill, h } from "./lib/dom.js";
import { fitIntoFrame, framed } from "./lib/embedding.js";
import { navigation } from "./lib/navigation.js";
import { startNextSteps } from "./lib/next-steps.js";
import { deadEnd, explain, reloadButton } from "./lib/notices.js";
import { player } from "./lib/player.js";
import { startRoomCalls } from "./lib/room-calls.js";
import { remember } from "./lib/storage.js";
import { LANGUAGES, language, t } from "./lib/words.js";

/** @type {Record<string, () => Promise<{show: (name: string) => Promise<void>}>>} */
const PAGES = {
  "": () => import("./pages/home.js"),
  r: () => import("./pages/room.js"),
  m: () => import("./pages/match.js"),
  t: () => import("./pages/tournament.js"),
  tournaments: () => import("./pages/tournaments.js"),
  ladder: () => import("./pages/ladder.js"),
  dev: () => import("./pages/dev.js"),
  account: () => import("./pages/account.js"),
  a: () => import("./pages/assignment.js"),
  assignments: () => import("./pages/assignments.js"),
};

function drawMasthead() {
  const onchange = () => {
    remember("language", picker.value);
    location.reload();
  };
  const choices = Object.entries(LANGUAGES).map(([code, name]) =>
    h("option", { value: code, lang: code, selected: code === language }, name),
  );
  const picker = h("select", { "aria-label": t("language"), onchange }, choices);
  fill(
    /** @type {HTMLElement} */ (document.querySelector(".masthead")),
    h(
      "a",
      { class: "brand", href: "./", "aria-label": "Turnhall" },
      h("img", { src: "static/logo.svg", alt: "" }),
      h("span", null, "Turnhall"),
    ),
    navigation,
    picker,
  );
}

document.documentElement.lang = language;
if (framed) fitIntoFrame();
else drawMasthead();
const [page = "", name = ""] = location.pathname.slice(new URL(document.baseURI).pathname.length).split("/");
// The browser would bring back a page as it was, without its connection.
addEventListener("pageshow", (event) => event.persisted && location.reload());
// A projector and an author's bench are nobody's screen, and a room's page connects in its own way.
if (page !== "dev" && !new URLSearchParams(location.search).has("projector")) {
  startRoomCalls();
  startNextSteps();
  if (page !== "r") player.start();
}
try {
  await (await PAGES[page]?.())?.show(name);
} catch (error) {
  deadEnd(explain(error), reloadButton(t("retry")));
}
