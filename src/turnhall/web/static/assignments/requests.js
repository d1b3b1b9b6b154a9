// Asking the server about assignments, as the account that is logged in.

import { asAccount, currentAccount } from "../account/login.js";
import { signInCard } from "../account/sign-in.js";
import { Problem } from "../contest/forms.js";
import { download, keepFresh } from "../contest/parts.js";
import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { deadEnd, explain, main } from "../lib/notices.js";
import { recall } from "../lib/storage.js";
import { refusalText, t } from "./words.js";

/** The shared forms know only the tournaments' words. @type {(error: Refusal) => never} */
function reword(error) {
  const text = refusalText(error.cause, error.message);
  throw text ? new Problem(text) : error;
}

/** @type {(path: string, request: {method?: string, body?: unknown}) => Promise<Json>} */
export function change(path, request) {
  return asAccount(path, request).catch(reword);
}

/** @type {(path: string, name: string) => Promise<void>} */
export async function save(path, name) {
  const response = await send(path, { token: recall("login") }).catch(reword);
  download(name, await response.blob());
}

/** Returns the account. If nobody is logged in, it shows the log-in card and returns null. */
export async function requireAccount() {
  const had = recall("login");
  const account = await currentAccount();
  if (account) return account;
  const card = await signInCard(had ? t("login.ended") : "", () => location.reload(), t("log_in.why"));
  fill(main, card);
  return null;
}

/**
 * Refreshes the page for as long as it has a reader and something to show.
 * @type {(refresh: () => Promise<void>, patienceSeconds: () => number) => Promise<void>}
 */
export function follow(refresh, patienceSeconds) {
  const login = recall("login");
  let [refreshed, isOver] = [-Infinity, false];
  // A dialog may hold a token that is shown only once.
  const startAgain = () => document.querySelector("dialog .copy-box") || location.reload();
  return keepFresh(async () => {
    if (recall("login") !== login) return void startAgain();
    if (isOver || Date.now() - refreshed < patienceSeconds() * 1000) return;
    try {
      await refresh();
      refreshed = Date.now();
    } catch (error) {
      const { code, cause } = /** @type {Refusal} */ (error);
      if (code === "bad_token") return void startAgain();
      isOver = code === "no_such_assignment" || cause === "not_on_roster";
      if (!isOver) throw error;
      deadEnd(
        explain(error, t),
        h("a", { class: "button primary", href: "assignments" }, t("nav.assignments")),
      );
    }
  }, 1);
}
