// Where the site's files and pages are. A tournament's report, which has no server, puts a module of its own
// in the place of this one. So whatever a report shows must get its addresses here.

/** A file, or an answer of the API. @type {(path: string) => string} */
export function fileAddress(path) {
  return path;
}

/** @type {(match: string) => string} */
export function matchAddress(match) {
  return `m/${match}`;
}
