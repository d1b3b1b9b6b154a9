// What `turnhall.evidence.report` writes into a report.

/** The matches in which one entrant had the same fault. Without a cause, it was late and played on. */
interface Fault {
  entrant: number;
  cause: string;
  matches: string[];
}
interface Summary {
  board: Scoreboard;
  version: number;
  seed: string;
  options: Record<string, Json>;
  faults: Fault[];
}
interface PackedMatch {
  players: Identity[];
  setup: { options: Record<string, Json> };
  result: Result;
  /** By seat, or by "" for a spectator. */
  replays: Record<string, { frames: Json[]; problem?: string }>;
  /** By seat. */
  outputs: string[];
}
