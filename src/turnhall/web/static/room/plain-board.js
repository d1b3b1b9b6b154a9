// The board of a game that brings none: its view as it is, and a button for each legal move.

const KEPT_EVENTS = 8;

/** @type {(value: Json) => string} */
const short = (value) => (typeof value === "string" ? value : JSON.stringify(value));
/** @type {(value: Json) => boolean} */
const isPlain = (value) => value === null || typeof value !== "object";

/** @type {BoardModule["createBoard"]} */
export function createBoard({ h, t, fill, move, players, replay }) {
  const status = h("p", { class: "status", role: "status" });
  // On a small screen it may scroll, which takes the focus on a keyboard.
  const view = h("div", { class: "plain-state", tabindex: 0 });
  const moves = h("div", { class: "plain-moves row centre" });
  const events = h("ul", { class: "plain-events muted small" });
  const text = h("input", { required: true, autocomplete: "off", "aria-label": t("plain.your_move") });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    move(text.value);
    text.value = "";
  };
  const free = h(
    "form",
    { class: "row tight", hidden: true, onsubmit },
    text,
    h("button", { class: "primary" }, t("chat.send")),
  );

  /** @type {(event: Json) => string} */
  function recount({ type, seat, ...details }) {
    const parts = Object.entries(details).map(([name, value]) => `${name} ${short(value)}`);
    return [[players[seat]?.name, type].filter(Boolean).join(" "), parts.join(", ")]
      .filter(Boolean)
      .join(": ");
  }

  /** @type {(frame: Frame) => string[]} */
  const newsOf = ({ events, notes = [] }) => [...events.map(recount), ...notes.map(({ note }) => note)];
  /** @type {string[]} */
  let lines = [];

  /** @type {(value: Json) => Child} */
  function draw(value) {
    if (isPlain(value)) return value === null ? "·" : String(value);
    if (!Array.isArray(value)) {
      return h(
        "dl",
        { class: "plain-view" },
        Object.entries(value).map(([key, inner]) => [h("dt", null, key), h("dd", null, draw(inner))]),
      );
    }
    if (!value.every(isPlain))
      return h(
        "div",
        { class: "stack tight" },
        value.map((inner) => h("div", null, draw(inner))),
      );
    // A flat list with a square number of cells is most likely a board.
    const side = Math.sqrt(value.length);
    const square = Number.isInteger(side) && side > 2 && side < 12;
    const cells = value.map((cell) => h("span", null, draw(cell)));
    return h(
      "div",
      { class: square ? "plain-cells square" : "plain-cells", style: { "--side": side } },
      cells,
    );
  }

  return {
    element: h(
      "div",
      { class: "card stack" },
      h("div", { class: "plain-turn" }, status, view, moves, free),
      events,
    ),
    render(frame) {
      const prompt = replay ? undefined : frame.prompt;
      const seat =
        frame.seat === undefined
          ? ""
          : t("plain.seat", { seat: frame.seat, name: players[frame.seat]?.name ?? "" });
      fill(status, prompt && [t("plain.your_move"), prompt.kind && ` (${prompt.kind})`, " · "], seat);
      fill(view, draw(frame.view), frame.secrets != null && draw({ [t("replay.reveal")]: frame.secrets }));
      const choice = (/** @type {Json} */ option) =>
        h(
          "button",
          { type: "button", "data-key": short(option), onclick: () => move(option) },
          short(option),
        );
      fill(moves, prompt?.moves?.map(choice));
      free.hidden = !prompt?.free;
      lines = [...(frame.past?.().flatMap(newsOf) ?? lines), ...newsOf(frame)].slice(-KEPT_EVENTS);
      fill(events, lines.map((line) => h("li", null, line)).reverse());
    },
    linger: (frame) => (frame.prompt ? 0 : 500),
  };
}
