// An organiser's list of everyone's accounts.

import { card, drawer, hint, nothingYet, openOverLivePage, presence } from "../contest/parts.js";
import { fullName } from "../contest/real-names.js";
import { alphabetical, t } from "../contest/words.js";
import { button, field, h } from "../lib/dom.js";
import { issueToken } from "./bot-token.js";
import { issueResetLink } from "./password.js";

/** @param {Account} account */
function showColumns({ username, columns }) {
  const cells = Object.entries(columns).filter(([, cell]) => cell);
  const lines = cells.map(([heading, cell]) =>
    h("li", null, h("div", null, hint(heading), h("bdi", null, cell))),
  );
  openOverLivePage(username, h("ul", { class: "list roster-cells" }, lines));
}

/** @type {(me: Account, refresh: () => Promise<void>) => {element: HTMLElement, update: (accounts: Account[]) => void}} */
export function createAccountList(me, refresh) {
  /** @type {Account[]} */
  let all = [];
  const [list, count] = [h("div", { class: "account-list tall" }), hint("")];
  const search = h("input", { type: "search", oninput: () => update(all) });
  /** @param {Account} account */
  const row = (account) => {
    const { id, username, pseudonym, organiser, connected, has_token } = account;
    const facts = [
      fullName(account),
      pseudonym,
      account.group && t("accounts.team", { name: account.group }),
      organiser && t("organiser"),
      has_token && !account.token_used && t("accounts.unused"),
      !has_token && t("accounts.no_token"),
    ];
    return h(
      "li",
      null,
      presence(connected, true),
      h(
        "div",
        { class: "grow" },
        h("strong", null, h("bdi", null, username)),
        hint(facts.filter(Boolean).join(" · ")),
      ),
      h(
        "div",
        { class: "row tight" },
        Object.values(account.columns).some(Boolean) &&
          button(t("accounts.columns"), () => showColumns(account), {
            "data-key": `columns ${id}`,
            "aria-label": `${t("accounts.columns")}: ${username}`,
          }),
        button(t("accounts.new_token"), () => issueToken(account, id === me.id, refresh), {
          "data-key": id,
          "aria-label": `${t("accounts.new_token")}: ${username}`,
        }),
        button(t("reset.link"), () => issueResetLink(account), {
          "data-key": `reset ${id}`,
          "aria-label": `${t("reset.link")}: ${username}`,
        }),
      ),
    );
  };
  const draw = drawer(list, (/** @type {Account[]} */ accounts) =>
    accounts.length ? h("ul", { class: "list" }, accounts.map(row)) : nothingYet(t("accounts.none")),
  );
  /** @param {Account[]} accounts */
  function update(accounts) {
    // The ratings are not shown, so a change in them must not redraw the list.
    all = accounts
      .map((account) => ({ ...account, ratings: {} }))
      .sort((a, b) => alphabetical(a.username, b.username));
    const wanted = search.value.trim().toLowerCase();
    count.textContent = t("checked_in", {
      done: all.filter(({ connected }) => connected).length,
      total: all.length,
    });
    draw(
      all.filter((one) =>
        [one.username, one.firstname, one.lastname, one.pseudonym, one.group, ...Object.values(one.columns)]
          .join(" ")
          .toLowerCase()
          .includes(wanted),
      ),
    );
  }
  return { element: card(t("accounts"), field(t("accounts.search"), search), count, list), update };
}
