// What the client offers. The server's messages are in protocol.d.ts.

import type {
  ChatHistory,
  Code,
  Game,
  Identity,
  Replies,
  Requests,
  RoomList,
  RoomState,
  TournamentState,
  Update,
  Watchers,
} from "./protocol.js";

export * from "./protocol.js";

/** Begins to connect to the server at this address, and reconnects until `close` is called. */
export function connect<G extends Game = Game>(url: string | URL, options: Options): Client<G>;

/** Who is connecting. A `token` is tried first, then a `ticket`, and with neither `name` makes a new guest. */
export interface Credentials {
  name?: string;
  token?: string | null;
  /** Fetches a fresh ticket from your site, or gives null if nobody is logged in there. */
  ticket?: () => string | null | Promise<string | null>;
  /** With a guest's token: stay the same player, under this name. */
  new_name?: string | null;
  /** Be `replaced` at once, rather than take the seats from another device. A reconnect always yields. */
  yields?: boolean;
}

export interface Options extends Credentials {
  /** For a Node that has no global one, such as the class of the package `ws`. */
  WebSocket?: new (
    url: string,
  ) => unknown;
  /** After each connect, the first update of a match has every event from its start. */
  history?: boolean;
  /** How many rated matches this player can play at once. */
  concurrency?: number;
  /** Connections with the same one do not yield to each other. By default each client has its own. */
  device?: string;
  /** Stands between the client and its socket. The server's own pages share one socket among tabs by it. */
  transport?: (receiver: Receiver, socket: (receiver: Receiver) => Transport) => Transport;
}

/** The client reconnects by itself while it is `connecting`, and in no later status. */
export type ClientStatus = "connecting" | "online" | "replaced" | "refused" | "closed";

/**
 * The server's codes, and the client's own. A request that is `offline` or `closed` has not been sent.
 * One that is `unconfirmed` was sent, and nothing tells whether it was done.
 */
export type ErrorCode = Code | "offline" | "unconfirmed" | "closed";

/** What every promise of the client rejects with. */
export class Refused extends Error {
  constructor(refusal: { code: ErrorCode; message: string; cause?: string });
  code: ErrorCode;
  /** Sometimes given, and finer than the code. */
  cause: string | undefined;
}

export interface ReceivedUpdate<G extends Game = Game> extends Update<G> {
  /** When it arrived, by `performance.now()`. Each `ms` in it counts from then. */
  receivedAt: number;
}

/** All that the client knows. It never changes, and the next one shares the parts that are the same. */
export interface Snapshot<G extends Game = Game> {
  readonly status: ClientStatus;
  /** Why the client is not online, once that is known. */
  readonly error: Refused | undefined;
  readonly me: Identity | undefined;
  /** The rooms that the player is in or watches, by code. */
  readonly rooms: ReadonlyMap<string, RoomState>;
  /** The latest update of each room's running or last match, by the room's code. */
  readonly updates: ReadonlyMap<string, ReceivedUpdate<G>>;
}

/** What a listener is given, by the name of the event. Errors go to the promise of their request. */
export interface Events<G extends Game = Game> extends Omit<Replies<G>, "error" | "pong"> {
  update: ReceivedUpdate<G>;
  /** An update that asks for a move. It comes once for each prompt, and again after a pause. */
  prompt: ReceivedUpdate<G> & Required<Pick<Update<G>, "prompt">>;
  status: Pick<Snapshot, "status" | "error">;
  /** Each of the server's messages that has an event of its own. */
  message: Events<G>[Exclude<keyof Replies, "error" | "pong">];
}

/** The requests that are answered with a message. */
export interface Answers {
  create: RoomState;
  enter: RoomState;
  join: RoomState;
  watch: RoomState;
  list_rooms: RoomList;
  read_chat: ChatHistory;
  list_watchers: Watchers;
  create_tournament: TournamentState;
  tournament: TournamentState;
}

export type RequestType = Exclude<keyof Requests, "hello" | "move">;
export type Fields<Type extends keyof Requests> = Omit<Requests[Type], "type" | "ref">;
export type Answer<Type> = Type extends keyof Answers ? Answers[Type] : unknown;

export interface Client<G extends Game = Game> {
  /** Keep it, to come back as the same player. */
  readonly token: string | undefined;

  /** Like `subscribe`, it needs no `this`, so both can be handed to React's `useSyncExternalStore`. */
  readonly getSnapshot: () => Snapshot<G>;
  /** Calls the listener whenever there is a new snapshot. Returns a function that ends this. */
  readonly subscribe: (listener: () => void) => () => void;
  /** The snapshot has changed by the time of the call. Returns a function that ends the listening. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events<G>[Name]) => void): () => void;

  /** Opens a room, with the player as its host. */
  create(game: string, settings?: Omit<Fields<"create">, "game">): Promise<RoomState>;
  /** Takes a seat, by a room's code or invitation. */
  join(code: string, settings?: Omit<Fields<"join">, "code">): Promise<RoomState>;
  /** Watches a room, and does so again after each reconnect. */
  watch(code: string, settings?: Pick<Fields<"watch">, "password">): Promise<RoomState>;
  /** Leaves a room, which forfeits a running match. */
  leave(code: string): Promise<unknown>;
  /**
   * Resolves once the server has done it, and the snapshot shows that. It waits up to ten seconds for a
   * connection, and is never sent twice.
   */
  request<Type extends RequestType>(type: Type, fields: Fields<Type>): Promise<Answer<Type>>;

  /**
   * Answers this update's prompt and no other, with a listed or a described move. Resolves once the move is
   * on the server's disk, however many reconnects that takes.
   */
  move(update: Pick<Update, "match" | "prompt">, move: G["move"], note?: string): Promise<void>;
  /** The same for one of `update.optional.moves`. */
  moveOptional(update: Pick<Update, "match" | "optional">, move: G["move"], note?: string): Promise<void>;

  /** Connects now and takes the seats back, as the same player unless other credentials are given. */
  reconnect(credentials?: Credentials): void;
  /** Ends the connection and every timer, and rejects what is unanswered. The player keeps their seats. */
  close(): void;
}

/** Carries frames to the server. */
export interface Transport {
  open(): void;
  /** Returns whether the frame is on its way. */
  send(frame: string): boolean;
  /** With `reopening`, `open` is about to follow. */
  close(reopening: boolean): void;
}

/** Hears what a transport brings. A `welcome` may come at any time, and starts the connection afresh. */
export interface Receiver {
  opened(): void;
  received(message: Replies[keyof Replies]): void;
  lost(): void;
}
