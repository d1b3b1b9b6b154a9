// An account's one bot token. The server keeps only its hash, so only a tab that was given it can show it.

import { askThen, report } from "../contest/forms.js";
import { card, copyBox, drawer, hint, serverAddress } from "../contest/parts.js";
import { t } from "../contest/words.js";
import { button, h } from "../lib/dom.js";
import { openDialog } from "../lib/notices.js";
import { commandToken, keepForCommands } from "./command-token.js";
import { asAccount, continueWith, forgetLogin, isByBotToken, isPlaying } from "./login.js";

/** A second tap would replace the token that the first has just shown. */
let issuing = false;

/** @type {(address: string, token: string) => string} */
function joinLink(address, token) {
  return `${address}/account#token=${token}`;
}

/** @type {(address: string, token: string) => string} */
function botCommand(address, token) {
  return `turnhall bot house:strong --url ${address} --token ${token}`;
}

/** @type {(address: string, token: string, assignment?: string) => string} */
export function submitCommand(address, token, assignment = "ASSIGNMENT") {
  return `turnhall submit ${assignment} mybot/ --url ${address} --token ${token}`;
}

/** @type {(address: string, handsIn: boolean, known: {token: string, lasting: boolean}) => Child} */
function commands(address, handsIn, { token, lasting }) {
  return [
    handsIn && [copyBox(t("token.hand_in"), submitCommand(address, token)), hint(t("token.hand_in.how"))],
    copyBox(t("token.connect"), botCommand(address, token)),
    hint(t("token.command.how")),
    h("p", { class: "caution" }, t(lasting ? "token.private" : "token.of_session")),
  ];
}

/** Asks first, if there is an old one to lose. @type {(account: Account, own: boolean, refresh: () => Promise<void>) => void} */
export function issueToken({ username, has_token, rostered, organiser }, own, refresh) {
  const byLink = rostered || (own && isByBotToken());
  const issue = async () => {
    const address = await serverAddress();
    const wasPlaying = isPlaying(); // The old token's end may take the connection with it.
    const { token } = await asAccount("tokens", { body: { username } });
    // The token must be shown even if this fails, as it can be had only now.
    if (own && isByBotToken()) await continueWith(token, wasPlaying).catch(() => {});
    if (own) keepForCommands(byLink && !organiser ? token : null);
    openDialog(
      t("token.of", { name: username }),
      h("p", { class: "caution" }, t("token.once")),
      copyBox(t("token"), token),
      copyBox(t("token.command"), botCommand(address, token)),
      hint(t("token.command.how")),
      (!own || byLink) && copyBox(t("token.link"), joinLink(address, token)),
    );
    await refresh();
  };
  if (has_token) {
    const question = {
      title: t("token.replace.title", { name: username }),
      answer: t("token.replace"),
      destroys: true,
    };
    const warning = byLink && h("p", { class: "caution" }, t("token.link_ends"));
    askThen(question, [h("p", null, t("token.ends")), warning], issue);
  } else if (!issuing) {
    issuing = true;
    issue()
      .catch(report)
      .finally(() => {
        issuing = false;
      });
  }
}

/**
 * With `hasAssignments` it leaves out the command that hands in, since each assignment shows its own.
 * @type {(address: string, refresh: () => Promise<void>) => {element: HTMLElement, update: (account: Account, hasAssignments: boolean) => void}}
 */
export function createTokenCard(address, refresh) {
  const content = h("div", { class: "stack" });
  /** @param {Account} account */
  const revoke = ({ username }) =>
    askThen(
      { title: t("token.revoke.title"), answer: t("token.revoke"), destroys: true },
      [h("p", null, t("token.ends")), isByBotToken() && h("p", { class: "caution" }, t("token.logs_out"))],
      async () => {
        await asAccount(`tokens?${new URLSearchParams({ username })}`, { method: "DELETE" });
        keepForCommands(null);
        if (!isByBotToken()) return refresh();
        forgetLogin();
        location.reload();
      },
    );
  const draw = drawer(
    content,
    /** @type {(account: Account, known: ReturnType<typeof commandToken>, hasAssignments: boolean) => Child} */
    (account, known, hasAssignments) => [
      // An organiser's page may be on a projector.
      known && account.has_token && !account.organiser && (known.lasting || account.rostered)
        ? commands(address, account.rostered && !hasAssignments, known)
        : h("p", null, t(account.has_token ? "token.has" : "token.none")),
      h(
        "div",
        { class: "row" },
        button(
          t(account.has_token ? "token.replace" : "token.issue"),
          () => issueToken(account, true, refresh),
          { class: account.has_token ? null : "primary", "data-key": "issue" },
        ),
        account.has_token && button(t("token.revoke"), () => revoke(account), { class: "grave" }),
      ),
    ],
  );
  return {
    element: card(t("token.title"), content),
    // The ratings and the connection are not shown, so a change in them must not redraw the card.
    update: (account, hasAssignments) =>
      draw({ ...account, ratings: {}, connected: false }, commandToken(), hasAssignments),
  };
}
