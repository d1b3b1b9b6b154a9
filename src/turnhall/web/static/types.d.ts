// The native protocol's messages, and the contract between the page and a game's board.

type Child = Node | string | number | null | undefined | false | Child[];
/** `on…` keys are listeners, `style` is an object of CSS properties, and the rest are attributes. */
type Attributes = Record<string, unknown> | null;
/** Looks a key up in the page's language. `{name}` takes a value; with `count`, plural forms apply. */
type Translate = ((key: string, values?: Record<string, string | number>) => string) & {
  has(key: string): boolean;
  /** The words of the key `refusal.…` that matches this cause, or this English sentence. */
  sentence(english: string): string | undefined;
};
// biome-ignore lint/suspicious/noExplicitAny: JSON whose shape only a game knows
type Json = any;

interface Identity {
  id: string;
  name: string;
  bot?: string;
  /** A player's team in their match, or a member's in the next one. */
  team?: number;
}
/** What a `hello` says about who is connecting. */
interface Credentials {
  name?: string;
  token?: string;
  ticket?: string;
  new_name?: string | null;
  device?: string;
  yields?: boolean;
}
/** What a room needs of a connection. */
type Channel = Pick<import("./lib/link.js").Link, "send" | "ask">;
type Action =
  | "ready"
  | "rematch"
  | "chat"
  | "leave"
  | "start"
  | "add_bot"
  | "configure"
  | "kick"
  | "pause"
  | "resume"
  | "extend"
  | "abort"
  | "set_team"
  | "team_chat";
type RoomStatus =
  | "playing"
  | "paused"
  | "held"
  | "starting"
  | "needs_players"
  | "needs_options"
  | "needs_connection"
  | "needs_ready"
  | "needs_rematch"
  | "needs_start";
interface Member extends Identity {
  ready: boolean;
  connected: boolean;
  rematch?: boolean;
  /** The requests that the room would take from this member now. */
  can?: Action[];
}
interface Room {
  code: string;
  game: string;
  name: string;
  host: string;
  members: Member[];
  seats: number;
  min_seats: number;
  options: Record<string, Json>;
  locked: boolean;
  private: boolean;
  auto_start: boolean;
  walk_in: boolean;
  hosted: boolean;
  rated?: boolean;
  match?: { id: string; players: Identity[]; version: number };
  held?: string;
  invitation?: string;
  status: RoomStatus;
  /** The ids of the members from whom the next match needs something. */
  waiting_for?: string[];
  missing?: number;
  /** Its options allow hours for a move, so members come and go and it waits for them. */
  slow?: boolean;
  /** The seats of each team in the next match. */
  team_sizes?: number[];
  /** The host has arranged the teams. Otherwise partners rotate. */
  fixed_teams?: boolean;
  tournament?: string;
}
interface Prompt {
  id: number;
  ms: number;
  moves?: Json[];
  kind?: string;
  free?: boolean;
  /** How much of `ms`, at the end, is the seat's time bank. */
  bank_ms?: number;
  /** Moves that are described and not listed. `moves` may then be missing. */
  forms?: MoveForm[];
}
interface MoveForm {
  /** A JSON Schema. */
  schema: Json;
  /** A few legal moves. Without it, every value that fits the schema is legal. */
  examples?: Json[];
}
interface SeatClock {
  /** The seat's bank, and while it runs, also what is left of its prompt's own time. */
  ms: number;
  running?: boolean;
  /** In a frame: when it runs out, on the clock of `performance.now()`. A paused or replayed clock has none. */
  deadline?: number;
}
interface Result {
  ranks: number[];
  scores: number[];
  ending?: "abandoned" | "move_cap" | "aborted" | "resigned";
  reason?: string;
  /** Each seat's team. In a cooperative game all are in team 0. */
  teams?: number[];
}
interface Update<View = Json> {
  match: string;
  view: View;
  events: Json[];
  seat?: number;
  prompt?: Prompt;
  ack?: number;
  result?: Result;
  wait?: { ms: number };
  paused?: boolean;
  out?: "left" | "retired";
  /** The moves that the seat may make although nobody waits for them. */
  optional?: { id: number; moves: Json[] };
  /** By seat, in a match with a time bank, unless being asked is a secret. */
  clocks?: SeatClock[];
}
interface Refusal {
  code: string;
  message: string;
  cause?: string;
  ref?: string | number;
}
/** Where the player stands in a tournament that they are in or host. */
interface NextStep {
  tournament: string;
  game: string;
  name: string;
  status: Tournament["status"];
  stage: string;
  for_people?: boolean;
  hosting?: boolean;
  won?: boolean;
  opponents?: string[][];
  opponents_ready?: boolean;
  leg?: number;
  room?: string;
}

interface GameInfo {
  name: string;
  version: number;
  title: string;
  min_seats: number;
  max_seats: number;
  usual_seats: number;
  bots: string[];
  options: { properties: Record<string, Json> };
  board: boolean;
  folder: string;
  secret_timing: boolean;
  teams?: boolean;
  cooperative?: boolean;
}

