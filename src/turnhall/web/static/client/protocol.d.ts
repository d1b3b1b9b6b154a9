// The native protocol's messages. `make golden` writes this file from the server's structs.

// biome-ignore lint/suspicious/noExplicitAny: JSON whose shape only a game knows
export type Json = any;

/** The shapes of one game. Give your own to `connect`, to have its views and moves checked. */
export interface Game {
  view: Json;
  move: Json;
  event: Json;
}

export type Code =
  "bad_message" | "bad_options" | "bad_token" | "illegal_move" | "name_taken" | "no_such_account" |
  "no_such_assignment" | "no_such_game" | "no_such_room" | "no_such_tournament" | "not_allowed" |
  "over_limit" | "paused" | "rate_limited" | "replaced" | "room_full" | "server_error" | "stale_prompt" |
  "unavailable" | "wrong_password";

export type Action =
  "ready" | "rematch" | "chat" | "leave" | "start" | "add_bot" | "configure" | "kick" | "pause" | "resume" |
  "extend" | "abort" | "set_team" | "team_chat";

export type RoomStatus =
  "playing" | "paused" | "held" | "starting" | "needs_players" | "needs_options" | "needs_connection" |
  "needs_ready" | "needs_rematch" | "needs_start";

export type Parting =
  "left" | "kicked" | "absent" | "closed";

export type Out =
  "left" | "retired";

export type Ending =
  "played" | "move_cap" | "abandoned" | "aborted" | "resigned";

export type TournamentAction =
  "join" | "leave" | "start" | "cancel" | "enrol" | "pause" | "resume" | "void" | "restore" | "walkover" |
  "disqualify" | "remove" | "ready" | "unready";

export type TournamentFormat =
  "round-robin" | "swiss" | "knockout" | "gauntlet";

export type TournamentStatus =
  "waiting" | "running" | "paused" | "finished" | "cancelled";

export type PairingStage =
  "due" | "playing" | "played";

export type Stage =
  "not_started" | "needs_ready" | "needs_opponents" | "starting" | "playing" | "paused" | "needs_round" |
  "done" | "knocked_out" | "withdrawn" | "disqualified" | "over" | "cancelled" | "not_entered";

/** By `type`. */
export interface Requests {
  hello: HelloRequest;
  ping: PingRequest;
  list_rooms: ListRoomsRequest;
  create: CreateRequest;
  enter: EnterRequest;
  move: MoveRequest;
  resign: ResignRequest;
  catching_up: CatchingUpRequest;
  delivered: DeliveredRequest;
  join: JoinRequest;
  watch: WatchRequest;
  leave: LeaveRequest;
  chat: ChatRequest;
  ready: ReadyRequest;
  rematch: RematchRequest;
  add_bot: AddBotRequest;
  kick: KickRequest;
  configure: ConfigureRequest;
  set_team: SetTeamRequest;
  start: StartRequest;
  pause: PauseRequest;
  resume: ResumeRequest;
  extend: ExtendRequest;
  abort: AbortRequest;
  read_chat: ReadChatRequest;
  list_watchers: ListWatchersRequest;
  create_tournament: CreateTournamentRequest;
  tournament: TournamentRequest;
  follow: FollowRequest;
  ladder: LadderRequest;
}

/** Say who this connection speaks for: a new guest, or the holder of a token or a ticket. */
export interface HelloRequest {
  type: "hello";
  name?: string | null;
  token?: string | null;
  batch?: boolean;
  concurrency?: number;
  history?: boolean;
  turns_only?: boolean;
  /** With a guest's token: stay the same player, under this name. */
  new_name?: string | null;
  /** Any text that is the same for all connections from one browser or program. */
  device?: string;
  /** Be refused, rather than take the seats from another device's connection. */
  yields?: boolean;
  /** Another site's signed word for who its user is. It counts before a token or a name. */
  ticket?: string | null;
  ref?: number | string | null;
}

/** Its answer follows the answers to everything sent before it. */
export interface PingRequest {
  type: "ping";
  ref?: number | string | null;
}

