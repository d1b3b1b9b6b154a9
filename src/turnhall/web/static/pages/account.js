// /account: logging in, one's ratings, bot token and password, and an organiser's accounts.
// `#token=TOKEN` logs in, and `#reset=SECRET` asks for a new password.

import { createTokenCard } from "../account/bot-token.js";
import { asAccount, canPlay, currentAccount, forgetLogin, logOut, shownName } from "../account/login.js";
import { createAccountList } from "../account/organiser.js";
import { createPasswordCard, resetCard } from "../account/password.js";
import { playCard } from "../account/play.js";
import { logInByToken, signInCard } from "../account/sign-in.js";
import { askThen, reasonFor } from "../contest/forms.js";
import {
  card,
  drawer,
  findGame,
  hint,
  keepFresh,
  listGames,
  nothingYet,
  pageHeading,
  presence,
  serverAddress,
} from "../contest/parts.js";
import { fullName } from "../contest/real-names.js";
import { strength, t, tenths } from "../contest/words.js";
import { avatar, button, fill, h } from "../lib/dom.js";
import { gameIcon } from "../lib/games.js";
import { deadEnd, main, problemLine } from "../lib/notices.js";
import { player } from "../lib/player.js";
import { recall } from "../lib/storage.js";

/** @type {(ratings: Account["ratings"], games: import("../contest/parts.js").TitledGame[]) => HTMLElement} */
function ratingList(ratings, games) {
  const rows = Object.entries(ratings).map(([name, { mu, sigma, matches }]) => {
    const { info, title } = findGame(games, name);
    const link = h("a", { href: `ladder/${name}`, "data-key": name }, title);
    const facts = hint(`${strength(mu, sigma)} · ${t("matches", { count: matches })}`);
    return h(
      "li",
      null,
      gameIcon(info),
      h("div", { class: "grow" }, link, facts),
      h("strong", { class: "tally" }, tenths(mu - 3 * sigma)),
    );
  });
  return rows.length ? h("ul", { class: "list links" }, rows) : nothingYet(t("no_ratings"));
}

/** If the server cannot end the session, someone at a shared computer must still be able to leave. */
async function leave() {
  try {
    await logOut();
    location.reload();
  } catch {
    const question = { title: t("log_out.failed"), answer: t("log_out.forget"), destroys: true };
    askThen(question, h("p", null, t("log_out.failed.means")), async () => {
      forgetLogin();
      player.restart();
      deadEnd(t("log_out.forgotten"));
    });
  }
}

/** @type {(account: Account, problem: string) => Promise<void>} */
async function showAccount(account, problem) {
  const [games, address, roster, coursework] = await Promise.all([
    listGames(),
    serverAddress(),
    account.organiser && import("../account/roster.js"),
    account.rostered && !account.organiser ? import("../assignments/list.js") : undefined,
  ]);
  const [ratings, online] = [h("div"), h("span")];
  const [drawRatings, drawOnline] = [
    drawer(ratings, (/** @type {Account["ratings"]} */ own) => ratingList(own, games)),
    drawer(online, presence),
  ];
  const token = createTokenCard(address, refresh);
  const assignments = coursework?.createAssignmentsCard(account, games, address);
  const password = createPasswordCard(refresh);
  const accounts = account.organiser && createAccountList(account, refresh);

  async function refresh() {
    const now = await asAccount("me").catch((error) => {
      if (!["bad_token", "http_401"].includes(error.code)) throw error;
    });
    if (now?.id !== account.id) {
      // An open dialog may show a new token, whose issue ended the old session. A reload would lose it.
      if (!document.querySelector("dialog")) location.reload();
      return;
    }
    drawRatings(now.ratings);
    drawOnline(now.connected);
    token.update(now, Boolean(await assignments?.refresh()));
    password.update(now);
    if (accounts) accounts.update(await asAccount("accounts"));
  }

  const plays = canPlay(account);
  const name = plays ? shownName(account) : t("by.the operator");
  const facts = [
    fullName(account),
    account.pseudonym && account.username,
    account.organiser && t("organiser"),
  ];
  const subtitle = h("span", { class: "row" }, facts.filter(Boolean).join(" · "), plays && online);
  fill(
    main,
    pageHeading(avatar(name, 5), name, subtitle, button(t("log_out"), leave)),
    problem && problemLine(problem),
    assignments?.element,
    plays &&
      h(
        "div",
        { class: "columns" },
        h("div", { class: "stack" }, token.element, card(t("tab.ratings"), ratings)),
        h("div", { class: "stack" }, playCard(account, games), password.element),
      ),
    roster &&
      accounts &&
      h(
        "div",
        { class: "columns" },
        roster.rosterCard(refresh),
        h("div", { class: "stack" }, accounts.element, roster.classCard(refresh)),
      ),
  );
  await keepFresh(refresh, 4);
}

export async function show() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [token, reset] = [given.get("token"), given.get("reset")];
  const dropSecret = () => history.replaceState(history.state, "", location.pathname);
  addEventListener("hashchange", () => location.reload());
  document.title = `${t("nav.account")} · Turnhall`;
  if (reset) {
    // It stays in the address until it is used, so that a reload or another language keeps the form.
    const done = () => {
      dropSecret();
      location.reload();
    };
    return fill(main, await resetCard(reset, done));
  }
  dropSecret();
  let problem = token ? await logInByToken(token).then(() => "", reasonFor) : "";
  const had = recall("login");
  const account = await currentAccount().catch((error) => {
    if (error.code !== "not_allowed") throw error;
    problem ||= reasonFor(error); // A ban must not keep the next person from logging in here.
  });
  if (account) return showAccount(account, problem);
  fill(main, await signInCard(problem || (had ? t("login.ended") : ""), () => location.reload()));
}
