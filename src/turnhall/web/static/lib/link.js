// The client as the pages use it. A person who presses a button is told at once that there is no connection,
// so no request waits for one. Moves do.

/** @import { Client, ClientStatus, RequestType } from "../client/index.js" */

import { connect, Refused } from "../client/index.js";
import { sharedAmongTabs } from "./tabs.js";

/** A page never closes its link. @typedef {Exclude<ClientStatus, "closed">} LinkState */

export const offline = () => new Refused({ code: "offline", message: "" });

/** A page has only the one ticket that its address brought. @param {Credentials} credentials */
function forClient({ ticket, ...rest }) {
  return { ...rest, ticket: ticket === undefined ? undefined : () => ticket };
}

/** One player's connection. Its owner hears each message, and each change of its state. */
export class Link {
  #onMessage;

  /**
   * With a `device` in `identity`, the link is shared with that device's other tabs.
   * @param {Credentials} identity
   * @param {(message: Json) => void} onMessage
   * @param {(state: LinkState, refusal?: Refusal) => void} onState
   */
  constructor(identity, onMessage, onState) {
    const { device = "" } = identity;
    const transport = device ? sharedAmongTabs(device) : undefined;
    this.client = connect(new URL(".", document.baseURI), { ...forClient(identity), device, transport });
    this.#onMessage = onMessage;
    this.client.on("message", onMessage);
    /** @type {LinkState} */
    this.state = "connecting";
    this.client.on("status", ({ status, error }) => {
      if (status === this.state || status === "closed") return;
      this.state = status;
      onState(status, status === "connecting" ? undefined : error);
    });
  }

  /** @param {Credentials} identity */
  connect(identity) {
    this.client.reconnect(forClient(identity));
  }

  /**
   * Returns whether it was sent. Unless it is `quiet`, the owner hears its refusal as an `error`.
   * @type {(type: RequestType, fields: object, how?: {quiet?: boolean}) => boolean}
   */
  send(type, fields, { quiet = false } = {}) {
    this.ask(type, fields).catch(({ code, message, cause }) => {
      if (!quiet && code !== "offline") this.#onMessage({ type: "error", code, message, cause });
    });
    return this.state === "online";
  }

  /** @type {Client["request"]} */
  ask(type, fields) {
    if (this.state !== "online") return Promise.reject(offline());
    return this.client.request(type, fields).catch((error) => {
      throw error.code === "unconfirmed" ? offline() : error;
    });
  }
}
