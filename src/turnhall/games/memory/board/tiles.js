// The grid of tiles. Its buttons last for the whole match, so that they can turn over and keep the focus.

const FACES = new URL("faces.svg", import.meta.url).href;
const MARKS = { matched: "M6 12.5l4 4 8-9", missed: "M7.5 7.5l9 9m0-9l-9 9" };

/**
 * @typedef {object} Tile
 * @property {"down" | "up" | "gone"} state
 * @property {number} [face] Known while it is up, and throughout a revealed replay.
 * @property {keyof typeof MARKS} [mark]
 * @property {boolean} playable
 */

/** @param {BoardContext} context */
export function createTiles({ h, svg, t, fill, move, options }) {
  /** @type {number} */
  const side = options.side;
  /** @type {Tile[]} */
  let shown = [];

  /** @type {(face: number) => SVGElement} */
  const picture = (face) => svg("svg", { class: "picture" }, svg("use", { href: `${FACES}#face-${face}` }));

  /** @type {(index: number, tile: Pick<Tile, "state" | "face">) => string} */
  function describe(index, { state, face }) {
    const name = face && t(`memory.face.${face}`);
    let what = state === "up" ? String(name) : t(`memory.${state}`);
    if (name && state !== "up") what = t("memory.revealed", { state: what, face: name });
    return t("memory.tile", { row: Math.floor(index / side) + 1, column: (index % side) + 1, what });
  }

  /** @type {(event: KeyboardEvent, index: number) => void} */
  function steer(event, index) {
    const column = index % side;
    const target = {
      ArrowLeft: column > 0 ? index - 1 : index,
      ArrowRight: column < side - 1 ? index + 1 : index,
      ArrowUp: index - side,
      ArrowDown: index + side,
      Home: index - column,
      End: index - column + side - 1,
    }[event.key];
    if (target === undefined || event.altKey) return;
    event.preventDefault();
    cells[target]?.button.focus();
  }

  /** The whole grid is one stop for the Tab key. @param {number} chosen */
  function makeTabStop(chosen) {
    for (const [index, { button }] of cells.entries()) button.tabIndex = index === chosen ? 0 : -1;
  }

  const cells = Array.from({ length: side * side }, (_, index) => {
    const back = h("span", { class: "back" });
    const front = h("span", { class: "front" });
    const button = h(
      "button",
      {
        type: "button",
        class: "tile",
        onclick: () => shown[index]?.playable && move(index),
        onkeydown: (/** @type {KeyboardEvent} */ event) => steer(event, index),
        onfocus: () => makeTabStop(index),
      },
      h("span", { class: "leaf", "aria-hidden": true }, back, front),
    );
    return { button, back, front };
  });
  makeTabStop(0);

  const element = h(
    "div",
    { class: "tiles", role: "group", "aria-label": t("memory.tiles"), style: { "--side": side } },
    cells.map(({ button }) => button),
    // This has the pictures loaded before the first flip.
    h("span", { class: "unseen", "aria-hidden": true }, picture(1)),
  );

  return {
    element,
    describe,
    /** @type {(tiles: Tile[], animate: boolean) => void} */
    draw(tiles, animate) {
      element.classList.toggle("still", !animate);
      for (const [index, { button, back, front }] of cells.entries()) {
        const tile = /** @type {Tile} */ (tiles[index]);
        const { state, face, mark } = tile;
        const before = shown[index];
        button.setAttribute("aria-disabled", String(!tile.playable));
        if (state === before?.state && face === before.face && mark === before.mark) continue;
        button.className = `tile ${state} ${mark ?? ""}`;
        button.setAttribute("aria-label", describe(index, tile));
        // Each side keeps its picture while it turns away.
        if (state === "up" && face) {
          const badge =
            mark && svg("svg", { class: "mark", viewBox: "0 0 24 24" }, svg("path", { d: MARKS[mark] }));
          fill(front, picture(face), badge);
        } else {
          fill(back, face && picture(face));
        }
      }
      shown = tiles;
    },
  };
}
