// An organiser's part of the account page: importing a roster, and everyone's accounts.

import { button, checkbox, field, fill, h } from "../lib/dom.js";
import { issueToken, joinLink } from "./bot-token.js";
import { toCsv } from "./csv.js";
import { Problem, requestForm } from "./forms.js";
import { asAccount } from "./login.js";
import { card, download, drawer, hint, nothingYet, presence, serverAddress } from "./parts.js";
import { issueResetLink } from "./password.js";
import { alphabetical, t } from "./words.js";

const COLUMNS = ["username", "firstname", "lastname", "pseudonym", "token", "link"];

/** @type {(file: File) => Promise<string>} */
async function readUtf8(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  // UTF-16 without a mark is valid UTF-8, but for its zeros.
  if (bytes.includes(0)) throw new Problem(t("roster.not_utf8"));
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Problem(t("roster.not_utf8"));
  }
}

/** Only the server's own sentence says which lines of the file are wrong. @type {(error: Refusal) => never} */
function withLines(error) {
  const aboutFile = ["bad_message", "name_taken"].includes(error.code);
  throw aboutFile ? new Problem(t("refused", { message: error.message })) : error;
}

/** @type {(refresh: () => Promise<void>) => HTMLElement} */
export function rosterCard(refresh) {
  const file = h("input", { type: "file", required: true, accept: ".csv,.tsv,.txt,text/csv" });
  const pseudonyms = h("input", { type: "checkbox" });
  const outcome = h("div", { class: "stack", role: "status" });
  const upload = async () => {
    const [csv, address] = await Promise.all([
      readUtf8(/** @type {File} */ (file.files?.[0])),
      serverAddress(),
    ]);
    /** @type {{token: string}[]} */
    const rows = await asAccount("roster", { body: { csv, pseudonyms: pseudonyms.checked } }).catch(
      withLines,
    );
    const made = rows.filter(({ token }) => token).length;
    const tokens = toCsv(
      COLUMNS,
      rows.map((row) => ({ ...row, link: row.token && joinLink(address, row.token) })),
    );
    const save = () => download("tokens.csv", tokens);
    // At once, since these tokens cannot be had again.
    if (made) save();
    fill(
      outcome,
      h("p", null, t("roster.done", { made, kept: rows.length - made })),
      made > 0 && [
        h("p", { class: "caution" }, t("roster.once")),
        h("div", { class: "row" }, button(t("roster.download"), save)),
      ],
    );
    file.value = "";
    await refresh();
  };
  const fields = [
    hint(t("roster.how")),
    field(t("roster.file"), file),
    checkbox(t("roster.pseudonyms"), pseudonyms),
  ];
  return card(
    t("roster"),
    requestForm(
      upload,
      fields,
      h("div", { class: "row" }, h("button", { class: "primary" }, t("roster.import"))),
    ),
    outcome,
  );
}

/** @type {(me: Account, refresh: () => Promise<void>) => {element: HTMLElement, update: (accounts: Account[]) => void}} */
export function createAccountList(me, refresh) {
  /** @type {Account[]} */
  let all = [];
  const [list, count] = [h("div", { class: "account-list tall" }), hint("")];
  const search = h("input", { type: "search", oninput: () => update(all) });
  /** @param {Account} account */
  const row = (account) => {
    const { id, username, firstname, lastname, pseudonym, organiser, connected, has_token } = account;
    const facts = [
      `${firstname} ${lastname}`.trim(),
      pseudonym,
      organiser && t("organiser"),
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
        [one.username, one.firstname, one.lastname, one.pseudonym].join(" ").toLowerCase().includes(wanted),
      ),
    );
  }
  return { element: card(t("accounts"), field(t("accounts.search"), search), count, list), update };
}
