// The board of a game that brings none: its view as it is, its moves as buttons and forms, and a log.

import { createLog } from "./plain-log.js";
import { createMoveList } from "./plain-moves.js";
import { drawView } from "./plain-view.js";

export const ownNotes = true;

/** @type {BoardModule["createBoard"]} */
export function createBoard({ h, t, fill, move, moveForms, players, replay }) {
  const status = h("p", { class: "status", role: "status", tabindex: -1 });
  const [list, forms, log] = [createMoveList(players, move), moveForms(), createLog(players)];
  const controls = h("div", { class: "plain-controls" }, list.element, forms.element);
  const onclick = (/** @type {MouseEvent} */ { target }) => {
    const square = /** @type {Element} */ (target).closest(".target")?.getAttribute("data-square");
    if (square) list.narrow(square);
  };
  // On a small screen it may scroll, so a keyboard must be able to focus it.
  const view = h("div", { class: "plain-state", tabindex: 0, onclick });
  let drawn = "";
  /** @type {Json} */
  let latest;
  /** The control that had the focus when the last prompt closed. @type {Element | null} */
  let used = null;

  /** @type {(frame: Frame, earlier: Json) => void} */
  function showView(frame, earlier) {
    const facts = JSON.stringify([frame.view, frame.secrets, replay && earlier]);
    const secrets = frame.secrets != null && { [t("replay.reveal")]: frame.secrets };
    if (facts !== drawn) {
      fill(view, drawView(frame.view, earlier, players), secrets && drawView(secrets, null, players));
    }
    [drawn, latest] = [facts, frame.view];
    for (const cell of view.querySelectorAll("[data-square]")) {
      cell.classList.toggle("target", list.mentions(cell.getAttribute("data-square") ?? ""));
    }
  }

  /** Between turns the focus waits on the status, so that a keyboard keeps its place. @param {Frame} frame */
  function showControls(frame) {
    const focused = document.activeElement;
    const hadFocus = controls.contains(focused);
    list.set(frame.prompt);
    forms.render(frame);
    if (hadFocus && !frame.prompt) {
      used = focused;
      status.focus({ preventScroll: true });
    } else if (frame.prompt && focused === status && used instanceof HTMLInputElement) {
      used.focus({ preventScroll: true });
    }
  }

  return {
    element: h(
      "div",
      { class: "card stack" },
      h("div", { class: "plain-turn" }, status, view, !replay && controls),
      log.element,
    ),
    render(frame) {
      const { prompt, seat } = frame;
      const asked = prompt && `${t("plain.your_move")}${prompt.kind ? ` (${prompt.kind})` : ""} · `;
      const who = seat === undefined ? "" : t("plain.seat", { seat, name: players[seat]?.name ?? "" });
      // A screen reader says it again whenever it is written.
      if (status.textContent !== (asked ?? "") + who) fill(status, asked, who);
      status.classList.toggle("asked", Boolean(prompt));
      const past = frame.past?.();
      showControls(frame);
      showView(frame, past ? past.at(-1)?.view : latest);
      log.add(frame, past);
    },
    linger: (frame) => (frame.prompt ? 0 : 500),
  };
}
