// /m/MATCH: a running match is watched, and a finished one replayed.

import { api, Refused } from "../lib/api.js";
import { button, checkbox, field, fill, h, linkButton, loadStyle, svg } from "../lib/dom.js";
import { gameHeading, loadGame } from "../lib/games.js";
import { complain, deadEnd, main, openDialog } from "../lib/notices.js";
import { shareBox } from "../lib/share.js";
import { dateOf, language, listOf, loadWords, pageWords, playerName, translator } from "../lib/words.js";
import { beginSteps, createReplayTable, loadSteps } from "../room/steps.js";
import { resultSummary } from "../room/table.js";
import { RoomPage } from "./room.js";

const SPEEDS = [0.5, 1, 2, 4, 8];
const ICONS = {
  back: "M14 4l2 2-6 6 6 6-2 2-8-8z",
  forward: "M10 4L8 6l6 6-6 6 2 2 8-8z",
  play: "M7 4l13 8-13 8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
};

const t = translator({ ...pageWords, ...(await loadWords("static/words/replay")) });

/** @typedef {import("../room/steps.js").Step} Step */

/** @type {(match: Json) => string[]} */
const namesIn = ({ players }) => players.map(playerName);

/** @type {(name: keyof typeof ICONS) => Child} */
function labelledIcon(name) {
  const icon = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
  return [icon, h("span", { class: "unseen" }, t(`replay.${name}`))];
}

/** @type {(match: Json) => HTMLElement} */
function waysOn({ id, tournament }) {
  return h(
    "div",
    { class: "row replay-links" },
    tournament && linkButton(t("replay.to_tournament"), `t/${tournament}`),
    button(t("share"), () => openDialog(t("share"), shareBox(`m/${id}`))),
  );
}

/** @type {(game: LoadedGame, match: Json, first: Step[], whole: Promise<unknown>) => HTMLElement} */
function createPlayer(game, match, first, whole) {
  const { table, draw } = createReplayTable(game, match);
  let steps = first;
  let shownSeat = "";
  let position = 0;
  let timer = 0;

  /** @type {(to: number, animate?: boolean) => number} Returns how long the frame should stay. */
  function go(to, animate = false) {
    position = Math.max(0, Math.min(to, steps.length - 1));
    const stay = draw(/** @type {Step} */ (steps[position]), animate, reveal.checked);
    showPosition();
    return stay / Number(speed.value);
  }

  function showPosition() {
    Object.assign(slider, { max: steps.length - 1, value: position });
    counter.textContent = `${position + 1} / ${steps.length}`;
  }
  whole.then(showPosition, showPosition);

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
    const loaded = await loadSteps(match.id, wanted).catch(complain);
    if (wanted !== seat.value) return;
    if (loaded?.steps.length) [steps, shownSeat] = [loaded.steps, wanted];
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
  const toggle = button(labelledIcon("play"), () => setPlaying(!timer), { class: "primary" });
  const speed = h(
    "select",
    null,
    SPEEDS.map((value) =>
      h("option", { value, selected: value === 1 }, `${value.toLocaleString(language)}×`),
    ),
  );
  const seats = namesIn(match).map((name, value) => h("option", { value }, name));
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
      h("div", { class: "row even" }, field(t("replay.seat"), seat), field(t("replay.speed"), speed)),
      steps.some((step) => step.secrets !== null) && checkbox(t("replay.reveal"), reveal),
      waysOn(match),
    ),
  );
  go(0);
  return h("div", { class: "replay" }, controls, table.element);
}

/** @type {(match: Json, problem: string) => HTMLElement} */
function withoutBoard(match, problem) {
  const names = namesIn(match);
  const lines = match.log.map((/** @type {Json} */ entry) =>
    h("li", null, [names[entry.seat], entry.type, JSON.stringify(entry.move)].filter(Boolean).join(" ")),
  );
  const why = h("p", { class: "problem" }, `${t("replay.no_board")} (${problem})`);
  return h(
    "section",
    { class: "card result stack" },
    resultSummary(match.result, match.players),
    why,
    h("ol", { class: "small" }, lines),
  );
}

/** @param {string} id */
export async function show(id) {
  const state = await api(`matches/${id}/state`).catch((error) => {
    if (error instanceof Refused && error.code === "http_404") return deadEnd(t("replay.unknown"));
    if (error instanceof Refused && error.code === "http_410") return deadEnd(t("replay.pruned"));
    throw error;
  });
  if (!state) return;
  if (state.room) {
    new RoomPage(state.room, { watching: true }).connect();
    return;
  }
  const [match, { steps, whole }] = await Promise.all([
    api(`matches/${id}`),
    beginSteps(id, ""),
    loadStyle("static/styles/replay.css"),
  ]);
  const game = steps.length ? await loadGame(match.game, match.setup.version) : undefined;
  const title = game?.title ?? match.game;
  const names = listOf(namesIn(match));
  document.title = `${title} · ${t("replay")}`;
  fill(
    main,
    h("div", { class: "room-heading" }, gameHeading(game, title, `${names} · ${dateOf(match.ended)}`)),
    game ? createPlayer(game, match, steps, whole) : waysOn(match),
  );
  const { problem } = await whole;
  if (problem) main.append(withoutBoard(match, problem));
}