/** Ask for the listed rooms in which somebody is connected or playing. */
export interface ListRoomsRequest {
  type: "list_rooms";
  game?: string | null;
  ref?: number | string | null;
}

/** Open a room, and be its host. */
export interface CreateRequest {
  type: "create";
  game: string;
  seats?: number | null;
  options?: Record<string, Json> | null;
  name?: string | null;
  password?: string | null;
  private?: boolean;
  auto_start?: boolean;
  ref?: number | string | null;
}

/** Take a seat in the game's walk-in room, which is opened if need be. */
export interface EnterRequest {
  type: "enter";
  game: string;
  /** Append to the player's name the lowest number that makes it unique there. */
  numbered?: boolean;
  ref?: number | string | null;
}

/** Answer a prompt. */
export interface MoveRequest {
  type: "move";
  match: string;
  prompt: number;
  move: Json;
  note?: string | null;
  ref?: number | string | null;
}

/** Give up a match, and stay in its room. */
export interface ResignRequest {
  type: "resign";
  match: string;
  ref?: number | string | null;
}

/** Hold this prompt's clock, since its player is still being shown the moves before it. */
export interface CatchingUpRequest {
  type: "catching_up";
  match: string;
  prompt: number;
  ref?: number | string | null;
}

/** The player has now been shown this prompt, so its clock may start. */
export interface DeliveredRequest {
  type: "delivered";
  match: string;
  prompt: number;
  ref?: number | string | null;
}

/** Take a seat in a room. */
export interface JoinRequest {
  type: "join";
  code: string;
  password?: string | null;
  /** Play only for the others' sake: never become host, and do not keep the room open. */
  companion?: boolean;
  ref?: number | string | null;
}

/** Watch a room without a seat. */
export interface WatchRequest {
  type: "watch";
  code: string;
  password?: string | null;
  /** The match that was being watched before a lost connection. If it is over, its end is shown. */
  match?: string | null;
  ref?: number | string | null;
}

/** Leave a room, which forfeits a running match. */
export interface LeaveRequest {
  type: "leave";
  code: string;
  ref?: number | string | null;
}

/** Say something to everyone in the room, or to your team alone. */
export interface ChatRequest {
  type: "chat";
  code: string;
  text: string;
  team?: boolean;
  ref?: number | string | null;
}

/** Say whether the host may start with you. */
export interface ReadyRequest {
  type: "ready";
  code: string;
  ready?: boolean;
  ref?: number | string | null;
}

/** Ask for another match, or agree to one. */
export interface RematchRequest {
  type: "rematch";
  code: string;
  ref?: number | string | null;
}

/** Seat a house bot. */
export interface AddBotRequest {
  type: "add_bot";
  code: string;
  level?: string;
  ref?: number | string | null;
}

/** Remove a member or a watcher for good. */
export interface KickRequest {
  type: "kick";
  code: string;
  player: string;
  ref?: number | string | null;
}

/** Change some of the room's options. */
export interface ConfigureRequest {
  type: "configure";
  code: string;
  options: Record<string, Json>;
  ref?: number | string | null;
}

/** Put a member in a team, and keep the teams from then on. With neither, partners rotate again. */
export interface SetTeamRequest {
  type: "set_team";
  code: string;
  player?: string | null;
  team?: number | null;
  ref?: number | string | null;
}

/** Begin a match with whoever is there. */
export interface StartRequest {
  type: "start";
  code: string;
  ref?: number | string | null;
}

/** Stop the match's clocks. */
export interface PauseRequest {
  type: "pause";
  code: string;
  ref?: number | string | null;
}

/** Let a paused match go on. */
export interface ResumeRequest {
  type: "resume";
  code: string;
  ref?: number | string | null;
}

/** Add time to every open prompt and wait. */
export interface ExtendRequest {
  type: "extend";
  code: string;
  seconds: number;
  ref?: number | string | null;
}

/** End the match without a winner. */
export interface AbortRequest {
  type: "abort";
  code: string;
  ref?: number | string | null;
}

