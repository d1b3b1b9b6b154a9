// The installed client against a real server, over links that lose what they are told to.
// test_client.py runs this with HALL and HALL_PID set, and starts the server again when it is killed.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { afterEach, test } from "node:test";
import { connect, Refused } from "turnhall-client";
import RealSocket from "ws";

const { HALL, HALL_PID, TURNHALL_TICKET_KEY } = process.env;
const clients = [];
afterEach(() => {
  for (const client of clients.splice(0)) client.close();
});

/** A client whose `link` can lose frames in either direction, be cut, or stay down. */
function open(options) {
  const link = { losesSent: false, losesReceived: false, down: false, sent: [], alter: (same) => same };
  class WebSocket extends RealSocket {
    constructor(url) {
      super(link.down ? `${url}/nowhere` : url);
      link.cut = () => {
        link.losesSent = link.losesReceived = false;
        this.terminate();
      };
      link.inject = (message) => super.emit("message", Buffer.from(JSON.stringify(message)), false);
    }
    send(frame) {
      link.sent.push(...[JSON.parse(frame)].flat());
      if (!link.losesSent) super.send(frame);
    }
    emit(name, ...rest) {
      if (name !== "message") return super.emit(name, ...rest);
      const message = !link.losesReceived && link.alter(JSON.parse(rest[0]));
      return !message || super.emit(name, Buffer.from(JSON.stringify(message)), false);
    }
  }
  const client = connect(HALL, { name: `Student ${clients.length}`, ...options, WebSocket });
  clients.push(client);
  return Object.assign(client, { link });
}

function until(client, condition) {
  return new Promise((resolve) => {
    const check = () => {
      const found = condition(client.getSnapshot());
      if (!found) return;
      stop();
      resolve(found);
    };
    const stop = client.subscribe(check);
    check();
  });
}

const latest = (client) => [...client.getSnapshot().updates.values()][0];
const updated = (client, condition = Boolean) =>
  until(client, () => latest(client) && condition(latest(client)) && latest(client));
const becomes = (client, wanted) => until(client, ({ status }) => status === wanted);
const refused = (promise, code) =>
  assert.rejects(promise, (error) => error instanceof Refused && (assert.equal(error.code, code) ?? true));
const sentMoves = (client) => client.link.sent.filter(({ type }) => type === "move");

async function goOffline(client) {
  client.link.down = true;
  client.link.cut();
  await becomes(client, "connecting");
}

function comeBack(client) {
  client.link.down = false;
  client.reconnect();
}

async function table(game, options, first = open()) {
  const second = open();
  const { code } = await first.create(game, { seats: 2, options, auto_start: true });
  await second.join(code);
  await updated(first);
  return [first, second, code];
}

async function logOf(match) {
  const { log } = await (
    await fetch(`${HALL}/api/matches/${match}`, { headers: { connection: "close" } })
  ).json();
  return log.filter((entry) => "move" in entry);
}

async function movesAtResignation(client) {
  const { match } = latest(client);
  await client.request("resign", { match });
  return (await logOf(match)).map(({ move }) => move);
}

