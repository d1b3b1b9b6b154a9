// Usage: node benchmarks/js_client.mjs URL. Times moves through the JavaScript client beside a bare WebSocket.
// Start the server with --no-rate-limits. Each match is Memory for one, and each move waits for the one before.

import WebSocket from "ws";
import { connect } from "../src/turnhall/web/static/client/index.js";

const [url] = process.argv.slice(2);
const ROOM = { game: "memory", seats: 1, auto_start: true, options: { side: 10 } };
const MOVES = 4000;
const ROUNDS = 7;

/** Each player opens the matches, and returns what closes it. It plays on for as long as `moved` says so. */
const players = {
  bare(matches, moved) {
    const socket = new WebSocket(`${url.replace("http", "ws")}/ws`);
    const send = (request) => socket.send(JSON.stringify(request));
    socket.onopen = () => {
      send({ type: "hello", name: "Bare" });
      for (let count = 0; count < matches; count++) send({ type: "create", ...ROOM });
    };
    socket.onmessage = ({ data }) => {
      const { match, prompt } = JSON.parse(data);
      if (prompt && moved()) send({ type: "move", match, prompt: prompt.id, move: prompt.moves[0] });
    };
    return () => socket.close();
  },
  client(matches, moved) {
    const client = connect(url, { name: "Client", WebSocket });
    client.on("prompt", (update) => moved() && client.move(update, update.prompt.moves[0]));
    for (let count = 0; count < matches; count++) client.request("create", ROOM);
    return () => client.close();
  },
};

/** Time counts from when every match has opened, and the prompts after the last moves end it. */
function measure(player, matches) {
  return new Promise((resolve) => {
    let [prompts, began, cpu] = [0];
    const close = player(matches, () => {
      if (++prompts === matches) [began, cpu] = [performance.now(), process.cpuUsage()];
      if (prompts === MOVES + matches) {
        const { user, system } = process.cpuUsage(cpu);
        resolve({ rate: (1000 * MOVES) / (performance.now() - began), micros: (user + system) / MOVES });
        close();
      }
      return prompts <= MOVES;
    });
  });
}

const median = (values) => Math.round(values.sort((a, b) => a - b)[values.length >> 1]);

for (const matches of [1, 100]) {
  const runs = { bare: [], client: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const name in players) runs[name].push(await measure(players[name], matches));
  }
  for (const [name, all] of Object.entries(runs)) {
    const [rate, micros] = ["rate", "micros"].map((figure) => median(all.map((run) => run[figure])));
    console.log(`${name}, ${matches} at once: ${rate} moves/s, ${micros} µs of CPU each`);
  }
}