/** Ask again for the latest lines that were said in your presence. */
export interface ReadChatRequest {
  type: "read_chat";
  code: string;
  ref?: number | string | null;
}

/** Ask who is watching a room that you are in. */
export interface ListWatchersRequest {
  type: "list_watchers";
  code: string;
  ref?: number | string | null;
}

/** Make a tournament, and be its host. */
export interface CreateTournamentRequest {
  type: "create_tournament";
  terms: Terms;
  ref?: number | string | null;
}

/** Act on a tournament. */
export interface TournamentRequest {
  type: "tournament";
  tournament: string;
  action: TournamentAction;
  particulars?: Particulars;
  ref?: number | string | null;
}

/** Hear of one tournament, one game's or all, in place of whatever was followed before. */
export interface FollowRequest {
  type: "follow";
  tournament?: string | null;
  game?: string | null;
  ref?: number | string | null;
}

/** Enter or leave a game's practice queue. */
export interface LadderRequest {
  type: "ladder";
  game: string;
  queued?: boolean;
  ref?: number | string | null;
}

/** What the creator of a tournament decides. */
export interface Terms {
  game: string;
  name?: string | null;
  format?: TournamentFormat;
  /** The legs of a pairing. The default is 1, enough for all to be partners, or in a gauntlet about 60. */
  best_of?: number | null;
  rounds?: number | null;
  seats?: number | null;
  /** These replace the game's contest options of the same names, or with `for_people` its defaults. */
  options?: Record<string, Json>;
  /** Whether any account may join. Otherwise an organiser enrols the entrants. */
  open?: boolean;
  /** Whether the creator is an entrant too. */
  join?: boolean;
  start_at?: number | null;
  no_show_seconds?: number;
  /** The pause before each match. */
  pause_seconds?: number;
  /** Each match waits, however long it takes, until its players say that they are ready. */
  for_people?: boolean;
  /** Whether guests may join. Then it is unrated, and a guest may create it. */
  guests?: boolean;
  /** Whether it and its matches are left out of all lists. */
  private?: boolean;
  /** An earlier tournament that the creator hosted or was in, whose page then leads to this one. */
  sequel_to?: string | null;
  /** A gauntlet's baselines, each as `house:LEVEL`. */
  against?: string[];
  /** Play on where the order is in doubt, until it is settled or the budget is spent. */
  until_sure?: boolean;
  /** The most matches in all. It implies `until_sure`, and its default grows with the entrants. */
  budget?: number | null;
  /** Whether an entrant is a whole team, as it always is in a knockout or a gauntlet of teams. */
  together?: boolean;
}

/** What an action needs to know. Each uses only its own fields. */
export interface Particulars {
  /** For `start`: when to start, if not now. */
  at?: number | null;
  /**
   * For `enrol`, `disqualify` and `remove`: usernames, pseudonyms, or entrants' names or ids. To
   * `enrol`, `house:LEVEL` is a house bot, and `A+B` a team. For `join`: one's partners.
   */
  names?: string[];
  /** For `void`: the match's id. Otherwise give its `pairing` and `leg`. */
  match?: string | null;
  /** For `restore` and `walkover`: one voided pairing, if not all are meant. */
  pairing?: number | null;
  leg?: number;
  reason?: string;
  /** For `ready`: for every match from now on, as a bot is. */
  always?: boolean;
}

/** By `type`. */
export interface Replies<G extends Game = Game> {
  welcome: Welcome;
  room: RoomState;
  left: Left;
  chat: Said;
  chat_history: ChatHistory;
  watchers: Watchers;
  update: Update<G>;
  rooms: RoomList;
  tournament: TournamentState;
  pairing: PairingNews;
  next_step: NextStep;
  pong: Pong;
  error: ErrorReply;
}

/** The answer to `Hello`. */
export interface Welcome {
  type: "welcome";
  protocol: number;
  player: Identity;
  token: string;
  /** The codes of the rooms whose state follows. */
  rooms: string[];
}

