// Picking cards. At night, whoever has no prompt is given a pretend one in the shape of the called role's,
// and it runs through the same code, so that nobody's taps or highlights stand out.

/** @import { View } from "./types" */

import { CENTRE_CARDS } from "./box.js";

/** @typedef {{kind: string, moves: number[][], real: boolean}} Question */

/** @type {Record<string, string[]>} The kinds of prompt that a role's player can get, in order. */
const PRETENCES = {
  doppelganger: ["copy", "see"],
  seer: ["see"],
  robber: ["rob"],
  witch: ["inspect", "plant"],
  troublemaker: ["swap"],
  drunk: ["take"],
};

/** @type {(view: View) => string[]} */
export const pretencesFor = (view) => PRETENCES[view.called ?? ""] ?? ["peek"];

/** @type {(kind: string, seats: number, me: number) => number[][]} */
function pretendMoves(kind, seats, me) {
  const others = [...Array(seats).keys()].filter((seat) => seat !== me);
  const centre = [...Array(CENTRE_CARDS).keys()].map((index) => seats + index);
  const ones = (/** @type {number[]} */ places) => places.map((place) => [place]);
  const pairs = (/** @type {number[]} */ places) =>
    places.flatMap((a) => places.filter((b) => a < b).map((b) => [a, b]));
  /** @type {Record<string, number[][]>} */
  const shapes = {
    copy: ones(others),
    see: [[], ...ones(others), ...pairs(centre)],
    rob: [[], ...ones(others)],
    plant: ones(others),
    swap: [[], ...pairs(others)],
    take: ones(centre),
  };
  return shapes[kind] ?? [[], ...ones(centre)];
}

export class Choice {
  /** @type {number[]} */
  picked = [];
  /** @type {Question | undefined} */
  question;
  /** How many questions, real or not, were answered in this step. */
  answered = 0;
  #moment = "";

  /** @type {(frame: Frame<View>, seats: number, playing: boolean) => void} */
  follow({ view, prompt, seat, paused }, seats, playing) {
    const moment = `${view.phase} ${view.step}`;
    if (moment !== this.#moment) [this.#moment, this.picked, this.answered] = [moment, [], 0];
    if (seat === undefined || !playing || paused || view.phase === "confirm" || view.phase === "talk") {
      this.question = undefined;
    } else if (prompt) {
      this.question = { kind: prompt.kind ?? "", moves: prompt.moves ?? [], real: true };
    } else if (view.phase === "night") {
      const kinds = pretencesFor(view);
      const kind = kinds[Math.min(this.answered, kinds.length - 1)] ?? "";
      this.question = { kind, moves: pretendMoves(kind, seats, seat), real: false };
    } else {
      this.question = undefined;
    }
    if (!this.#leadsToMove(this.picked)) this.picked = [];
  }

  /** The move that the picked cards make, if they make one. A confirmation needs none. */
  get move() {
    return this.picked.length || this.question?.kind === "confirm" ? this.#exactly(this.picked) : undefined;
  }

  get declining() {
    return this.#exactly([]);
  }

  /**
   * A new card joins the last one picked if the two go together, and otherwise replaces it.
   * @param {number} position
   */
  tap(position) {
    if (this.picked.includes(position)) {
      this.picked = this.picked.filter((other) => other !== position);
    } else {
      const tries = [[...this.picked.slice(-1), position], [position]];
      this.picked = tries.find((cards) => this.#leadsToMove(cards)) ?? this.picked;
    }
  }

  settle() {
    this.picked = [];
    this.answered++;
  }

  /** @param {number[]} cards */
  #leadsToMove(cards) {
    return this.question?.moves.some((move) => cards.every((card) => move.includes(card)));
  }

  /** @param {number[]} cards */
  #exactly(cards) {
    return this.question?.moves.find(
      (move) => move.length === cards.length && cards.every((card) => move.includes(card)),
    );
  }
}
