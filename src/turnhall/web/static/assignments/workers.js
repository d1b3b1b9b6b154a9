// The tokens of the machines that lend their cores.

import { asAccount } from "../account/login.js";
import { askThen } from "../contest/forms.js";
import { card, copyBox, drawer, hint, openOverLivePage } from "../contest/parts.js";
import { button, field, h } from "../lib/dom.js";
import { dateOf } from "../lib/words.js";
import { change } from "./requests.js";
import { t } from "./words.js";

/** @param {string} address */
export function createWorkersCard(address) {
  const list = h("div");
  /** @type {WorkerInfo[]} */
  let workers = [];

  async function refresh() {
    workers = await asAccount("admin/workers");
    draw(workers);
  }

  function askToIssue() {
    const replaces = h("p", { class: "caution", role: "status", hidden: true }, t("workers.replaces"));
    const oninput = () => {
      replaces.hidden = !workers.some((one) => one.name.toLowerCase() === name.value.trim().toLowerCase());
    };
    const name = h("input", { required: true, maxlength: 32, pattern: ".*\\S.*", oninput });
    const fields = [field(t("workers.name"), name), replaces, hint(t("workers.trust"))];
    askThen({ title: t("workers.add"), answer: t("token.issue") }, fields, async () => {
      const { token } = await change("admin/workers", { body: { name: name.value.trim() } });
      openOverLivePage(
        t("token.of", { name: name.value.trim() }),
        h("p", { class: "caution" }, t("workers.once")),
        copyBox(t("token.command"), `turnhall worker --url ${address} --token ${token}`),
      );
      await refresh().catch(() => {}); // The next poll shows it.
    });
  }

  /** @param {string} name */
  function askToRevoke(name) {
    const question = { title: t("workers.revoke", { name }), answer: t("token.revoke"), destroys: true };
    askThen(question, h("p", null, t("workers.revoke.means")), async () => {
      await change(`admin/workers?${new URLSearchParams({ name })}`, { method: "DELETE" });
      await refresh().catch(() => {});
    });
  }

  /** @param {WorkerInfo} worker */
  const row = ({ name, created, jobs }) =>
    h(
      "li",
      null,
      h(
        "div",
        { class: "grow" },
        h("strong", null, h("bdi", null, name)),
        hint(`${dateOf(created)} · ${t("workers.jobs", { count: jobs })}`),
      ),
      button(t("token.revoke"), () => askToRevoke(name), {
        class: "grave",
        "data-key": `revoke ${name}`,
        "aria-label": `${t("token.revoke")}: ${name}`,
      }),
    );
  const draw = drawer(
    list,
    (/** @type {WorkerInfo[]} */ all) => all.length > 0 && h("ul", { class: "list wrapping" }, all.map(row)),
  );
  const add = h("div", { class: "row" }, button(t("workers.add"), askToIssue));
  return { element: card(t("workers"), hint(t("workers.means")), list, add), refresh };
}