/** What a board draws. `view` is whole; `prompt` and `optional` are present only while they can be answered. */
interface Frame<View = Json> extends Update<View> {
  /** False after a reload, a jump in a replay, or a repeat of the last frame. In live play `events` is then empty. */
  animate: boolean;
  /** After a reload or a lost link: the events that the seat had not been sent. They are past, so only list them. */
  missed?: Json[];
  /** The viewer's seat has resigned or been removed. The page says so. */
  left?: boolean;
  /** In a replay: the frames of all earlier steps, the oldest first. */
  past?(): Frame<View>[];
  /** When the wait, or else the prompt, runs out, on the clock of `performance.now()`. */
  deadline?: number;
  /** How much of the time before `deadline` is the seat's bank. */
  bankMs?: number;
  /** In a replay, when "reveal everything" is on: the game's `secrets()`. */
  secrets?: Json;
  /** In a replay: the reasons given with the moves that led here. */
  notes?: { seat: number; note: string }[];
}

interface Toolkit {
  /** The game's own words, and behind them the page's. */
  t: Translate;
  h<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    attributes?: Attributes,
    ...children: Child[]
  ): HTMLElementTagNameMap[Tag];
  svg(tag: string, attributes?: Attributes, ...children: Child[]): SVGElement;
  /** Replaces an element's children, keeping the focus on whichever has the same `data-key`. */
  fill(element: Element, ...children: Child[]): void;
  /** A round badge with the name's initial, in the seat's colour, `var(--seat)`. */
  avatar(name: string, seat: number): HTMLElement;
}

interface BoardContext extends Toolkit {
  players: Identity[];
  /** By seat, names of at most 8 characters that differ from each other. */
  shortNames: string[];
  /** Each seat's team, if seats play together. In a cooperative game all are in team 0. */
  teams?: number[];
  options: Record<string, Json>;
  replay: boolean;
  /** Answers the open prompt. The board is at once given the same frame without it. */
  move(move: Json): void;
  /** Makes one of `frame.optional.moves`, in turn or out of it. An open prompt stays open. */
  moveOptional(move: Json): void;
  /** The plain board's forms for described moves and free text, for a board that wants no others. */
  moveForms(): MoveForms;
  /** "0:42" or "2 days 23 hours", in the reader's language. */
  timeText(ms: number): string;
  isHost(): boolean;
  /** For the host: more time on every clock. */
  extend(seconds: number): void;
}

/** Put `element` on the board, and give `render` every frame. It is hidden while there is nothing to fill in. */
interface MoveForms {
  element: HTMLElement;
  render(frame: Frame): void;
}

interface Board<View = Json> {
  element: HTMLElement;
  render(frame: Frame<View>): void;
  /** How many milliseconds this frame needs to be seen, before the next may replace it. */
  linger?(frame: Frame<View>): number;
  /** The result in the game's own terms, in place of "… wins". */
  headline?(frame: Frame<View>): string | undefined;
  dispose?(): void;
}

interface OptionEditor {
  element: HTMLElement;
  update(value: Json, room: Room, editable: boolean): void;
  /** Why what it shows is not saved. No match starts meanwhile. It is read after each `update` and `input` event. */
  problem?(): string | undefined;
  /** Saves what has been typed, since a match is about to start. */
  handOn?(): void;
}

/** The exports of a game's `board/board.js`. */
interface BoardModule {
  createBoard(context: BoardContext): Board;
  /** Options that suit people, for rooms made in the browser. */
  roomOptions?: Record<string, Json>;
  /** And those laid over them for a quick match against house bots. */
  soloOptions?: Record<string, Json>;
  /** The levels of the house bots in that match. Without it, the usual table is filled with the strongest. */
  soloBots?: string[];
  /** The finished board shows who won, and the page's table of ranks is left out. */
  ownRanking?: boolean;
  /** The board shows the time itself, and the page's countdown is left out. */
  ownCountdown?: boolean;
  /** The board shows `frame.clocks` and `teams` itself, and the page's strip of seats is left out. */
  ownSeats?: boolean;
  /** The board offers `frame.optional` itself. Otherwise the page does, with the words `optional.MOVE`. */
  ownOptionalMoves?: boolean;
  /** Milliseconds for each frame of a replay at normal speed, unless `linger` asks for more. */
  replayPace?: number;
  /** Options that whoever opens a hosted walk-in room from the browser gives it. */
  walkInOptions?: Record<string, Json>;
  /** Narrows the ranges of options to what suits people. */
  optionBounds?: Record<string, { minimum?: number; maximum?: number }>;
  /** `change` settles once the server has saved the value, or refused it. */
  optionEditors?: Record<string, (toolkit: Toolkit, change: (value: Json) => Promise<void>) => OptionEditor>;
  /** The match runs on by itself and is played by keys, so a prompt does not close the rules. */
  realTime?: boolean;
  /** What a player is told when their time has run out, or null where silence is a move. */
  timeoutNotice?(frame: Frame, t: Translate): string | null;
  /** The one seat whose turn it is for all to see. */
  turnOf?(view: Json): number | null;
  /** Whether the tab's title must not show if the player is asked. By default, the game's `secret_timing`. */
  askedInSecret?(update: Update): boolean;
}

interface LoadedGame {
  info: GameInfo;
  module: BoardModule;
  toolkit: Toolkit;
  title: string;
}