/** All about one room, sent whenever any of it changes. */
export interface RoomState {
  type: "room";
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
  /** Whether its host has a host's powers. Otherwise the server runs it. */
  hosted: boolean;
  /** A tournament's or the ladder's room, which closes after its one match. */
  rated?: boolean;
  /** The running match, or else the last one. */
  match?: Seating;
  /** Why nothing can be played here until the server has other rules installed. */
  held?: string;
  /** For a room that is private or locked: its code and a long secret, to be sent in place of the code. */
  invitation?: string;
  /** What is going on, or between matches what the next one needs. */
  status: RoomStatus;
  /** The ids of the members from whom it needs that. */
  waiting_for?: string[];
  /** How many more players it needs. */
  missing?: number;
  /** The id of the tournament of which its match is a part. */
  tournament?: string;
  ref?: number | string;
  /** Whether its options allow so much time that its members come and go, and it waits for them. */
  slow?: boolean;
  /** The number of seats that each team has in the next match. */
  team_sizes?: number[];
  /** Whether the host has arranged the teams. Otherwise partners rotate. */
  fixed_teams?: boolean;
}

/** The receiver is not in this room any more. */
export interface Left {
  type: "left";
  code: string;
  reason: Parting;
}

/** A line of chat. */
export interface Said {
  type: "chat";
  code: string;
  player: Identity;
  text: string;
  /** Whether only the speaker's team has been sent it. */
  team?: boolean;
}

/** The latest lines of a room's chat, the oldest first. */
export interface ChatHistory {
  type: "chat_history";
  code: string;
  lines: Said[];
  ref?: number | string;
}

/** Who is watching a room. */
export interface Watchers {
  type: "watchers";
  code: string;
  count: number;
  /** The first few of them. */
  watchers: Identity[];
  ref?: number | string;
}

/** All that one viewer may see of a match now, and the events since their last update. */
export interface Update<G extends Game = Game> {
  type: "update";
  match: string;
  view: G["view"];
  events: G["event"][];
  seat?: number;
  prompt?: OpenPrompt<G>;
  ack?: number;
  result?: Result;
  wait?: Countdown;
  paused?: boolean;
  /** Whether `events` goes back to the start of the match. */
  history?: boolean;
  /** Set once the seat has left the match, or has played its whole part. */
  out?: Out;
  optional?: ShownOptional<G>;
  /** By seat, in a match with a time bank, unless being asked is a secret. */
  clocks?: SeatClock[];
}

/** The answer to `ListRooms`. */
export interface RoomList {
  type: "rooms";
  rooms: RoomInfo[];
  ref?: number | string;
}

/** All about one tournament, apart from its pairings. */
export interface TournamentState {
  type: "tournament";
  id: string;
  game: string;
  name: string;
  status: TournamentStatus;
  host: Identity;
  format: TournamentFormat;
  best_of: number;
  seats: number;
  options: Record<string, Json>;
  open: boolean;
  created: number;
  size: number;
  entrants: Entrant[];
  pause_seconds?: number;
  start_at?: number;
  started?: number;
  ended?: number;
  /** The ids of those who rank first. */
  winners?: string[];
  /** Why nothing is played until the server has other rules installed. */
  held?: string;
  /** Whether it is an organiser's, and so rated. */
  official?: boolean;
  for_people?: boolean;
  guests?: boolean;
  private?: boolean;
  /** To a follower: the action that has changed it, or `create`, `schedule`, `hold` or `finish`. */
  news?: string;
  about?: Identity;
  ref?: number | string;
  /** In a gauntlet, the last so many of the entrants are its baselines. */
  baselines?: number;
  until_sure?: boolean;
  /** The most matches that it plays until it is sure. A default is known only once it has started. */
  budget?: number;
  /** Whether only organisers may watch or replay its matches for now. */
  withheld?: boolean;
  /** The assignment whose final it is. */
  assignment?: string;
  /** Each seat's team, if seats play together. In a cooperative game all are in team 0. */
  teams?: number[];
  /** Whether an entrant is a whole team, and `seats` counts teams. Otherwise partners rotate. */
  together?: boolean;
}

