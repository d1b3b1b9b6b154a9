// Nope's board: the table that all see, and below it one's own hand or, in a replay, those that are open.

import { createArt } from "./cards.js";
import { Hand } from "./hand.js";
import { translateNote } from "./notes.js";
import { Story } from "./story.js";
import { demand, openHands, piles, seats } from "./table.js";

/** @import { View } from "./types.js" */

export const roomOptions = { move_seconds: 120 };
export const soloOptions = { move_seconds: 600 };
export const optionBounds = { move_seconds: { minimum: 5 } };
export const replayPace = 1200;
export const ownNotes = true;

/** @type {Record<string, number>} */
const LINGER_MS = { laid: 1400, took: 800, noped: 1100, went_out: 1800 };
const OWN_MOVE_MS = 700;
const REASON_MS = 2200;

/** @type {(view: View) => number} */
export const turnOf = (view) => view.turn;

/** @type {(frame: Frame<View>, t: Translate) => string} */
export const timeoutNotice = ({ view }, t) =>
  `${t(`nope.timed_out.${view.last_move?.type ?? "take"}`)} ${t("nope.timed_out.warning")}`;

/** @type {BoardModule["createBoard"]} */
export function createBoard(context) {
  const kit = { ...context, art: createArt(context) };
  const { h, t, fill, avatar, players, replay } = kit;
  const nameOf = (/** @type {number} */ seat) => players[seat]?.name ?? "";
  const story = new Story(kit);
  const hand = replay ? undefined : new Hand(kit, announce);
  const seatList = h("ol", { class: "seats", "data-seats": players.length, "aria-label": t("room.players") });
  const pileBox = h("div", { class: "piles" });
  const demandBox = h("div", { class: "demand", "aria-live": "polite", "aria-atomic": true });
  const status = h("p", { class: "status", role: "status" });
  const goal = h("p", { class: "goal" }, t("nope.goal"));
  const keyHelp = h("p", { class: "key-help" }, t("nope.keys"));
  const reasons = h("div", { class: "reasons" });
  const revealed = h("ul", { class: "open-hands" });
  const element = h(
    "div",
    { class: replay ? "nope replayed" : "nope", style: { "--seats": players.length } },
    seatList,
    h("div", { class: "felt" }, pileBox, demandBox, story.latest),
    status,
    hand ? [hand.cards, hand.choices, hand.dock, goal, keyHelp] : [reasons, revealed],
    story.earlier,
  );
  let drawnView = "";
  let announced = "";
  /** @type {Frame<View>} */
  let shown;

  function announce() {
    const { main, hint, refused } = hand?.advice(standing(shown)) ?? standing(shown);
    // Writing the same words again would make a screen reader repeat them.
    if (announced === main + hint) return;
    announced = main + hint;
    fill(status, h("span", null, main), " ", hint && h("small", { class: refused ? "refused" : null }, hint));
  }

  /** @type {(frame: Frame<View>) => import("./hand.js").Advice} */
  function standing({ view, seat, result, paused }) {
    if (result) return { main: t("nope.over") };
    if (paused) return { main: t("paused") };
    const mine = replay ? undefined : seat;
    const main = view.turn === mine ? t("nope.your_turn") : t("nope.turn_of", { name: nameOf(view.turn) });
    return mine !== undefined && view.out.includes(mine) ? { main, hint: t("nope.you_are_out") } : { main };
  }

  /** @type {(remark: {seat: number, note: string}) => HTMLElement} */
  function reason({ seat, note }) {
    const name = nameOf(seat);
    const quote = h("q", { dir: "auto" }, translateNote(t, note));
    const words = [h("small", null, t("nope.reason", { name })), " ", quote];
    return h("div", null, avatar(name, seat), h("p", null, words));
  }

  return {
    element,

    /** @param {Frame<View>} frame */
    render(frame) {
      shown = frame;
      const view = JSON.stringify({ ...frame.view, hand: null });
      if (replay || view !== drawnView) {
        drawnView = view;
        story.follow(frame);
        fill(pileBox, piles(kit, frame));
        const wanted = h("div", null, demand(kit, frame.view));
        if (!demandBox.firstChild?.isEqualNode(wanted)) fill(demandBox, wanted);
      }
      fill(seatList, seats(kit, frame));
      if (hand) {
        hand.show(frame, story.justDrew(frame.seat));
        keyHelp.hidden = hand.dock.hidden;
      } else {
        fill(reasons, frame.notes?.length ? frame.notes.map(reason) : goal);
        fill(revealed, openHands(kit, frame));
      }
      status.classList.toggle("mine", Boolean(frame.prompt));
      announce();
    },

    /** @param {Frame<View>} frame */
    linger({ view, events, seat, prompt, notes }) {
      if (prompt || !events.length) return 0;
      if (notes?.length) return REASON_MS;
      if (view.previous === seat) return OWN_MOVE_MS;
      const needed = Math.max(...events.map(({ type }) => LINGER_MS[type] ?? 0));
      // Somebody who is out is waiting for the result.
      return view.hand?.length === 0 ? needed / 2 : needed;
    },

    /** @param {Frame<View>} frame */
    headline({ result, seat }) {
      const winner = result?.ranks.indexOf(1) ?? 0;
      return winner === seat && !replay ? t("nope.you_win") : t("nope.wins", { name: nameOf(winner) });
    },

    dispose: () => hand?.keys.dispose(),
  };
}
