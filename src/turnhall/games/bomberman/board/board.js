// Bomberman's board. Frames may come far faster than a screen shows them, so only the newest is drawn.

import { createArena } from "./arena.js";
import { createBriefing } from "./briefing.js";
import { createControls } from "./controls.js";
import { createNews } from "./news.js";
import { picture, write } from "./pieces.js";
import { createClock, createScores } from "./standing.js";
import { Steering } from "./steering.js";
import { isCountingDown, ownPlayer } from "./view.js";

/** @import { View } from "./view.js" */

export const ownCountdown = true;
export const realTime = true;
export const roomOptions = {
  width: 13,
  height: 11,
  rounds: 120,
  min_round_seconds: 0.3,
  move_seconds: 0.5,
  fuse_rounds: 7,
  stun_rounds: 8,
  countdown_seconds: 6,
};
export const optionBounds = {
  move_seconds: { minimum: 0.2, maximum: 60 },
  countdown_seconds: { minimum: 1 },
};
/** A player who sends no move simply stands still, so a timeout needs no notice. */
export const timeoutNotice = () => null;
/** One hunter alone cannot corner a good fox. */
export const soloBots = ["random", "strong"];
export const replayPace = 240;

const LONGEST_GLIDE_MS = 240;
/** Rounds quicker than this are drawn only now and then, which leaves the page time to read them all. */
const RUSH_ROUND_MS = 20;
const RUSH_DRAWING_MS = 100;
const WIDE_PX = 608;
const LARGEST_SMALL_TABLE = 4;
const LEGEND = { fox: "fox", reach: "more_reach", extra: "more_bombs", "spare-hat": "hat", star: "stun" };

/** @type {(frame: Frame<View>) => boolean} */
const endsRound = ({ events }) => events.some((event) => event.type === "round_ended");

/** @type {(context: BoardContext) => Board<View>} */
export function createBoard(context) {
  const { h, t, players, options, replay } = context;
  const arena = createArena(context);
  const [clock, scores] = [createClock(context), createScores(context)];
  const steering = replay ? undefined : new Steering(context);
  const controls = steering && createControls(context, steering, arena.element);
  const status = h("p", { class: "status", role: replay ? null : "status" });
  const [news, briefing] = [createNews(context), createBriefing(context)];
  const legend = Object.entries(LEGEND).map(([art, key]) =>
    h("li", null, picture(context, art), t(`bomberman.${key}`)),
  );
  const element = h(
    "div",
    {
      class: players.length > LARGEST_SMALL_TABLE ? "bomberman crowd" : "bomberman",
      style: { "--columns": options.width, "--rows": options.height },
    },
    clock.element,
    status,
    scores.element,
    h("div", { class: "field-of-play" }, arena.element, news.element, briefing.element),
    controls?.element,
    h("ul", { class: "legend" }, h("li", { class: "points" }, t("bomberman.points")), legend),
  );

  /** @type {Frame<View>} */
  let newest;
  let drawing = 0;
  let drawnAt = 0;
  let roundMs = Number.POSITIVE_INFINITY;
  let roundEndedAt = 0;

  /** @type {(frame: Frame<View>) => string} */
  function statusOf(frame) {
    const { view, seat, result, paused } = frame;
    const me = replay ? undefined : ownPlayer(frame);
    const name = players[view.fox]?.name ?? "";
    if (result) return t("result.over");
    if (paused) return t("paused");
    if (!me) return t("bomberman.is_fox", { name });
    if (me.stun) return t("bomberman.you_are_stunned");
    return seat === view.fox ? t("bomberman.run") : t("bomberman.hunt", { name });
  }

  /** The window's width does not tell, as a board may share it with others. */
  const fit = () => element.classList.toggle("wide", element.clientWidth >= WIDE_PX);
  // Another layout changes the height, which must not happen while sizes are being reported.
  const resizing = new ResizeObserver(() => requestAnimationFrame(fit));
  resizing.observe(element);

  function draw() {
    const rushing = !replay && roundMs < RUSH_ROUND_MS;
    if (rushing && performance.now() - drawnAt < RUSH_DRAWING_MS) {
      drawing = requestAnimationFrame(draw);
      return;
    }
    drawing = 0;
    if (!drawnAt) fit();
    // A step takes no longer than the last round did, so that no figure is drawn behind its time.
    arena.draw(newest, rushing || (replay && !newest.animate) ? 0 : Math.min(roundMs, LONGEST_GLIDE_MS));
    for (const part of [clock, scores, briefing, controls]) part?.draw(newest);
    write(status, statusOf(newest));
    element.classList.toggle("hunted", newest.seat === newest.view.fox && !newest.result);
    element.classList.toggle("paused", Boolean(newest.paused));
    element.classList.toggle("starting", isCountingDown(newest));
    drawnAt = performance.now();
  }

  return {
    element,
    render(frame) {
      newest = frame;
      if (endsRound(frame)) {
        roundMs = performance.now() - roundEndedAt;
        roundEndedAt = performance.now();
      }
      news.see(frame);
      drawing ||= requestAnimationFrame(draw);
      // This comes last, since it may send a move, which calls `render` again.
      steering?.see(frame);
    },
    dispose() {
      cancelAnimationFrame(drawing);
      resizing.disconnect();
      for (const part of [news, briefing, steering, controls]) part?.dispose();
    },
  };
}
