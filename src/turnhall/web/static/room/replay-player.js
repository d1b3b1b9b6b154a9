// A finished match's board, with the controls that step through it.

import { button, checkbox, field, fill, h, svg } from "../lib/dom.js";
import { complain } from "../lib/notices.js";
import { language, playerName, t } from "../lib/words.js";
import { createReplayTable } from "./steps.js";

const SPEEDS = [0.5, 1, 2, 4, 8];
const ICONS = {
  back: "M14 4l2 2-6 6 6 6-2 2-8-8z",
  forward: "M10 4L8 6l6 6-6 6 2 2 8-8z",
  play: "M7 4l13 8-13 8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
};

/** @typedef {import("./steps.js").Step} Step */

/**
 * A spectator's steps, which grow until `whole` is settled. `seenBy` gives a seat's, or with "" these again.
 * @typedef {{steps: Step[], whole?: Promise<unknown>, seenBy?: (seat: string) => Promise<Step[]>}} Source
 */

/** @type {(name: keyof typeof ICONS) => Child} */
function labelledIcon(name) {
  const icon = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
  return [icon, h("span", { class: "unseen" }, t(`replay.${name}`))];
}

/** @type {(game: LoadedGame, match: Json, source: Source, links: Child) => {element: HTMLElement, dispose(): void}} */
export function createReplayPlayer(game, match, { steps: first, whole, seenBy }, links) {
  const { table, draw } = createReplayTable(game, match);
  let steps = first;
  let shownSeat = "";
  let position = 0;
  let timer = 0;

  /** @type {(to: number, animate?: boolean) => number} Returns how long the frame should stay. */
  function go(to, animate = false) {
    position = Math.max(0, Math.min(to, steps.length - 1));
    const step = /** @type {Step} */ (steps[position]);
    const stay = draw(step, animate, reveal.checked);
    if (!game.module.ownNotes) fill(notes, step.notes.map(noteLine));
    showPosition();
    return stay / Number(speed.value);
  }

  /** @param {Step["notes"][number]} given */
  function noteLine({ seat, note }) {
    return h("p", null, h("strong", null, h("bdi", null, playerName(match.players[seat]))), " ", note);
  }

  function showPosition() {
    Object.assign(slider, { max: steps.length - 1, value: position });
    counter.textContent = `${position + 1} / ${steps.length}`;
  }
  whole?.then(showPosition, showPosition);

  /** @param {boolean} playing */
  function setPlaying(playing) {
    clearTimeout(timer);
    timer = 0;
    fill(toggle, labelledIcon(playing ? "pause" : "play"));
    if (!playing) return;
    const stay = position === steps.length - 1 ? go(0) : go(position + 1, true);
    if (position < steps.length - 1) timer = setTimeout(() => setPlaying(true), stay);
    else setPlaying(false);
  }

  /** @type {(to: number, animate?: boolean) => void} */
  function jump(to, animate) {
    setPlaying(false);
    go(to, animate && to < steps.length);
  }

  async function changeSeat() {
    const wanted = seat.value;
    seat.setAttribute("aria-busy", "true");
    const loaded = await seenBy?.(wanted).catch(complain);
    if (wanted !== seat.value) return;
    if (loaded?.length) [steps, shownSeat] = [loaded, wanted];
    // If the steps did not come, the list must go on naming the seat that is shown.
    seat.value = shownSeat;
    seat.removeAttribute("aria-busy");
    go(position);
  }

  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": t("replay.position"),
    oninput: () => jump(slider.valueAsNumber),
  });
  const counter = h("span", { class: "muted small counter" });
  const notes = h("div", { class: "stack small replay-notes" });
  const toggle = button(labelledIcon("play"), () => setPlaying(!timer), { class: "primary" });
  const speed = h(
    "select",
    null,
    SPEEDS.map((value) =>
      h("option", { value, selected: value === 1 }, `${value.toLocaleString(language)}×`),
    ),
  );
  const seats = /** @type {Identity[]} */ (match.players).map((player, value) =>
    h("option", { value }, playerName(player)),
  );
  const seat = h("select", { onchange: changeSeat }, h("option", { value: "" }, t("spectator")), seats);
  const reveal = h("input", { type: "checkbox", checked: true, onchange: () => go(position) });
  const buttons = h(
    "div",
    { class: "replay-buttons" },
    button(labelledIcon("back"), () => jump(position - 1)),
    toggle,
    button(labelledIcon("forward"), () => jump(position + 1, true)),
  );
  const controls = h(
    "section",
    { class: "card stack replay-controls", "aria-label": t("replay") },
    h("div", { class: "replay-steps" }, buttons, h("div", { class: "replay-position" }, counter, slider)),
    h(
      "div",
      { class: "stack replay-settings" },
      h(
        "div",
        { class: "row even" },
        seenBy && field(t("replay.seat"), seat),
        field(t("replay.speed"), speed),
      ),
      steps.some((step) => step.secrets !== null) && checkbox(t("replay.reveal"), reveal),
      links,
      notes,
    ),
  );
  go(0);
  const dispose = () => {
    clearTimeout(timer);
    table.dispose();
  };
  return { element: h("div", { class: "replay" }, controls, table.element), dispose };
}
