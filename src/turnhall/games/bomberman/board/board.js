// Bomberman's board. Frames may come far faster than a screen shows them, so only the newest is drawn.

import { createArena } from "./arena.js";
import { createControls } from "./controls.js";
import { picture, write } from "./pieces.js";
import { createClock, createScores } from "./standing.js";
import { Steering } from "./steering.js";

/** @import { View } from "./view.js" */

export const ownCountdown = true;
export const roomOptions = {
  width: 13,
  height: 11,
  rounds: 120,
  min_round_seconds: 0.3,
  move_seconds: 0.5,
  fuse_rounds: 7,
  stun_rounds: 8,
};
/** One hunter alone cannot corner a good fox. */
export const soloBots = ["random", "strong"];
/** For the frames within a round, such as a seat's sealed move. A whole round lingers. */
export const replayPace = 20;

const REPLAY_ROUND_MS = 240;
const LONGEST_GLIDE_MS = 240;
/** Rounds quicker than this are drawn only now and then, which leaves the page time to read them all. */
const RUSH_ROUND_MS = 20;
const RUSH_DRAWING_MS = 100;
const BANNER_MS = 2200;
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
  const banner = h("p", { class: "banner", hidden: true });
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
    h("div", { class: "field-of-play" }, arena.element, banner),
    controls?.element,
    h("ul", { class: "legend" }, legend),
  );

  /** @type {Frame<View>} */
  let newest;
  let drawing = 0;
  let drawnAt = 0;
  let roundMs = Number.POSITIVE_INFINITY;
  let roundEndedAt = 0;
  let bannerTimer = 0;

  /** @type {(seat: number) => string} */
  const nameOf = (seat) => players[seat]?.name ?? "";

  /** @type {(frame: Frame<View>) => string} */
  function statusOf({ view, seat, result, paused }) {
    const me = seat === undefined || replay ? undefined : view.players[seat];
    const name = nameOf(view.fox);
    if (result) return t("result.over");
    if (paused) return t("paused");
    if (!me) return t("bomberman.is_fox", { name });
    if (!me.present) return t("bomberman.you_left");
    if (me.stun) return t("bomberman.you_are_stunned");
    return seat === view.fox ? t("bomberman.run") : t("bomberman.hunt", { name });
  }

  /** @type {(event: Json, seat?: number) => string | undefined} */
  function newsOf({ type, fox, hunter, game }, seat) {
    /** @type {(who: number) => string} */
    const newFox = (who) =>
      who === seat ? t("bomberman.you_are_fox") : t("bomberman.is_fox", { name: nameOf(who) });
    switch (type) {
      case "caught":
        return `${t("bomberman.caught")} ${newFox(hunter)}`;
      case "game_began":
        return `${t("bomberman.new_game", { game })} ${newFox(fox)}`;
      case "fox_replaced":
        return newFox(fox);
      case "out_of_bombs":
      case "cell_has_bomb":
        return t(`bomberman.${type}`);
      default:
        return undefined;
    }
  }

  /** @param {string} [news] */
  function announce(news) {
    clearTimeout(bannerTimer);
    banner.hidden = !news;
    if (!news) return;
    write(banner, news);
    bannerTimer = setTimeout(() => announce(), BANNER_MS);
  }

  function draw() {
    const rushing = roundMs < RUSH_ROUND_MS;
    if (rushing && performance.now() - drawnAt < RUSH_DRAWING_MS) {
      drawing = requestAnimationFrame(draw);
      return;
    }
    drawing = 0;
    // A step takes no longer than the last round did, so that no figure is drawn behind its time.
    arena.draw(newest, rushing ? 0 : Math.min(roundMs, LONGEST_GLIDE_MS));
    for (const part of [clock, scores, controls]) part?.draw(newest);
    write(status, statusOf(newest));
    element.classList.toggle("hunted", newest.seat === newest.view.fox && !newest.result);
    element.classList.toggle("paused", Boolean(newest.paused));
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
      const news = frame.events
        .map((event) => newsOf(event, replay ? undefined : frame.seat))
        .findLast(Boolean);
      if (news || (replay && !frame.animate)) announce(news);
      drawing ||= requestAnimationFrame(draw);
      steering?.see(frame); // last, since a move renders again
    },
    linger: (frame) => (replay && endsRound(frame) ? REPLAY_ROUND_MS : 0),
    dispose() {
      cancelAnimationFrame(drawing);
      clearTimeout(bannerTimer);
      steering?.dispose();
      controls?.dispose();
    },
  };
}
