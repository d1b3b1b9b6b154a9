// The last moves. The view knows only the very last, so earlier ones come from a replay's past steps, or
// are kept while live frames follow in order.

import { nameTag } from "./names.js";

/** @import { Kit } from "./cards.js" */
/** @import { Deed, View } from "./types.js" */

const KEPT = 8;
const DEEDS = ["laid", "took", "noped", "went_out", "reshuffled"];
const DEED_OF_MOVE = /** @type {const} */ ({ put: "laid", take: "took", nope: "noped" });

/** @type {(view: View) => Deed[]} */
function lastDeed({ previous, last_move, top_choice }) {
  if (previous === null || !last_move) return [];
  const choice = last_move.select ? top_choice : undefined;
  return [{ type: DEED_OF_MOVE[last_move.type], seat: previous, cards: last_move.cards, choice }];
}

/** Newest first. @type {(frames: Frame<View>[]) => Deed[]} */
function deedsIn(frames) {
  return frames.flatMap(({ events }) => events.filter(({ type }) => DEEDS.includes(type))).reverse();
}

export class Story {
  /** Newest first. @type {Deed[]} */
  #deeds = [];

  /** @param {Kit} kit */
  constructor(kit) {
    const { h, t } = kit;
    this.kit = kit;
    this.latest = h("p", { class: "latest deed", "aria-live": "polite" });
    this.list = h("ol");
    this.earlier = h("section", { class: "earlier" }, h("h2", null, t("nope.earlier")), this.list);
  }

  /** @param {Frame<View>} frame */
  follow(frame) {
    const { h, t, fill } = this.kit;
    this.#deeds = this.#deedsUpTo(frame).slice(0, KEPT);
    const [latest, ...earlier] = this.#deeds;
    fill(this.latest, latest ? this.#tell(latest) : t("nope.dealt"));
    fill(
      this.list,
      earlier.map((deed) => h("li", { class: "deed" }, this.#tell(deed))),
    );
    this.earlier.hidden = !earlier.length;
  }

  /** @param {Frame<View>} frame */
  #deedsUpTo(frame) {
    if (frame.past) return deedsIn([...frame.past(), frame]);
    return frame.animate ? [...deedsIn([frame]), ...this.#deeds] : lastDeed(frame.view);
  }

  /** Whether the last thing that happened put a card into this seat's hand. @param {number | undefined} seat */
  justDrew(seat) {
    const [latest] = this.#deeds;
    return latest?.type === "took" && latest.seat === seat && latest.count === 1;
  }

  /** @type {(deed: Deed) => Child[]} */
  #tell({ type, seat, cards, choice, count }) {
    const { h, t, art, avatar, players } = this.kit;
    if (seat === undefined) return [t(`nope.did.${type}`)];
    const name = players[seat]?.name ?? "";
    const verb = t(count === 0 ? "nope.did.took_none" : `nope.did.${type}`);
    return [
      avatar(name, seat),
      nameTag(this.kit, seat),
      " ",
      h("span", { class: type }, verb),
      cards?.map(art.face),
      choice?.select === -1 && h("span", null, t("nope.did.backwards")),
    ];
  }
}