/** One leg of a series is about to begin, has begun, or has a result. Lists follow `entrants`. */
export interface PairingNews {
  type: "pairing";
  tournament: string;
  pairing: number;
  round: number;
  leg: number;
  stage: PairingStage;
  entrants: Entrant[];
  leg_wins: number[];
  decided: boolean;
  winners: string[];
  /** None for a walkover. */
  match?: string;
  room?: string;
  ranks?: number[];
  absent?: string[];
}

/** Where the receiver stands in a tournament that they are in or host. */
export interface NextStep {
  type: "next_step";
  tournament: string;
  game: string;
  name: string;
  status: TournamentStatus;
  stage: Stage;
  for_people?: boolean;
  /** Whether they have the host's powers now. */
  hosting?: boolean;
  won?: boolean;
  /** The names of the others in each pairing that may come next, or in the first few of many. */
  opponents?: string[][];
  /** Whether one of those pairings needs only them. */
  opponents_ready?: boolean;
  leg?: number;
  /** How long it is until a match that is `starting` begins. */
  seconds?: number;
  room?: string;
  always_ready?: boolean;
}

/** The answer to `Ping`, and to requests that have no other. */
export interface Pong {
  type: "pong";
  ref?: number | string;
}

/** A request has been refused, and has changed nothing. */
export interface ErrorReply {
  type: "error";
  code: Code;
  message: string;
  ref?: number | string;
  cause?: string;
}

/** Moves that are described and not listed. */
export interface ShownForm {
  schema: Record<string, Json>;
  /** A few legal moves, drawn at random. It is None if every value that fits the schema is legal. */
  examples?: Json[];
}

/** A player, as others see them. */
export interface Identity {
  id: string;
  name: string;
  /** The level of a house bot. */
  bot?: string;
  /** Among the players of a match that has teams, this seat's. */
  team?: number;
}

/** Somebody who has a seat in a room. */
export interface Member {
  id: string;
  name: string;
  ready: boolean;
  connected: boolean;
  rematch?: boolean;
  bot?: string;
  /** The requests that the room would take from this member now. */
  can?: Action[];
  /** Their team in the next match, if teams play against each other in it. */
  team?: number;
}

/** A match's id, and its players by seat. */
export interface Seating {
  id: string;
  players: Identity[];
  /** The version of the rules by which it is played. */
  version: number;
}

/** A prompt as its seat is shown it. */
export interface OpenPrompt<G extends Game = Game> {
  id: number;
  ms: number;
  moves?: G["move"][];
  kind?: string;
  free?: boolean;
  /** How much of `ms`, at the end, is the seat's time bank. */
  bank_ms?: number;
  /** A list of ShownForm. */
  forms?: ShownForm[];
}

/** How a match ended. Its lists are by seat, and rank 1 is the best. */
export interface Result {
  ranks: number[];
  scores: number[];
  ending?: Ending;
  /** Why the match was aborted. */
  reason?: string;
  /** Each seat's team, if seats play together. In a cooperative game all are in team 0. */
  teams?: number[];
}

/** The time until the game goes on by itself. */
export interface Countdown {
  ms: number;
}

/** The moves that a seat may make although nobody waits for them. */
export interface ShownOptional<G extends Game = Game> {
  /** It stands in place of a prompt's. */
  id: number;
  moves: G["move"][];
}

/** One seat's time, as everybody sees it. */
export interface SeatClock {
  /** Its bank, and while it runs, also what is left of its prompt's own time. */
  ms: number;
  running?: boolean;
}

/** One line of the list of rooms. */
export interface RoomInfo {
  code: string;
  game: string;
  name: string;
  players: number;
  seats: number;
  locked: boolean;
  playing: boolean;
  walk_in: boolean;
}

/** Somebody who takes part in a tournament. */
export interface Entrant {
  id: string;
  name: string;
  /** Pairings won. */
  wins: number;
  /** The level of a house bot. */
  bot?: string;
  /** Those of a team that entered together. Then `id` is the first one's, and `name` has all their names. */
  players?: Identity[];
}

export type Reply<G extends Game = Game> = Replies<G>[keyof Replies];
