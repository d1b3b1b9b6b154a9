// /dev/GAME: every seat and a spectator side by side. Each is an ordinary client with a link of its own.

import { api } from "../lib/api.js";
import { button, field, fill, h } from "../lib/dom.js";
import { loadGame } from "../lib/games.js";
import { Link } from "../lib/link.js";
import { complain, explain, main } from "../lib/notices.js";
import { t } from "../lib/words.js";
import { LiveTable } from "../room/live-table.js";
import { createOptionsForm } from "../room/options-form.js";

/** @typedef {{tokens: string[], code?: string, seats?: number, options?: object}} Bench */

/** The server restarts at each change, and the page then starts afresh too, on the same match. */
function reloadWhenBack() {
  setInterval(
    () =>
      api("games").then(
        () => location.reload(),
        () => {},
      ),
    300,
  );
}

/** @type {(game: LoadedGame, name: string, token: string | undefined, onRoom: (room: Room) => void) => Promise<{link: Link, element: HTMLElement, rooms: string[]}>} */
function openSeat(game, name, token, onRoom) {
  const stage = h("div");
  const element = h("section", { class: "stack", "aria-label": name }, h("h2", null, name), stage);
  /** @type {Room | undefined} */
  let room;
  /** @type {LiveTable | undefined} */
  let table;
  return new Promise((resolve, reject) => {
    const hear = (/** @type {Json} */ message) => {
      if (message.type === "welcome") {
        resolve({ link, element, rooms: message.rooms });
      } else if (message.type === "room") {
        room = message;
        onRoom(message);
        if (message.held) fill(stage, h("p", { class: "problem" }, t("dev.held"), " ", message.held));
      } else if (message.type === "error") {
        complain(message);
      } else if (message.type === "update" && room?.match) {
        const { code } = room;
        const powers = {
          isHost: () => false,
          extend: (/** @type {number} */ seconds) => link.send("extend", { code, seconds }),
        };
        table ??= new LiveTable(game, link, { ...room, match: room.match }, powers, h("div"));
        if (!table.element.isConnected) fill(stage, table.element);
        table.push(message);
      }
    };
    const link = new Link(token ? { token } : { name }, hear, (state, refusal) => {
      if (state === "refused") reject(refusal);
      else if (state === "connecting") reloadWhenBack();
    });
  });
}

/** @param {string} name */
export async function show(name) {
  const key = `turnhall:dev:${name}`;
  /** @type {Bench} */
  const bench = JSON.parse(sessionStorage.getItem(key) ?? '{"tokens":[]}');
  const startOver = (/** @type {Partial<Bench>} */ changes) => {
    sessionStorage.setItem(key, JSON.stringify({ ...bench, ...changes, tokens: [] }));
    location.reload();
  };
  /** @type {LoadedGame} */
  let game;
  try {
    game = await loadGame(name);
  } catch (error) {
    fill(main, h("p", { class: "problem" }, t("dev.broken"), " ", error instanceof Error && error.message));
    const onState = (/** @type {string} */ state) => state === "connecting" && reloadWhenBack();
    new Link({ name: "Dev" }, () => {}, onState);
    return;
  }

  const { min_seats, max_seats, usual_seats } = game.info;
  const seats = bench.seats ?? usual_seats;
  const count = h("input", {
    type: "number",
    min: min_seats,
    max: max_seats,
    value: seats,
    onchange: () => count.reportValidity() && startOver({ seats: count.valueAsNumber }),
  });
  const options = createOptionsForm(game, async (changed) =>
    startOver({ options: { ...bench.options, ...changed } }),
  );
  const grid = h("div", { class: "dev-seats" });
  const controls = h(
    "div",
    { class: "row bottom" },
    h("h1", { class: "grow" }, game.title),
    field(t("room.players"), count),
    button(t("dev.new_match"), () => startOver({}), { class: "primary" }),
  );
  const reset = button(t("dev.reset"), () => startOver({ options: {}, seats: undefined }));
  main.classList.add("dev");
  fill(
    main,
    controls,
    h("details", { class: "card" }, h("summary", null, t("room.options")), options.element, reset),
    grid,
  );

  const names = [...Array.from({ length: seats }, (_, seat) => t("dev.seat", { seat })), t("spectator")];
  try {
    const clients = await Promise.all(
      names.map((label, index) =>
        openSeat(game, label, bench.tokens[index], (room) => options.update(room, true)),
      ),
    );
    fill(
      grid,
      clients.map(({ element }) => element),
    );
    const [host, ...others] = clients.map(({ link }) => link);
    let code = clients[0]?.rooms[0] ?? "";
    if (host && !code) {
      // Nobody should time out while their author reads the code.
      const wanted = { move_seconds: 3600, ...game.module.roomOptions, ...bench.options };
      code = (
        await host.ask("create", { game: name, seats, options: wanted, private: true, auto_start: true })
      ).code;
      for (const link of others.slice(0, -1)) await link.ask("join", { code });
    }
    await others.at(-1)?.ask("watch", { code });
    sessionStorage.setItem(
      key,
      JSON.stringify({ ...bench, tokens: clients.map(({ link }) => link.client.token) }),
    );
  } catch (error) {
    if (/** @type {Refusal} */ (error).code === "bad_token") startOver({});
    else fill(grid, h("p", { class: "problem" }, explain(error)));
  }
}
