// What the rules send. A position is a place on the table: the seats from 0, then the three centre cards.

export interface Action {
  step: number;
  seat: number;
  role: string;
  kind: string;
  targets: number[];
  seen: { position: number; role: string }[];
  swapped: number[];
  timed_out?: boolean;
}
export interface Reveal {
  dealt: string[];
  final: string[];
  roles: string[];
  dealt_centre: string[];
  centre: string[];
  votes: (number | null)[];
  shots: (number | null)[];
  dead: number[];
  winners: number[];
  teams: string[];
  history: Action[];
}
export interface Speech {
  round: number;
  seat: number;
  text: string;
}
export interface View {
  roles: string[];
  steps: number;
  phase: "reading" | "night" | "confirm" | "talk" | "day" | "hunt" | "over";
  step: number | null;
  called: string | null;
  for_copy: boolean;
  dealt: string | null;
  acting: string | null;
  actions: Action[];
  vote: number | null;
  shot: number | null;
  reveal: Reveal | null;
  talk?: Speech[];
}
export interface Secrets {
  cards: string[];
  history: Action[];
  votes: (number | null)[];
}

/** How the table is drawn. Without `cards`, they lie face down. */
export interface Spread {
  cards?: string[];
  marked?: number[];
  /** Two positions whose cards are seen to change places. */
  swapping?: number[];
  /** The positions that may be tapped. Without it, the cards are no buttons. */
  open?: number[];
  votes?: (number | null)[];
  dead?: number[];
  winners?: number[];
}
