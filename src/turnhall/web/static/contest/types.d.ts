// What the HTTP API says of tournaments and accounts.

/** For an organiser, the page puts the `real` name after the `alias` in `name`. */
interface Entrant extends Identity {
  alias?: string;
  real?: string;
  /** Those of a team that entered together. */
  players?: Identity[];
}
interface RealName {
  username: string;
  firstname: string;
  lastname: string;
}
interface Luck {
  rank_low: number;
  rank_high: number;
  tier: number;
}
interface Tournament {
  id: string;
  game: string;
  name: string;
  status: "waiting" | "running" | "paused" | "finished" | "cancelled";
  host: Entrant;
  format: "round-robin" | "swiss" | "knockout" | "gauntlet";
  best_of: number;
  seats: number;
  open: boolean;
  created: number;
  size: number;
  entrants: Entrant[];
  start_at?: number;
  started?: number;
  winners?: string[];
  held?: string;
  official?: boolean;
  for_people?: boolean;
  guests?: boolean;
  baselines?: number;
  until_sure?: boolean;
  withheld?: boolean;
  assignment?: string;
  teams?: number[];
  together?: boolean;
}
interface Standing extends Luck, Record<string, Json> {
  entrant: number;
  rank: number;
  name: string;
  points: number;
  status: "" | "withdrawn" | "disqualified";
}
interface RunningMatch {
  match: string;
  pairing: number;
  players: string[];
}
interface VoidedPairing {
  pairing: number;
  players: string[];
  waiting_for: string[];
}
interface Scoreboard {
  tournament: Tournament;
  standings: Standing[];
  decided: number;
  pairings: number;
  seconds_left: number | null;
  rounds_drawn: number;
  connected: string[];
  live: RunningMatch[];
  voided: VoidedPairing[];
  min_entrants: number;
  awaited: string[];
  sequel: { id: string; host: Identity } | null;
  matches?: number;
  most_matches?: number | null;
  stop?: "settled" | "budget" | "withdrawals" | null;
  real_names: Record<string, RealName>;
  /** The reader's id, which the page adds. */
  you?: string;
}
interface Leg {
  leg: number;
  ranks: number[];
  ending: string;
  match?: string;
  /** Where partners rotate, each entrant's team. */
  teams?: number[];
  /** Only a cooperative game has this. */
  score?: number;
}
interface Pairing {
  pairing: number;
  round: number;
  entrants: number[];
  legs: Leg[];
  leg_wins: number[];
  decided: boolean;
  winners: number[];
}
interface Account {
  id: string;
  username: string;
  firstname: string;
  lastname: string;
  pseudonym: string;
  organiser: boolean;
  has_token: boolean;
  has_password: boolean;
  rostered: boolean;
  token_used: boolean;
  group: string;
  columns: Record<string, string>;
  connected: boolean;
  ratings: Record<string, { mu: number; sigma: number; matches: number }>;
}

/** For an organiser: asks why, and then strikes out the match or the leg. */
type VoidMatch = (which: { match: string } | { pairing: number; leg: number }, players: string[]) => void;

/** For an organiser: the buttons that settle a voided pairing without playing it. */
type Remedies = (pairing: VoidedPairing) => HTMLElement;

/** One tab of a tournament's page. It is updated only while it is open. */
interface TournamentPanel {
  element: HTMLElement;
  update(board: Scoreboard): void | Promise<void>;
}
