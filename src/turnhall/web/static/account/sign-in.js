// Logging in: by password, as a new account, or by token.

import { requestForm, rewording } from "../contest/forms.js";
import { createTabs, hint } from "../contest/parts.js";
import { t } from "../contest/words.js";
import { api } from "../lib/api.js";
import { field, h } from "../lib/dom.js";
import { problemLine } from "../lib/notices.js";
import { site } from "../lib/share.js";
import { logIn } from "./login.js";
import { NEW_PASSWORD } from "./password.js";

/** Nope's log-in route refuses in plain text, so only the status tells why. */
const reword = rewording({
  http_401: "login.wrong",
  http_403: "login.banned",
  http_429: "login.too_many",
  rate_limited: "login.too_many",
  name_taken: "error.name_taken",
  bad_token: "login.bad_token",
});

/** @param {string} token */
export function logInByToken(token) {
  return logIn(token.trim()).catch(reword);
}

/** @param {Record<string, string>} given */
async function logInByPassword({ username, password }) {
  await logIn((await api("auth/login", { body: { username, password } })).accessToken);
}

/** @param {Record<string, string>} body */
async function signUp(body) {
  const { token } = await api("auth/signup", { body });
  await logIn(token);
}

/** @type {(problem: string, done: () => void, why?: string) => Promise<HTMLElement>} */
export async function signInCard(problem, done, why = t("login.why")) {
  const { registration_closed } = await site.catch(() => ({}));
  /** @type {(name: string, attributes: Attributes) => HTMLElement} */
  const input = (name, attributes) =>
    field(t(name), h("input", { name, required: true, spellcheck: "false", ...attributes }));
  /** @type {(answer: string, submit: (given: Record<string, string>) => Promise<void>, ...fields: Child[]) => HTMLElement} */
  const way = (answer, submit, ...fields) => {
    const run = () =>
      submit(/** @type {Json} */ (Object.fromEntries(new FormData(element)))).then(done, reword);
    const element = requestForm(run, fields, h("button", { class: "primary" }, t(answer)));
    return element;
  };
  const username = { autocomplete: "username", autocapitalize: "none", maxlength: 32 };
  const realName = { maxlength: 100 };
  /** @type {Record<string, HTMLElement>} */
  const ways = {
    log_in: way(
      "tab.log_in",
      logInByPassword,
      input("username", { ...username, maxlength: 254 }), // A roster's may be an e-mail address.
      input("password", { type: "password", autocomplete: "current-password" }),
      hint(t("login.forgotten")),
    ),
    register: way(
      "login.create",
      signUp,
      input("username", username),
      input("password", NEW_PASSWORD),
      h(
        "div",
        { class: "row bottom" },
        input("firstname", { ...realName, autocomplete: "given-name" }),
        input("lastname", { ...realName, autocomplete: "family-name" }),
      ),
      hint(t("login.real_name")),
    ),
    token: way(
      "tab.log_in",
      ({ token = "" }) => logInByToken(token),
      input("token", { type: "password", autocomplete: "off", pattern: ".*\\S.*" }),
      hint(t("login.token_how")),
    ),
  };
  if (registration_closed) delete ways.register;
  return h(
    "section",
    { class: "card narrow" },
    h("h1", null, t("nav.account")),
    h("p", { class: "muted" }, why),
    problem && problemLine(problem),
    createTabs(ways, "log_in").element,
  );
}
