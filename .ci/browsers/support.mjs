// The oldest browsers that the pages must work in, and what MDN's compatibility data says that they lack.

import { createRequire } from "node:module";

export const data = createRequire(import.meta.url)("@mdn/browser-compat-data");

const OLDEST = { safari: 15.4, safari_ios: 15.4, chrome: 105, chrome_android: 105, firefox: 121 };

function covers(statement, version, prefixes) {
  const { version_added, version_removed, flags, prefix, alternative_name } = statement;
  if (flags || alternative_name || (prefix && !prefixes.includes(prefix))) return false;
  // A partial implementation ends where the whole one begins.
  const removed = version_removed && !statement.partial_implementation;
  return Number.parseFloat(String(version_added).replace("≤", "")) <= version && !removed;
}

/** Names the oldest browsers that lack a feature. `prefixes` are those under which the code also uses it. */
export function lacking(feature, prefixes = []) {
  return Object.entries(OLDEST)
    .filter(([browser, version]) => {
      const statements = feature?.__compat?.support[browser];
      return statements && ![statements].flat().some((each) => covers(each, version, prefixes));
    })
    .map(([browser, version]) => `${data.browsers[browser].name} ${version}`);
}