function ticketFor(sub, key = TURNHALL_TICKET_KEY) {
  const parts = [{ alg: "HS256" }, { sub, name: sub, exp: Date.now() / 1000 + 60 }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${createHmac("sha256", key).update(signed).digest("base64url")}`;
}

test("across lost frames and a killed server, the log has exactly the moves that resolved", async () => {
  const players = [open(), open()];
  const made = [[], []];
  const promises = [];
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  for (const [seat, client] of players.entries()) {
    client.on("prompt", (update) => {
      const move = update.prompt.moves[random(update.prompt.moves.length)];
      const fault = promises.length < 40 && ["losesSent", "losesReceived"][random(4)];
      if (fault) client.link[fault] = true;
      promises.push(client.move(update, move).then(() => made[seat].push(move)));
      if (promises.length === 12) process.kill(Number(HALL_PID), "SIGKILL");
      if (!fault) return;
      setTimeout(() => {
        client.link.cut();
        client.reconnect();
      }, random(5));
    });
  }
  const { code } = await players[0].create("memory", { auto_start: true });
  await players[1].join(code);
  const { match } = await updated(players[0], ({ result }) => result);
  await Promise.all(promises);
  const log = await logOf(match);
  assert.deepEqual(
    made,
    [0, 1].map((seat) => log.filter((entry) => entry.seat === seat).map(({ move }) => move)),
  );
  assert.ok(players.flatMap(sentMoves).length > log.length);
});

test("a request resolves once it is done, and a refusal has the server's code", async () => {
  const client = open();
  const { code, type } = await client.create("memory");
  assert.equal(type, "room");
  const said = [];
  client.on("chat", ({ text }) => said.push(text));
  await client.request("chat", { code, text: "hello" });
  assert.deepEqual(said, ["hello"]);
  assert.equal((await client.request("read_chat", { code })).lines.length, 1);
  assert.equal((await client.request("enter", { game: "nope" })).game, "nope");
  await refused(client.create("no such"), "no_such_game");
  await refused(client.request("chat", { code, text: "half of \ud83d" }), "bad_message");
  await refused(client.request("chat", { code, text: 1n }), "bad_message");
  await refused(client.request("chat", { code, text: "é".repeat(200_000) }), "bad_message");
  await assert.rejects(client.request("set_team", { code }), { code: "not_allowed", cause: "no_teams" });
  await client.leave(code);
  assert.equal(client.getSnapshot().rooms.has(code), false);
  assert.equal(client.link.sent.filter(({ type }) => type === "hello").length, 1);
});

test("a snapshot never changes, and shares what has not changed", async () => {
  const [white, , code] = await table("chess");
  const { getSnapshot } = white;
  const before = getSnapshot();
  assert.equal(getSnapshot(), before);
  const copy = structuredClone(before);
  await white.move(latest(white), "e4");
  assert.deepEqual({ ...before }, copy);
  assert.equal(getSnapshot().rooms, before.rooms);
  assert.equal(getSnapshot().updates.get(code).ack, 1);
});

test("a move answers its own prompt once, and may be mended if it is illegal", async () => {
  const [white, black] = await table("chess");
  const first = latest(white);
  await refused(black.move(latest(black), "e5"), "stale_prompt");
  await refused(white.move(first, "Ke2"), "illegal_move");
  await refused(white.move(first, "\ud83d"), "bad_message");
  const made = white.move(first, "e4");
  await refused(white.move(first, "d4"), "stale_prompt");
  await made;
  await black.move(await updated(black, ({ prompt }) => prompt), "e5");
  await updated(white, ({ prompt }) => prompt);
  await refused(white.move(first, "d4"), "stale_prompt");
  assert.deepEqual(await movesAtResignation(white), ["e4", "e5"]);
});

test("a described move is sent as its value", async () => {
  const [first] = await table("poker");
  const { minimum } = latest(first).prompt.forms[0].schema;
  await refused(first.move(latest(first), minimum - 1), "illegal_move");
  await first.move(latest(first), minimum + 7, "a reason");
  assert.deepEqual(await movesAtResignation(first), [minimum + 7]);
});

for (const [method, move] of [
  ["move", "e4"],
  ["moveOptional", "offer a draw"],
]) {
  test(`${method} is made once if it is lost, if its answer is, and if there is no link`, async () => {
    for (const fault of ["losesSent", "losesReceived", "down"]) {
      const [white, black] = await table("chess");
      if (fault === "down") await goOffline(white);
      white.link[fault] = true;
      const made = white[method](latest(white), move);
      if (fault === "losesReceived") await updated(black, ({ events }) => events.length);
      white.link.cut();
      comeBack(white);
      await made;
      assert.deepEqual(await movesAtResignation(white), [move], fault);
    }
  });
}

test("a lost optional move that has been crossed meanwhile is refused", async () => {
  const [white, black] = await table("chess");
  white.link.losesSent = true;
  const crossed = refused(white.moveOptional(latest(white), "offer a draw"), "stale_prompt");
  await goOffline(white);
  await black.moveOptional(latest(black), "offer a draw");
  comeBack(white);
  await crossed;
  const offered = latest(white);
  await white.moveOptional(offered, "decline the draw");
  await refused(white.moveOptional(offered, "offer a draw"), "stale_prompt");
  assert.deepEqual(await movesAtResignation(white), ["offer a draw", "decline the draw"]);
});

test("a lost move whose prompt has run out is not played for the next one", async () => {
  const [first, second, code] = await table("memory", { move_seconds: 0.3 });
  first.link.losesSent = true;
  const late = refused(first.move(latest(first), 0), "stale_prompt");
  await goOffline(first);
  await updated(second, ({ events }) => events.length);
  comeBack(first);
  await late;
  assert.deepEqual(sentMoves(first).slice(1), []);
  await first.leave(code);
});

test("the log tells of a move whose room has gone by the time the player is back", async () => {
  const [white, black, code] = await table("chess");
  await white.move(latest(white), "e4");
  await updated(black, ({ prompt }) => prompt);
  black.link.losesReceived = true;
  const made = black.move(latest(black), "e5");
  const said = refused(black.request("chat", { code, text: "once" }), "unconfirmed");
  await new Promise((heard) => white.on("chat", heard));
  black.link.losesSent = true;
  const lost = refused(black.moveOptional(latest(black), "offer a draw"), "stale_prompt");
  await goOffline(black);
  await white.request("kick", { code, player: black.getSnapshot().me.id });
  comeBack(black);
  await Promise.all([made, lost, said]);
  assert.equal(black.getSnapshot().rooms.size, 0);
});

test("an optional move that ends the match resolves, though its answer is lost", async () => {
  const [white, black] = await table("chess");
  await white.moveOptional(latest(white), "offer a draw");
  const offered = await updated(black, ({ events }) => events.length);
  black.link.losesReceived = true;
  const made = black.moveOptional(offered, "accept the draw");
  await updated(white, ({ result }) => result);
  black.link.cut();
  comeBack(black);
  await made;
});

test("a move does not wait for ever in a room that is held", async () => {
  for (const [fault, refusal] of [
    ["down", "paused"],
    ["losesSent", "unconfirmed"],
  ]) {
    const [white] = await table("chess");
    if (fault === "down") await goOffline(white);
    white.link[fault] = true;
    const made = refused(white.move(latest(white), "e4"), refusal);
    white.link.alter = (message) => message.type !== "update" && { ...message, held: "no rules" };
    white.link.cut();
    comeBack(white);
    await made;
  }
});

test("a move that crosses the player's leaving is refused, even if no answer comes", async () => {
  for (const losesSent of [false, true]) {
    const [white, , code] = await table("chess");
    const left = white.leave(code);
    white.link.losesSent = losesSent;
    const made = refused(white.move(latest(white), "e4"), "stale_prompt");
    white.link.losesSent = false;
    await Promise.all([left, made]);
  }
});

test("a move that the server cannot save just now is sent again", async () => {
  const [white] = await table("chess");
  white.link.losesSent = true;
  const made = white.move(latest(white), "e4");
  white.link.losesSent = false;
  white.link.inject({ type: "error", code: "unavailable", message: "", ref: sentMoves(white)[0].ref });
  await made;
  assert.deepEqual(await movesAtResignation(white), ["e4"]);
});

test("a prompt is an event once, and again after a pause", async () => {
  const white = open();
  const prompts = [];
  white.on("prompt", ({ prompt }) => prompts.push(prompt.id));
  const [, black, code] = await table("chess", {}, white);
  await black.moveOptional(latest(black), "offer a draw");
  white.reconnect();
  await white.request("pause", { code });
  assert.deepEqual(prompts, [1]);
  await refused(white.move(latest(white), "e4"), "paused");
  await white.request("resume", { code });
  assert.deepEqual(prompts, [1, 1]);
});

test("a watcher watches again, and is shown the end that they missed", async () => {
  const [white, , code] = await table("chess");
  const watcher = open();
  await watcher.watch(code.toLowerCase());
  await goOffline(watcher);
  await white.request("resign", { match: latest(white).match });
  comeBack(watcher);
  assert.deepEqual((await updated(watcher, ({ result }) => result)).result.ranks, [2, 1]);
});

test("a watcher asks again if the server cannot take them back just now", async () => {
  const [white, , code] = await table("chess");
  const watcher = open();
  await watcher.request("watch", { code });
  await goOffline(watcher);
  await white.move(latest(white), "e4");
  watcher.link.alter = (message) => {
    watcher.link.losesSent = message.type === "welcome";
    return message;
  };
  comeBack(watcher);
  await becomes(watcher, "online");
  const { ref } = watcher.link.sent.findLast(({ type }) => type === "watch");
  watcher.link.losesSent = false;
  watcher.link.inject({ type: "error", code: "unavailable", message: "", ref });
  const { view } = latest(watcher);
  await updated(watcher, (update) => update.view !== view);
});

test("another device takes the seats, and only a deliberate reconnect takes them back", async () => {
  const [white] = await table("chess");
  const update = latest(white);
  await goOffline(white);
  const kept = refused(white.move(update, "e4"), "replaced");
  const other = open({ token: white.token });
  await updated(other);
  white.link.down = false;
  await kept;
  assert.equal(white.getSnapshot().status, "replaced");
  white.reconnect();
  await white.move(update, "d4");
  await becomes(other, "replaced");
  await refused(other.request("ping", {}), "replaced");
});

test("a ticket is fetched only when no token will do, and again if the site fails", async () => {
  let calls = 0;
  const ticket = async () => (++calls === 1 ? Promise.reject(new Error("busy")) : ticketFor("Student One"));
  const client = open({ token: "expired", ticket });
  await becomes(client, "online");
  const { me } = client.getSnapshot();
  client.reconnect();
  await client.request("ping", {});
  assert.deepEqual([calls, me.name, client.getSnapshot().me.id], [2, "Student One", me.id]);
  await refused(open({ ticket: () => ticketFor("Student Two", "wrong") }).create("memory"), "bad_token");
  await refused(open({ ticket: () => null }).create("memory"), "bad_token");
});

test("a move is not made for another player who has a prompt of that number", async () => {
  const [first, second] = await table("bomberman", { move_seconds: 60 });
  await goOffline(first);
  const kept = refused(first.move(latest(first), "n"), "replaced");
  first.link.down = false;
  first.reconnect({ token: second.token });
  await kept;
  assert.equal((await updated(first)).prompt.id, 1);
  assert.deepEqual(sentMoves(first), []);
});

test("closing rejects what waits", async () => {
  const client = open();
  const waiting = refused(client.create("memory"), "closed");
  client.close();
  await waiting;
  client.reconnect();
  await refused(client.join("AAAAA"), "closed");
});

test("a silent link is replaced, and a request gives up on one that stays down", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  const sockets = [];
  class WebSocket {
    readyState = 1;
    constructor(url) {
      sockets.push(Object.assign(this, { url }));
    }
    send() {}
    close() {}
  }
  const client = connect("https://example.org/games", { name: "Student One", WebSocket });
  sockets[0].onmessage({ data: '{"type":"welcome","player":{},"token":"t","rooms":[]}' });
  for (const ms of [5000, 5000]) context.mock.timers.tick(ms);
  assert.deepEqual(
    sockets.map(({ url }) => url),
    Array(2).fill("wss://example.org/games/ws"),
  );
  const waiting = refused(client.create("memory"), "offline");
  context.mock.timers.tick(10_000);
  await waiting;
  client.close();
});

test("a site that gives no ticket is named as the cause", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  let hear;
  const transport = (receiver) => {
    hear = receiver;
    return { open() {}, send() {}, close() {} };
  };
  const client = connect(HALL, { ticket: () => new Promise(() => {}), transport });
  hear.opened();
  context.mock.timers.tick(10_000);
  assert.match(client.getSnapshot().error.message, /no ticket/);
  client.close();
});

test("a mistake in the arguments is named", () => {
  const WebSocket = RealSocket;
  assert.throws(() => connect(HALL, { WebSocket }), /needs a name, a token or a ticket/);
  assert.throws(() => connect(HALL, { WebSocket, ticket: "text" }), /must be a function/);
  assert.throws(() => connect("localhost:4040", { WebSocket, name: "A" }), /must begin with http/);
});
