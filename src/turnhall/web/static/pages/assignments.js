// /assignments: the list, and for an organiser a new one and the workers' tokens.

import { askForAssignment } from "../assignments/create.js";
import { createAssignmentList } from "../assignments/list.js";
import { follow, requireAccount } from "../assignments/requests.js";
import { t } from "../assignments/words.js";
import { createWorkersCard } from "../assignments/workers.js";
import { report } from "../contest/forms.js";
import { listGames, pageHeading, serverAddress } from "../contest/parts.js";
import { button, fill, h } from "../lib/dom.js";
import { main } from "../lib/notices.js";

export async function show() {
  const [account, games, address] = await Promise.all([requireAccount(), listGames(), serverAddress()]);
  if (!account) return;
  const list = createAssignmentList(account, games, address);
  const workers = account.organiser ? createWorkersCard(address) : undefined;
  const create =
    account.organiser &&
    button(t("create"), () => askForAssignment(games).catch(report), { class: "primary" });
  const listCard = h("div", { class: "card" }, list.element);
  fill(
    main,
    pageHeading(null, t("nav.assignments"), t("assignments.subline"), create),
    workers ? h("div", { class: "with-aside" }, listCard, workers.element) : listCard,
  );
  const refresh = async () => void (await Promise.all([list.refresh(), workers?.refresh()]));
  await follow(refresh, () => 4);
}
