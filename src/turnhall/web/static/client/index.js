// Turnhall's client for browsers and Node. `index.d.ts` describes all that it offers.

export { connect } from "./client.js";
export { Refused } from "./refused.js";
