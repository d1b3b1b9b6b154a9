// What is printed on the box: the cards, their teams, the waking order and the recommended decks. The lobby
// needs them before there is a view. A test holds them equal to the rules' own.

export const CARDS = [
  ...["doppelganger", "werewolf", "werewolf", "minion", "mason", "mason", "seer", "robber", "troublemaker"],
  ...["drunk", "insomniac", "villager", "villager", "villager", "tanner", "hunter", "witch"],
];
const WAKERS = [
  ...["doppelganger", "werewolf", "minion", "mason", "seer"],
  ...["robber", "witch", "troublemaker", "drunk", "insomniac"],
];
export const SLEEPERS = ["villager", "tanner", "hunter"];
export const ROLES = [...WAKERS, ...SLEEPERS];
export const CENTRE_CARDS = 3;

/** @type {Record<string, string>} */
const OUTSIDERS = { werewolf: "werewolf", minion: "werewolf", tanner: "tanner" };
/** @type {(role: string) => string} */
export const teamOf = (role) => OUTSIDERS[role] ?? "village";

/** @type {Record<number, number[]>} */
export const RECOMMENDED = {
  3: [1, 2, 6, 7, 8, 11],
  4: [1, 2, 6, 7, 8, 11, 12],
  5: [1, 2, 6, 7, 8, 11, 12, 13],
  6: [1, 2, 6, 7, 8, 10, 11, 12, 13],
  7: [1, 2, 6, 7, 8, 10, 11, 12, 13, 14],
  8: [1, 2, 3, 6, 7, 8, 10, 11, 12, 13, 14],
  9: [1, 2, 3, 6, 7, 8, 10, 11, 12, 13, 14, 15],
  10: [1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 14, 15],
};

/** @type {(deck: number[]) => string[]} */
export const rolesIn = (deck) => CARDS.filter((_, index) => deck.includes(index));

/**
 * The role called in each step. A Doppelganger who may have copied the Insomniac is called again at the end.
 * @type {(roles: string[]) => string[]}
 */
export function nightOrder(roles) {
  const called = WAKERS.filter((role) => roles.includes(role));
  const again = roles.includes("doppelganger") && roles.includes("insomniac");
  return again ? [...called, "doppelganger"] : called;
}

/** @type {(roles: string[]) => string[]} */
export function warningsFor(roles) {
  const swaps = ["robber", "troublemaker", "witch"].some((role) => roles.includes(role));
  return [
    ...(roles.includes("werewolf") ? [] : ["no_werewolf"]),
    ...(roles.includes("insomniac") && !swaps ? ["insomniac_without_swapper"] : []),
  ];
}
