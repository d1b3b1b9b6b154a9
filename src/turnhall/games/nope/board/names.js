// A player's name for a place that is tight on a phone.

/**
 * The styles show `data-short` where the whole name would not fit, and that is still read aloud.
 * @type {(kit: BoardContext, seat: number) => HTMLElement}
 */
export function nameTag({ h, players, shortNames }, seat) {
  const name = players[seat]?.name ?? "";
  return h("bdi", { title: name, "data-short": shortNames[seat] }, h("span", null, name));
}
