// The contract between the page and a game's board. The server's messages are in client/protocol.d.ts.

type Child = Node | string | number | null | undefined | false | Child[];
/** `on…` keys are listeners, `style` is an object of CSS properties, and the rest are attributes. */
type Attributes = Record<string, unknown> | null;
/** Looks a key up in the page's language. `{name}` takes a value; with `count`, plural forms apply. */
type Translate = ((key: string, values?: Record<string, string | number>) => string) & {
  has(key: string): boolean;
  /** The words of the key `refusal.…` that matches this cause, or this English sentence. */
  sentence(english: string): string | undefined;
};

type Json = import("./client/index.js").Json;
type Identity = import("./client/index.js").Identity;
type Action = import("./client/index.js").Action;
type RequestType = import("./client/index.js").RequestType;
type Member = import("./client/index.js").Member;
type Room = import("./client/index.js").RoomState;
type RoomStatus = import("./client/index.js").RoomStatus;
type Prompt = import("./client/index.js").OpenPrompt;
type MoveForm = import("./client/index.js").ShownForm;
type Result = import("./client/index.js").Result;
type NextStep = import("./client/index.js").NextStep;
type Update<View = Json> = Omit<
  import("./client/index.js").Update<{ view: View; move: Json; event: Json }>,
  "type"
>;
type ReceivedUpdate = Update & Pick<import("./client/index.js").ReceivedUpdate, "receivedAt">;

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
type Channel = Pick<import("./lib/link.js").Link, "send" | "ask"> & {
  client?: import("./client/index.js").Client;
};
type SeatClock = import("./client/index.js").SeatClock & {
  /** In a frame: when it runs out, on the clock of `performance.now()`. A paused or replayed clock has none. */
  deadline?: number;
};
interface Refusal {
  code: string;
  message: string;
  cause?: string;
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
  clocks?: SeatClock[];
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
  /** The finished board shows who won, and the page's table of ranks is left out, even if players have left. */
  ownRanking?: boolean;
  /** The board shows the time itself, and the page's countdown is left out. */
  ownCountdown?: boolean;
  /** The board shows `frame.clocks` and `teams` itself, and the page's strip of seats is left out. */
  ownSeats?: boolean;
  /** The board offers `frame.optional` itself. Otherwise the page does, with the words `optional.MOVE`. */
  ownOptionalMoves?: boolean;
  /** The board shows `frame.notes` itself. Otherwise a replay has them under its controls. */
  ownNotes?: boolean;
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
