// The player's rooms, and the latest update of each.

/** @import { ReceivedUpdate, RoomState } from "./index.js" */

/** A map whose copy is made only when it is asked for, so a bot in many rooms does not pay for snapshots. @template Value */
class CopiedMap {
  /** @type {Map<string, Value>} */
  #live = new Map();
  /** @type {ReadonlyMap<string, Value> | undefined} */
  #copy;

  get copy() {
    this.#copy ??= new Map(this.#live);
    return this.#copy;
  }

  /** @param {string} key */
  get(key) {
    return this.#live.get(key);
  }

  /** @type {(key: string, value: Value) => void} */
  set(key, value) {
    this.#live.set(key, value);
    this.#copy = undefined;
  }

  /** @param {string} key */
  delete(key) {
    if (this.#live.delete(key)) this.#copy = undefined;
  }
}

export class Rooms {
  /** By code. @type {CopiedMap<RoomState>} */
  states = new CopiedMap();
  /** By code. @type {CopiedMap<ReceivedUpdate>} */
  updates = new CopiedMap();
  /** Each room's code, by its match. @type {Map<string, string>} */
  #codes = new Map();
  /** The updates that came on the present connection. @type {WeakSet<ReceivedUpdate>} */
  #current = new WeakSet();

  /** @param {string} match */
  has(match) {
    return this.#codes.has(match);
  }

  /** @param {string} match */
  isHeld(match) {
    return Boolean(this.states.get(this.#codes.get(match) ?? "")?.held);
  }

  /** @param {string} match */
  latest(match) {
    return this.updates.get(this.#codes.get(match) ?? "");
  }

  /** The match's latest update, unless it is from before a lost connection. @param {string} match */
  current(match) {
    const update = this.latest(match);
    return update && this.#current.has(update) ? update : undefined;
  }

  /** @param {RoomState} room */
  setRoom(room) {
    const earlier = this.states.get(room.code)?.match?.id;
    if (earlier !== room.match?.id || room.held) this.#forgetMatch(room.code);
    if (room.match) this.#codes.set(room.match.id, room.code);
    this.states.set(room.code, room);
  }

  /** @param {ReceivedUpdate} update */
  setUpdate(update) {
    const code = this.#codes.get(update.match);
    if (code) this.updates.set(code, update);
    this.#current.add(update);
  }

  /** @param {string} code */
  remove(code) {
    this.#forgetMatch(code);
    this.states.delete(code);
  }

  /** @param {string[]} codes */
  keepOnly(codes) {
    const kept = new Set(codes);
    for (const code of this.states.copy.keys()) if (!kept.has(code)) this.remove(code);
  }

  interrupt() {
    this.#current = new WeakSet();
  }

  /** @param {string} code */
  #forgetMatch(code) {
    this.#codes.delete(this.states.get(code)?.match?.id ?? "");
    this.updates.delete(code);
  }
}
