// The strip above a board, with who plays together and every seat's clock. Without either, it is hidden.

import { avatar, h, write } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { URGENT_SECONDS } from "./countdown.js";
import { isCooperative } from "./outcome.js";
import { timeText } from "./quantities.js";

/** @param {number} team */
export function teamName(team) {
  return t("team", { number: team + 1 });
}

/** @type {(name: string, seat: number) => {element: HTMLElement, show(clock?: SeatClock): void}} */
function createSeat(name, seat) {
  const [time, turn] = [h("strong", { class: "clock" }), h("span", { class: "unseen" })];
  const element = h("li", { title: name }, avatar(name, seat), h("bdi", null, name), time, turn);
  return {
    element,
    show(clock) {
      const left = clock?.deadline === undefined ? clock?.ms : clock.deadline - performance.now();
      write(time, left === undefined ? "" : timeText(left));
      write(turn, clock?.running ? t("clock.running") : "");
      element.classList.toggle("running", Boolean(clock?.running));
      element.classList.toggle("urgent", Boolean(clock?.running) && Number(left) <= URGENT_SECONDS * 1000);
    },
  };
}

/** @param {Pick<BoardContext, "players" | "teams" | "replay">} context */
export function createSeatStrip({ players, teams, replay }) {
  const seats = players.map(({ name }, seat) => createSeat(name, seat));
  const groups = [...new Set(teams ?? [0])].map((team) => {
    const label = h("span", { class: "team-name", hidden: !teams });
    const members = seats.filter((_, seat) => !teams || teams[seat] === team).map(({ element }) => element);
    return { team, label, element: h("div", null, label, h("ul", null, members)) };
  });
  const element = h(
    "div",
    { class: "seat-strip", role: "group", "aria-label": t("room.players"), hidden: true },
    groups.map((group) => group.element),
  );
  /** @type {SeatClock[] | undefined} */
  let clocks;
  let timer = 0;
  const tick = () => {
    for (const [seat, { show }] of seats.entries()) show(clocks?.[seat]);
  };
  return {
    element,
    /** @param {Frame} frame */
    set(frame) {
      clocks = frame.clocks;
      element.hidden = !clocks && !teams;
      const own = replay ? undefined : teams?.[frame.seat ?? -1];
      for (const { team, label } of groups) {
        const name = team === own ? t("team.yours") : teamName(team);
        write(label, isCooperative({ teams }) ? t("team.all") : name);
      }
      clearInterval(timer);
      if (clocks?.some(({ deadline }) => deadline !== undefined)) timer = setInterval(tick, 100);
      tick();
    },
    dispose: () => clearInterval(timer),
  };
}
