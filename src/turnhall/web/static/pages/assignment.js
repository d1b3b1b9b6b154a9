// /a/ID: one assignment. A student hands in, and an organiser sees the class. `#ACCOUNT` opens one student.

import { asAccount } from "../account/login.js";
import { createOrganiserView } from "../assignments/organiser.js";
import { follow, requireAccount } from "../assignments/requests.js";
import { createStudentView } from "../assignments/student.js";
import { finalTermsOf, t } from "../assignments/words.js";
import { findGame, listGames, pageHeading, serverAddress } from "../contest/parts.js";
import { fill, linkButton } from "../lib/dom.js";
import { gameIcon } from "../lib/games.js";
import { main } from "../lib/notices.js";

/** @param {string} id */
export async function show(id) {
  const [account, games, address] = await Promise.all([requireAccount(), listGames(), serverAddress()]);
  if (!account) return;
  /** @type {AssignmentView | undefined} */
  let view;
  let asked = 0;
  // An act stands even if this fails, and the next poll shows it.
  const afterAct = () => refresh().catch(() => {});

  /** @param {AssignmentBoard} board */
  const layOut = (board) => {
    const { name, game, practice } = board.assignment;
    const { info, title } = findGame(games, game);
    const made = account.organiser
      ? createOrganiserView(board, afterAct)
      : createStudentView(id, address, afterAct);
    const ladder = practice && linkButton(t("ladder.of", { game: title }), `ladder/${game}`);
    const terms = `${title} · ${finalTermsOf(board.assignment)}`;
    fill(main, pageHeading(gameIcon(info), name, terms, ladder), made.element);
    return made;
  };

  async function refresh() {
    const turn = ++asked;
    /** @type {AssignmentBoard} */
    const board = await asAccount(`assignments/${id}`);
    if (turn !== asked) return; // An act has asked since, and its answer is the newer.
    view ??= layOut(board);
    await view.update(board);
  }

  await follow(refresh, () => view?.patienceSeconds() ?? 0);
}
