// Passwords: changing one's own, an organiser's reset link, and the page that such a link opens.

import { askThen, Problem, reasonFor, requestForm, rewording } from "../contest/forms.js";
import { card, copyBox, drawer, hint, openOverLivePage } from "../contest/parts.js";
import { t } from "../contest/words.js";
import { api } from "../lib/api.js";
import { button, field, h } from "../lib/dom.js";
import { notify, problemLine } from "../lib/notices.js";
import { dateOf } from "../lib/words.js";
import { asAccount, logIn } from "./login.js";

export const NEW_PASSWORD = { type: "password", autocomplete: "new-password", minlength: 6, maxlength: 128 };

/** A password manager saves a password under the name in this field. @param {string} username */
function ownerInput(username) {
  return h("input", { autocomplete: "username", value: username, hidden: true });
}

/** It is typed twice, since a slip would lock its owner out. */
function newPasswordFields() {
  const input = () => h("input", { ...NEW_PASSWORD, required: true });
  const [first, second] = [input(), input()];
  return {
    fields: [field(t("password.new"), first), field(t("password.again"), second)],
    read() {
      if (first.value !== second.value) throw new Problem(t("password.differ"));
      return first.value;
    },
  };
}

/** @type {(username: string, hasOne: boolean, refresh: () => Promise<void>) => void} */
function changePassword(username, hasOne, refresh) {
  const old = h("input", { type: "password", autocomplete: "current-password", required: true });
  const { fields, read } = newPasswordFields();
  askThen(
    { title: t(hasOne ? "password.change" : "password.set"), answer: t("password.save") },
    [ownerInput(username), hasOne && field(t("password.old"), old), fields, hint(t("password.ends"))],
    async () => {
      await asAccount("auth/password", { body: { old_password: old.value, password: read() } }).catch(
        rewording({ wrong_password: "password.wrong", rate_limited: "login.too_many" }),
      );
      notify(t("password.saved"));
      await refresh();
    },
  );
}

/** @type {(refresh: () => Promise<void>) => {element: HTMLElement, update: (account: Account) => void}} */
export function createPasswordCard(refresh) {
  const content = h("div", { class: "stack" });
  const draw = drawer(content, (/** @type {string} */ username, /** @type {boolean} */ hasOne) => [
    h("p", null, t(hasOne ? "password.has" : "password.none", { name: username })),
    h(
      "div",
      { class: "row" },
      button(
        t(hasOne ? "password.change" : "password.set"),
        () => changePassword(username, hasOne, refresh),
        {
          "data-key": "password",
        },
      ),
    ),
  ]);
  return {
    element: card(t("password"), content),
    update: ({ username, has_password }) => draw(username, has_password),
  };
}

/** Asks first, since a link that was handed out earlier stops working. @param {Account} account */
export function issueResetLink({ username }) {
  const title = t("reset.of", { name: username });
  askThen({ title, answer: t("reset.issue") }, h("p", null, t("reset.means")), async () => {
    const { link, expires } = await asAccount("resets", { body: { username } });
    openOverLivePage(
      title,
      h("p", { class: "caution" }, t("reset.once", { time: dateOf(expires) })),
      copyBox(t("reset.link"), link),
    );
  });
}

/** Looking does not use the link up. @type {(secret: string, done: () => void) => Promise<HTMLElement>} */
export async function resetCard(secret, done) {
  const dead = rewording({ bad_token: "reset.dead" });
  /** @type {(...content: Child[]) => HTMLElement} */
  const page = (...content) =>
    h("section", { class: "card narrow stack" }, h("h1", null, t("reset.title")), content);
  try {
    const { username } = await api("auth/reset/check", { body: { secret } }).catch(dead);
    const { fields, read } = newPasswordFields();
    const submit = async () => {
      const { token } = await api("auth/reset", { body: { secret, password: read() } }).catch(dead);
      await logIn(token);
      done();
    };
    return page(
      h("p", null, t("reset.for", { name: username })),
      requestForm(
        submit,
        [ownerInput(username), fields, hint(t("password.ends"))],
        h("button", { class: "primary" }, t("reset.save")),
      ),
    );
  } catch (error) {
    return page(problemLine(reasonFor(error)), h("div", { class: "row" }, button(t("nav.account"), done)));
  }
}
