// A site with its own users, who play on a Turnhall server. README.md says how to run it.

import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const { TURNHALL_TICKET_KEY, TURNHALL_WEBHOOK_SECRET } = process.env;
const { HALL = "http://127.0.0.1:4040", PORT = 8000 } = process.env;
if (!TURNHALL_TICKET_KEY || !TURNHALL_WEBHOOK_SECRET) {
  throw new Error("set TURNHALL_TICKET_KEY and TURNHALL_WEBHOOK_SECRET, as for the Turnhall server");
}

// These stand for your database.
const userIds = new Map();
const sessions = new Map();
const finishedMatches = new Map();

/** Tells Turnhall who this user is, as a JSON Web Token that lasts a minute. */
function signTicket({ id, name }) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const claims = { sub: id, name, aud: "turnhall", exp: Math.floor(Date.now() / 1000) + 60 };
  const signed = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
  return `${signed}.${createHmac("sha256", TURNHALL_TICKET_KEY).update(signed).digest("base64url")}`;
}

/** Whether Turnhall has sent these bytes, within the last five minutes. */
function isGenuine(headers, body) {
  const { "webhook-id": id, "webhook-timestamp": time, "webhook-signature": signatures = "" } = headers;
  const key = Buffer.from(TURNHALL_WEBHOOK_SECRET.replace(/^whsec_/, ""), "base64");
  const digest = createHmac("sha256", key).update(`${id}.${time}.`).update(body).digest("base64");
  const right = Buffer.from(`v1,${digest}`);
  const isRight = (given) => given.length === right.length && timingSafeEqual(given, right);
  const given = signatures.split(" ").map((one) => Buffer.from(one));
  return Math.abs(Date.now() / 1000 - time) < 300 && given.some(isRight);
}

const json = (value) => [200, { "content-type": "application/json" }, JSON.stringify(value)];
const file = async (path, type) => [
  200,
  { "content-type": type },
  await readFile(new URL(path, import.meta.url)),
];

/** Each gives a status, headers and a body. */
const routes = {
  "GET /": () => file("index.html", "text/html"),
  "GET /app.js": () => file("dist/app.js", "text/javascript"),
  "GET /session": ({ user }) => json({ hall: HALL, name: user?.name }),

  // Your own log-in goes here. This one believes any name.
  "POST /login": ({ body }) => {
    const name = new URLSearchParams(body.toString()).get("name")?.trim();
    if (!name) return [303, { location: "/" }];
    if (!userIds.has(name)) userIds.set(name, randomUUID());
    const session = randomUUID();
    sessions.set(session, { id: userIds.get(name), name });
    return [303, { location: "/", "set-cookie": `session=${session}; HttpOnly; SameSite=Lax` }];
  },

  "POST /ticket": ({ user }) => json(user ? signTicket(user) : null),

  // An event may come twice, and then replaces itself.
  "POST /webhook": ({ headers, body }) => {
    if (!isGenuine(headers, body)) return [401];
    const { type, data } = JSON.parse(body);
    if (type === "match.finished") finishedMatches.set(data.match, data);
    return [204];
  },

  "GET /results": ({ user }) => {
    if (!user) return json([]);
    const ofUser = ({ match, url, players }) =>
      players.filter((one) => one.user === user.id).map(({ won, score }) => ({ match, url, won, score }));
    return json([...finishedMatches.values()].flatMap(ofUser));
  },
};

async function answer(request) {
  const { method, url, headers } = request;
  const route = routes[`${method} ${url.split("?")[0]}`];
  if (!route) return [404];
  if (headers["transfer-encoding"] || headers["content-length"] > 1_000_000) return [413];
  const user = sessions.get(headers.cookie?.match(/(?:^|; )session=([\w-]+)/)?.[1]);
  return route({ headers, user, body: await buffer(request) });
}

createServer(async (request, response) => {
  const [status, headers, body] = await answer(request).catch((error) => {
    console.error(error);
    return [500];
  });
  response.writeHead(status, headers).end(body);
}).listen(PORT, "127.0.0.1", () => console.log(`The site is on http://127.0.0.1:${PORT}`));
