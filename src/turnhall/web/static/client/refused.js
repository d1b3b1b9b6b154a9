/** A request has been refused, or its answer cannot be had. `code` says which. */
export class Refused extends Error {
  name = "Refused";

  /** @param {{code: string, message: string, cause?: string}} refusal */
  constructor({ code, message, cause }) {
    super(message);
    this.code = code;
    this.cause = cause;
  }
}

/** @type {(code: import("./index.js").ErrorCode, message: string) => Refused} */
export function refusal(code, message) {
  return new Refused({ code, message });
}
