// Usage: node play.mjs URL. Three clients register, play a Nope tournament, and print its last news.
import { io } from "socket.io-client";

const url = process.argv[2];
const colors = (card) =>
  ((card.color ?? "multi") === "multi" ? "red-green-blue-yellow" : card.color).split("-");

function choose({ topCard, lastTopCard, hand, lastMove }) {
  const demand = topCard.type === "see-through" ? lastTopCard : topCard;
  const count = demand.value ?? 1;
  const matching = hand.filter((card) => colors(card).some((color) => colors(demand).includes(color)));
  const actions = matching.filter((card) => ["reboot", "see-through"].includes(card.type));
  const [card1, card2, card3] = matching.length >= count ? matching.slice(0, count) : actions.slice(0, 1);
  if (card1) return { type: "put", card1, card2, card3, reason: "It fits" };
  return { type: lastMove?.type === "take" ? "nope" : "take" };
}

async function player(username, options) {
  const body = JSON.stringify({ username, password: "secret-word", firstname: "Java", lastname: "Script" });
  const post = (path) =>
    fetch(url + path, { method: "POST", headers: { "content-type": "application/json" }, body });
  await post("/api/auth/register");
  const { accessToken } = await (await post("/api/auth/login")).json();
  const socket = io(url, { auth: { token: accessToken }, forceNew: true, ...options });
  let state;
  socket.on("game:state", (latest) => (state = latest));
  socket.on("game:makeMove", (_prompt, answer) => answer(choose(state)));
  const ended = new Promise((resolve) =>
    socket.on("tournament:info", (info) => info.status === "FINISHED" && resolve(info)),
  );
  return { socket, ended };
}

const players = [
  await player("js-upgrading", {}),
  await player("js-polling", { transports: ["polling"] }),
  await player("js-websocket", { transports: ["websocket"] }),
];
const [host, ...guests] = players.map(({ socket }) => socket);
const { data } = await host.emitWithAck("tournament:create", 3);
for (const guest of guests) await guest.emitWithAck("tournament:join", data.tournamentId);
await host.emitWithAck("tournament:start");
console.log(JSON.stringify(await Promise.all(players.map(({ ended }) => ended))));
for (const { socket } of players) socket.disconnect();
