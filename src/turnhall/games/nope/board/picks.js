// Building a put from the listed moves. A set is listed in some of its orders, and may be sent in any.

import { identity } from "./cards.js";

/** @import { Card, Move } from "./types.js" */

/** @type {(move: Move, cards: Card[]) => boolean} */
function includes(move, cards) {
  const rest = (move.cards ?? []).map(identity);
  return cards.every((card) => {
    const place = rest.indexOf(identity(card));
    return place >= 0 && rest.splice(place, 1);
  });
}

/** The puts that these cards are, or are a part of. @type {(moves: Move[], cards: Card[]) => Move[]} */
export function putsWith(moves, cards) {
  return moves.filter((move) => move.type === "put" && includes(move, cards));
}

/** The puts of just these cards. @type {(moves: Move[], cards: Card[]) => Move[]} */
export function putsOf(moves, cards) {
  return putsWith(moves, cards).filter((move) => move.cards?.length === cards.length);
}
