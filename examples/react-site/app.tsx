// Memory against a house bot, drawn by React from the client's snapshots.

import { useEffect, useState, useSyncExternalStore, useTransition } from "react";
import { createRoot } from "react-dom/client";
import { type Client, connect, type RoomState, type Update } from "turnhall-client";

interface Memory {
  view: { board: number[]; turn: number; scores: number[] };
  move: number;
  event: { type: "flipped"; tile: number; value: number } | { type: "matched" | "missed" };
}
type Run = (action: () => Promise<void>) => void;

const FACES = "ABCDEFGH";
const SHOWN_MS = 1500;

const get = async (path: string, method = "GET") => (await fetch(path, { method })).json();

function App({ client }: { client: Client<Memory> }) {
  const { status, error, me, rooms, updates } = useSyncExternalStore(client.subscribe, client.getSnapshot);
  const [busy, startTransition] = useTransition();
  const [problem, setProblem] = useState("");
  const run: Run = (action) => {
    setProblem("");
    startTransition(() => action().catch((refusal) => setProblem(refusal.message)));
  };

  // The server remembers the player's room, so a reload comes back to the same match.
  const [room] = rooms.values();
  const update = room && updates.get(room.code);
  const play = async () => {
    if (room) await client.leave(room.code);
    const { code } = await client.create("memory", { private: true, auto_start: true });
    await client.request("add_bot", { code, level: "random" });
  };

  if (status === "refused") return <p role="alert">You cannot play: {error?.message}</p>;
  if (status === "replaced") return <Button onClick={() => client.reconnect()}>Play in this tab</Button>;
  return (
    <>
      <p role="status">{status === "online" ? `Playing as ${me?.name}` : "Connecting…"}</p>
      {update && <Board key={update.match} {...{ client, room, update, busy, run }} />}
      {me && (!update || update.result) && (
        <Button disabled={busy} onClick={() => run(play)}>
          New match
        </Button>
      )}
      <p role="alert">{problem}</p>
      <Results awaited={update?.result && update.match} />
    </>
  );
}

function Board(props: {
  client: Client<Memory>;
  room: RoomState;
  update: Update<Memory>;
  busy: boolean;
  run: Run;
}) {
  const { client, room, update, busy, run } = props;
  const { view, prompt, result } = update;
  const flipped = useFlipped(client);
  const scores = room.match?.players.map(({ name }, seat) => `${name}: ${view.scores[seat]}`);
  const tiles = view.board.map((value, tile) => ({ tile, value, face: FACES[(flipped[tile] ?? value) - 1] }));
  return (
    <>
      <h2>{result ? "The match is over" : prompt ? "Your turn" : "Their turn"}</h2>
      <p>{scores?.join(" · ")}</p>
      <div className="tiles">
        {!result &&
          tiles.map(({ tile, value, face }) => (
            <Button
              key={tile}
              className={face ? "shown" : value < 0 ? "taken" : ""}
              aria-label={`Tile ${tile + 1} ${face ?? ""}`}
              disabled={busy || !prompt?.moves?.includes(tile)}
              onClick={() => run(() => client.move(update, tile))}
            >
              {face}
            </Button>
          ))}
      </div>
    </>
  );
}

/** The tiles that have just been flipped. React may skip a snapshot, so events are taken from a listener. */
function useFlipped(client: Client<Memory>) {
  const [flipped, setFlipped] = useState<Record<number, number>>({});
  useEffect(() => {
    let timer = 0;
    return client.on("update", ({ events }) => {
      for (const event of events) {
        if (event.type === "flipped") setFlipped((earlier) => ({ ...earlier, [event.tile]: event.value }));
      }
      clearTimeout(timer);
      timer = setTimeout(() => setFlipped({}), SHOWN_MS);
    });
  }, [client]);
  return flipped;
}

/** What the site's own server has heard by webhook. It asks until the `awaited` match is among them. */
function Results({ awaited }: { awaited?: string }) {
  const [results, setResults] = useState<{ match: string; url: string; won: boolean; score: number }[]>([]);
  const isMissing = Boolean(awaited) && !results.some(({ match }) => match === awaited);
  useEffect(() => {
    const load = () => get("results").then(setResults);
    load();
    const timer = isMissing ? setInterval(load, 1000) : undefined;
    return () => clearInterval(timer);
  }, [isMissing]);
  return (
    <ol aria-label="Your results">
      {results.map(({ match, url, won, score }) => (
        <li key={match}>
          {won ? "Won" : "Did not win"} with a score of {score}. <a href={url}>Replay</a>
        </li>
      ))}
    </ol>
  );
}

function Button(props: React.ComponentProps<"button">) {
  return <button type="button" {...props} />;
}

const { hall, name } = await get("session");
createRoot(document.getElementById("app") as HTMLElement).render(
  name ? (
    <App client={connect<Memory>(hall, { ticket: () => get("ticket", "POST") })} />
  ) : (
    <form method="post" action="login">
      <label>
        Your name <input name="name" required />
      </label>{" "}
      <button type="submit">Log in</button>
    </form>
  ),
);
